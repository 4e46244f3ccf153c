# @package _global_
# Compare optimisers at equal evaluations: which one wins where.
defaults:
  - override /suite: bbob
  - override /optimizers: [cmaes, pso, gwo, sga, random_search]
  - override /analyses: [performance]
  - _self_

name: performance
runs: 6
