# @package _global_
# Search for each view's best clustering.
defaults:
  - override /clusterers: [agglomerative, kmeans, spectral, gmm, birch]
  - override /analyses: [clustering, features]
  - _self_

name: clustering
