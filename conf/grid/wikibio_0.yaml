# @package _global_
defaults:
  - override /dataset: wikibio

dataset:
  fraction: 0.1
generator:
  shots: 0
