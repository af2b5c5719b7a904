_target_: harness.datasets.lines.LineDataset
path: null  # the folder with SPLIT.text and SPLIT.data; null downloads it
split: test
fraction: 1.0
fraction_seed: 0
kind: record
description: The text opens a Wikipedia biography. Make one record like the article's infobox.
source:
  name: wikibio
  urls: ["https://drive.google.com/uc?id=1zTfDFCl1nf_giX7IniY5WbXi9tAuEHDn"]
  inside: wiki.?bio
  examples: [72000, 73000]
  licence: CC BY-SA 3.0. Lebret et al. 2016, tables by Wu et al. 2022.
