"""Whether what is learnt helps on checked documents that it was not learnt from, and where."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil, log2
from statistics import fmean

import numpy as np

from harness.pipeline.job import Job
from harness.pipeline.teaching.changes import Pair, pairs
from harness.pipeline.teaching.labels import Checked
from harness.pipeline.teaching.respelling import ROWS
from harness.pipeline.teaching.selecting import Lessons
from metrics.table import Cell
from strategies.selectors.choosing import Choice
from strategies.tables.findings import Finding
from strategies.tables.rows import Rows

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
    def helped(self) -> set[str]:
        return {column for column, count in self.mended.items() if count > 0}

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
    trials = defaultdict[str, Trial](Trial)
    for fold in range(FOLDS):
        if lessons := learn([own for number, own in enumerate(checked) if number % FOLDS != fold]):
            for document in checked[fold::FOLDS]:
                _try_on(document, lessons, job, trials)
    return trials


def _try_on(document: Checked, lessons: Lessons, job: Job, trials: defaultdict[str, Trial]) -> None:
    case, taught = document.case, lessons.taught(document.case, job)
    for at, (pool, own, rows) in enumerate(zip(case.pools, case.choices, document.truths, strict=True)):
        if rows is None or (model := lessons.model_for(pool)) is None:
            continue
        truth = _Truth(rows, set(rows.columns) if lessons.schema else None)
        trial, new = trials[model.name], taught.case.choices[at] if taught else own
        trial.before.append(truth.f_score(own, lessons.beta))
        trial.after.append(truth.f_score(new, lessons.beta))
        for pair in pairs(own, new, taught.pools[at], None) if taught else ():
            trial.mended.update(truth.mended_by(pair))


class _Truth:
    def __init__(self, rows: Rows, columns: set[str] | None) -> None:
        """Only `columns` were checked; None stands for all that there could be."""
        self._right, self._columns = Counter(cell for _, cells in rows.rows for cell in cells), columns
        self._names = {name for name, _ in rows.rows}

    def _checked(self, findings: Iterable[Finding]) -> list[Cell]:
        return [own.cell for own in findings if self._columns is None or own.column in self._columns]

    def f_score(self, choice: Choice, beta: float) -> float:
        """An empty table is right where the checked one is empty."""
        found = Counter(self._checked(choice.found.cells))
        size = found.total() + beta**2 * self._right.total()
        return 100 * (1 + beta**2) * (found & self._right).total() / size if size else 100.0

    def mended_by(self, pair: Pair) -> dict[str, int]:
        """What a row's new name mends is told apart from what the cell's new value does."""
        old, new = self._checked(pair.old), self._checked(pair.new)
        if not pair.is_in_both:
            return {ROWS: self._worth(new) - self._worth(old)}
        was = pair.old[0].row if pair.old else pair.row
        row = pair.row if pair.row in self._names else was
        before, after = (self._worth((row, cell[1], cell[2]) for cell in cells) for cells in (old, new))
        mended = Counter({ROWS: (pair.row in self._names) - (was in self._names)})
        mended[(pair.new or pair.old)[0].column] += after - before
        return mended

    def _worth(self, cells: Iterable[Cell]) -> int:
        return sum(1 if cell in self._right else -1 for cell in cells)
