"""Gold for the user's documents, in the layout of the exported tables: id, row name, columns."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from harness.documents.sheets import HEADER_WITHIN, SheetLine, csv_rows, xlsx_sheets
from harness.spreadsheet_text import OTHER_CELLS, OWN_SHEETS, unguarded
from metrics.errors import InputError, require
from metrics.table import Cell, Kind, Table, name_key
from strategies.reading.grid import Grid
from strategies.tables import values
from strategies.tables.schema import Schema


def read_gold(path: Path, kind: Kind, schema: Schema | None) -> dict[str, tuple[Table, ...]]:
    """Each labelled document's tables, from a workbook, a CSV file or a folder of CSV files."""
    grids: dict[str, list[Grid]] = {}
    for name, place, rows in _sources(path):
        header, lines = _by_document(rows, place)
        for document, body in lines.items():
            grids.setdefault(document, []).append(Grid(name, [header, *body]))
    require(grids, f"dataset.gold: {path} holds no labels")
    return {document: _tables(document, found, kind, schema) for document, found in grids.items()}


def as_in_sheets(predicted: Sequence[Table], gold: Sequence[Table]) -> tuple[list[Table], list[Table]]:
    """Both sides without what a sheet does not keep where no schema lays it out.

    All documents share its columns, in one letter case, and a typed value has lost its written form.
    """
    spelling = {name.casefold(): name for table in gold for name in (*table.rows, *table.columns)}

    def header(name: str) -> str:
        return spelling.get(name.casefold(), name) or "(no name)"  # chrF gives a blank 0, even against itself

    def plain(table: Table) -> Table:
        rows = []
        for name, cells in table.all_rows():
            name = header(name) if table.kind == "record" else name
            if cells or table.kind == "matrix":
                rows.append(
                    (
                        name,
                        tuple(
                            (name, header(column) if table.kind == "matrix" else "", values.plain_form(value))
                            for _, column, value in cells
                        ),
                    )
                )
        columns = tuple(
            dict.fromkeys(cell[1] for _, cells in rows for cell in cells if table.kind == "matrix")
        )
        return Table(table.name, tuple(name for name, _ in rows), columns, (), table.kind, listed=tuple(rows))

    return list(map(plain, predicted)), list(map(plain, gold))


def _tables(document: str, grids: list[Grid], kind: Kind, schema: Schema | None) -> tuple[Table, ...]:
    if schema:
        conformed = schema.lay_out(grids)
        if conformed is None:
            raise InputError(f"the gold of example {document} has none of the schema's columns")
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


def _sources(path: Path) -> Iterator[tuple[str, str, Iterator[SheetLine]]]:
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
        rows = ((number, list(map(unguarded, cells))) for number, cells in csv_rows(file, _is_header))
        yield file.stem, f"{file}, line", rows


def _is_header(cells: list[str]) -> bool:
    return "id" in (cell.strip().casefold() for cell in cells)


def _by_document(rows: Iterator[SheetLine], place: str) -> tuple[list[str], dict[str, list[list[str]]]]:
    found = next((row for row in islice(rows, HEADER_WITHIN) if _is_header(row[1])), None)
    if found is None:
        raise InputError(f"{place} 1: gold needs a header with a column called id")
    header = [cell.strip() for cell in found[1]]
    id_at = [name.casefold() for name in header].index("id")
    kept = [at for at, name in enumerate(header) if at != id_at and (name or at == id_at + 1)]
    names = [header[at] for at in kept]
    require(any(names), f"{place} {found[0]}: there is no column besides id")
    require(len(set(names)) == len(names), f"{place} {found[0]}: two columns have one name")
    lines: dict[str, list[list[str]]] = {}
    for number, raw in rows:
        cells = [cell if isinstance(cell, values.Numeral) else cell.strip() for cell in raw] + [""] * len(
            header
        )
        require(cells[id_at], f"{place} {number}: the id is empty")
        stray = [cell for at, cell in enumerate(cells) if cell and at != id_at and at not in kept]
        require(not stray, f"{place} {number}: a value stands in a column without a name")
        lines.setdefault(str(cells[id_at]), []).append([cells[at] for at in kept])
    return names, lines
