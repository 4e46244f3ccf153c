# The behaviour paper's problems: 15 instances of each BBOB function in two dimensions.
defaults:
  - bbob
  - _self_

dim: 2
instances: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
