"""What labels can say of a column: how it fares, and how values, shapes and models fare in it."""

from collections.abc import Sequence

import numpy as np

from metrics.similarity import Array
from strategies.selectors.base import Pool
from strategies.selectors.calibration.contest import Contest
from strategies.selectors.calibration.regression import Design, Effect


def model_key(model: str) -> str:
    return f"model {model}"


def with_effects(
    features: dict[str, Array], stated: Array, pool: Pool, contest: Contest, models: Sequence[str]
) -> Design:
    headers, ones = contest.headers, np.ones(len(contest.cells))
    shapes, values, _ = contest.keys
    effects = {
        "column": Effect(headers, ones, 0.9),
        "shape": Effect(shapes, ones, 0.8),
        "value": Effect(values, ones - contest.is_number, 1.2),  # which number it is says nothing
        "not stated": Effect(headers, 1 - stated, 0.8),
    }
    present = {sample.model for sample in pool.samples}
    for model in models:
        # Above 0 where this model is keener on a value than the pool is. One that failed has no say.
        keenness = (contest.support_from(model, pool) - contest.support) * (model in present)
        features[model_key(model)] = keenness
        effects[model_key(model)] = Effect(headers, keenness, 1.5)
    return Design(features, effects)
