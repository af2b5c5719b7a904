_target_: harness.models.local.LocalModel
name: HuggingFaceTB/SmolLM2-360M-Instruct  # any Hugging Face chat model, or a folder
temperature: 1.0
top_k: 40
top_p: 0.95
max_tokens: ${oc.select:dataset.suggests.local_max_tokens,2048}
context_window: null  # null takes the model's own
max_n: 32  # samples decoded together
logprobs: true
json_mode: true
device: null  # null takes a GPU if there is one
dtype: null
