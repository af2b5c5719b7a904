"""What labels can say of a column: how it fares, and how values, shapes and models fare in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metrics.similarity import Array
from strategies.selectors.base import Pool
from strategies.selectors.calibration.contest import Contest
from strategies.selectors.calibration.regression import Design, Effect


class Spreads(NamedTuple):
    """How large effects are expected to be, in log-odds."""

    column: float
    shape: float
    value: float
    model: float


def model_key(model: str) -> str:
    return f"model {model}"


def with_effects(
    features: dict[str, Array],
    stated: Array,
    pool: Pool,
    contest: Contest,
    models: Sequence[str],
    spreads: Spreads,
) -> Design:
    headers, ones = contest.headers, np.ones(len(contest.cells))
    shapes, values, _ = contest.keys
    effects = {
        "column": Effect(headers, ones, spreads.column),
        "shape": Effect(shapes, ones, spreads.shape),
        "value": Effect(values, ones - contest.is_number, spreads.value),  # which number says nothing
        "not stated": Effect(headers, 1 - stated, spreads.shape),
    }
    present = {sample.model for sample in pool.samples}
    for model in models:
        # Above 0 where this model is keener on a value than the pool is. One that failed has no say.
        keenness = (contest.support_from(model, pool) - contest.support) * (model in present)
        features[model_key(model)] = keenness
        effects[model_key(model)] = Effect(headers, keenness, spreads.model)
    return Design(features, effects)
