"""Means over examples, and the paired bootstrap (Koehn 2004)."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from metrics.similarity import Array

RESAMPLES = 2000
ALPHA = 0.05


class ScoreSheet:
    """Per-example scores. A key may be missing for an example, as when its gold table is empty."""

    def __init__(self) -> None:
        self._examples = 0
        self._by_keys: defaultdict[tuple[str, ...], tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("q"), array("d"))
        )

    def __len__(self) -> int:
        return self._examples

    def add(self, scores: Mapping[str, float]) -> None:
        positions, values = self._by_keys[tuple(scores)]
        positions.append(self._examples)
        values.extend(scores.values())
        self._examples += 1

    def columns(self) -> dict[str, Array]:
        """Each key's score for every example, NaN where there is none."""
        columns: dict[str, Array] = {}
        for keys, (positions, values) in self._by_keys.items():
            block = np.asarray(values).reshape(len(positions), len(keys))
            for index, key in enumerate(keys):
                if key not in columns:
                    columns[key] = np.full(self._examples, np.nan)
                columns[key][np.asarray(positions)] = block[:, index]
        return columns


@dataclass(frozen=True)
class Estimate:
    mean: float
    resampled: Array
    """The mean on each resample of the examples."""
    examples: int

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% percentile interval."""
        ordered = np.sort(self.resampled[~np.isnan(self.resampled)])
        places = np.array([ALPHA / 2, 1 - ALPHA / 2]) * (len(ordered) - 1)
        low, high = np.interp(places, np.arange(len(ordered)), ordered)
        return float(low), float(high)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.mean - other.mean, self.resampled - other.resampled, self.examples)

    @property
    def p_value(self) -> float:
        """Two-sided, for a difference: twice the share of resamples in which the other side wins or ties."""
        n, changes = self.examples, self.resampled[~np.isnan(self.resampled)]
        upsets = min(np.count_nonzero(changes < 1e-9), np.count_nonzero(changes > -1e-9))
        share = min(1.0, 2 * (upsets + 1) / (len(changes) + 1))
        # No paired test can be surer than n coin tosses that all fall one way.
        return float(max(share, 0.5 ** (n - 1)))


def bootstrap(
    runs: Sequence[Mapping[str, Array]], seed: int = 0, resamples: int = RESAMPLES
) -> list[dict[str, Estimate]]:
    """Estimates for each run's score columns. All runs share the resamples, so differences are paired.

    Where several tables are scored, `mean/...` is added: the mean of the tables' means.
    """
    places = [(index, key) for index, run in enumerate(runs) for key in run if not np.isnan(run[key]).all()]
    estimates: list[dict[str, Estimate]] = [{} for _ in runs]
    if not places:
        return estimates
    values = np.stack([runs[index][key] for index, key in places], axis=1)
    present = ~np.isnan(values)
    values[~present] = 0
    # Keys of one table are missing together, so few patterns need their counts resampled.
    patterns: dict[bytes, int] = {}
    firsts = [patterns.setdefault(column.tobytes(), index) for index, column in enumerate(present.T)]
    distinct, pattern_of = np.unique(firsts, return_inverse=True)
    masks = present[:, distinct].astype(np.float64)
    n, generator = len(values), np.random.default_rng(seed)
    resampled = np.empty((resamples, len(places)))
    step = max(1, (1 << 19) // n)
    for start in range(0, resamples, step):
        draws = generator.integers(n, size=(min(step, resamples - start), n))
        weights = np.array([np.bincount(draw, minlength=n) for draw in draws], dtype=np.float64)
        with np.errstate(invalid="ignore"):
            resampled[start : start + step] = (weights @ values) / (weights @ masks)[:, pattern_of]
    counts = present.sum(axis=0)
    for (index, key), total, count, column in zip(
        places, values.sum(axis=0), counts, resampled.T, strict=True
    ):
        estimates[index][key] = Estimate(float(total / count), column, int(count))
    return [run | _table_means(run) for run in estimates]


def _table_means(estimates: Mapping[str, Estimate]) -> dict[str, Estimate]:
    by_measure: defaultdict[str, list[Estimate]] = defaultdict(list)
    for key, estimate in estimates.items():
        _, *measure = key.rsplit("/", 3)
        if len(measure) == 3:
            by_measure["/".join(["mean", *measure])].append(estimate)
    return {
        key: Estimate(
            sum(part.mean for part in parts) / len(parts),
            np.mean([part.resampled for part in parts], axis=0),
            max(part.examples for part in parts),
        )
        for key, parts in by_measure.items()
        if len(parts) > 1 and key not in estimates
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down correction for testing several runs at once."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(value) for value in np.minimum(corrected, 1)]


def headline(keys: Sequence[str]) -> str | None:
    """The one score that stands for a run: cell F1 by the strictest similarity, or LiveSum's accuracy."""
    cell_f1 = [key for key in keys if "/cell/" in key and key.endswith("/f1")]
    ranked = [key for key in cell_f1 if key.startswith("mean/")] + cell_f1
    return next(iter(ranked + [key for key in keys if key == "avg/accuracy"] + list(keys)), None)


def lower_is_better(key: str) -> bool:
    return key.endswith(("/rmse", "/mae"))


def calibration_error(probabilities: Array, outcomes: Array, bins: int = 10) -> float:
    """Expected calibration error over bins of equal width."""
    which = np.minimum((probabilities * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, probabilities - outcomes)).sum() / len(outcomes))
