# @package _global_
# The behaviour paper's study: do PSO, GWO and a genetic algorithm really differ?
defaults:
  - override /suite: bbob_2d
  - override /representations: [rqa, munoz]
  - override /optimizers: [pso, gwo, sga]
  - override /analyses: [behaviour, bias, features]
  - _self_

name: behaviour
