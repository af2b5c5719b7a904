"""A streamed workbook.

It writes the XML itself, since a library's cell objects cost more than the rest of a large run:
`python -m benchmarks workbook` compares them.
"""

import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from html import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from harness.spreadsheet_text import Names as Names
from harness.spreadsheet_text import column_letters
from harness.views.workbook.xlsx_cells import DISPUTED_FILL as DISPUTED_FILL
from harness.views.workbook.xlsx_cells import DOUBTFUL_FILL as DOUBTFUL_FILL
from harness.views.workbook.xlsx_cells import HEADER_FILL, Styles, Value
from harness.views.workbook.xlsx_cells import Styled as Styled

MAX_ROWS = 1_048_576
Cells = Sequence[Styled | Value]
_PROLOGUE = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-"


class _Page:
    """One sheet of the file. Its rows wait in a temporary file, since its start must count them."""

    def __init__(self, book: "Book", name: str, width: int, columns: str, top: int, is_hidden: bool) -> None:
        """`top` is the row of a header that stays in view and has filters, or 0."""
        self.name, self.is_hidden, self.rows = name, is_hidden, 0
        self._last, self._columns, self._top = column_letters(width), columns, top
        self.body = book.enter_context(tempfile.TemporaryFile(buffering=1 << 16))  # noqa: SIM115

    def start(self) -> str:
        pane = f'<pane xSplit="1" ySplit="{self._top}" topLeftCell="B{self._top + 1}" '
        pane += 'activePane="bottomRight" state="frozen"/>'
        return (
            f'{_PROLOGUE}<worksheet {_MAIN}><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
            f'<dimension ref="A1:{self._last}{self.rows}"/>'
            f'<sheetViews><sheetView workbookViewId="0">{pane if self._top else ""}</sheetView></sheetViews>'
            f'<sheetFormatPr defaultRowHeight="15"/><cols>{self._columns}</cols><sheetData>'
        )

    def end(self) -> str:
        filters = f'<autoFilter ref="A{self._top}:{self._last}{self.rows}"/>' if self._top else ""
        printing = '<printOptions gridLines="1"/><pageSetup orientation="landscape" fitToHeight="0"/>'
        return f"</sheetData>{filters}{printing}</worksheet>"

    def filtered(self, position: int) -> str:
        """LibreOffice finds a filter's range by this name."""
        if not self._top:
            return ""
        return (
            f'<definedName name="_xlnm._FilterDatabase" localSheetId="{position}" hidden="1">'
            f"'{escape(self.name)}'!$A${self._top}:${self._last}${self.rows}</definedName>"
        )


class Book(ExitStack):
    """Its temporary files have no names, so that nothing is left however the process ends."""

    def __init__(self, names: Names) -> None:
        super().__init__()
        self.names, self.styles = names, Styles()
        self.pages: list[_Page] = []

    def save(self, path: Path) -> None:
        sheets = {f"worksheets/sheet{number}.xml": page for number, page in enumerate(self.pages, 1)}
        parts = dict.fromkeys(sheets, "worksheet") | {"styles.xml": "styles"}
        small = {
            "[Content_Types].xml": _content_types(parts | {"workbook.xml": "sheet.main"}),
            "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
            "xl/workbook.xml": self._index(),
            "xl/_rels/workbook.xml.rels": _relationships(parts),
            "xl/styles.xml": f"<styleSheet {_MAIN}>{self.styles.xml()}</styleSheet>",
        }
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in small.items():
                with archive.open(name, "w") as member:
                    member.write((_PROLOGUE + content).encode())
            for name, page in sheets.items():
                with archive.open(f"xl/{name}", "w", force_zip64=page.body.tell() > 2e9) as member:
                    member.write(page.start().encode())
                    page.body.seek(0)
                    shutil.copyfileobj(page.body, member, 1 << 20)
                    member.write(page.end().encode())

    def _index(self) -> str:
        sheets = "".join(
            f'<sheet name="{escape(page.name)}" sheetId="{number}" '
            f'state="{"hidden" if page.is_hidden else "visible"}" r:id="rId{number}"/>'
            for number, page in enumerate(self.pages, 1)
        )
        filters = "".join(page.filtered(position) for position, page in enumerate(self.pages))
        return (
            f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{sheets}</sheets>{filters and f'<definedNames>{filters}</definedNames>'}</workbook>"
        )


class Sheet:
    """Goes on in a further sheet when it is full."""

    def __init__(
        self,
        book: Book,
        name: str,
        header: Sequence[str | Styled],
        widths: Sequence[float],
        notice: str = "",
        is_list: bool = True,
        is_hidden: bool = False,
        formats: Mapping[int, str | None] = {},
    ) -> None:
        """A list has filters. `formats` are those of the cells that a user may add, by column."""
        self._book, self.name, self._notice, self._widths = book, name, notice, list(map(int, widths))
        self._header = [
            Styled(own, HEADER_FILL, bold=True) if isinstance(own, str) else own for own in header
        ]
        self._columns = "".join(
            f'<col min="{at + 1}" max="{at + 1}" width="{width}" customWidth="1" '
            f'style="{book.styles.number(number_format=formats.get(at))}"/>'
            for at, width in enumerate(widths)
        )
        self._top, self._is_hidden = 1 + bool(notice) if is_list else 0, is_hidden
        self.names: list[str] = []
        """Of the sheets that it has filled."""
        self._open(name)

    def _open(self, name: str) -> None:
        self._page = _Page(self._book, name, len(self._widths), self._columns, self._top, self._is_hidden)
        self._book.pages.append(self._page)
        self.names.append(name)
        if self._notice:
            self.append([Styled(self._notice, DISPUTED_FILL)])
        self.append(self._header)

    def append(self, values: Cells) -> None:
        self.append_rendered([self.rendered(values)])

    def rendered(self, values: Cells) -> bytes:
        """A row without its number, so that it can wait for its place."""
        lines = 1  # not every program fits a row to its wrapped text
        for cell, width in zip(values, self._widths, strict=False):
            if type(cell) is Styled and cell.wrap:
                text = str(cell.value)
                if len(text) >= width or "\n" in text:
                    lines = max(lines, sum([len(line) // width + 1 for line in text.split("\n")]))
        height = f' ht="{15 * min(lines, 12)}" customHeight="1"' if lines > 1 else ""
        return f"{height}>{''.join(map(self._book.styles.cell, values))}</row>".encode()

    def append_rendered(self, rows: Iterable[bytes]) -> None:
        page = self._page
        for row in rows:
            if page.rows == MAX_ROWS:
                self._open(self._book.names.take(self.name))
                page = self._page
            page.rows += 1
            page.body.write(b'<row r="%d"%s' % (page.rows, row))


def _content_types(parts: Mapping[str, str]) -> str:
    listed = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPES}officedocument.spreadsheetml.{kind}+xml"/>'
        for name, kind in parts.items()
    )
    return (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPES}package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{listed}</Types>'
    )


def _relationships(parts: Mapping[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{name}"/>'
        for number, (name, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
