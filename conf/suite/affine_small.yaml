# Blends of eight functions that span the five BBOB classes.
defaults:
  - affine
  - _self_

functions: [1, 3, 8, 10, 14, 16, 21, 24]
instances: [1, 2]
