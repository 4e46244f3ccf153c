# @package _global_
# Which optimiser to use: selectors on each view, tested on unseen functions.
defaults:
  - mabbob
  - override /representations: [ela, doe2vec, transoptas, deepela, fused]
  - override /clusterers: []
  - override /analyses: [selection]
  - _self_

name: selection
