"""A logistic regression that starts from a prior, so that five labels move it little and a hundred far.

Besides a weight for each feature it has small effects by name, such as for one model in one column. All have
priors, and the fit is the posterior's mode.
"""

from collections.abc import Mapping, Sequence
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from metrics.numbering import numbered, numbering
from metrics.similarity import Array

_SPREAD = 0.3  # the standard deviation of a weight's prior
_ROUNDS = 12
_LEAST_CURVATURE = 0.05  # keeps a step short where the chances are near 0 or 1
_NEGLIGIBLE = 0.005


class Effect(NamedTuple):
    """One kind of effect: for each option, which one applies and how strongly."""

    keys: Sequence[str]
    strength: Array
    spread: float
    """The scale of their prior."""


class Design(NamedTuple):
    """What is known of some options before their labels are seen."""

    features: dict[str, Array]
    effects: dict[str, Effect]

    def only(self, wanted: NDArray[np.bool_]) -> "Design":
        return Design(
            {name: feature[wanted] for name, feature in self.features.items()},
            {
                kind: Effect(list(compress(keys, wanted)), strength[wanted], spread)
                for kind, (keys, strength, spread) in self.effects.items()
            },
        )


class Regression(Struct):
    weights: dict[str, float]
    effects: dict[str, dict[str, float]] = {}

    def log_odds(self, design: Design) -> Array:
        weights = np.array([self.weights.get(name, 0.0) for name in design.features])
        total: Array = weights @ np.array(list(design.features.values()), float)
        for kind, (keys, strength, _) in design.effects.items():
            if known := self.effects.get(kind):
                total += strength * np.fromiter(map(known.get, keys, repeat(0.0)), float, len(keys))
        return total


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def regress(
    designs: Sequence[Design], right: Array, prior: Mapping[str, float], tails: float = 0.0
) -> Regression:
    """Newton steps, in turn for the weights and for each kind of effect. Linear in the number of options.

    The effects' prior is Student's t with 1 / `tails` degrees of freedom, and so Gaussian at 0.
    """
    names = list(designs[0].features)
    features = np.array(
        [np.concatenate([design.features[name] for design in designs]) for name in names], float
    )
    start = np.array([prior.get(name, 0.0) for name in names])
    kinds = {
        kind: _Effects([design.effects[kind] for design in designs], tails) for kind in designs[0].effects
    }
    weights, log_odds = start.copy(), start @ features
    for _ in range(_ROUNDS):
        error, curvature = _slopes(log_odds, right)
        hessian = (features * curvature) @ features.T + np.eye(len(names)) / _SPREAD**2
        step = np.linalg.solve(hessian, features @ error - (weights - start) / _SPREAD**2)
        weights += step
        log_odds += step @ features
        for effects in kinds.values():
            log_odds += effects.step(*_slopes(log_odds, right))
    return Regression(
        dict(zip(names, weights.round(4).tolist(), strict=True)),
        {kind: effects.by_key() for kind, effects in kinds.items()},
    )


def _slopes(log_odds: Array, right: Array) -> tuple[Array, Array]:
    chances = sigmoid(log_odds)
    return right - chances, np.maximum(chances * (1 - chances), _LEAST_CURVATURE)


class _Effects:
    """Those of one kind while they are fitted. No option has two, so all can step at once."""

    def __init__(self, parts: Sequence[Effect], tails: float) -> None:
        self._strength = np.concatenate([part.strength for part in parts]).astype(float)
        self._keys = numbering()
        self._which = numbered((key for part in parts for key in part.keys), self._keys, len(self._strength))
        self._spread, self._tails = parts[0].spread, tails
        self._sizes = np.zeros(len(self._keys))

    def step(self, error: Array, curvature: Array) -> Array:
        """Returns the change in each option's log-odds."""
        precision = (1 + self._tails) / (self._spread**2 + self._tails * self._sizes**2)
        slope = np.bincount(self._which, self._strength * error) - precision * self._sizes
        bend = np.bincount(self._which, self._strength**2 * curvature) + precision
        step = np.clip(slope / bend, -1, 1)
        self._sizes += step
        return np.asarray(self._strength * step[self._which])

    def by_key(self) -> dict[str, float]:
        sizes = zip(self._keys, self._sizes.round(3).tolist(), strict=True)
        return {str(key): size for key, size in sizes if abs(size) > _NEGLIGIBLE}
