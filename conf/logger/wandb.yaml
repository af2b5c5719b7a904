_target_: harness.loggers.weights_and_biases.WeightsAndBiases
project: table-harness
entity: null
mode: null  # null: WANDB_MODE, else online if you are logged in
share_content: null  # texts, cells and paths; null: for the demo and public benchmarks only
