"""Two ways to keep the attention cache of a prompt's branches.

`start` reads the prompt. `advance` makes one branch per given parent, extended by its token.
Both return the next-token logits of each branch.
"""

import inspect
from itertools import takewhile
from operator import eq
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache
from transformers.cache_utils import DynamicLayer


def supports_tree(model: Any) -> bool:
    """Sliding windows and recurrent layers count positions in the cache, so they cannot."""
    plain = all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
    return plain and bool(getattr(model, "_supports_attention_backend", False))


def _cache_argument(model: Any) -> str:
    """transformers is renaming it, model by model."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


def _grouped_attention(module: Any, query: Any, key: Any, value: Any, mask: Any, **options: Any) -> Any:
    """Given a mask, the stock function copies the whole cache once for each query head that shares it."""
    _, heads, tokens, width = query.shape
    groups = heads // key.shape[1]
    if mask is None or mask.shape[1] != 1 or options.get("position_bias") is not None:
        return AttentionInterface()["sdpa"](module, query, key, value, mask, **options)
    folded = query.reshape(1, -1, groups * tokens, width)
    mixed = torch.nn.functional.scaled_dot_product_attention(
        folded, key, value, mask.repeat(1, 1, groups, 1), scale=options.get("scaling")
    )
    return mixed.reshape(1, heads, tokens, -1).transpose(1, 2).contiguous(), None


AttentionInterface.register("grouped_sdpa", _grouped_attention)
AttentionMaskInterface.register("grouped_sdpa", AttentionMaskInterface()["sdpa"])


class _GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """Appends into spare room. The stock layer copies all that it holds at every step."""

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> tuple[Any, Any]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self._rooms = [keys[:, :, :0], values[:, :, :0]]
        start = self.get_seq_length()
        end = start + keys.shape[2]
        for number, new in enumerate((keys, values)):
            room = self._rooms[number]
            if end > room.shape[2]:
                self._rooms[number] = new.new_empty(*new.shape[:2], end + max(256, end // 4), new.shape[3])
                self._rooms[number][:, :, :start] = room[:, :, :start]
            self._rooms[number][:, :, start:end] = new
        self.keys, self.values = (room[:, :, :end] for room in self._rooms)
        return self.keys, self.values

    def keep(self, positions: torch.Tensor) -> None:
        for room in self._rooms:
            room[:, :, : len(positions)] = room[:, :, positions]
        self.keys, self.values = (room[:, :, : len(positions)] for room in self._rooms)


class Tree:
    """All branches lie in one sequence, and a mask lets each token see its own ancestors.

    The prompt is stored once, and the start that it shares with the last prompt is not read again.
    """

    def __init__(self, model: Any) -> None:
        if model.config._attn_implementation == "sdpa":
            model.set_attn_implementation("grouped_sdpa")
        self._model, self._argument = model, _cache_argument(model)
        self._prompt: list[int] = []

    def start(self, prompt: list[int]) -> torch.Tensor:
        shared = sum(takewhile(bool, map(eq, self._prompt, prompt[:-1])))
        self._prompt = []  # stays so if reading fails half way
        if shared:
            self._keep(torch.arange(shared, device=self._model.device))
        else:
            self._cache = DynamicCache(config=self._model.config)
            self._cache.layers[:] = [_GrowingLayer() for _ in self._cache.layers]
        ids = torch.tensor([prompt[shared:]], device=self._model.device)
        logits: torch.Tensor = self._model(ids, logits_to_keep=1, **{self._argument: self._cache}).logits[0]
        self._prompt, self._position = prompt, len(prompt)
        self._visible = torch.ones(1, len(prompt), dtype=torch.bool, device=ids.device)
        return logits

    def advance(self, parents: list[int], tokens: list[int]) -> torch.Tensor:
        device = self._model.device
        visible = self._visible[parents]
        needed = visible.any(dim=0)
        if needed.sum() < 0.9 * len(needed):  # finished branches are dead weight
            self._keep(needed.nonzero()[:, 0])
            visible = visible[:, needed]
        self._visible = torch.cat([visible, torch.eye(len(tokens), dtype=torch.bool, device=device)], dim=1)
        mask = torch.zeros(self._visible.shape, dtype=self._model.dtype, device=device)
        logits: torch.Tensor = self._model(
            torch.tensor([tokens], device=device),
            attention_mask=mask.masked_fill_(~self._visible, torch.finfo(mask.dtype).min)[None, None],
            position_ids=torch.full((1, len(tokens)), self._position, device=device),
            **{self._argument: self._cache},
        ).logits[0]
        self._position += 1
        return logits

    def _keep(self, positions: torch.Tensor) -> None:
        for layer in self._cache.layers:
            layer.keep(positions)


class Batch:
    """A batch row per branch: slower, but right for every architecture."""

    def __init__(self, model: Any) -> None:
        self._model, self._argument = model, _cache_argument(model)

    def start(self, prompt: list[int]) -> torch.Tensor:
        output = self._model(
            torch.tensor([prompt], device=self._model.device), use_cache=True, logits_to_keep=1
        )
        self._cache, self._rows = output.get("cache") or output["past_key_values"], 1
        logits: torch.Tensor = output.logits[:, -1]
        return logits

    def advance(self, parents: list[int], tokens: list[int]) -> torch.Tensor:
        device = self._model.device
        if parents != list(range(self._rows)):
            self._cache.reorder_cache(torch.tensor(parents, device=device))
        self._rows = len(parents)
        ids = torch.tensor(tokens, device=device)[:, None]
        logits: torch.Tensor = self._model(ids, use_cache=True, **{self._argument: self._cache}).logits[:, -1]
        return logits
