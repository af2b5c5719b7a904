"""Sentence chrF (Popović 2015) for all pairs of strings, with sacrebleu's default settings.

Libraries compare two strings at a time. Here one sort finds every shared n-gram: if the k-th occurrence
of an n-gram is a feature of its own, the clipped match count of two strings is the number of features
that they share, and a matrix product gives all of those at once.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

ORDER, BETA = 6, 2
_ORDERS = np.arange(ORDER)[:, None]
_BLOCK_CHARACTERS, _BLOCK_STRINGS = 8192, 384


def pairwise_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
    """From 0 to 1, a row per hypothesis and a column per reference."""
    left, right = (["".join(text.split()) for text in side] for side in (hypotheses, references))
    scores = np.empty((len(left), len(right)))
    columns = list(_blocks(right))
    for rows in _blocks(left):
        for block in columns:
            scores[rows, block] = _chrf(left[rows], right[block])
    return scores


def _blocks(texts: list[str]) -> Iterator[slice]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BLOCK_CHARACTERS or end - start == _BLOCK_STRINGS or end == len(texts):
            yield slice(start, end)
            start, size = end, 0


def _chrf(hypotheses: list[str], references: list[str]) -> NDArray[np.float64]:
    same = hypotheses == references
    texts = hypotheses if same else hypotheses + references
    lengths = np.array(list(map(len, texts)))
    counts = np.maximum(lengths - _ORDERS, 0)  # of n-grams, by order and string
    rows, columns = slice(len(hypotheses)), slice(len(texts) - len(references), None)
    matches = _matches(texts, lengths, rows, columns)
    if same:
        matches.reshape(ORDER, -1)[:, :: len(texts) + 1] = counts
    shares = 1 / np.maximum(counts, 1)
    precision = (matches * shares[:, rows, None]).sum(axis=0)
    recall = (matches * shares[:, None, columns]).sum(axis=0)
    # Orders that one of the two strings is too short for do not count.
    orders = np.minimum(lengths, ORDER)
    denominator = (BETA**2 * precision + recall) * np.minimum(orders[rows, None], orders[columns])
    return np.minimum((1 + BETA**2) * precision * recall / np.maximum(denominator, 1e-300), 1)


def _matches(
    texts: list[str], lengths: NDArray[np.int64], rows: slice, columns: slice
) -> NDArray[np.float64]:
    """By order, row and column. Right for two different entries of `texts` only."""
    size = len(texts)
    keys, span = _ngram_keys("".join(texts), size)
    owners = np.arange(size).repeat(lengths)
    inside = lengths.cumsum()[owners] - np.arange(len(owners)) > _ORDERS
    entries = np.sort(((keys + _ORDERS * span) * size + owners)[inside])
    ngrams = entries // size
    owners = entries - ngrams * size
    # An n-gram's entries start somewhere; its k-th occurrence in any string is named by that place + k.
    features = _run_starts(ngrams) + np.arange(len(entries)) - _run_starts(entries)
    shared = np.bincount(features, minlength=len(entries)) > 1
    if columns.start:
        shared &= np.bincount(features[owners < rows.stop], minlength=len(entries)) > 0
    places = np.concatenate([[0], shared.cumsum()])
    kept = shared[features]
    incidence = np.zeros((places[-1], size), dtype=np.float32)
    incidence[places[features[kept]], owners[kept]] = 1
    bounds = places[ngrams.searchsorted(np.arange(ORDER + 1) * span)].tolist()
    by_order = (incidence[bounds[order] : bounds[order + 1]] for order in range(ORDER))
    return np.array([part[:, rows].T @ part[:, columns] for part in by_order], dtype=np.float64)


def _ngram_keys(text: str, strings: int) -> tuple[NDArray[np.int64], int]:
    """For each order and position, a number that only equal n-grams share; and a bound on those numbers."""
    alphabet = {character: number for number, character in enumerate(map(ord, set(text + " ")))}
    codes = np.frombuffer(
        (text + " " * ORDER).translate(alphabet).encode("utf-32-le", "surrogatepass"), np.int32
    )
    keys = np.empty((ORDER, len(text)), dtype=np.int64)
    keys[0], span, widest = codes[: len(text)], len(alphabet), len(alphabet)
    for order in range(1, ORDER):
        shorter = keys[order - 1]
        if span * len(alphabet) * ORDER * strings >= 2**62:  # renumber, or a large alphabet would overflow
            shorter, span = np.unique(shorter, return_inverse=True)[1], len(text)
        keys[order] = shorter * len(alphabet) + codes[order : order + len(text)]
        span *= len(alphabet)
        widest = max(widest, span)
    return keys, widest


def _run_starts(ordered: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each entry, where its run of equal entries starts."""
    starts = np.arange(len(ordered))
    starts[1:][ordered[1:] == ordered[:-1]] = 0
    return np.maximum.accumulate(starts)
