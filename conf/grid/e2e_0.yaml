# @package _global_
defaults:
  - override /dataset: e2e

generator:
  shots: 0
