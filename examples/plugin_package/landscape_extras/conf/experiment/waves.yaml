# @package _global_
# Whether the clusters of rippled bowls differ in how hard they are for a hill climber.
defaults:
  - override /suite: waves
  - override /representations: [quantiles]
  - override /clusterers: [farthest]
  - override /optimizers: [climber, random_search]
  - override /analyses: [difficulty, features]
  - _self_

name: waves
k: {min: 2, max: 5, step: 1}
runs: 3
generations: 10
