n: null
draws: null
limit: null
seed: 0
store: outputs/samples
budget: 5.0
dry_run: false
stop_on_failures: true
split: true
part_size: 16000
shard: null
workers: null
export: false
teach: true
adaptive: false
stopping:
  _target_: strategies.stopping.Stopping
  first: 6
  step: 2
  tolerance: 0.17
comparison:
  sections: []
  rows: []
  columns: []
  scores: []
  tests: true
  changes: false
  caption: ''
  note: ''
  names: {}
scorer:
  _target_: metrics.scorers.F1Scorer
  similarities:
  - em
  - chrf
  align: chrf
  drop_empty: false
  known:
    em:
      _target_: metrics.similarity.ExactMatch
    normalized:
      _target_: strategies.scorers.normalized.Normalized
    chrf:
      _target_: metrics.similarity.ChrF
    bert:
      _target_: metrics.bert.BertScore
      model: google-bert/bert-base-uncased
      layer: null
      baseline: null
dataset:
  _target_: harness.datasets.files.Files
  path: documents.jsonl
  text_column: text
  id_column: null
  sheet: null
  encoding: null
  gold: null
  examples: null
  fraction: 1.0
  fraction_seed: 0
  description: ''
model:
  _target_: harness.models.local.LocalModel
  name: HuggingFaceTB/SmolLM2-360M-Instruct
  temperature: 1.0
  top_k: 40
  top_p: 0.95
  max_tokens: 2048
  context_window: null
  max_n: 32
  concurrency: 64
  batch_size: 64
  cache_gb: null
  logprobs: true
  json_mode: true
  device: null
  dtype: null
generator:
  _target_: strategies.generators.replay.Replay
  path: responses.jsonl
  schema: columns.yaml
  check_texts: true
  missing: []
  merge_records: true
utility:
  _target_: metrics.utility.Utility
  beta: 1.0
  cells_only: false
  similarity:
    _target_: metrics.similarity.ExactMatch
selector:
  _target_: strategies.selectors.consensus.Consensus
  beta: 1.0
  discount: 0.6
logger:
  _target_: harness.loggers.Logger
