"""A document's cells as the queue has them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness.corrections.state import open_cells
from harness.runs.records import Prediction
from strategies.tables.findings import Finding

CellState = Literal["conflict", "disputed", "name", "doubtful", "ok", "done"]
TO_CHECK: tuple[CellState, ...] = ("conflict", "disputed", "name", "doubtful")
_OF_KIND: dict[str, CellState] = {"blank": "disputed", "name": "name", "value": "doubtful"}


class Queued(NamedTuple):
    table: str
    at: int | None
    row: str
    column: str
    value: str
    risk: float
    state: CellState


def queued(prediction: Prediction, with_ok: bool = False) -> Iterator[Queued]:
    for conflict in prediction.conflicts:
        value = "; ".join(conflict.new)
        yield Queued(conflict.table, None, conflict.row, conflict.column, value, 1.0, "conflict")
    for cell in open_cells(prediction):
        if cell.needs_checking:
            yield _queued(cell.table, cell.finding, _OF_KIND[cell.kind])
        elif with_ok:
            yield _queued(cell.table, cell.finding, "ok")
    for name, finding in prediction.marked:
        yield _queued(name, finding, "done")


def _queued(table: str, finding: Finding, state: CellState) -> Queued:
    value = "" if state == "disputed" else finding.value  # its finding has the value that lost
    return Queued(table, finding.at, finding.row, finding.column, value, finding.risk or 0.0, state)
