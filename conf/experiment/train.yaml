# @package _global_
# Train the learned representations on random functions, and keep their weights.
defaults:
  - override /suite: random_training
  - override /representations: [doe2vec, transoptas, deepela]
  - override /analyses: [training]
  - _self_

name: train
# The PSO runs whose results transoptas learns to predict.
runs: 10
generations: 49
