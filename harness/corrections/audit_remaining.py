"""How many wrong cells the sheet can still have: the most that the audit allows, less those put right."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from harness.corrections.audit_cells import count_cells, filled_values, rows_of
from harness.runs.records import Prediction


class Remaining(NamedTuple):
    mended: int
    """Wrong cells that corrections have replaced or taken out."""
    at_most: float | None
    """A share of the cells as they stand. None if those mended use up all that the audit allows."""


def remaining(
    most_wrong: int, filled: int, corrected: Iterable[Prediction], untaught: Container[str] = ()
) -> Remaining:
    """`filled` counts the method's cells in all documents. `corrected` are those that a user worked on.

    The `untaught` kept an answer that may be worse than the audited method's, so theirs are not deducted.
    """
    mended, allowed, unchecked, standing = 0, most_wrong, filled, filled
    for prediction in corrected:
        own, present = rows_of(prediction.own), rows_of(prediction)
        before, after = filled_values(own), filled_values(present)
        standing += after.total() - before.total()
        if prediction.checked:
            count = sum(counts.wrong for counts in count_cells(own, present).values())
            unchecked -= before.total()
        else:  # by values alone, since renaming a row does not vouch for its cells
            count = (before - after).total()
        mended += count
        allowed -= 0 if str(prediction.id) in untaught else count
    if unchecked and allowed <= 0:
        return Remaining(mended, None)
    return Remaining(mended, min(max(allowed, 0), unchecked) / max(standing, 1))
