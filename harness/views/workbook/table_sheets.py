"""One sheet and one CSV file per table, across all documents."""

import csv
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TextIO

from msgspec.structs import replace

from harness.runs.records import Prediction
from harness.spreadsheet_text import (
    CHECKED,
    CONFIRMED,
    CORRECTED,
    LINK,
    OTHER_CELLS,
    PAGE,
    REF,
    guarded,
    own_name,
)
from harness.views.workbook.baseline import SheetColumns
from harness.views.workbook.drafts import Draft
from harness.views.workbook.lines import Line, Lines, SheetPlan, Stray
from harness.views.workbook.links import Target
from harness.views.workbook.marks import fills_of, marks_of
from harness.views.workbook.review import Places, Review
from harness.views.workbook.typed_cells import TEXT_TYPES, held
from harness.views.workbook.xlsx import Book, Sheet
from harness.views.workbook.xlsx_cells import (
    CONFLICT_FILL,
    DISPUTED_FILL,
    DOUBTFUL_FILL,
    OWN_HEADER_FILL,
    TEXT_FORMAT,
    Styled,
    Value,
)

_WIDTHS = {CHECKED: 12, PAGE: 15, CORRECTED: 20, CONFIRMED: 20, LINK: 14, REF: 17}
_IN_CSV = (CHECKED, CORRECTED, CONFIRMED)


class Outputs:
    """What all table sheets of an export share."""

    def __init__(
        self, book: Book, folder: Path, notice: str, has_pages: bool, has_marks: bool, links_all: bool
    ) -> None:
        self.book, self.notice, self._folder = book, notice, folder
        self.has_pages, self.has_marks, self.links_all = has_pages, has_marks, links_all
        pages, marks = [PAGE] if has_pages else [], [CORRECTED, CONFIRMED] if has_marks else []
        self.own_columns = [CHECKED, *marks, *pages, LINK, REF]

    def csv_file(self, name: str, header: Sequence[str]) -> TextIO:
        path = self._folder / (f"{name}.incomplete.csv" if "incomplete" in self.notice else f"{name}.csv")
        file = self.book.enter_context(path.open("w", encoding="utf-8-sig", newline=""))
        _write_line(file, header)
        return file


class _TableSheet:
    def __init__(self, outputs: Outputs, plan: SheetPlan, carried: Sequence[str]) -> None:
        self._outputs, self._plan = outputs, plan
        name, header = outputs.book.names.take(plan.table.name), [*plan.header, *carried]
        own = {column: own_name(column, header) for column in outputs.own_columns}
        texts = [0, *(at for at, field in enumerate(plan.fields, 1) if field.type in TEXT_TYPES)]
        self._sheet = Sheet(
            outputs.book,
            name,
            [*header, *(Styled(text, OWN_HEADER_FILL, bold=True) for text in own.values())],
            [*_widths(header), *(_WIDTHS[column] + len(text) - len(column) for column, text in own.items())],
            outputs.notice,
            formats=dict.fromkeys(texts, TEXT_FORMAT),
        )
        marks = [own[column] for column in _IN_CSV if outputs.has_marks]
        self._csv = outputs.csv_file(name, [*header, *marks])
        self.columns = SheetColumns(self._sheet.names, [*header, *own.values()], own[CHECKED], own[REF])
        self.targets = [Target(name, 2 + at, len(self.columns.header)) for at in range(len(plan.fields))]

    def add(self, draft: Draft, line: Line, prediction: Prediction, carried: Sequence[str], ref: str) -> None:
        plan, fills = self._plan, fills_of(line)
        cells: list[Styled | Value] = [
            Styled(str(prediction.id), CONFLICT_FILL if prediction.conflicts else None, TEXT_FORMAT)
        ]
        for field, shown, fill in zip(plan.fields, line.cells, fills, strict=True):
            cell = held(shown, field, field is plan.table.key)
            cells.append(replace(cell, fill=fill) if fill else cell)
        ending = [line.label, *carried] if plan.label else carried
        marks = marks_of(line, fills, prediction.checked) if self._outputs.has_marks else []
        cells += [*ending, *(marks or [""])]
        if self._outputs.has_pages:
            cells.append(Styled(_pages(line), wrap=True))
        doubts = fills.count(DOUBTFUL_FILL) + fills.count(DISPUTED_FILL)
        has_values = any(line.cells[bool(plan.table.key) :])
        is_linked = any(fills) or (has_values and self._outputs.links_all)
        link = Review.VALUES.link(ref, f"{doubts} to check" if doubts else "passages") if is_linked else None
        draft.rows[self._sheet.name].append(self._sheet.rendered([*cells, link, ref]))
        _write_line(draft.csv[self._sheet.name], [str(prediction.id), *line.texts(), *ending, *marks])

    def keep(self, draft: Draft) -> None:
        self._sheet.append_rendered(draft.rows[self._sheet.name])
        self._csv.write(draft.csv[self._sheet.name].getvalue())


class TableSheets:
    def __init__(self, outputs: Outputs, lines: Lines, carried: Sequence[str]) -> None:
        """`carried` names the columns that came with the documents."""
        self._outputs, self._lines = outputs, lines
        self._sheets = {plan: _TableSheet(outputs, plan, carried) for plan in lines.plans}
        self.columns = [sheet.columns for sheet in self._sheets.values()]

    def add(
        self, draft: Draft, prediction: Prediction, carried: Sequence[str], ref: Callable[[int], str]
    ) -> Places:
        """`ref` names the document's lines by their number. Returns where its findings went."""
        places: Places = {}
        for number, line in enumerate(self._lines.of(prediction)):
            if isinstance(line, Stray):
                draft.strays.append([str(prediction.id), line.table, line.row, line.column, line.value])
                continue
            sheet, own_ref = self._sheets[line.plan], ref(number)
            sheet.add(draft, line, prediction, carried, own_ref)
            for target, shown in zip(sheet.targets, line.cells, strict=True):
                for finding in shown:
                    places[id(finding)] = target, own_ref
            for position, blank in line.blanks.items():
                places.setdefault(id(blank), (sheet.targets[position], own_ref))
        return places

    def keep(self, draft: Draft) -> None:
        for sheet in self._sheets.values():
            sheet.keep(draft)
        for line in draft.strays:
            rest, file = self._rest
            rest.append(line)
            _write_line(file, line)

    @cached_property
    def _rest(self) -> tuple[Sheet, TextIO]:
        outputs, header = self._outputs, ["id", "table", "row", "column", "value"]
        name = outputs.book.names.take(OTHER_CELLS)
        return Sheet(outputs.book, name, header, _widths(header), outputs.notice), outputs.csv_file(
            name, header
        )


def _write_line(file: TextIO, texts: Sequence[str]) -> None:
    csv.writer(file).writerow(map(guarded, texts))


def _widths(header: Sequence[str]) -> list[int]:
    return [20, *(min(40, max(22, len(text) + 4)) for text in header[1:])]


def _pages(line: Line) -> int | str | None:
    pages = sorted({finding.page for shown in line.cells for finding in shown if finding.page})
    return pages[0] if len(pages) == 1 else ", ".join(map(str, pages))
