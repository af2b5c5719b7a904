"""Similarities between strings, always as sim(hypothesis, reference)."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.metadata import version

import fastchrf
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


class Similarity:
    """Subclass this, set `name` and write `compare`."""

    name: str

    @cached_property
    def signature(self) -> str:
        """Whatever determines the values."""
        return self.name

    def compare(self, hypotheses: Sequence[str], references: Sequence[str]) -> Array:
        """Values in [0, 1], a row per hypothesis and a column per reference."""
        raise NotImplementedError

    def prepare(self, strings: Iterable[str]) -> None:
        """Hear of strings that are about to be compared, to work on them in bulk."""

    def remembered(self, part: int) -> "PairCache":
        """The cache for one part of a cell. Headers and values rarely meet, so each has its own."""
        if part not in self._caches:
            self._caches[part] = PairCache(self)
        return self._caches[part]

    @cached_property
    def _caches(self) -> dict[int, "PairCache"]:
        return {}


class ExactMatch(Similarity):
    name = "em"

    def compare(self, hypotheses: Sequence[str], references: Sequence[str]) -> Array:
        equal = np.array(hypotheses, dtype=object)[:, None] == np.array(references, dtype=object)
        return np.asarray(equal, dtype=np.float64)


class ChrF(Similarity):
    """sacrebleu's sentence chrF / 100 (Popović 2015), computed by fastchrf."""

    name = "chrf"

    @cached_property
    def signature(self) -> str:
        return f"chrf(fastchrf {version('fastchrf')})"

    def compare(self, hypotheses: Sequence[str], references: Sequence[str]) -> Array:
        # Python and fastchrf disagree on what white space is, and sacrebleu follows Python.
        left, right = (["".join(text.split()) for text in side] for side in (hypotheses, references))
        return np.array(fastchrf.pairwise_chrf([left], [right])[0]) / 100


class PairCache:
    """Compares each pair of strings once, for as long as the strings fit."""

    CAPACITY = 1536

    def __init__(self, similarity: Similarity) -> None:
        self._similarity = similarity
        self._values = np.empty((self.CAPACITY, self.CAPACITY))
        self._ids: dict[str, int] = {}

    def compare(self, hypotheses: Sequence[str], references: Sequence[str]) -> Array:
        new = [text for text in dict.fromkeys([*hypotheses, *references]) if text not in self._ids]
        if len(self._ids) + len(new) > self.CAPACITY:
            if not self._ids:
                return self._similarity.compare(hypotheses, references)
            self._ids.clear()
            return self.compare(hypotheses, references)
        if new:
            start, end = len(self._ids), len(self._ids) + len(new)
            self._ids.update(zip(new, range(start, end), strict=True))
            self._values[start:end, :end] = self._values[:start, start:end] = np.nan
        rows, columns = (
            np.array([self._ids[text] for text in side], dtype=np.intp) for side in (hypotheses, references)
        )
        places = rows[:, None] * self.CAPACITY + columns
        values = self._values.take(places)
        unknown = np.isnan(values)
        if unknown.any():
            # A new string is unknown against everything: its whole row first, then what is left.
            for chosen in (unknown.all(axis=1), None):
                left = np.flatnonzero(unknown.any(axis=1) if chosen is None else chosen)
                if len(left):
                    right = np.flatnonzero(unknown[left].any(axis=0))
                    values[left[:, None], right] = self._similarity.compare(
                        [hypotheses[i] for i in left.tolist()], [references[j] for j in right.tolist()]
                    )
                    unknown[left] = False
            self._values.put(places, values)
        return values


CHRF = ChrF()
"""The instance that lines up tables, so that its cache is shared."""
