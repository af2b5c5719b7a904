"""Gold for the user's documents, in the layout of the exported tables: id, row name, columns."""

from collections.abc import Iterator
from pathlib import Path

from harness.datasets.sheets import HEADER_WITHIN, Row, csv_rows, xlsx_sheets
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
    return next(filter(None, map(str.strip, cells)), "").casefold() == "id"


def _by_document(rows: Iterator[Row], place: str) -> tuple[list[str], dict[str, list[list[str]]]]:
    header: list[str] = []
    lines: dict[str, list[list[str]]] = {}
    start = 0
    for seen, (number, raw) in enumerate(rows):
        cells = [cell.strip() for cell in raw]
        if header:
            name, *line = cells[start:] or [""]
            require(name, f"{place} {number}: the id is empty")
            require(not any(line[len(header) :]), f"{place} {number}: more cells than the header has")
            lines.setdefault(name, []).append(line)
        elif _is_header(cells):
            start = next(position for position, cell in enumerate(cells) if cell)
            header = cells[start + 1 :]
            named = list(filter(None, header))
            require(named, f"{place} {number}: there is no column after id")
            require(len(set(named)) == len(named), f"{place} {number}: two columns have one name")
        elif seen > HEADER_WITHIN:
            break
    if not header:
        raise InputError(f"{place} 1: gold needs a header whose first column is id")
    return header, lines
