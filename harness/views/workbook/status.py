"""The Status sheet: a line for each document."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any

from harness.corrections.state import state_of
from harness.runs.records import Prediction
from harness.spreadsheet_text import CHECKED, OWN_SHEETS, own_name
from harness.views.workbook.baseline import SheetColumns
from harness.views.workbook.carried import Carried
from harness.views.workbook.drafts import Draft
from harness.views.workbook.marks import YES
from harness.views.workbook.xlsx import Book, Sheet
from harness.views.workbook.xlsx_cells import (
    CONFIRMED_FILL,
    CONFLICT_FILL,
    DISPUTED_FILL,
    DOUBTFUL_FILL,
    OWN_HEADER_FILL,
    Styled,
)
from strategies.evidence.risk import DOUBTFUL
from strategies.tables.rows import WHOLE_DOCUMENT
from strategies.tables.schema import Schema
from strategies.tables.schema_checks import BY_A_CHECK
from strategies.task import Example

STATUS_COLUMNS = {
    "id": 28,
    "status": 12,
    "detail": 36,
    "samples": 10,
    "cells": 8,
    "doubtful": 11,
    "disputed": 40,
    "not stated": 40,
    "same text as": 28,
}
_LISTED = 50
_FAILURES = {
    "cut_off": "cut off at model.max_tokens",
    "refused": "refused",
    "unreadable": "unreadable",
    "pending": "still to buy",
}
_FILLS = {
    "failed": DISPUTED_FILL,
    "incomplete": DISPUTED_FILL,
    "unsure": DISPUTED_FILL,
    "disputed": DOUBTFUL_FILL,
    "doubtful": DOUBTFUL_FILL,
    "checked": CONFIRMED_FILL,
    "conflict": CONFLICT_FILL,
}
_Place = tuple[str, str, int | None, str]
"""Table, row name, row position and column."""


class StatusSheet:
    def __init__(
        self, book: Book, notice: str, schema: Schema | None, carried: Carried, audited: Collection[str]
    ) -> None:
        """`audited` are the ids that were drawn for the audit."""
        self._schema, self._carried, self._audited = schema, carried, audited
        theirs = STATUS_COLUMNS | dict.fromkeys(carried.header(STATUS_COLUMNS), 20)
        own = [own_name(name, theirs) for name in ((CHECKED, "audit") if audited else (CHECKED,))]
        header: list[str | Styled] = [*theirs, *(Styled(name, OWN_HEADER_FILL, bold=True) for name in own)]
        widths = [*theirs.values(), *(len(name) + 5 for name in own)]
        self._sheet = Sheet(book, OWN_SHEETS[1], header, widths, notice)
        self.columns = SheetColumns(self._sheet.names, [*theirs, *own], own[0])

    def add(self, draft: Draft, example: Example, prediction: Prediction) -> None:
        line = [*status_line(example, prediction, self._schema), *self._carried.values(example)]
        line.append(YES if prediction.checked else None)
        if str(example.id) in self._audited:
            line.append("drawn")
        draft.rows[self._sheet.name].append(self._sheet.rendered(line))

    def keep(self, draft: Draft) -> None:
        self._sheet.append_rendered(draft.rows[self._sheet.name])

    def add_skipped(self, name: str, reason: str) -> None:
        self._sheet.append([name, "skipped", reason])


def status_line(example: Example, prediction: Prediction, schema: Schema | None) -> list[Any]:
    cells = [finding for table in prediction.tables for finding in table.cells]
    disputed = [(name, finding.row, finding.at, finding.column) for name, finding in prediction.disputed]
    state = state_of(prediction)
    doubtful = sum((finding.risk or 0) >= DOUBTFUL for finding in cells)
    doubtful += sum(len(table.doubtful_names) for table in prediction.tables)
    return [
        str(prediction.id),
        Styled(state, _FILLS.get(state)),
        Styled(_detail(prediction), wrap=True),
        prediction.samples,
        len(cells),
        doubtful,
        _listed(disputed, prediction),
        _listed(list(_not_stated(prediction, schema, set(disputed))), prediction),
        example.same_as,
    ]


def _detail(prediction: Prediction) -> str:
    reasons = [prediction.reason] if prediction.reason else []
    for failure, count in prediction.failures.items():
        reasons.append(
            "the text is too long for the model" if failure == "too_long" else f"{count} {_FAILURES[failure]}"
        )
    findings = chain(*(table.cells for table in prediction.tables), (own for _, own in prediction.disputed))
    if changed := sum(any(BY_A_CHECK in flag for flag in finding.flags) for finding in findings):
        reasons.append(f"checks changed {changed} of the cells: see their flags in Review")
    if prediction.since_check:
        reasons.append(f"it was checked before these columns came: {', '.join(prediction.since_check)}")
    if prediction.conflicts:
        reasons.append(
            f"corrections that are not applied: {len(prediction.conflicts)}; see the top of Review"
        )
    return "; ".join(reasons) or ("" if prediction.samples else "the text is empty")


def _not_stated(prediction: Prediction, schema: Schema | None, disputed: set[_Place]) -> Iterator[_Place]:
    for table in prediction.tables:
        filled = {(finding.at, finding.column) for finding in table.cells}
        planned = schema.table(table.name) if schema else None
        columns = [column.name for column in planned.columns] if planned else table.columns
        for at, row in enumerate(table.rows):
            for column in columns:
                if (at, column) not in filled and (table.name, row, at, column) not in disputed:
                    yield table.name, row, at, column
    if schema and prediction.status in ("ok", "empty"):
        present = {place[0] for place in disputed} | {table.name for table in prediction.tables}
        yield from ((table.name, "", None, "") for table in schema.tables if table.name not in present)


def _listed(places: list[_Place], prediction: Prediction) -> Styled:
    places = list(dict.fromkeys(places))
    uses = (
        Counter((table.name, row) for table in prediction.tables for row in table.rows)
        if places
        else Counter()
    )

    def named(table: str, row: str, at: int | None, column: str) -> str:
        parts = [table, "" if row == WHOLE_DOCUMENT else row, column]
        if at is not None and (uses[table, row] > 1 or not row):
            parts.insert(1, f"row {at + 1}")
        return ": ".join(filter(None, parts))

    lines = [named(*place) for place in islice(places, _LISTED)]
    if len(places) > _LISTED:
        lines.append(f"and {len(places) - _LISTED} more")
    return Styled("\n".join(lines), wrap=True)
