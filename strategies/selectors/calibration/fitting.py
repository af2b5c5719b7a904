"""Fit a calibration to labelled examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from metrics.errors import require
from metrics.similarity import Array
from metrics.table import Cell, Table
from strategies.evidence.grounding import Grounding
from strategies.model import Sample
from strategies.selectors.base import Pool
from strategies.selectors.calibration.calibration import FORMAT, Calibration, TableModel, fingerprint
from strategies.selectors.calibration.features import Contest, History, all_features, pool_features
from strategies.selectors.calibration.spelling import Spelling, learn_spelling
from strategies.selectors.candidates import Candidates, gold_for

MIN_EXAMPLES = 5
_FOLDS = 5
_REGULARISATION = 0.05  # scikit-learn's C


class Labelled(NamedTuple):
    text: str
    candidates: Candidates
    gold: Sequence[Table]


def fit(examples: Sequence[Labelled], least: int = MIN_EXAMPLES) -> Calibration:
    by_table: defaultdict[str, list[tuple[Pool, Table]]] = defaultdict(list)
    for text, candidates, gold in examples:
        pools = candidates.pools(Grounding(text))
        for pool, truth in zip(pools, gold_for(pools, gold), strict=True):
            # As in scoring, a table that gold leaves empty teaches nothing.
            if truth.cells and pool.votes:
                by_table[truth.name].append((pool, truth))
    tables = [_fit_table(name, pools) for name, pools in by_table.items() if len(pools) >= least]
    require(
        tables,
        f"calibrating needs a table with gold and readable samples in at least {MIN_EXAMPLES} examples",
    )
    return Calibration(
        FORMAT,
        examples[0].candidates.task.kind,
        tables,
        sorted({fingerprint(example.text) for example in examples}),
        fmean(len(example.candidates.samples) for example in examples),
        _models(sample for example in examples for sample in example.candidates.samples),
    )


def _models(samples: Iterable[Sample]) -> list[str]:
    return sorted({sample.model for sample in samples if sample.model})


def _fit_table(name: str, labelled: list[tuple[Pool, Table]]) -> TableModel:
    """The regression sees each example as it will new ones: through what was learnt without it."""
    models = _models(sample for pool, _ in labelled for sample in pool.samples)
    models = models if len(models) > 1 else []
    rows, right, unseen = [], [], []
    for fold in range(_FOLDS):
        spelling, history = _learn_tables(
            [pair for number, pair in enumerate(labelled) if number % _FOLDS != fold]
        )
        for pool, gold in labelled[fold::_FOLDS]:
            contest = Contest(spelling.ballot(pool))
            rows.append(all_features(pool_features(pool, contest, models), history.features(contest.cells)))
            right += [hit for _, _, hit in _outcomes(contest, gold)]
            unseen.append(len(set(gold.cells).difference(contest.cells)))
    weights, bias = _regress(np.concatenate(rows), np.array(right))
    names = Counter(pool.ballot.model.table.key for pool, _ in labelled)
    aliases = sorted(
        {Table(name).key} | {alias for alias, count in names.items() if count > 0.1 * len(labelled)}
    )
    return TableModel(name, aliases, *_learn_tables(labelled), models, weights, bias, fmean(unseen))


def _learn_tables(labelled: Sequence[tuple[Pool, Table]]) -> tuple[Spelling, History]:
    spelling = learn_spelling(labelled)
    outcomes = (_outcomes(Contest(spelling.ballot(pool)), gold) for pool, gold in labelled)
    return spelling, History.of(outcome for found in outcomes for outcome in found)


def _outcomes(contest: Contest, gold: Table) -> Iterator[tuple[Cell, float, bool]]:
    supports = contest.support.tolist()
    return zip(contest.cells, supports, map(set(gold.cells).__contains__, contest.cells), strict=True)


def _regress(features: Array, right: Array) -> tuple[list[float], float]:
    from sklearn.linear_model import LogisticRegression

    mean, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 0.1)
    # One average cell of each outcome, so that labels that are all right or all wrong can be fitted too.
    standard = np.concatenate([(features - mean) / scale, np.zeros((2, len(mean)))])
    fitted = LogisticRegression(C=_REGULARISATION, max_iter=1000).fit(standard, [*right, True, False])
    weights = fitted.coef_[0] / scale
    return weights.tolist(), float(fitted.intercept_[0] - weights @ mean)
