# @package _global_
# Write each representation's features as a table.
defaults:
  - override /analyses: [features]
  - _self_

name: features
