"""Means over examples, and the paired bootstrap (Koehn 2004)."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from metrics.similarity import Array, Indices
from metrics.table import COMPONENTS

RESAMPLES = 2000
ALPHA = 0.05
_LOWER = {"rmse", "mae", "mse", "error", "errors", "loss", "distance", "wer", "cer", "perplexity"}
_HIGHER = {"f1", "precision", "recall", "accuracy", "agreement", "similarity", "bleu", "chrf", "rouge", "em"}
_HIGHER |= {"supported"}
_HEADLINES = ("avg/accuracy", "entailment/f1", "judge/f1")
_TURNING = {"free", "no", "not", "without", "inverse", "negative", "reduction", "drop", "gap", "minus"}


def _no_scores() -> "tuple[array[int], array[float]]":
    """Positions and values. It has a name, so that a sheet can be pickled."""
    return array("q"), array("d")


class ScoreSheet:
    """Per-example scores. A key may be missing for an example, as when its gold table is empty."""

    def __init__(self) -> None:
        self._examples = 0
        self._by_keys: defaultdict[tuple[str, ...], tuple[array[int], array[float]]] = defaultdict(_no_scores)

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

    def means(self, without: Collection[str] = ()) -> dict[str, float]:
        columns = {key: column for key, column in self.columns().items() if key not in without}
        return {key: estimate.mean for key, estimate in bootstrap([columns], resamples=0)[0].items()}


@dataclass(frozen=True)
class Estimate:
    mean: float
    resampled: Array
    """The mean on each resample of the examples."""
    examples: int

    @cached_property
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
    values = np.stack([runs[index][key] for index, key in places])
    present = ~np.isnan(values)
    values[~present] = 0
    # Keys of one table are missing together, so few patterns need their counts resampled.
    patterns: dict[bytes, int] = {}
    firsts = [patterns.setdefault(own.tobytes(), index) for index, own in enumerate(present)]
    distinct, pattern_of = np.unique(firsts, return_inverse=True)
    masks = present[distinct].astype(np.float64)
    n, generator = values.shape[1], np.random.default_rng(seed)
    resampled = np.empty((len(places), resamples))
    step = min(128, max(1, (1 << 19) // n))
    for start in range(0, resamples, step):
        weights = _times_drawn(generator.integers(n, size=(min(step, resamples - start), n))).T
        with np.errstate(invalid="ignore"):
            np.divide(values @ weights, (masks @ weights)[pattern_of], out=resampled[:, start : start + step])
    for (index, key), total, count, means in zip(
        places, values.sum(axis=1), present.sum(axis=1), resampled, strict=True
    ):
        estimates[index][key] = Estimate(float(total / count), means, int(count))
    return [run | table_means(run) for run in estimates]


def _times_drawn(draws: Indices) -> Array:
    """For each row of draws, how often it has each of the examples."""
    places = draws + np.arange(0, draws.size, draws.shape[1])[:, None]
    return np.bincount(places.ravel(), minlength=draws.size).reshape(draws.shape).astype(np.float64)


def resamples_for(tests: int) -> int:
    """The smallest p is 2 / resamples, and Holm multiplies it by the number of tests."""
    return max(RESAMPLES, 100 * tests)


def measure_of(key: str) -> str:
    """A key without its table, if it has the form table/component/similarity/measure."""
    parts = key.rsplit("/", 3)
    return "/".join(parts[1:]) if len(parts) == 4 else key


def by_component(keys: Sequence[str]) -> list[str]:
    """As the papers order them: for each table its row headers, column headers and cells."""
    tables = list(dict.fromkeys(key.removesuffix(measure_of(key)) for key in keys))
    components = COMPONENTS["matrix"]

    def place(key: str) -> tuple[int, int]:
        component = measure_of(key).split("/")[0]
        table = tables.index(key.removesuffix(measure_of(key)))
        return table, components.index(component) if component in components else 0

    return sorted(keys, key=place)


def _means_over_tables(keys: Collection[str]) -> dict[str, list[str]]:
    by_mean: defaultdict[str, list[str]] = defaultdict(list)
    for key in keys:
        if measure_of(key) != key:
            by_mean[f"mean/{measure_of(key)}"].append(key)
    return {mean: parts for mean, parts in by_mean.items() if len(parts) > 1 and mean not in keys}


def with_table_means(keys: Sequence[str]) -> list[str]:
    return [*keys, *_means_over_tables(keys)]


def table_means(estimates: Mapping[str, Estimate]) -> dict[str, Estimate]:
    return {
        mean: Estimate(
            sum(estimates[key].mean for key in keys) / len(keys),
            np.mean([estimates[key].resampled for key in keys], axis=0),
            max(estimates[key].examples for key in keys),
        )
        for mean, keys in _means_over_tables(estimates).items()
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down correction for testing several runs at once."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(value) for value in np.minimum(corrected, 1)]


def headline(keys: Sequence[str]) -> str | None:
    """The one score that stands for a run: cell F1 by the strictest similarity, or another scorer's own."""
    cell_f1 = [key for key in keys if "/cell/" in key and key.endswith("/f1")]
    ranked = [key for key in cell_f1 if key.startswith("mean/")] + cell_f1
    return next(iter(ranked + [key for key in keys if key in _HEADLINES] + list(keys)), None)


def direction(key: str, lower_is_better: Collection[str] | None = None) -> int:
    """1 if higher is better and -1 if lower is: as the scorer declares, or as the name shows. Else 0."""
    measure = key.rpartition("/")[2]
    if lower_is_better is None:
        return _direction_by_name(measure)
    return -1 if key in lower_is_better or measure in lower_is_better else _direction_by_name(measure) or 1


@lru_cache(maxsize=1024)
def _direction_by_name(measure: str) -> int:
    words = set(re.split(r"[\W_]+", measure.lower()))
    if words & _TURNING:
        return 0
    return -1 if words & _LOWER else 1 if words & _HIGHER else 0


def calibration_error(probabilities: Array, outcomes: Array, bins: int = 10) -> float:
    """Expected calibration error over bins of equal width."""
    which = np.minimum((probabilities * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, probabilities - outcomes)).sum() / len(outcomes))
