"""The set of cells with the highest expected F-beta.

The General F-measure Maximizer (Dembczyński et al. 2011): once the answer's size k is fixed, expected F
is a sum of one gain per cell, so the best answer of size k takes the k best cells. Up to 64 sizes are all
tried. Of more, 64 are tried at a time, closing in on the best, so that C cells take O(C log C).
"""

from collections.abc import Callable
from functools import lru_cache
from math import exp

import numpy as np
from numpy.typing import NDArray

from metrics.similarity import Array, Indices

_SIZES_AT_A_TIME = 64
_STEP = 0.5  # of the quadrature, whose error is about exp(-π² / step)
Gains = Callable[[Array], Array]
"""From some sizes, a row of gains for each, with a column per cell."""


def from_samples(sizes: Array, shares: Array, beta: float, kept: NDArray[np.bool_]) -> Indices:
    """The truth is one of the samples, which have `sizes` cells. The `kept` cells are taken.

    `shares[s, c]` is the probability that it is sample s, and that cell c is among its cells and right.
    """
    scaled, empty = beta**2 * sizes, 1 - np.count_nonzero(sizes) / len(sizes)
    return _maximize(lambda k: ((1 + beta**2) / (scaled + k[:, None])) @ shares, empty, kept)


def from_probabilities(probabilities: Array, filled: Array, unseen: float, beta: float) -> Indices:
    """Cells are independent: each has some value with probability `filled`, and ours with `probabilities`.

    The truth also has a Poisson number of further cells, with mean `unseen`. 1/z is the integral of
    exp(-zx) over x > 0, which turns the expectation over all truths into an integral of a product over
    cells. The trapezoid rule on log x evaluates it.
    """
    x, u, weights = _nodes((1 + beta**2) * (len(filled) + unseen + 1), beta)
    logs = np.log(np.maximum(1 - filled[:, None] * (1 - u), 1e-300))
    others = logs.sum(axis=0) + unseen * (u - 1) - logs
    per_node = (1 + beta**2) * probabilities[:, None] * weights * np.exp(others)
    empty = float((1 - filled).prod()) * exp(-unseen)
    return _maximize(lambda k: np.exp(-k[:, None] * x) @ per_node.T, empty, np.zeros(len(filled), bool))


@lru_cache(maxsize=256)
def _nodes(largest: float, beta: float) -> tuple[Array, Array, Array]:
    """Of the quadrature, for z up to `largest`: each x, exp(-β²x), and weight."""
    x = np.exp(np.arange(np.log(1e-7 / largest), 3.5, _STEP))
    u = np.exp(-(beta**2) * x)
    return x, u, _STEP * x * u


def _maximize(gains: Gains, empty: float, kept: NDArray[np.bool_]) -> Indices:
    fixed, free = kept.nonzero()[0], (~kept).nonzero()[0]
    low, high = 0, len(free)
    while high > low:
        step = -(-(high - low) // _SIZES_AT_A_TIME)
        extras = np.minimum(np.arange(low, high + step, step), high)
        rows = gains(np.maximum(extras + len(fixed), 1.0))
        of_free = rows.take(free, axis=1)
        is_taken = np.arange(len(free), 0, -1) <= extras[:, None]
        values = (np.sort(of_free, axis=1) * is_taken).sum(axis=1) + rows @ kept
        if not len(fixed) and not low:
            values[0] = empty
        best = int((values >= values.max() - 1e-12).argmax())
        if step == 1:
            ranked = (-of_free[best]).round(12).argsort(kind="stable")  # ties go to the earliest
            return np.sort(np.concatenate([fixed, free[ranked[: extras[best]]]]))
        low, high = max(low, extras[best] - step), min(high, extras[best] + step)
    return fixed
