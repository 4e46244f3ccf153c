# @package _global_
# Compare one candidate, given as 'optimizers=[NAME]', with a panel of known optimisers.
defaults:
  - override /suite: bbob_2d
  - override /representations: [rqa]
  - override /analyses: [novelty, bias]
  - _self_

name: novelty
