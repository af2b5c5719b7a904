"""How many wrong cells the sheet can still have: the most that the audit allows, less those put right."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.corrections.audit_cells import count_cells, filled_values, rows_of
from harness.runs.records import Prediction


class Remaining(NamedTuple):
    mended: int
    """Wrong cells that corrections have replaced or taken out."""
    at_most: float | None
    """A share of the cells as they stand. None if more were mended than the audit allows for."""


def remaining(most_wrong: int, filled: int, corrected: Iterable[Prediction]) -> Remaining:
    """`filled` counts the method's cells in all documents. `corrected` are those that a user worked on."""
    mended, unchecked, standing = 0, filled, filled
    for prediction in corrected:
        own, present = rows_of(prediction.own), rows_of(prediction)
        before, after = filled_values(own), filled_values(present)
        standing += after.total() - before.total()
        if prediction.checked:
            mended += sum(counts.wrong for counts in count_cells(own, present).values())
            unchecked -= before.total()
        else:  # by values alone, since renaming a row does not vouch for its cells
            mended += (before - after).total()
    if mended > most_wrong:
        return Remaining(mended, None)
    return Remaining(mended, min(most_wrong - mended, unchecked) / max(standing, 1))
