"""The set of cells with the highest expected F-beta, with at most one value per row and column.

The General F-measure Maximizer (Dembczyński et al. 2011): once the answer's size k is fixed, expected F
is a sum of one gain per cell, so the best answer of size k takes the k best slots' best cells.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from metrics.similarity import Array, Indices

_BLOCK = 1 << 21
Gains = Callable[[Array], Array]
"""From some sizes, a row of gains for each, with a column per cell."""


def from_samples(incidence: Array, trust: Array, slots: Indices, beta: float) -> Indices:
    """The truth is one of the samples, in which each cell is right with probability `trust`."""
    sizes = incidence.sum(axis=1)
    weighted = incidence * trust * ((1 + beta**2) / len(sizes))
    return _maximize(
        lambda k: (1 / (beta**2 * sizes + k[:, None])) @ weighted, slots, float((sizes == 0).mean())
    )


def from_probabilities(probabilities: Array, slots: Indices, unseen: float, beta: float) -> Indices:
    """Slots are independent, and the truth has a Poisson number of further cells with mean `unseen`.

    1/x is the integral of t^(x-1) over [0, 1], which turns the expectation over all truths into an
    integral of a product over slots; Gauss-Legendre nodes evaluate it.
    """
    filled = np.minimum(np.bincount(slots, probabilities), 1)
    t, weights = _nodes(int(24 + 4 * np.sqrt((1 + beta**2) * (len(filled) + unseen))))
    u = t ** (beta**2)
    factors = 1 - filled[:, None] * (1 - u)
    everything = np.exp(np.log(factors).sum(axis=0) + unseen * (u - 1))
    leaders = np.lexsort((-probabilities, slots))[np.unique(np.sort(slots), return_index=True)[1]]
    per_node = (1 + beta**2) * probabilities[leaders, None] * (weights * u * everything) / factors
    nothing = float(np.prod(1 - filled) * np.exp(-unseen))
    return np.sort(
        leaders[_maximize(lambda k: t ** (k[:, None] - 1) @ per_node.T, np.arange(len(filled)), nothing)]
    )


@lru_cache(maxsize=128)
def _nodes(count: int) -> tuple[Array, Array]:
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


def _maximize(gains: Gains, slots: Indices, empty_value: float) -> Indices:
    order = np.argsort(slots, kind="stable")
    starts = np.flatnonzero(np.diff(slots[order], prepend=-1))
    values = [np.array([empty_value])]
    step = max(1, _BLOCK // max(1, len(slots)))
    for first in range(1, len(starts) + 1, step):
        sizes = np.arange(first, min(first + step, len(starts) + 1))
        best = -np.maximum.reduceat(gains(sizes.astype(float))[:, order], starts, axis=1)
        best.sort(axis=1)
        values.append(-best.cumsum(axis=1)[np.arange(len(sizes)), sizes - 1])
    expected = np.concatenate(values)
    size = int((expected >= expected.max() - 1e-12).argmax())
    if not size:
        return np.empty(0, dtype=np.intp)
    ranked = np.argsort(
        -gains(np.array([float(size)]))[0].round(12), kind="stable"
    )  # ties go to the earliest
    firsts = np.sort(np.unique(slots[ranked], return_index=True)[1])
    return np.sort(ranked[firsts[:size]])
