"""The kernel behind utility and scorer: precision and recall between all pairs of tables.

Equations 4 to 6 of Yoshida et al., rearranged. Samples repeat each other, so the work is done on the
distinct elements: find each one's best match in each table, and a matrix product with the tables'
incidence matrix gives every mean at once. For U distinct elements out of T, that is O(UT).
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain
from operator import attrgetter, mul, truediv
from typing import Any, TypeVar

import numpy as np

from metrics.errors import LimitError
from metrics.numbering import numbered, numbering
from metrics.similarity import Array, ExactMatch, Indices, Similarity
from metrics.table import COMPONENTS, Kind, Table

MAX_COMPARISONS = 50_000_000_000
"""Distinct elements times all elements. Thirty-two tables of 200 by 30 cells need a seventh of it."""
_BLOCK = 1 << 17  # array entries worked on at a time: small enough to stay in the processor's cache
_NARROWEST = 64  # elements; below this, the time goes to calls rather than work
# Up to so many pairs of tables, and of elements, finding the distinct ones costs more than it saves.
_FEW_TABLES, _FEW = 64, 6000
_WHOLE = 1 << 24  # the largest string matrix that is held whole
_POSITIONS: dict[Kind, dict[str, tuple[int, ...]]] = {
    "matrix": {"row": (0,), "col": (1,), "cell": (0, 1, 2)},
    "record": {"row": (0,), "cell": (0, 2)},
}
"""By component, the parts of a cell that are compared."""
_ELEMENTS = {"row": attrgetter("rows"), "col": attrgetter("columns"), "cell": attrgetter("cells")}
_NOTHING = Table()
Number = TypeVar("Number", float, Array)


def precision_recall(
    hypotheses: Sequence[Table], references: Sequence[Table], similarity: Similarity
) -> tuple[Array, Array]:
    """Two arrays indexed by component, hypothesis and reference. Empty against empty is 1."""
    kind = references[0].kind
    precision, recall = np.empty((2, len(COMPONENTS[kind]), len(hypotheses), len(references)))
    left = _with_content(hypotheses)
    right = left if references is hypotheses else _with_content(references)
    for index, (component, positions) in enumerate(_POSITIONS[kind].items()):
        own = list(map(_ELEMENTS[component], left))
        other = own if right is left else list(map(_ELEMENTS[component], right))
        if other is own and component != "cell" and len(own) ** 2 > _FEW_TABLES:
            # Most samples of a large pool have the same headers.
            number = numbering()
            which, sets = numbered(own, number, len(own)), list(number)
            places = which[:, None] * len(sets) + which
            forward, backward = map(np.asarray, _between(sets, sets, positions, similarity))
            precision[index], recall[index] = forward.take(places), backward.take(places)
        else:
            precision[index], recall[index] = _between(own, other, positions, similarity)
    return precision, recall


def of_one_pair(hypothesis: Table, reference: Table, similarity: Similarity) -> list[tuple[float, float]]:
    """Precision and recall by component, without the cost of arrays."""
    pairs, tables = [], _with_content([hypothesis, reference])
    for component, positions in _POSITIONS[reference.kind].items():
        own, other = map(_ELEMENTS[component], tables)
        precision, recall = _between([own], [other], positions, similarity)
        pairs.append((float(precision[0][0]), float(recall[0][0])))
    return pairs


def _between(
    own: list[Any], other: list[Any], positions: tuple[int, ...], similarity: Similarity
) -> tuple[Any, Any]:
    """Precision and recall, with a row for each of the `own` sets and a column for each of the `other`."""
    if _are_few(own, other):
        return _few(own, other, positions, similarity)
    ids = numbering() if isinstance(similarity, ExactMatch) else None
    hyp = Sets(own, ids)
    ref = hyp if other is own else Sets(other, ids)
    if ids is not None:
        forward = backward = _overlaps(hyp, ref)
    else:
        forward, backward = _soft_overlaps(hyp, ref, positions, similarity)
    precision, recall = forward / np.maximum(hyp.sizes, 1)[:, None], backward / np.maximum(ref.sizes, 1)
    if hyp.shortest == ref.shortest == 0:
        both_empty = np.outer(hyp.sizes == 0, ref.sizes == 0)
        precision[both_empty] = recall[both_empty] = 1
    return precision, recall


def f_beta(precision: Number, recall: Number, beta: float = 1) -> Number:
    return (1 + beta**2) * precision * recall / (beta**2 * precision + recall + sys.float_info.min)


def strings(tables: Iterable[Table]) -> Iterator[str]:
    """Every string that matching these tables may compare."""
    for table in tables:
        yield from table.rows
        yield from table.columns
        yield from (cell[2] for cell in table.cells)


class Sets:
    """One set per table, as numbers into the distinct elements."""

    def __init__(self, sets: Sequence[Sequence[Hashable]], ids: defaultdict[Any, int] | None = None) -> None:
        lengths = list(map(len, sets))
        self.ids = numbering() if ids is None else ids
        self.shortest, self.longest = min(lengths), max(lengths)
        self.sizes = np.array(lengths)
        self.members = numbered(chain.from_iterable(sets), self.ids, sum(lengths))
        self.owners = np.arange(len(sets)).repeat(self.sizes)

    def incidence(self, start: int = 0, stop: int | None = None) -> Array:
        """Which table has which of the elements numbered from `start` to `stop`."""
        stop = len(self.ids) if stop is None else min(stop, len(self.ids))
        owners, members = self.owners, self.members
        if stop - start < len(self.ids):
            inside = (members >= start) & (members < stop)
            owners, members = owners[inside], members[inside] - start
        matrix = np.zeros((len(self.sizes), stop - start))
        matrix[owners, members] = 1
        return matrix

    @cached_property
    def padded(self) -> Indices:
        """The members as a rectangle, a column per table. The filling points past the last element."""
        rectangle = np.full((len(self.sizes), self.longest), len(self.ids))
        rectangle[np.arange(self.longest) < self.sizes[:, None]] = self.members
        return rectangle.T


def _with_content(tables: Sequence[Table]) -> list[Table]:
    """An empty table has no headers either."""
    return [table if table.cells or not table.is_empty else _NOTHING for table in tables]


def _are_few(own: list[Any], other: list[Any]) -> bool:
    if len(own) * len(other) > _FEW_TABLES or not (all(own) and all(other)):
        return False
    return sum(map(len, own)) * sum(map(len, other)) <= (_BLOCK if len(own) == len(other) == 1 else _FEW)


def _few(
    own: list[Any], other: list[Any], positions: tuple[int, ...], similarity: Similarity
) -> tuple[Any, Any]:
    """The definition as it stands, for few small tables of which none is empty."""
    if isinstance(similarity, ExactMatch):
        shared = [[len(mine.intersection(theirs)) for theirs in other] for mine in map(set, own)]
        precision = [
            [count / len(mine) for count in counts] for mine, counts in zip(own, shared, strict=True)
        ]
        return precision, [list(map(truediv, counts, map(len, other))) for counts in shared]
    left = list(chain.from_iterable(own))
    product = _similarities(left, left if other is own else chain.from_iterable(other), positions, similarity)
    if len(own) == len(other) == 1:
        best_of_own, best_of_other = product.max(axis=1).tolist(), product.max(axis=0).tolist()
        return [[sum(best_of_own) / len(own[0])]], [[sum(best_of_other) / len(other[0])]]
    heights, widths = np.array(list(map(len, own))), np.array(list(map(len, other)))
    rows, columns = heights.cumsum() - heights, widths.cumsum() - widths
    forward = np.add.reduceat(np.maximum.reduceat(product, columns, axis=1), rows)
    backward = np.add.reduceat(np.maximum.reduceat(product, rows), columns, axis=1)
    return forward / heights[:, None], backward / widths


def _similarities(
    own: Iterable[Any], other: Iterable[Any], positions: tuple[int, ...], similarity: Similarity
) -> Array:
    """Between headers, or between cells as the product over their parts."""
    left = _by_position(own, positions)
    right = left if other is own else _by_position(other, positions)
    return reduce(mul, [similarity.remembered(at).compare(left[at], right[at]) for at in positions])


def _by_position(elements: Iterable[Any], positions: tuple[int, ...]) -> Any:
    return list(zip(*elements, strict=True)) if len(positions) > 1 else {positions[0]: list(elements)}


def _overlaps(hyp: Sets, ref: Sets) -> Array:
    width = max(1, _WHOLE // 4 // (len(hyp.sizes) + len(ref.sizes)))

    def shared(start: int) -> Array:
        left = hyp.incidence(start, start + width)
        return left @ (left if ref is hyp else ref.incidence(start, start + width)).T

    return sum(map(shared, range(width, len(hyp.ids), width)), shared(0))


class _Part:
    """The strings at one position of the distinct elements, such as the cells' values."""

    def __init__(self, texts: Sequence[str]) -> None:
        ids = numbering()
        self.ids = numbered(texts, ids, len(texts))
        self.strings: list[str] = list(ids)


def _parts(sets: Sets, positions: tuple[int, ...]) -> list[_Part]:
    by_position = _by_position(sets.ids, positions)
    return [_Part(by_position[position]) for position in positions]


Lookup = Callable[[Indices], Array]
"""From some strings of one side, their similarities: a row per string of the other side."""


def _lookups(hyp: _Part, ref: _Part, position: int, similarity: Similarity) -> tuple[Lookup, Lookup]:
    if len(hyp.strings) * len(ref.strings) <= _WHOLE:
        whole = similarity.remembered(position).compare(hyp.strings, ref.strings)
        return lambda ids: whole.take(ids, axis=0).T.copy(), lambda ids: whole.take(ids, axis=1)
    return (
        lambda ids: similarity.compare([hyp.strings[i] for i in ids], ref.strings).T.copy(),
        lambda ids: similarity.compare(hyp.strings, [ref.strings[i] for i in ids]),
    )


def _soft_overlaps(
    hyp: Sets, ref: Sets, positions: tuple[int, ...], similarity: Similarity
) -> tuple[Array, Array]:
    """Sums of best matches: over each hypothesis's elements, and over each reference's."""
    if not (hyp.ids and ref.ids):
        return np.zeros((len(hyp.sizes), len(ref.sizes))), np.zeros((len(hyp.sizes), len(ref.sizes)))
    comparisons = max(len(hyp.ids) * len(ref.members), len(ref.ids) * len(hyp.members))
    if comparisons > MAX_COMPARISONS:
        raise LimitError(
            f"{len(hyp.ids):,} cells are too many to compare by {similarity.name}: use em or a smaller n"
        )
    if comparisons <= 4 * _BLOCK and max(hyp.longest * len(hyp.sizes), ref.longest * len(ref.sizes)) <= 4096:
        return _in_one_block(hyp, ref, positions, similarity)
    hyp_parts = _parts(hyp, positions)
    ref_parts = hyp_parts if ref is hyp else _parts(ref, positions)
    forward, backward = zip(
        *(_lookups(*part, similarity) for part in zip(hyp_parts, ref_parts, positions, strict=True)),
        strict=True,
    )
    return (
        _summed_best(hyp, hyp_parts, ref, ref_parts, forward),
        _summed_best(ref, ref_parts, hyp, hyp_parts, backward).T,
    )


def _in_one_block(
    hyp: Sets, ref: Sets, positions: tuple[int, ...], similarity: Similarity
) -> tuple[Array, Array]:
    """For the usual pool, where one matrix of all distinct elements serves both directions."""
    product = np.zeros((len(hyp.ids) + 1, len(ref.ids) + 1))
    product[:-1, :-1] = _similarities(hyp.ids, ref.ids, positions, similarity)
    own, other = hyp.incidence(), ref.incidence()
    forward = own @ product[:-1].T.take(ref.padded, axis=0).max(axis=0).T
    return forward, product[:, :-1].take(hyp.padded, axis=0).max(axis=0) @ other.T


def _summed_best(
    own: Sets, own_parts: list[_Part], other: Sets, other_parts: list[_Part], lookups: Sequence[Lookup]
) -> Array:
    """For each pair of tables, the sum over the own table's elements of their best match in the other."""
    tables, distinct = len(other.sizes), len(own.ids)
    width = max(_NARROWEST, _BLOCK // max(len(other.ids), tables))
    span = max(width, _WHOLE // 8 // max(tables, len(own.sizes)))
    total: Any = 0.0
    for first in range(0, distinct, span):
        last = min(first + span, distinct)
        best = np.zeros((tables, last - first))
        for start in range(first, last, width):
            stop = min(start + width, last)
            similarities = np.empty((len(other.ids) + 1, stop - start))
            similarities[-1] = 0
            for number, (mine, theirs, lookup) in enumerate(
                zip(own_parts, other_parts, lookups, strict=True)
            ):
                if number == 0:
                    lookup(mine.ids[start:stop]).take(theirs.ids, axis=0, out=similarities[:-1], mode="clip")
                else:
                    similarities[:-1] *= lookup(mine.ids[start:stop]).take(theirs.ids, axis=0)
            into = best[:, start - first : stop - first]
            depth = max(1, _BLOCK // 2 // into.size)
            for top in range(0, other.longest, depth):
                gathered = similarities.take(other.padded[top : top + depth], axis=0)
                np.maximum(into, gathered.max(axis=0) if depth > 1 else gathered[0], out=into)
        total += own.incidence(first, last) @ best.T
    return np.asarray(total)
