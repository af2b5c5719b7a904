"""Gold for the user's documents, in the layout of the exported tables: id, row name, columns."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from harness.documents.document import INPUT_MARK
from harness.documents.sheets import HEADER_WITHIN, SheetLine, csv_rows, require_values, xlsx_sheets
from harness.spreadsheet_text import (
    ACCURACY,
    BASELINE,
    CHECKED,
    LEGEND,
    OTHER_CELLS,
    OWN_COLUMNS,
    OWN_MARK,
    OWN_SHEETS,
    own_name,
    tables_by_sheet,
    unguarded,
)
from metrics.errors import InputError, require
from metrics.table import Cell, Kind, Table, name_key
from strategies.reading.grid import Grid
from strategies.reading.wanted import loose
from strategies.tables import values
from strategies.tables.schema import Schema

_OUR_SHEET = re.compile(rf"({LEGEND}|{ACCURACY}|{BASELINE})( \(\d+\))?")


@dataclass
class GoldFiles:
    """A workbook, a CSV file or a folder of CSV files."""

    path: Path
    kind: Kind
    schema: Schema | None
    encoding: Callable[[Path], str]
    passed_over: list[str] = field(default_factory=list)
    """A note for each sheet or file that holds no labels."""

    def read(self) -> dict[str, tuple[Table, ...]]:
        """Each labelled document's tables."""
        grids: dict[str, list[Grid]] = {}
        exported = tables_by_sheet(self.schema.named) if self.schema else {}
        for sheet, place, rows in _sources(self.path, self.encoding):
            if self.schema and sheet == OTHER_CELLS and sheet not in exported:
                continue  # what the schema has no place for is not scored
            name = exported.get(sheet, sheet)
            top = list(islice(rows, HEADER_WITHIN))
            is_theirs = sheet in exported or any(_is_header(cells) for _, cells in top)
            if _OUR_SHEET.fullmatch(sheet) and not is_theirs:
                continue
            if not self._holds_labels(name, top):
                self.passed_over.append(
                    f"dataset.gold: {name} was passed over, as it holds no table of labels."
                )
                continue
            header, lines = _by_document(chain(top, rows), place, self._fields(name))
            for document, body in lines.items():
                grids.setdefault(document, []).append(Grid(name, [header, *body]))
        require(
            grids,
            f"dataset.gold: {self.path} holds no labels. A table needs a header with a column called id",
        )
        return {
            document: _tables(document, found, self.kind, self.schema) for document, found in grids.items()
        }

    def _fields(self, name: str) -> list[str] | None:
        """That a sheet may hold, by the schema."""
        if self.schema is None:
            return None
        table = self.schema.table(name)
        return [field.name for own in ([table] if table else self.schema.tables) for field in own.fields]

    def _holds_labels(self, name: str, top: list[SheetLine]) -> bool:
        """One that the schema knows does, so that a mistake in its header is an error."""
        if self.schema is None:
            return any(_is_header(cells) for _, cells in top)
        wanted = {loose(column.name) for table in self.schema.tables for column in table.fields}
        known = [(len(wanted.intersection(map(loose, cells))), _is_header(cells)) for _, cells in top]
        return bool(top and self.schema.table(name)) or any(
            count > 1 or (count and has_id) for count, has_id in known
        )


def _tables(document: str, grids: list[Grid], kind: Kind, schema: Schema | None) -> tuple[Table, ...]:
    if schema:
        conformed = schema.lay_out(grids)
        if conformed is None:
            raise InputError(f"the gold of example {document} has none of the schema's columns")
        if len(conformed) < len(grids):
            names = ", ".join(grid.name for grid in grids)
            raise InputError(
                f"dataset.gold: two of {names} hold one table of example {document}; remove the copy"
            )
        return tuple(rows.table for rows in conformed)
    written = [Grid(name, [list(map(str, line)) for line in lines]) for name, lines in grids]
    if kind == "record":
        pairs = (
            pair for _, lines in written for line in lines[1:] for pair in zip(lines[0], line, strict=True)
        )
        return (Table.record(pair for pair in pairs if pair[1]),)
    tables = [Table.matrix(lines, name) for name, lines in written if name != OTHER_CELLS]
    for name, lines in written:
        if name == OTHER_CELLS:
            tables = _with_other_cells(tables, lines[1:])
    return tuple(tables)


def _with_other_cells(tables: list[Table], lines: Sequence[Sequence[str]]) -> list[Table]:
    """The export lists what has no sheet or column of its own as table, row, column and value."""
    by_key = {table.key: table for table in tables}
    more: dict[str, list[Cell]] = {}
    for name, row, column, value in (line[:4] for line in lines):
        by_key.setdefault(name_key(name), Table(name))
        more.setdefault(name_key(name), []).append((row, column, value))
    return [
        table.with_cells([*table.cells, *more[key]]) if key in more else table
        for key, table in by_key.items()
    ]


def _sources(path: Path, encoding: Callable[[Path], str]) -> Iterator[tuple[str, str, Iterator[SheetLine]]]:
    if path.suffix.lower() == ".xlsx":
        for name, rows in xlsx_sheets(path):
            if name not in OWN_SHEETS:
                yield name, f"{path}, sheet {name}, row", rows
        return
    files = (
        sorted(file for file in path.iterdir() if file.suffix.lower() in (".csv", ".tsv"))
        if path.is_dir()
        else [path]
    )
    for file in files:
        rows = (
            (number, list(map(unguarded, cells)))
            for number, cells in csv_rows(file, _is_header, encoding(file))
        )
        yield file.stem, f"{file}, line", rows


def _is_header(cells: list[str]) -> bool:
    return "id" in (cell.strip().casefold() for cell in cells)


def _own_columns(header: list[str], fields: Collection[str] | None) -> set[str]:
    """Those that an export adds. Without a schema, one such name alone is taken for the user's."""
    if fields is not None:
        return {own_name(column, fields) for column in OWN_COLUMNS}
    stems = [name.replace(OWN_MARK, "") for name in header]
    start = max((at for at, stem in enumerate(stems) if stem == CHECKED), default=0)  # they start with it
    own = {name for name, stem in zip(header[start:], stems[start:], strict=True) if stem in OWN_COLUMNS}
    return own if len(own) > 1 else set()


def _by_document(
    rows: Iterator[SheetLine], place: str, fields: Collection[str] | None
) -> tuple[list[str], dict[str, list[list[str]]]]:
    found = next((row for row in islice(rows, HEADER_WITHIN) if _is_header(row[1])), None)
    if found is None:
        raise InputError(f"{place} 1: gold needs a header with a column called id")
    header = [cell.strip() for cell in found[1]]
    id_at = [name.casefold() for name in header].index("id")
    own = _own_columns(header, fields)
    ignored = {id_at, *(at for at, name in enumerate(header) if name.endswith(INPUT_MARK) or name in own)}
    kept = [at for at, name in enumerate(header) if at not in ignored and (name or at == id_at + 1)]
    names = [header[at] for at in kept]
    require(any(names), f"{place} {found[0]}: there is no column besides id")
    require(len(set(names)) == len(names), f"{place} {found[0]}: two columns have one name")
    lines: dict[str, list[list[str]]] = {}
    for number, raw in rows:
        require_values(
            (cell for at, cell in enumerate(raw) if at == id_at or at not in ignored), f"{place} {number}"
        )
        cells = [cell if isinstance(cell, values.Numeral) else cell.strip() for cell in raw] + [""] * len(
            header
        )
        require(cells[id_at], f"{place} {number}: the id is empty")
        stray = [cell for at, cell in enumerate(cells) if cell and at not in ignored and at not in kept]
        require(not stray, f"{place} {number}: a value stands in a column without a name")
        lines.setdefault(str(cells[id_at]), []).append([cells[at] for at in kept])
    return names, lines
