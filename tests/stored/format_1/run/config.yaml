n: 2
limit: 2
seed: 0
store: store
budget: 5.0
dry_run: false
shard: null
export: false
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
  _target_: harness.datasets.lines.Demo
  split: test
  fraction: 1.0
  fraction_seed: 0
  kind: matrix
  description: The text is a harbour log. Make a Ship table with each ship's Origin,
    Weight and Cargo.
model:
  _target_: harness.models.local.LocalModel
  name: HuggingFaceTB/SmolLM2-360M-Instruct
  temperature: 1.0
  top_k: 40
  top_p: 0.95
  max_tokens: 256
  context_window: null
  max_n: 32
  logprobs: true
  json_mode: true
  device: null
  dtype: null
generator:
  _target_: strategies.generators.single_call.Direct
  shots: 1
  missing:
  - none
  - 'null'
  - n/a
  template: null
utility:
  _target_: metrics.utility.Utility
  beta: 1.0
  similarity:
    _target_: metrics.similarity.ExactMatch
selector:
  _target_: strategies.selectors.ranking.MinimumBayesRisk
  utility:
    _target_: metrics.utility.Utility
    beta: 1.0
    similarity:
      _target_: metrics.similarity.ExactMatch
  whole_output: false
logger:
  _target_: harness.loggers.Logger
