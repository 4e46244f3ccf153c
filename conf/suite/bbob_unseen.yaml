# One problem that is not in recommend's reference: a new instance of the rotated Rastrigin.
defaults:
  - bbob
  - _self_

dim: 5
functions: [15]
instances: [11]
