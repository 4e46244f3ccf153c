# @package _global_
# The landscape paper's study: 8,280 affine BBOB problems and the full cluster grid.
defaults:
  - override /representations: [ela, doe2vec, transoptas, deepela]
  - override /clusterers: [agglomerative, kmeans, spectral, gmm, birch]
  - override /optimizers: [de_portfolio, pso_portfolio]
  - override /analyses: [clustering, agreement, alignment, embedding, features]
  - _self_

name: mabbob
k:
  # The paper's winners at k = 6 and 12 are not on its stated grid.
  extra: [6, 7, 8, 9, 10, 11, 12, 13, 14]
runs: 4
generations: 49
