_target_: harness.datasets.lines.LineDataset
path: null  # the folder with SPLIT.text and SPLIT.data; null downloads it
split: test
fraction: 1.0
fraction_seed: 0
kind: record
description: The text is a sentence about one row of a Wikipedia table. Make one record of its attributes.
source:
  name: wikitabletext
  urls: ["https://drive.google.com/uc?id=1zTfDFCl1nf_giX7IniY5WbXi9tAuEHDn"]
  inside: wiki.?table
  examples: [2000, 2000]
  licence: None stated. Bao et al. 2018, tables by Wu et al. 2022.
