# @package _global_
# Which optimiser to use on your problem: add suite=samples suite.path=mine.csv, or suite=python.
defaults:
  - override /suite: bbob_unseen
  - override /analyses: [recommend]
  - _self_

name: recommend
