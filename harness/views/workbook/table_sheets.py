"""One sheet and one CSV file per table, across all documents."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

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
from harness.views.workbook.lines import Line, Lines, SheetPlan, Stray
from harness.views.workbook.links import Target
from harness.views.workbook.marks import fills_of, marks_of
from harness.views.workbook.review import Places, Review
from harness.views.workbook.typed_cells import TEXT_TYPES, held
from harness.views.workbook.xlsx import Book, Sheet
from harness.views.workbook.xlsx_cells import (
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

    def __init__(self, book: Book, folder: Path, notice: str, has_pages: bool, has_marks: bool) -> None:
        self.book, self.notice, self._folder = book, notice, folder
        self.has_pages, self.has_marks = has_pages, has_marks
        pages, marks = [PAGE] if has_pages else [], [CORRECTED, CONFIRMED] if has_marks else []
        self.own_columns = [CHECKED, *marks, *pages, LINK, REF]

    def csv_file(self, name: str, header: Sequence[str]) -> Callable[[Sequence[str]], None]:
        """Returns what writes a line."""
        path = self._folder / (f"{name}.incomplete.csv" if "incomplete" in self.notice else f"{name}.csv")
        writer = csv.writer(self.book.enter_context(path.open("w", encoding="utf-8-sig", newline="")))

        def write(texts: Sequence[str]) -> None:
            writer.writerow(map(guarded, texts))

        write(header)
        return write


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
        self._write_csv = outputs.csv_file(name, [*header, *marks])
        self.columns = SheetColumns(self._sheet.names, [*header, *own.values()], own[CHECKED], own[REF])
        self._targets: dict[str, list[Target]] = {}

    def add(self, line: Line, document: Styled, is_checked: bool, carried: Sequence[str], ref: str) -> None:
        plan, fills = self._plan, fills_of(line)
        cells: list[Styled | Value] = [document]
        for field, shown, fill in zip(plan.fields, line.cells, fills, strict=True):
            cell = held(shown, field, field is plan.table.key)
            cells.append(replace(cell, fill=fill) if fill else cell)
        ending = [line.label, *carried] if plan.label else carried
        marks = marks_of(line, fills, is_checked) if self._outputs.has_marks else []
        cells += [*ending, *(marks or [""])]
        if self._outputs.has_pages:
            cells.append(_pages(line))
        doubts = fills.count(DOUBTFUL_FILL) + fills.count(DISPUTED_FILL)
        is_in_review = any(fills) or any(line.cells[bool(plan.table.key) :])
        link = (
            Review.VALUES.link(ref, f"{doubts} to check" if doubts else "passages") if is_in_review else None
        )
        self._sheet.append([*cells, link, ref])
        self._write_csv([str(document.value), *line.texts(), *ending, *marks])

    def targets(self) -> list[Target]:
        """For each field, on the sheet that the last line went to."""
        name = self._sheet.names[-1]
        if name not in self._targets:
            width = len(self.columns.header)
            self._targets[name] = [Target(name, 2 + at, width) for at in range(len(self._plan.fields))]
        return self._targets[name]


class TableSheets:
    def __init__(self, outputs: Outputs, lines: Lines, carried: Sequence[str]) -> None:
        """`carried` names the columns that came with the documents."""
        self._outputs, self._lines = outputs, lines
        self._sheets = {plan: _TableSheet(outputs, plan, carried) for plan in lines.plans}
        self.columns = [sheet.columns for sheet in self._sheets.values()]
        self._rest: tuple[Sheet, Callable[[Sequence[str]], None]] | None = None

    def add(self, prediction: Prediction, carried: Sequence[str], ref: Callable[[int], str]) -> Places:
        """`ref` names the document's lines by their number. Returns where its findings went."""
        places: Places = {}
        document = Styled(str(prediction.id), None, TEXT_FORMAT)
        for number, line in enumerate(self._lines.of(prediction)):
            if isinstance(line, Stray):
                self._add_to_rest([str(prediction.id), line.table, line.row, line.column, line.value])
                continue
            sheet, own_ref = self._sheets[line.plan], ref(number)
            sheet.add(line, document, prediction.checked, carried, own_ref)
            targets = sheet.targets()
            for target, shown in zip(targets, line.cells, strict=True):
                for finding in shown:
                    places[id(finding)] = target, own_ref
            for position, blank in line.blanks.items():
                places.setdefault(id(blank), (targets[position], own_ref))
        return places

    def _add_to_rest(self, line: list[str]) -> None:
        if self._rest is None:
            outputs, header = self._outputs, ["id", "table", "row", "column", "value"]
            name = outputs.book.names.take(OTHER_CELLS)
            sheet = Sheet(outputs.book, name, header, _widths(header), outputs.notice)
            self._rest = sheet, outputs.csv_file(name, header)
        sheet, write_csv = self._rest
        sheet.append(line)
        write_csv(line)


def _widths(header: Sequence[str]) -> list[int]:
    return [20, *(min(40, max(22, len(text) + 4)) for text in header[1:])]


def _pages(line: Line) -> int | str | None:
    pages = sorted({finding.page for shown in line.cells for finding in shown if finding.page})
    return pages[0] if len(pages) == 1 else ", ".join(map(str, pages))
