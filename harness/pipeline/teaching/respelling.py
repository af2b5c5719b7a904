"""A document's pools as they would be had the samples been spelt like the checked documents."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from strategies.selectors.base import Pool
from strategies.selectors.calibration.spelling import AS_WRITTEN, Spelling
from strategies.tables.ballot import Ballot, Line
from strategies.tables.nested_ballot import NestedBallot

ROWS = ""
"""Among a table's columns, this stands for which rows it has and what they are called."""


@dataclass(frozen=True)
class Respelt:
    """Each sample keeps its rows in their order, which ties the new ballot to the old."""

    old: Pool
    new: Pool

    @cached_property
    def lines(self) -> dict[Line | None, Line]:
        """For each line of the old ballot, where its first voter's row is now."""
        homes: dict[Line | None, Line] = {}
        for sample in reversed(range(len(self.old.rows))):
            homes.update(zip(self.old.ballot.lines_of(sample), self.new.ballot.lines_of(sample), strict=True))
        return homes

    @cached_property
    def columns(self) -> dict[str, str]:
        names = {"": ""}
        for old, new in zip(self.old.rows, self.new.rows, strict=True):
            names.update(
                zip(old.columns, map(self.new.ballot.columns.__getitem__, new.columns), strict=False)
            )
        return names

    @cached_property
    def values(self) -> dict[str, set[str]]:
        """For each as a sample wrote it, how it is spelt now."""
        spellings = defaultdict[str, set[str]](set)
        for old, new in zip(self.old.rows, self.new.rows, strict=True):
            for (_, before), (_, after) in zip(old.rows, new.rows, strict=True):
                for was, now in zip(before, after, strict=True) if len(before) == len(after) else ():
                    spellings[was[2]].add(now[2])
        return spellings


def respelt(pools: Sequence[Pool], spellings: Sequence[Spelling]) -> list[Respelt]:
    """Parents stand before their children, whose rows must vote under the respelt ones."""
    ballots: dict[Ballot | None, Ballot] = {}
    for pool, spelling in zip(pools, spellings, strict=True):
        parent = pool.ballot.parent if isinstance(pool.ballot, NestedBallot) else None
        ballots[pool.ballot] = spelling.ballot(pool.ballot, ballots.get(parent))
    return [Respelt(pool, replace(pool, ballot=ballots[pool.ballot])) for pool in pools]


def within(spelling: Spelling, columns: Collection[str]) -> Spelling:
    """Of a schema's table: the other columns stay as they were written."""
    under = {name: spelling.values_under.get(name, spelling.values) for name in columns if name != ROWS}
    rows = spelling.rows if ROWS in columns else AS_WRITTEN.rows
    return Spelling(rows=rows, values_under=under, merges_copies=False)
