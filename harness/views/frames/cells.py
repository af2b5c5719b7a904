"""The long frame of a run's cells, with what is known of each."""

from collections.abc import Iterator
from typing import Any

from harness.runs.records import Prediction
from harness.views.workbook.layout import header_of, titled
from strategies.tables.findings import Finding
from strategies.tables.rows import WHOLE_DOCUMENT

CELL_COLUMNS = {
    "table": "string",
    "line": "Int64",
    "row": "string",
    "column": "string",
    "value": "string",
    "support": "Float64",
    "risk": "Float64",
    "page": "Int64",
    "passage": "string",
    "origin": "string",
    "was": "string",
    "rivals": "object",
    "flags": "object",
}
Places = dict[int, tuple[str, int, str]]
"""By a finding's identity: the name of its frame, its line there, and its column."""


def cell_lines(prediction: Prediction, text: str, places: Places) -> Iterator[tuple[Any, ...]]:
    """Every value; and each row's name and each blank that is in doubt, or a user's."""
    tables = {found.name: (title, found) for title, found in titled(prediction)}

    def line(name: str, finding: Finding, is_blank: bool = False) -> tuple[Any, ...]:
        title, found = tables.get(name, (name or "Table", None))
        header = header_of(finding, found) if found else finding.column
        table, at, column = places.get(id(finding), (title, None, header))
        value, support, rivals = finding.value, finding.support, finding.rivals
        if is_blank:
            value, (support, rivals) = "", finding.as_blank()
        row = None if finding.row == WHOLE_DOCUMENT else finding.row or None
        passage = text[slice(*finding.passage)].strip() if finding.passage else None
        known = finding.risk, finding.page, passage, finding.origin, finding.was
        return table, at, row, column, value or None, support, *known, rivals, list(finding.flags)

    for found in prediction.tables:
        yield from (line(found.name, finding) for finding in (*found.cells, *found.doubtful_names))
    yield from (line(name, finding) for name, finding in prediction.names)
    yield from (line(name, blank, True) for name, blank in (*prediction.disputed, *prediction.blanks))
