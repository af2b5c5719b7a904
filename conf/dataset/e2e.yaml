_target_: harness.datasets.lines.LineDataset
path: null  # the folder with SPLIT.text and SPLIT.data; null downloads it
split: test
fraction: 1.0
fraction_seed: 0
kind: record
description: The text describes a restaurant. Make one record of its attributes.
source:
  name: e2e
  urls: ["https://drive.google.com/uc?id=1zTfDFCl1nf_giX7IniY5WbXi9tAuEHDn"]
  inside: e2e
  examples: [4693, 4693]
  licence: CC BY-SA 4.0. Novikova et al. 2017, tables by Wu et al. 2022.
