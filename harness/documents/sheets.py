"""Rows of text from CSV, TSV, XLSX, JSON and JSON Lines files."""

import csv
import datetime
import json
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from harness.number_formats import shown_number
from harness.spreadsheet_text import LINK_START, unspelt
from metrics.errors import InputError, require
from strategies.text_files import MAX_BYTES, UTF_8, read_lines, read_text, require_size

SheetLine = tuple[int, list[str]]
"""The line or row number, and the cells."""
HEADER_WITHIN = 20
"""How many rows with content, such as a title, may stand above a header."""
_MAX_UNZIPPED = 2_000_000_000
_DELIMITERS = ",;\t|"

csv.field_size_limit(MAX_BYTES)


def csv_rows(
    path: Path, is_header: Callable[[list[str]], bool] = lambda cells: True, encoding: str = UTF_8
) -> Iterator[SheetLine]:
    """The rows that have content. The separator is the one that makes the most of the header."""
    start = list(islice(read_lines(path, encoding), 5 * HEADER_WITHIN))
    declared = re.fullmatch(r'"?sep=(.)"?\n', start[0]) if start else None

    def header_width(delimiter: str) -> tuple[int, int]:
        """Without a header the first line decides, so that the error can list its columns."""
        rows = [next(csv.reader([line], delimiter=delimiter), []) for line in start if len(line) < 100_000]
        width = len(next(filter(is_header, rows), []))
        return width, len(rows[0]) if rows and not width else 0

    usual = "\t" if path.suffix.lower() == ".tsv" else ","
    delimiter = declared[1] if declared else max(usual + _DELIMITERS, key=header_width)
    reader = csv.reader(
        read_lines(path, encoding), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
    )
    number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not (declared and number == 1):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}; check the quotation marks") from error


def xlsx_sheets(path: Path) -> Iterator[tuple[str, Iterator[SheetLine]]]:
    """Each visible sheet's name and its rows that have content."""
    with open_xlsx(path) as sheets:
        yield from sheets.items()


@contextmanager
def open_xlsx(path: Path, hidden: bool = False) -> Iterator[dict[str, Iterator[SheetLine]]]:
    """A sheet is read when its rows are asked for."""
    import openpyxl

    require_size(path)
    with ExitStack() as books:

        @cache
        def book(data_only: bool) -> Any:
            """One view has the formulas and another their values, which only a formula makes us read."""
            try:
                with zipfile.ZipFile(path) as archive:
                    size = sum(member.file_size for member in archive.infolist())
                require(size <= _MAX_UNZIPPED, "it unpacks to more than 2 GB")
                with warnings.catch_warnings(action="ignore"):
                    opened = openpyxl.load_workbook(path, read_only=True, data_only=data_only)
            except Exception as error:
                raise InputError(f"{path} cannot be read as an XLSX workbook: {error}") from error
            books.callback(opened.close)
            return opened

        def numbered(name: str, data_only: bool) -> Iterator[tuple[int, Any]]:
            sheet = book(data_only)[name]
            sheet.reset_dimensions()  # some programs write wrong ones, which would hide rows
            try:
                yield from enumerate(sheet.iter_rows(), 1)
            except (SyntaxError, ValueError, LookupError, zipfile.BadZipFile, zlib.error) as error:
                raise InputError(f"{path}, sheet {name} is damaged: {error}") from error

        names = [own.title for own in book(False).worksheets if hidden or own.sheet_state == "visible"]
        yield {name: _rows(numbered(name, False), numbered(name, True)) for name in names}


def _rows(as_typed: Iterator[tuple[int, Any]], results: Iterator[tuple[int, Any]]) -> Iterator[SheetLine]:
    for number, row in as_typed:
        cells = ["" if cell.value is None or cell.data_type == "f" else _shown(cell) for cell in row]
        formulas = [at for at, cell in enumerate(row) if cell.data_type == "f" and not _is_link(cell)]
        if formulas:
            calculated = next(own for at, own in results if at == number)
            for at in formulas:
                cells[at] = _without_value(calculated[at]) or _shown(calculated[at])
        if any(map(str.strip, cells)):
            yield number, cells


def _is_link(cell: Any) -> bool:
    """One of those in an exported workbook. It holds no value."""
    return str(cell.value).startswith(LINK_START, 1)


class NoValue(str):
    """A formula that failed or was never calculated. The text says which."""


def require_values(cells: Iterable[str], place: str) -> None:
    for cell in cells:
        require(not isinstance(cell, NoValue), f"{place}: {cell}")


def _without_value(cell: Any) -> NoValue | None:
    if cell.data_type == "e":
        return NoValue(f"the formula in {cell.coordinate} gives {cell.value}")
    if cell.value is None and cell.data_type == "n":  # one that gives "" is of another type
        return NoValue(f"the formula in {cell.coordinate} has no stored value; recalculate and save the file")
    return None


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it: 7 in the format 000 is "007", and 0.12 in 0% is "12%"."""
    value = cell.value
    if isinstance(value, str):
        return unspelt(value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float):
        return shown_number(value, cell.number_format)
    return "" if value is None else str(value)


def read_json(path: Path, encoding: str = UTF_8) -> Any:
    return parse_json(read_text(path, encoding=encoding), path)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Numbers stay strings, as typed."""
    try:
        return json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {first_line + error.lineno - 1}: not JSON: {error.msg}") from error
    except (InputError, RecursionError) as error:
        raise InputError(f"{path}, from line {first_line}: {error}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        require(key not in members, f"the key {key!r} is repeated")
        members[key] = value
    return members
