"""Which table is which: predicted against gold, and across the samples of one text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import permutations
from typing import Literal

from metrics.similarity import CHRF
from metrics.table import Kind, Table

Align = Literal["chrf", "name"]
SAME_TABLE = 0.5
"""Differently named tables are one when their column chrF, or their share of common rows, is above this."""
_NAME_BONUS = 1e-9


@lru_cache(maxsize=16384)
def column_similarity(predicted: tuple[str, ...], gold: tuple[str, ...]) -> float:
    """The mean, over gold columns, of the best chrF among the predicted ones (Coyne and Dong, 3.3)."""
    if not (predicted and gold):
        return 0.0
    return float(CHRF.remembered(1).compare(predicted, gold).max(axis=0).sum()) / len(gold)


def pair_with_gold(predicted: Sequence[Table], gold: Sequence[Table], align: Align) -> list[int | None]:
    """For each gold table, the position of its predicted table. Empty tables take no part."""
    have = [i for i, table in enumerate(predicted) if not table.is_empty]
    want = [j for j, table in enumerate(gold) if not table.is_empty]
    pairs: list[int | None] = [None] * len(gold)
    if not (have and want):
        return pairs
    # An unnamed gold table, as every record is, can only be paired by content.
    if len(have) == len(want) == 1 and (align == "chrf" or not gold[want[0]].name):
        pairs[want[0]] = have[0]
    elif align == "name":
        by_name = {predicted[i].key: i for i in have}
        for j in want:
            pairs[j] = by_name.get(gold[j].key)
    else:
        merit = [[_merit(predicted[i], gold[j]) for i in have] for j in want]
        for row, column in _assign(merit):
            pairs[want[row]] = have[column]
    return pairs


def _merit(predicted: Table, gold: Table) -> float:
    return column_similarity(predicted.columns, gold.columns) + _NAME_BONUS * (predicted.key == gold.key)


def _assign(merit: list[list[float]]) -> list[tuple[int, int]]:
    rows, columns = len(merit), len(merit[0])
    if max(rows, columns) <= 4:  # the usual case; importing SciPy would take longer than a run's pairing
        pairings = (
            [(row, column) for row, column in enumerate(order[:rows]) if column < columns]
            for order in permutations(range(max(rows, columns)))
        )
        return max(pairings, key=lambda pairs: sum(merit[row][column] for row, column in pairs))
    from scipy.optimize import linear_sum_assignment

    return list(zip(*linear_sum_assignment(merit, maximize=True), strict=True))


@cache
def empty_table(kind: Kind) -> Table:
    return Table(kind=kind)


@dataclass
class _Group:
    by_sample: dict[int, Table] = field(default_factory=dict)

    def likeness(self, other: "_Group") -> float:
        if not self.by_sample.keys().isdisjoint(other.by_sample):
            return 0.0
        mine, theirs = (next(iter(group.by_sample.values())) for group in (self, other))
        columns = column_similarity(mine.columns, theirs.columns) + column_similarity(
            theirs.columns, mine.columns
        )
        rows = len(set(mine.rows) & set(theirs.rows)) / max(len(mine.rows), len(theirs.rows))
        return max(columns / 2, rows)


def group_tables(
    outputs: Sequence[Sequence[Table]], kind: Kind, by_name_only: bool = False
) -> list[tuple[Table, ...]]:
    """Each group holds one table per output, an empty one where the output has none.

    Tables are grouped by name, else by likeness. Two tables of one output never share a group.
    """
    empty = empty_table(kind)
    if kind == "record":
        return [tuple(tables[0] if tables else empty for tables in outputs)] if outputs else []
    named: dict[object, _Group] = {}
    for sample, tables in enumerate(outputs):
        for position, table in enumerate(tables):
            if not table.is_empty:
                key: object = table.key or (table.columns, frozenset(table.rows))
                if key in named and sample in named[key].by_sample:
                    key = key, position
                if key not in named:
                    named[key] = _Group()
                named[key].by_sample[sample] = table
    kept: list[_Group] = []
    for group in sorted(named.values(), key=lambda group: -len(group.by_sample)):
        likeness = [] if by_name_only else [other.likeness(group) for other in kept]
        if max(likeness, default=0) > SAME_TABLE:
            kept[likeness.index(max(likeness))].by_sample.update(group.by_sample)
        else:
            kept.append(group)
    first_seen = {id(group): position for position, group in enumerate(named.values())}
    kept.sort(key=lambda group: first_seen[id(group)])
    return [tuple(group.by_sample.get(sample, empty) for sample in range(len(outputs))) for group in kept]
