"""The order of a built table's rows and columns, and which line of the text each row comes from."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
_MOST_HEARD = 8  # sequences, on whether another is right


def merged_order(sequences: Iterable[Iterable[T]]) -> list[T]:
    """The commonest sequence, with what it lacks put after its neighbour in another."""
    counts = Counter(map(tuple, sequences))
    return _woven(sorted(counts, key=lambda sequence: (-counts[sequence], -len(sequence))))


def agreed_order(sequences: Iterable[Iterable[T]]) -> list[T]:
    """For sequences with gaps, of which few are the same: it starts from the longest that most agree with."""
    counts = Counter(map(tuple, sequences))
    heard = counts.most_common(_MOST_HEARD)
    everyone = sum(count for _, count in heard)

    def rank(sequence: tuple[T, ...]) -> tuple[int, int, int]:
        has = set(sequence).__contains__
        against = sum(count for other, count in heard if not all_follow(sequence, [filter(has, other)]))
        return against if 2 * against >= everyone else 0, -len(sequence), -counts[sequence]

    return _woven(sorted(counts, key=rank) if len(counts) > 1 else counts)


def _woven(sequences: Iterable[Sequence[T]]) -> list[T]:
    following: dict[T | None, T | None] = {None: None}
    for sequence in sequences:
        for before, item in pairwise((None, *sequence)):
            if item not in following:
                following[item], following[before] = following[before], item
    order, current = [], following[None]
    while current is not None:
        order.append(current)
        current = following[current]
    return order


def all_follow(order: Sequence[T], sequences: Iterable[Iterable[T]]) -> bool:
    rank = {item: position for position, item in enumerate(order)}
    return all(rank[one] < rank[other] for sequence in sequences for one, other in pairwise(sequence))


def own_lines(places: Sequence[frozenset[int]]) -> list[int | None]:
    """From the lines that each row may come from, a different one for each. Copies take theirs in turn."""
    lines: list[int | None] = [None] * len(places)
    taken: set[int | None] = set()
    unused: dict[frozenset[int], Iterator[int]] = {}
    for row in sorted(range(len(places)), key=lambda row: len(places[row])):
        place = places[row]
        if place not in unused:
            unused[place] = iter(sorted(place))
        lines[row] = next((line for line in unused[place] if line not in taken), None)
        taken.add(lines[row])
    return lines
