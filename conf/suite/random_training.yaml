# Enough random functions for every network's recipe; each takes the first that it needs.
defaults:
  - random
  - _self_

count: 250000
