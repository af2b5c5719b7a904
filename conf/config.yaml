defaults:
  - _self_
  - scorer: f1  # before the dataset, which may choose another
  - dataset: demo
  - model: local
  - generator: mm_u
  - utility: em
  - selector: mbr
  - logger: wandb
  - grid: null  # a dataset and number of shots, for experiment=coyne_dong
  - experiment: null
  - override hydra/help: table_harness
  - override hydra/job_logging: none
  - override hydra/sweeper: table_harness

n: ${oc.select:dataset.suggests.n,16}  # samples per example
draws: null  # score this many random sub-pools of size n, from all the samples that are there
limit: null  # run only the first examples
seed: 0
store: outputs/samples
budget: 5.0  # USD of new spending, for a run or a whole sweep
dry_run: false
stop_on_failures: true  # stop buying if the first samples are all cut off or unreadable
split: ${oc.select:dataset.suggests.split,false}  # read in parts a document that does not fit the model
part_size: 16000  # characters that a part has at most
shard: null  # i/k
workers: null  # processes that select and score a large run; by default one per core, up to 8
export: ${oc.select:dataset.suggests.export,false}  # write tables.xlsx and a CSV per table
teach: true  # learn from the documents that were checked in the run's folder
adaptive: false  # draw in rounds, with n as the cap
stopping:
  _target_: strategies.stopping.Stopping
  first: 6
  step: 2
  tolerance: 0.17
comparison:  # the table that a sweep ends in; see docs/comparing.md
  sections: []
  rows: []
  columns: []
  scores: []
  tests: true
  changes: false
  caption: ''
  note: ''
  names: {}

hydra:
  run:
    dir: outputs/runs/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: outputs/sweeps/${now:%Y-%m-%d_%H-%M-%S_%f}
  output_subdir: null  # Hydra would write the overrides before they are checked
  hydra_logging:
    root:
      level: WARNING  # at INFO, HTTP libraries log every request
  job:
    name: table-harness
    chdir: false
