"""Which documents to check first, so that few checks teach much. It needs no labels."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from strategies.tables.findings import Finding, FoundTable

Id = TypeVar("Id")
Topic = tuple[str, str, bool]
"""A table, one of its columns or attributes, and whether it is the samples' disagreement there."""


def topics(tables: Sequence[FoundTable], disputed: Iterable[tuple[str, Finding]]) -> frozenset[Topic]:
    """What a check of this document would give labels for."""
    found = [(table.name, finding) for table in tables for finding in table.cells]
    return frozenset(
        (name, finding.column or finding.row, disagree)
        for name, finding in (*found, *disputed)
        for disagree in (False, finding.support < 1 or finding.as_written is not None)
    )


def teaching_order(
    unchecked: Mapping[Id, Collection[Topic]], checked: Iterable[Collection[Topic]] = (), most: int = 50
) -> list[Id]:
    """Greedy coverage: a topic is worth the documents that have it, halved each time that it is checked."""
    worth = Counter(topic for own in unchecked.values() for topic in own)
    seen = Counter(topic for own in checked for topic in own)
    ids, order = list(unchecked), list[Id]()

    def entry(at: int) -> tuple[float, int]:
        return -sum(worth[topic] * 0.5 ** seen[topic] for topic in sorted(unchecked[ids[at]])), at

    queue = sorted(map(entry, range(len(ids))))
    while queue and len(order) < most:
        best = entry(heapq.heappop(queue)[1])  # worth only falls, so the others' entries are upper bounds
        if queue and best > queue[0]:
            heapq.heappush(queue, best)
        else:
            order.append(ids[best[1]])
            seen.update(unchecked[order[-1]])
    return order
