"""Two ways to keep the attention cache of a prompt's branches.

`start` reads the prompt. `advance` makes one branch per given parent, extended by its token.
Both return the next-token logits of each branch.
"""

from itertools import takewhile
from operator import eq
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer


def supports_tree(model: Any) -> bool:
    """Sliding windows and recurrent layers count positions in the cache, so they cannot."""
    plain = all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
    return plain and bool(getattr(model, "_supports_attention_backend", False))


class Tree:
    """All branches lie in one sequence, and a mask lets each token see its own ancestors.

    The prompt is stored once, and the start that it shares with the last prompt is not read again.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        self._prompt: list[int] = []
        self._cache = DynamicCache(config=model.config)

    def start(self, prompt: list[int]) -> torch.Tensor:
        shared = sum(takewhile(bool, map(eq, self._prompt, prompt[:-1])))
        self._prompt = []  # stays so if reading fails half way
        if shared:
            self._keep(slice(shared))
        else:
            self._cache = DynamicCache(config=self._model.config)
        ids = torch.tensor([prompt[shared:]], device=self._model.device)
        logits: torch.Tensor = self._model(ids, past_key_values=self._cache, logits_to_keep=1).logits[0]
        self._prompt, self._position = prompt, len(prompt)
        self._visible = torch.ones(1, len(prompt), dtype=torch.bool, device=ids.device)
        return logits

    def advance(self, parents: list[int], tokens: list[int]) -> torch.Tensor:
        device = self._model.device
        visible = self._visible[parents]
        needed = visible.any(dim=0)
        if needed.sum() < 0.9 * len(needed):  # finished branches are dead weight
            self._keep(needed)
            visible = visible[:, needed]
        self._visible = torch.cat([visible, torch.eye(len(tokens), dtype=torch.bool, device=device)], dim=1)
        mask = torch.zeros(self._visible.shape, dtype=self._model.dtype, device=device)
        logits: torch.Tensor = self._model(
            torch.tensor([tokens], device=device),
            attention_mask=mask.masked_fill_(~self._visible, torch.finfo(mask.dtype).min)[None, None],
            position_ids=torch.full((1, len(tokens)), self._position, device=device),
            past_key_values=self._cache,
        ).logits[0]
        self._position += 1
        return logits

    def _keep(self, positions: slice | torch.Tensor) -> None:
        for layer in self._cache.layers:
            layer.keys, layer.values = layer.keys[:, :, positions], layer.values[:, :, positions]


class Batch:
    """A batch row per branch: slower, but right for every architecture."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def start(self, prompt: list[int]) -> torch.Tensor:
        output = self._model(
            torch.tensor([prompt], device=self._model.device), use_cache=True, logits_to_keep=1
        )
        self._cache, self._rows = output.past_key_values, 1
        logits: torch.Tensor = output.logits[:, -1]
        return logits

    def advance(self, parents: list[int], tokens: list[int]) -> torch.Tensor:
        device = self._model.device
        if parents != list(range(self._rows)):
            self._cache.reorder_cache(torch.tensor(parents, device=device))
        self._rows = len(parents)
        ids = torch.tensor(tokens, device=device)[:, None]
        logits: torch.Tensor = self._model(ids, past_key_values=self._cache, use_cache=True).logits[:, -1]
        return logits
