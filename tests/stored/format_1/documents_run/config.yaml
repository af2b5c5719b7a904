n: null
limit: null
seed: 0
store: outputs/samples
budget: 5.0
dry_run: false
shard: null
export: true
adaptive: false
stopping:
  _target_: strategies.stopping.Stopping
  first: 6
  step: 2
  tolerance: 0.17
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
  logprobs: true
  json_mode: true
  device: null
  dtype: null
generator:
  _target_: strategies.generators.replay.Replay
  path: responses.jsonl
  schema: columns.yaml
  missing: []
utility:
  _target_: metrics.utility.Utility
  beta: 1.0
  similarity:
    _target_: metrics.similarity.ExactMatch
selector:
  _target_: strategies.selectors.consensus.Consensus
  beta: 1.0
  discount: 0.6
logger:
  _target_: harness.loggers.Logger
