_target_: harness.models.hosted.HostedModel
provider: hosted_vllm
name: ???
api_base: ???  # such as http://localhost:8000/v1
provider_key_env: null
api_key_env: null
temperature: 1.0
top_k: 40
top_p: 0.95
max_tokens: 4096
context_window: null
max_n: 32
seeded: true
logprobs: true
json_mode: true
concurrency: 16
requests_per_minute: null
tokens_per_minute: null
timeout: 600
retries: 8
needs_price: false
input_price: null  # USD per million tokens
output_price: null
extra:
  min_p: 0  # llama.cpp would apply 0.05
