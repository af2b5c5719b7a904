# Change a member with model@model.members.a=server, add one with +model@model.members.d=ollama,
# and drop one with model.members.c=null.
defaults:
  - /model@members.a: openai
  - /model@members.b: gemini
  - /model@members.c: anthropic
  - _self_

_target_: harness.models.ensemble.Ensemble
