# @package _global_
# Make the performance tables that recommend ships.
defaults:
  - override /suite: bbob
  - override /representations: []
  - override /analyses: [reference]
  - _self_

name: reference
