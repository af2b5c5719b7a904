"""A workbook as a user saved it: its baseline, and its rows with their cells back in the written order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec import Struct

from harness.documents.sheets import HEADER_WITHIN, SheetLine, require_values
from harness.spreadsheet_text import BASELINE, column_letters
from harness.views.workbook.baseline import TITLE, Baseline, SheetColumns, read_baseline
from harness.views.workbook.typed_cells import plain
from metrics.errors import InputError, require

Sheets = dict[str, Iterator[SheetLine]]
_NAMED = 5


class Remarks:
    """What the user must be told was not taken up, each kind with its first few places."""

    def __init__(self) -> None:
        self._places = defaultdict[str, dict[str, None]](dict)

    def add(self, remark: str, place: str) -> None:
        self._places[remark][place] = None

    def __iter__(self) -> Iterator[str]:
        for remark, places in self._places.items():
            more = f"; and {len(places) - _NAMED:,} more" if len(places) > _NAMED else ""
            yield f"{remark}: {'; '.join(islice(places, _NAMED))}{more}."


class SavedRow(Struct, gc=False):
    sheet: str
    number: int
    document: str
    cells: list[str | None]
    """Under the table's own columns after `id`. None, here and below, is for a column that is gone."""
    checked: str | None
    ref: str

    @property
    def place(self) -> str:
        return f"sheet {self.sheet}, row {self.number}"


def baseline_in(sheets: Sheets, folder: Path) -> Baseline:
    for name in [own for own in sheets if own.startswith(BASELINE)]:  # a table may be called so too
        first = list(islice(sheets[name], 1))
        if not first or first[0][1][0] != TITLE:
            sheets[name] = chain(first, sheets[name])
        else:
            return read_baseline(next((str(cells[0]) for _, cells in sheets[name]), ""), folder)
    raise InputError(f"it lacks the hidden sheet {BASELINE}, as workbooks of earlier releases do")


def saved_rows(sheets: Sheets, columns: SheetColumns, width: int, remarks: Remarks) -> list[SavedRow] | None:
    """With the first `width` columns after `id`. None if a sheet is gone."""
    if missing := [name for name in columns.names if name not in sheets]:
        remarks.add("Sheets that were deleted or renamed are not read", missing[0])
        return None
    return [row for name in columns.names for row in _rows(name, sheets[name], columns, width, remarks)]


def _rows(
    sheet: str, lines: Iterator[SheetLine], columns: SheetColumns, width: int, remarks: Remarks
) -> Iterator[SavedRow]:
    header = next((cells for _, cells in islice(lines, HEADER_WITHIN) if "id" in map(_name, cells)), None)
    if header is None:
        raise InputError(f"sheet {sheet} has no header with the column id")
    positions = _positions(sheet, list(map(_name, header)), columns, width)
    own = dict(zip(columns.header, positions, strict=True))
    wanted = [*positions[: 1 + width], own[columns.checked], own.get(columns.ref)]
    for name in (*columns.header[1 : 1 + width], columns.checked):
        if own[name] is None:
            remarks.add("Columns that were deleted or renamed are not read", f"{name} in {sheet}")
    known, length = set(positions), len(header)
    theirs = [at for at in range(length) if at not in known]
    for number, line in lines:
        line += [""] * (length - len(line))
        for at in (*theirs, *range(length, len(line))):
            if line[at]:
                name = header[at] if at < length and header[at] else column_letters(at + 1)
                remarks.add("Your own columns are not taken up", f"{name} in {sheet}")
        document, *cells, checked, ref = [None if at is None else line[at] for at in wanted]
        if document or ref:
            require_values(filter(None, (document, *cells, checked)), f"sheet {sheet}")
        yield SavedRow(sheet, number, plain(document or ""), cells, checked, (ref or "").strip())


def _positions(sheet: str, header: list[str], columns: SheetColumns, width: int) -> list[int | None]:
    """Where each written column stands now. Those that share a name go by their order."""
    written = list(map(_name, columns.header))
    found = _by_name(header)
    positions: list[int | None] = [None] * len(written)
    for name, places in _by_name(written).items():
        is_read = places[0] <= width or columns.header[places[0]] in (columns.checked, columns.ref)
        now = found.get(name, [])
        require(
            len(now) in (0, len(places)) or not is_read,
            f"sheet {sheet} has {len(now)} columns called {columns.header[places[0]]}, "
            f"and was written with {len(places)}",
        )
        for place, at in zip(places, now, strict=False):
            positions[place] = at
    return positions


def _name(header: str) -> str:
    return plain(header).casefold()


def _by_name(header: Iterable[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for at, name in enumerate(header):
        places[name].append(at)
    return places
