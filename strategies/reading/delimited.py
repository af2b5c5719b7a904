"""CSV and TSV, in a fence that says so or among prose."""

import csv
import re
from collections.abc import Iterator, Sequence

from strategies.reading.parts import Broken, Part, TextRows
from strategies.reading.pipe_cells import without_emphasis
from strategies.reading.wanted import Wanted
from strategies.reading.words import is_label, is_number, is_sentence

_GROUPED_NUMBER = re.compile(r"\d,\d{3}(?!\d)")
_NOT_ROWS = ("```", "~~~", "# ", "## ", "### ")


def fenced_csv_parts(text: str) -> Iterator[Part]:
    """A blank line ends a table only if a title or another header follows."""
    for section in _sections(text.split("\n")):
        delimiter = _delimiter(section[0]) or _delimiter("".join(section[1:2]))
        if section[0].startswith(_NOT_ROWS) or (delimiter and delimiter not in section[0]):
            yield section.pop(0)
        if section:
            yield _table(section, _delimiter(section[0]) or "\t")


def bare_csv_parts(lines: Sequence[str], wanted: Wanted) -> Iterator[Part]:
    number = 0
    while number < len(lines):
        delimiter = _delimiter(lines[number])
        end = _end_of_rows(lines, number, delimiter) if delimiter else number + 1
        run = list(lines[number:end])
        number = end
        if len(run) > 1 and not _is_header(run[0], delimiter) and is_sentence(run[0].strip()):
            yield run.pop(0)  # "Sure, here it is:"
        table = _table(run, delimiter) if len(run) > 1 and _is_header(run[0], delimiter) else None
        if table is not None and _is_table(table, run[0], delimiter, wanted):
            yield table
        else:
            yield from run


def _delimiter(line: str) -> str:
    if "\t" in line.lstrip("\t") or (line[:1] == "\t" and line.strip() and "," not in line):
        return "\t"
    unquoted = "".join(line.split('"')[::2])
    delimiter = max(",;", key=unquoted.count)
    return delimiter if delimiter in unquoted else ""


def _sections(lines: list[str]) -> list[list[str]]:
    sections: list[list[str]] = []
    quotes, after_gap = 0, False
    for line in lines:
        if quotes % 2 == 0 and not line.strip():
            after_gap = True
            continue
        if not sections or (after_gap and not _goes_on(line, sections[-1][-1])):
            sections.append([])
        sections[-1].append(line)
        quotes, after_gap = quotes + line.count('"'), False
    return sections


def _goes_on(line: str, previous: str) -> bool:
    delimiter = _delimiter(previous) or ","
    cells = _cells(line, delimiter)
    has_figures = any(map(is_number, _cells(previous, delimiter)))
    return len(cells) == len(_cells(previous, delimiter)) and (any(map(is_number, cells)) or not has_figures)


def _end_of_rows(lines: Sequence[str], start: int, delimiter: str) -> int:
    in_quotes = False
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if not in_quotes:
            if delimiter not in line or line.startswith(_NOT_ROWS):
                # A row of one cell between two others does not end the table.
                following = lines[number + 1] if number + 1 < len(lines) else ""
                if (
                    not _goes_on(following, lines[number - 1])
                    or line.endswith(":")
                    or line.startswith(_NOT_ROWS)
                ):
                    return number
                if not line.strip() and not any(map(is_number, _cells(following, delimiter))):
                    return number
            elif is_sentence(line) and f"{delimiter} " in line and f"{delimiter} " not in lines[start]:
                if len(_cells(line, delimiter)) != len(_cells(lines[start], delimiter)):
                    return number
            elif number == start + 1 and is_sentence(lines[start].strip()) and not lines[start].endswith("?"):
                return number
        if line.count('"') % 2 and (in_quotes or line[0] == '"' or f'{delimiter}"' in line):
            in_quotes = not in_quotes
    return len(lines)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []


def _is_header(line: str, delimiter: str) -> bool:
    cells = _cells(line, delimiter)
    if len(cells) < 2 or line.lstrip().startswith(("- ", "* ", "(")) or _GROUPED_NUMBER.search(line):
        return False
    if any(cell.count("(") != cell.count(")") for cell in cells):
        return False
    if ": " in cells[0] or not any(cells[1:]):
        return False
    if f"{delimiter} " in line:
        return all(map(is_label, cells))
    return all(is_label(cell) or (len(cell) < 100 and not is_sentence(cell)) for cell in cells)


def _is_table(table: TextRows | Broken, header: str, delimiter: str, wanted: Wanted) -> bool:
    """Prose puts a space after its commas. A table that does so needs a column of figures, or a schema."""
    if isinstance(table, TextRows) and not any(row[0] for row in table.rows):
        return False  # indented lines
    if f"{delimiter} " not in header or sum(map(wanted.has_field, _cells(header, delimiter))) > 1:
        return True
    if isinstance(table, Broken) or len(set(map(len, table.rows))) > 1 or any(map(is_number, table.rows[0])):
        return False
    columns = zip(*table.rows[1:], strict=True)
    return any(any(column) and all(map(is_number, filter(None, column))) for column in columns)


def _table(lines: list[str], delimiter: str) -> TextRows | Broken:
    ended = [line + "\n" for line in lines]
    try:
        rows = list(csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        if delimiter != "\t":
            return Broken()
        rows = [line.split("\t") for line in lines]  # TSV seldom quotes, so "Salt" mine is a value
    rows = [[without_emphasis(cell.strip()) for cell in row] for row in rows]
    rows = [row for row in rows if any(row) and not all(cell.startswith("---") for cell in row)]
    # A row that is too long has an unquoted comma, and nothing says in which cell.
    if not rows or any(any(row[len(rows[0]) :]) for row in rows):
        return Broken()
    return TextRows(rows)
