"""Whether what is learnt helps on checked documents that it was not learnt from, and where."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, log2
from statistics import fmean

import numpy as np

from harness.pipeline.job import Job
from harness.pipeline.teaching.changes import pairs
from harness.pipeline.teaching.labels import Checked
from harness.pipeline.teaching.selecting import Lessons
from metrics.table import Cell
from strategies.selectors.choosing import Choice

FOLDS = 5
CHANCE = 1 / 8
"""A table is taught if luck would give as large a gain at most this often: three better and none worse."""
_FLIPS = 4096


@dataclass
class Trial:
    """Of one table, over the documents that were left out in turn."""

    before: list[float] = field(default_factory=list)
    after: list[float] = field(default_factory=list)
    """Each document's cell F-score, from 0 to 100."""
    mended: Counter[str] = field(default_factory=Counter)
    """By column, or `ROWS`: how many mistakes fewer there are."""

    @property
    def gains(self) -> list[float]:
        return [new - old for old, new in zip(self.before, self.after, strict=True)]

    @property
    def is_proven(self) -> bool:
        """By a one-sided sign-flip test over documents, since the cells of one err together."""
        gains = np.array([gain for gain in self.gains if gain])
        if gains.sum() <= 0:
            return False
        if 2 ** len(gains) <= _FLIPS:
            flips = np.arange(2 ** len(gains))[:, None] >> np.arange(len(gains)) & 1
        else:
            flips = np.random.default_rng(0).integers(2, size=(_FLIPS, len(gains)))
        return bool(np.mean(flips @ gains <= 1e-9) <= CHANCE)

    @property
    def more_needed(self) -> int | None:
        """About how many further documents like these would prove the gain. None if there is no gain."""
        gains = self.gains
        if fmean(gains) <= 0:
            return None
        evidence = sum(gains) ** 2 / sum(gain**2 for gain in gains)  # worth so many clear wins
        return max(1, ceil(len(gains) * (-log2(CHANCE) / evidence - 1)))


def cross_validate(
    checked: Sequence[Checked], learn: Callable[[Sequence[Checked]], Lessons | None], job: Job
) -> dict[str, Trial]:
    """By table. Both answers are those that the run would give, after a schema's checks."""
    trials, schema = defaultdict[str, Trial](Trial), job.experiment.task.schema
    for fold in range(FOLDS):
        lessons = learn([own for number, own in enumerate(checked) if number % FOLDS != fold])
        for document in checked[fold::FOLDS] if lessons else ():
            assert lessons
            case, taught = document.case, lessons.taught(document.case, job)
            for at, (pool, own, truth) in enumerate(
                zip(case.pools, case.choices, document.truths, strict=True)
            ):
                if truth is None or (model := lessons.model_for(pool)) is None:
                    continue
                trial, new = trials[model.name], taught.case.choices[at] if taught else own
                columns = set(truth.columns) if schema else None
                right = Counter(cell for _, cells in truth.rows for cell in cells)
                trial.before.append(_f_score(own, right, columns, lessons.beta))
                trial.after.append(_f_score(new, right, columns, lessons.beta))
                for pair in pairs(own, new, taught.pools[at], None) if taught else ():
                    for sign, findings in ((-1, pair.old), (1, pair.new)):
                        counted = (f for f in findings if columns is None or f.column in columns)
                        trial.mended[pair.topic] += sum(sign if f.cell in right else -sign for f in counted)
    return trials


def _f_score(choice: Choice, right: Counter[Cell], columns: set[str] | None, beta: float) -> float:
    """Over the columns that were checked. An empty table is right where the checked one is empty."""
    found = Counter(own.cell for own in choice.found.cells if columns is None or own.column in columns)
    size = found.total() + beta**2 * right.total()
    return 100 * (1 + beta**2) * (found & right).total() / size if size else 100.0
