"""A document's state as analysts see it, and what is left to check in it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness.runs.records import Prediction
from strategies.evidence.risk import DOUBTFUL
from strategies.tables.findings import Finding

State = Literal[
    "ok", "doubtful", "disputed", "unsure", "not stated", "failed", "incomplete", "checked", "conflict"
]
_OF_STATUS: dict[str, State] = {"failed": "failed", "pending": "incomplete", "unsure": "unsure"}


class OpenCell(NamedTuple):
    table: str
    finding: Finding
    kind: Literal["value", "name", "blank"]
    """A blank's finding holds the strongest value that was offered for it, if any."""

    @property
    def needs_checking(self) -> bool:
        return self.kind != "value" or (self.finding.risk or 0) >= DOUBTFUL


def open_cells(prediction: Prediction) -> Iterator[OpenCell]:
    """Every value, doubtful row name and disputed blank that no user has vouched for."""
    for table in prediction.tables:
        yield from (OpenCell(table.name, cell, "value") for cell in table.cells if not cell.origin)
        yield from (OpenCell(table.name, name, "name") for name in table.doubtful_names)
    yield from (OpenCell(name, blank, "blank") for name, blank in prediction.disputed)


def cells_to_check(prediction: Prediction) -> list[OpenCell]:
    """The open cells that keep a document from being ok."""
    return [cell for cell in open_cells(prediction) if cell.needs_checking]


def state_of(prediction: Prediction) -> State:
    if prediction.conflicts:
        return "conflict"
    if prediction.checked:
        return "checked"
    if prediction.status in _OF_STATUS:
        return _OF_STATUS[prediction.status]
    if prediction.disputed:
        return "disputed"
    if prediction.status == "empty":
        return "not stated"
    for table in prediction.tables:
        if table.doubtful_names or any((c.risk or 0) >= DOUBTFUL and not c.origin for c in table.cells):
            return "doubtful"
    return "ok"
