"""Rows that some samples had and the selector left out. Their values are among the disputed findings."""

from collections.abc import Iterable

from harness.corrections.sameness import compare
from harness.corrections.shapes import Shape, Version, version_of
from harness.runs.corrections import StoredRow
from strategies.tables.findings import Finding


def left_out_rows(disputed: Iterable[Finding], shape: Shape) -> list[list[Finding]]:
    """A row's findings follow one another, so a column that comes again starts the next row."""
    rows: list[list[Finding]] = []
    for finding in (own for own in disputed if own.at is None):
        is_list = finding.column in shape.fields and shape.fields[finding.column].many
        last = rows[-1] if rows and rows[-1][0].row == finding.row and rows[-1][0].value else None
        if last and finding.value and (is_list or all(own.column != finding.column for own in last)):
            last.append(finding)
        else:
            rows.append([finding])
    return rows


def as_stored(row: list[Finding], shape: Shape) -> StoredRow:
    stored = StoredRow(row[0].row, {})
    for finding in row:
        if finding.value and (finding.column or shape.kind == "record"):
            stored.cells[finding.column] = (*stored.cells.get(finding.column, ()), finding.value)
    return stored


def take_likest(rows: list[list[Finding]], version: Version, shape: Shape) -> list[Finding]:
    """Takes the one out of `rows` that a user's row stands for, if any."""
    leads = [compare({}, version, version_of(as_stored(row, shape))).lead for row in rows]
    return rows.pop(leads.index(max(leads))) if max(leads, default=0) > 0 else []
