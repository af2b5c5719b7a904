"""A run's tables, cells and documents as DataFrames."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas

from harness.corrections.ledger import Ledger, corrected
from harness.runs.folder import Run
from harness.runs.records import Prediction
from harness.spreadsheet_text import CHECKED, CONFIRMED, CORRECTED, OTHER_CELLS, own_name
from harness.views.frames.cells import CELL_COLUMNS, Places, cell_lines
from harness.views.frames.columns import AS_WRITTEN, series_of
from harness.views.workbook.carried import Carried
from harness.views.workbook.layout import observed_schemas
from harness.views.workbook.lines import Line, Lines, SheetPlan, Stray
from harness.views.workbook.marks import fills_of, marks_of
from harness.views.workbook.status import STATUS_COLUMNS, status_line
from harness.views.workbook.xlsx_cells import Styled

_COUNTS = ("samples", "cells", "doubtful")
_MARKS = {CHECKED: "boolean", CORRECTED: "string", CONFIRMED: "string"}


class Frames(dict[str, Any]):
    """A DataFrame for each table, by its name."""

    cells: Any
    """A line for each value, and for each blank that is disputed or a user's."""
    documents: Any
    """A line for each document, as in the Status sheet."""
    misfits: dict[str, int]
    """For each "table.column" that has any, how many values are only in its "as written" column."""


@dataclass
class _Table:
    plan: SheetPlan
    cells: list[Any] = field(default_factory=list)
    others: list[list[Any]] = field(default_factory=list)
    """Each line's id, any label, its carried values and its marks."""

    @cached_property
    def names(self) -> list[str]:
        """Of its fields. A sheet may have a second column called id, and a frame must not."""
        return ["id (2)" if own.name == "id" else own.name for own in self.plan.fields]

    def add(self, line: Line, prediction: Prediction, carried: Sequence[str], places: Places) -> None:
        for position, (name, shown) in enumerate(zip(self.names, line.cells, strict=True)):
            for finding in filter(None, (*shown, line.blanks.get(position))):
                places.setdefault(id(finding), (self.plan.table.name, len(self.cells), name))
        checked, *marks = marks_of(line, fills_of(line), prediction.checked)
        label = [line.label] if self.plan.label else []
        self.cells.append(line.cells)
        self.others.append([prediction.id, *label, *carried, bool(checked), *marks])

    def frame(self, ids: str, carried: Sequence[str], misfits: dict[str, int]) -> Any:
        plan, header = self.plan, [*self.plan.header, *carried]
        ending = dict.fromkeys(header[1 + len(plan.fields) :], "string")
        ending |= {own_name(name, header): dtype for name, dtype in _MARKS.items()}
        first, *last = _columns(self.others, [("id", ids), *ending.items()])
        typed = []
        for position, (name, column) in enumerate(zip(self.names, plan.fields, strict=True)):
            for suffix, series in series_of(column, [cells[position] for cells in self.cells]):
                typed.append(series.rename(own_name(name + suffix, header) if suffix else name))
                if suffix == AS_WRITTEN:
                    misfits[f"{plan.table.name}.{name}"] = int(series.count())
        return pandas.concat([first, *typed, *last], axis=1)


def frames_of(run: Run) -> Frames:
    ledger = Ledger.of(run)
    schema, documents = ledger.schema, list(corrected(run, ledger))
    texts, predictions = [example.text for example, _ in documents], [own for _, own in documents]
    lines, carried = (
        Lines(schema or observed_schemas(predictions, texts)[0]),
        Carried(e for e, _ in documents),
    )
    tables = {plan: _Table(plan) for plan in lines.plans}
    strays, cells, states = list[Any](), list[Any](), list[Any]()
    for example, prediction in documents:
        places: Places = {}
        for line in lines.of(prediction):
            if isinstance(line, Stray):
                strays.append((prediction.id, line.table, line.row, line.column, line.value))
            else:
                tables[line.plan].add(line, prediction, carried.values(example), places)
        cells += ((prediction.id, *own) for own in cell_lines(prediction, example.text, places))
        _, *state = (
            own.value if isinstance(own, Styled) else own for own in status_line(example, prediction, schema)
        )
        states.append((prediction.id, *state, *carried.values(example)))
    ids = "Int64" if all(isinstance(own.id, int) and abs(own.id) < 2**63 for own in predictions) else "string"
    frames, header = Frames(), carried.header_in_tables(schema)
    frames.misfits = {}
    frames.update({plan.table.name: own.frame(ids, header, frames.misfits) for plan, own in tables.items()})
    if strays:
        rest = dict.fromkeys(("table", "row", "column", "value"), "string")
        frames[own_name(OTHER_CELLS, frames)] = _frame(strays, {"id": ids} | rest)
    frames.cells = _frame(cells, {"id": ids} | CELL_COLUMNS)
    status = [*STATUS_COLUMNS, *carried.header(STATUS_COLUMNS)]
    frames.documents = _frame(
        states, {name: "Int64" if name in _COUNTS else "string" for name in status} | {"id": ids}
    )
    return frames


def _frame(lines: Sequence[Sequence[Any]], dtypes: Mapping[str, str]) -> Any:
    return pandas.concat(_columns(lines, dtypes.items()), axis=1)


def _columns(lines: Sequence[Sequence[Any]], dtypes: Iterable[tuple[str, str]]) -> list[Any]:
    """An empty text is missing, as in a sheet."""
    return [
        pandas.Series([None if line[at] == "" else line[at] for line in lines], name=name, dtype=dtype)
        for at, (name, dtype) in enumerate(dtypes)
    ]
