# @package _global_
# The landscape paper's study on 336 problems, in about a minute.
defaults:
  - mabbob
  - override /suite: affine_small
  - _self_

name: quick
generations: 19
