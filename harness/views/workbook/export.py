"""Write tables.xlsx, with its review and status sheets, and the CSV files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from harness.runs.folder import CSV_FOLDER, SCHEMA, WORKBOOK, Run
from harness.runs.records import Prediction
from harness.runs.review import DOUBTFUL, NOT_FOUND
from harness.spreadsheet_text import OWN_SHEETS
from harness.views.workbook.layout import observed_schemas
from harness.views.workbook.table_sheets import TableSheets
from harness.views.workbook.xlsx import DISPUTED_FILL, DOUBTFUL_FILL, Book, Names, Sheet, Styled
from strategies.tables.schema import WHOLE_DOCUMENT, Schema
from strategies.tables.schema_file import save_schema

_REVIEW = {
    "id": 22,
    "table": 14,
    "row": 28,
    "column": 18,
    "value": 22,
    "risk": 8,
    "support": 10,
    "rivals": 26,
    "flags": 24,
    "passage": 70,
}
_STATUS = {
    "id": 28,
    "status": 12,
    "detail": 36,
    "samples": 10,
    "cells": 8,
    "doubtful": 11,
    "disputed": 40,
    "not stated": 40,
}
_LISTED = 50
_FAILURES = {
    "too_long": "the text is too long for the model",
    "cut_off": "cut off at model.max_tokens",
    "refused": "refused",
    "unreadable": "unreadable",
    "pending": "still to buy",
}


def export_tables(run: Run, schema: Schema | None) -> None:
    layout = schema
    if layout is None:
        layout, agreed = observed_schemas(run.predictions())
        if agreed.tables:
            save_schema(agreed, run.folder / SCHEMA)
    (run.folder / CSV_FOLDER).mkdir()
    notice = run.summary.marks and f"This run is marked: {', '.join(run.summary.marks)}."
    book = Book(Names(OWN_SHEETS))
    # Cells are sorted by risk on disk, so that memory stays flat.
    with (
        TableSheets(book, run.folder / CSV_FOLDER, layout, notice or "") as tables,
        closing(sqlite3.connect("")) as cells,
    ):
        review, status = (
            Sheet(book, name, list(columns), list(columns.values()), notice or "")
            for name, columns in zip(OWN_SHEETS, (_REVIEW, _STATUS), strict=True)
        )
        cells.execute("create table cells (id, name, row, col, value, risk, support, rivals, flags, passage)")
        for example, prediction in zip(run.examples(), run.predictions(), strict=True):
            tables.add(prediction)
            status.append(_status_line(prediction, schema))
            cells.executemany(
                "insert into cells values (?,?,?,?,?,?,?,?,?,?)", _review_lines(prediction, example.text)
            )
        for *names, value, risk, support, rivals, flags, passage in cells.execute(
            "select * from cells order by risk desc, rowid"
        ):
            shown = (
                Styled(value, DOUBTFUL_FILL if risk >= DOUBTFUL else None)
                if value
                else Styled(None, DISPUTED_FILL)
            )
            figures = [Styled(round(figure, 4), number_format="0%") for figure in (risk, support)]
            names[2] = Styled(names[2], wrap=True)
            review.append(
                [*names, shown, *figures, *(Styled(text, wrap=True) for text in (rivals, flags, passage))]
            )
    for name in run.summary.skipped:
        status.append([name, "skipped", "not a .txt or .md file"])
    book.save(run.folder / WORKBOOK)


def _review_lines(prediction: Prediction, text: str) -> Iterator[tuple[Any, ...]]:
    selected = [
        (table.name, cell, cell.value, cell.support, cell.rivals)
        for table in prediction.tables
        for cell in table.cells
    ]
    blanks = [
        (
            name,
            cell,
            "",
            max(0, 1 - cell.support - sum(cell.rivals.values())),
            {cell.value: cell.support} | cell.rivals,
        )
        for name, cell in prediction.disputed
    ]
    for name, cell, value, support, rivals in selected + blanks:
        yield (
            *(str(prediction.id), name, "" if cell.row == WHOLE_DOCUMENT else cell.row, cell.column),
            *(value, cell.risk or 0, support),
            "; ".join(f"{rival} ({share:.0%})" for rival, share in rivals.items()),
            "; ".join(flag for flag in cell.flags if flag != NOT_FOUND),
            text[slice(*cell.passage)].strip() if cell.passage else NOT_FOUND,
        )


def _status_line(prediction: Prediction, schema: Schema | None) -> list[Any]:
    cells = [(table.name, cell) for table in prediction.tables for cell in table.cells]
    disputed = [(name, cell.row, cell.column) for name, cell in prediction.disputed]
    accounted = {*disputed, *((name, cell.row, cell.column) for name, cell in cells)}
    columns = (
        {table.name: [column.name for column in table.columns] for table in schema.tables} if schema else {}
    )
    blanks: list[tuple[str, ...]] = [
        (table.name, row, column)
        for table in prediction.tables
        for row in table.rows
        for column in columns.get(table.name, table.columns)
        if (table.name, row, column) not in accounted
    ]
    present = {place[0] for place in accounted} | {table.name for table in prediction.tables}
    blanks += [(name,) for name in columns if name not in present and prediction.status in ("ok", "empty")]
    state = {"empty": "not stated", "pending": "incomplete"}.get(prediction.status, prediction.status)
    if disputed and prediction.status != "pending":
        state = "disputed"
    reasons = [
        _FAILURES[k] if k == "too_long" else f"{n} {_FAILURES[k]}" for k, n in prediction.failures.items()
    ]
    detail = "; ".join(reasons) or ("the text is empty" if not prediction.samples else "")
    doubtful = sum((cell.risk or 0) >= DOUBTFUL for _, cell in cells)
    shown = Styled(
        state, DISPUTED_FILL if state in ("failed", "incomplete") else DOUBTFUL_FILL if disputed else None
    )
    return [
        str(prediction.id),
        shown,
        detail,
        prediction.samples,
        len(cells),
        doubtful,
        _places(disputed),
        _places(blanks),
    ]


def _places(places: list[Any]) -> Styled:
    names = [
        ": ".join(part for part in place if part and part != WHOLE_DOCUMENT) for place in places[:_LISTED]
    ]
    return Styled(
        "\n".join(names + [f"and {len(places) - _LISTED} more"] * (len(places) > _LISTED)), wrap=True
    )
