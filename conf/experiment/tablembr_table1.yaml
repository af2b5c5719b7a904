# @package _global_
# TableMBR, table 1: each utility against one sample (n=1).
defaults:
  - override /dataset: rotowire_corrected

scorer:
  similarities: [em, chrf, bert]
hydra:
  sweeper:
    params:
      n: 32,1
      utility: em,chrf,bert
