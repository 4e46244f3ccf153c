defaults:
- base
- suite: bbob
- representations@representations.ela: ela
- clusterers@clusterers.agglomerative: agglomerative
- analyses@analyses.clustering: clustering
- analyses@analyses.features: features
- _self_
name: clustering
design:
  kind: lhs
  size: null
  seed: 0
k:
  min: 2
  max: 3
  step: 1
  extra: []
scaling: minmax
max_share: 0.95
runs: 10
generations: 50
population: 20
budget: null
shared_starts: false
seed: 0
device: auto
plugins: []
suite:
  dim: 2
  functions:
  - 1
  - 21
  instances:
  - 1
  - 2
  - 3
  - 4
  - 5
representations:
  ela:
    scale_y: true
    groups:
    - ela_distr
    - nbc
    tour_start: 0
clusterers:
  agglomerative:
    linkage:
    - ward
    - average
    - complete
optimizers: {}
analyses:
  clustering: {}
  features: {}
