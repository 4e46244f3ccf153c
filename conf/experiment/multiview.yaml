# @package _global_
# What each view adds: agreement, reliability, a consensus and a representative subset.
defaults:
  - mabbob
  - override /representations: [ela, doe2vec, transoptas, deepela, fused]
  - override /optimizers: []
  - override /analyses: [multiview]
  - _self_

name: multiview
