# @package _global_
# TableMBR, table 2: accuracy on LiveSum against n.
defaults:
  - override /dataset: livesum

hydra:
  sweeper:
    params:
      n: 32,16,8,4,1
