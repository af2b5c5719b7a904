# @package _global_
# TableMBR, figure 3: F1 against beta.
defaults:
  - override /dataset: rotowire_corrected

n: 32
scorer:
  similarities: [em, chrf, bert]
hydra:
  sweeper:
    params:
      utility: em,chrf,bert
      utility.beta: 0.25,0.33,0.5,0.75,1.0,1.5,2.0,3.0,4.0
