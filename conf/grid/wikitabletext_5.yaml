# @package _global_
defaults:
  - override /dataset: wikitabletext

generator:
  shots: 5
