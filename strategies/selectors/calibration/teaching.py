"""What a few checked documents teach: a calibration, kept only where cross-validation shows a gain."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from metrics.errors import InputError
from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.selectors.base import Selector
from strategies.selectors.calibrated import Calibrated
from strategies.selectors.calibration.calibration import Calibration
from strategies.selectors.calibration.fitting import Labelled, fit
from strategies.selectors.candidates import gold_for
from strategies.selectors.choosing import choose


class Gain(NamedTuple):
    """Mean cell F1 of one table, from 0 to 100, on labelled documents that were left out of the fit."""

    table: str
    before: float
    after: float
    documents: int
    is_applied: bool


class Taught(NamedTuple):
    calibration: Calibration | None
    """Of the tables that gain; None if none does."""
    gains: list[Gain]
    lessons: list[str]
    """What the calibration has learnt, in short sentences."""


def teach(examples: Sequence[Labelled], selector: Selector, beta: float = 1.0) -> Taught:
    """Apply it with `Calibrated(taught.calibration, beta, otherwise=selector)`."""
    try:
        calibration = fit(examples)
    except InputError:
        return Taught(None, [], [])
    scores: dict[str, list[tuple[float, float]]] = {}
    for at, (text, candidates, gold) in enumerate(examples[:10]):
        try:
            others = Calibrated(fit([*examples[:at], *examples[at + 1 :]], least=2), beta, otherwise=selector)
        except InputError:
            continue
        pools = candidates.pools(Grounding(text))
        chosen = choose(selector, pools), choose(others, pools)
        for truth, before, after in zip(gold_for(pools, gold), *chosen, strict=True):
            if truth.cells:
                scores.setdefault(truth.name, []).append((_f1(before.table, truth), _f1(after.table, truth)))
    means = {name: [fmean(side) for side in zip(*pairs, strict=True)] for name, pairs in scores.items()}
    gains = [Gain(name, old, new, len(scores[name]), new > old) for name, (old, new) in means.items()]
    gaining = {gain.table for gain in gains if gain.is_applied}
    calibration.tables = [table for table in calibration.tables if table.name in gaining]
    return Taught(calibration if calibration.tables else None, gains, [])


def _f1(table: Table, gold: Table) -> float:
    return 200 * len(set(table.cells).intersection(gold.cells)) / (len(table.cells) + len(gold.cells))
