# @package _global_
# TableMBR, figure 2: F1 against n.
defaults:
  - override /dataset: rotowire_corrected

scorer:
  similarities: [em, chrf, bert]
hydra:
  sweeper:
    params:
      n: 32,16,8,4,1
      utility: em,chrf,bert
