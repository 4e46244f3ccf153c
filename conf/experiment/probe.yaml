# @package _global_
# Name the 24 BBOB functions from unseen instances, from every view and the untrained networks.
defaults:
  - /representations@representations.doe2vec_untrained: doe2vec
  - /representations@representations.transoptas_untrained: transoptas
  - /representations@representations.deepela_untrained: deepela
  - override /suite: bbob_instances
  - override /representations: [ela, tla, doe2vec, transoptas, deepela]
  - override /analyses: [probe]
  - _self_

name: probe
representations:
  doe2vec_untrained: {untrained: true}
  transoptas_untrained: {untrained: true}
  deepela_untrained: {untrained: true}
