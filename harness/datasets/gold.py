"""Gold for the user's documents, in the layout of the exported tables: id, row name, columns."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from harness.documents.sheets import HEADER_WITHIN, Row, csv_rows, xlsx_sheets
from harness.spreadsheet_text import OWN_SHEETS, unguarded
from metrics.errors import InputError, require
from metrics.table import Table


def read_gold(path: Path) -> dict[str, tuple[Table, ...]]:
    """Each labelled document's tables, from a workbook, a CSV file or a folder of CSV files."""
    gold: dict[str, tuple[Table, ...]] = {}
    for name, place, rows in _sources(path):
        header, lines = _by_document(rows, place)
        for document, body in lines.items():
            gold[document] = (*gold.get(document, ()), Table.matrix([header, *body], name))
    require(gold, f"dataset.gold: {path} holds no labels")
    return gold


def _sources(path: Path) -> Iterator[tuple[str, str, Iterator[Row]]]:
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


def _by_document(rows: Iterator[Row], place: str) -> tuple[list[str], dict[str, list[list[str]]]]:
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
        cells = [cell.strip() for cell in raw] + [""] * len(header)
        require(cells[id_at], f"{place} {number}: the id is empty")
        stray = [cell for at, cell in enumerate(cells) if cell and at != id_at and at not in kept]
        require(not stray, f"{place} {number}: a value stands in a column without a name")
        lines.setdefault(cells[id_at], []).append([cells[at] for at in kept])
    return names, lines
