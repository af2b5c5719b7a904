"""Draw n samples at once. Samples that agree so far are one branch, and share its computation."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch

from harness.models.branches import Batch, Tree, supports_tree
from harness.models.packed import pack_linear_layers


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    schema: dict[str, Any] | None = None
    """Allow only JSON of this shape."""


@dataclass
class Drawn:
    random: np.random.Generator
    """Its own, so that a sample does not depend on which others are drawn with it."""
    tokens: list[int] = field(default_factory=list)
    logprob: float = 0.0
    """Under the model itself: before temperature and truncation, with the end token."""
    finished: bool = False
    branch: int = 0


class Decoder:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        ends = model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        pack_linear_layers(model)
        self._branches = Tree(model) if supports_tree(model) else Batch(model)

    @torch.inference_mode()
    def sample(
        self,
        prompt: list[int],
        seeds: Sequence[tuple[int, ...]],
        sampling: Sampling,
        cancelled: threading.Event | None = None,
    ) -> list[Drawn]:
        drawn = active = [Drawn(np.random.default_rng(seed)) for seed in seeds]
        logits = self._branches.start(prompt)
        grammars = [self._grammar(sampling.schema)] if sampling.schema else []
        for length in range(1, sampling.max_tokens + 1):
            logits = logits.float().cpu()
            logprobs = logits.log_softmax(dim=-1).numpy()
            for row, grammar in zip(logits, grammars, strict=False):
                allowed = np.frombuffer(grammar.compute_logit_bias(), dtype=np.uint8)[: len(row)]
                row[torch.from_numpy(allowed == 0)] = -torch.inf
            choices, cumulative = _distribution(logits, sampling)
            forks: dict[tuple[int, int], int] = {}
            for sample in active:
                shares = cumulative[sample.branch]
                token = int(choices[sample.branch, shares.searchsorted(sample.random.random() * shares[-1])])
                sample.tokens.append(token)
                sample.logprob += float(logprobs[sample.branch, token])
                sample.finished = token in self._ends
                if not sample.finished:
                    sample.branch = forks.setdefault((sample.branch, token), len(forks))
            active = [sample for sample in active if not sample.finished]
            if not active or length == sampling.max_tokens or (cancelled and cancelled.is_set()):
                break
            parents, tokens = zip(*forks, strict=True)
            if grammars:
                grammars = [grammars[parent].deep_copy() for parent in parents]
                for grammar, token in zip(grammars, tokens, strict=True):
                    grammar.consume_token(token)
            logits = self._branches.advance(list(parents), list(tokens))
        return drawn

    def _grammar(self, schema: dict[str, Any]) -> Any:
        from llguidance import LLMatcher

        # Bounded white space, or a small model can fill its whole allowance with it.
        options: Any = {"whitespace_pattern": r"[ \n]{1,20}"}
        return LLMatcher(self._vocabulary, LLMatcher.grammar_from_json_schema(schema, overrides=options))

    @cached_property
    def _vocabulary(self) -> Any:
        from llguidance.hf import from_tokenizer

        size = max(self.model.get_output_embeddings().out_features, len(self.tokenizer))
        return from_tokenizer(self.tokenizer, n_vocab=size, eos_token=sorted(self._ends))


def _distribution(logits: torch.Tensor, sampling: Sampling) -> tuple[np.ndarray, np.ndarray]:
    """For each branch, its tokens from the likeliest down, and their cumulative probability."""
    k = 1 if sampling.temperature == 0 else min(sampling.top_k or logits.shape[-1], logits.shape[-1])
    top, tokens = logits.topk(k, dim=-1)
    probabilities = (top.double() / (sampling.temperature or 1)).softmax(dim=-1)
    probabilities[probabilities.cumsum(dim=-1) - probabilities >= (sampling.top_p or 1)] = 0
    return tokens.numpy(), probabilities.cumsum(dim=-1).numpy()
