"""A row that a user adds has no row ref, so in a later save it is known by its values alone."""

from collections import defaultdict
from collections.abc import Sequence

from harness.corrections.edits import AddRow, ReworkRow

_MOST_PAIRS = 250_000  # of rows that changed between two saves of one document's table


def earlier_handles(rows: Sequence[AddRow], earlier: Sequence[AddRow]) -> list[str]:
    """For each row that of an equal one, else of one with half of its values that is left over, else ""."""
    equal = defaultdict[object, list[AddRow]](list)
    for old in reversed(earlier):
        equal[old.parent, _values(old)].append(old)
    handles = [same.pop().handle if (same := equal[row.parent, _values(row)]) else "" for row in rows]
    changed = {at: _values(row) for at, row in enumerate(rows) if not handles[at]}
    left = {old.handle: _values(old) for same in equal.values() for old in same}
    if len(changed) * len(left) > _MOST_PAIRS:
        return handles
    pairs = [
        (-len(new & old), at, handle)
        for at, new in changed.items()
        for handle, old in left.items()
        if 2 * len(new & old) >= max(1, min(len(new), len(old)))
    ]
    for _, at, handle in sorted(pairs):
        if not handles[at] and handle in left:
            handles[at] = handle
            del left[handle]
    return handles


def reworking(old: AddRow, new: AddRow) -> ReworkRow:
    """Only what differs, so that later corrections to its other cells stay."""
    cells = {
        column: new.cells.get(column, ())
        for column in old.cells | new.cells
        if old.cells.get(column) != new.cells.get(column)
    }
    name = None if new.name == old.name else new.name
    parent = None if new.parent == old.parent else new.parent
    return ReworkRow(new.table, new.handle, cells, name, parent)


def _values(row: AddRow) -> frozenset[object]:
    return frozenset([*row.cells.items(), *filter(None, [row.name])])
