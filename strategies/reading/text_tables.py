"""From rows of text, in whichever format, to a matrix's lines or a record's pairs."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from strategies.reading.grid import Unreadable
from strategies.reading.wanted import Wanted
from strategies.reading.words import ATTRIBUTE_WORDS, DESCRIPTION_WORDS, ROW_WORDS, VALUE_WORDS, is_number

Line = Sequence[str]


def matrix_lines(rows: Sequence[Line], header_rows: int, wanted: Wanted) -> list[Line]:
    if header_rows > 1 and _is_stacked_header(rows[:header_rows]) and len(rows) > header_rows:
        header, body = _joined_header(rows[:header_rows]), rows[header_rows:]
    else:
        header, body = rows[0], rows[1:]
    if not any(header) and body and not any(map(is_number, body[0])):
        header, body = body[0], body[1:]  # Markdown needs a header, so a blank one stood above the real one
    if wanted.schema and (row := _as_one_row(rows, wanted)):
        header, body = row[0], row[1:]
    if wanted.missing:
        first = 0 if wanted.schema else 1
        body = [_blanked(tuple(row), wanted.missing, first) for row in body]
    if body and max(map(len, body)) > len(header):
        return _with_room(header, body, wanted)
    return [header, *body]


def record_pairs(rows: Sequence[Line], header_rows: int, wanted: Wanted) -> list[tuple[str, str]]:
    if not any(rows[0]) and len(rows) > 1:
        rows, header_rows = rows[1:], 0
    first, second = (cell.casefold() for cell in (*rows[0], "")[:2])
    if header_rows:
        has_header = second in VALUE_WORDS or (first in ATTRIBUTE_WORDS and second in DESCRIPTION_WORDS)
        has_header |= not first and len(rows[0]) == 2
        has_header |= _mentions(first, ATTRIBUTE_WORDS) and _mentions(second, VALUE_WORDS)
    else:
        has_header = second in VALUE_WORDS and first in ATTRIBUTE_WORDS
    header = rows[0]
    if (
        not has_header
        and len(header) > 2
        and all(header[1:])
        and len(rows) > 1
        and len(rows[1]) >= len(header)
    ):
        across = [_blanked(tuple(row), wanted.missing, 0) for row in rows[1:]]
        pairs = [pair for row in across for pair in zip_longest(header[: len(row)], row, fillvalue="")]
        return [pair for pair in pairs if any(pair)]
    if wanted.missing:
        rows = [_blanked(tuple(row), wanted.missing, 1) for row in rows]
    return _pairs_down(rows[1:], header) if has_header else _pairs_down(rows, ())


def _mentions(cell: str, words: frozenset[str]) -> bool:
    """For "Valor extraído" and "Value (值)"."""
    found = cell.replace("(", " ").replace(")", " ").replace("/", " ").split()
    return len(found) <= 3 and not words.isdisjoint(found)


def _pairs_down(rows: Sequence[Line], header: Line) -> list[tuple[str, str]]:
    pairs = []
    attribute = ""
    for row in rows:
        attribute = row[0] or attribute
        pairs.append((attribute, row[1] if len(row) > 1 else ""))
        for position in range(2, len(row)):
            if row[position]:
                column = header[position] if position < len(header) else ""
                pairs.append((f"{attribute} {column}".strip(), row[position]))
    return pairs


@lru_cache(maxsize=4096)
def _blanked(row: tuple[str, ...], missing: frozenset[str], first: int) -> Line:
    return (*row[:first], *("" if cell.casefold() in missing else cell for cell in row[first:]))


def _is_stacked_header(rows: Sequence[Line]) -> bool:
    """Rather than a header and rows, with a rule above their total."""
    top, bottom = rows[0], rows[-1]
    spans = len(top) < len(bottom) or not all(top[1:]) or len(set(top)) < len(top)
    return len(rows) <= 4 and (spans or bottom[0] in ("", top[0]))


def _joined_header(rows: Sequence[Line]) -> Line:
    """ "Home" above "Won" is "Home Won". A group goes on over the blank cells to its right."""
    *groups, bottom = rows
    columns: list[list[str]] = [[] for _ in range(max(map(len, rows)))]
    for row in groups:
        if len(set(row) - {""}) == 1 and row[0] and all(bottom[1:]) and bottom[0]:
            continue  # a title across the table
        group = ""
        for position, names in enumerate(columns):
            cell = row[position] if position < len(row) else ""
            names.append(cell or group)
            group = (cell or group) if position else ""
    for names, cell in zip(columns, bottom, strict=False):
        names.append(cell)
    return [" ".join(dict.fromkeys(filter(None, names))) for names in columns]


def _with_room(header: Line, body: Sequence[Line], wanted: Wanted) -> list[Line]:
    """For rows that are longer than their header."""
    if _lacks_corner(header, body, wanted):
        return [("", *header), *body]
    width = len(header)
    for row in body:
        width = max([width, *(at + 1 for at in range(len(header), len(row)) if row[at])])
    if width > len(header) and wanted.schema:
        raise Unreadable  # a schema has no column for them, and the cells before them may have moved
    return [(*header, *[""] * (width - len(header))), *(row[:width] for row in body)]


def _lacks_corner(header: Line, body: Sequence[Line], wanted: Wanted) -> bool:
    """Whether every row is a name and then one figure for each cell of the header."""
    if header[0].casefold() in ROW_WORDS or any(header[0] in fields[:1] for fields in wanted.schema.values()):
        return False
    if any(len(row) != len(header) + 1 for row in body) or not any(row[-1] for row in body):
        return False
    return all(is_number(row[1]) or not row[1] for row in body)


def _as_one_row(rows: Sequence[Line], wanted: Wanted) -> list[Line] | None:
    """A schema's fields written down the first column, with their values beside them."""
    if any(len(row) != 2 for row in rows) or all(map(wanted.has_field, rows[0])):
        return None
    has_header = rows[0][1].casefold() in VALUE_WORDS or not wanted.has_field(rows[0][0])
    pairs = rows[1:] if has_header else rows
    fields = [row[0] for row in pairs if wanted.has_field(row[0])]
    if (
        2 * len(fields) <= len(pairs)
        or len(set(fields)) < len(fields)
        or (not has_header and len(fields) < 2)
    ):
        return None
    return [[row[0] for row in pairs], [row[1] for row in pairs]]
