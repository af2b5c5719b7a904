# @package _global_
defaults:
  - override /dataset: rotowire

generator:
  shots: 5
