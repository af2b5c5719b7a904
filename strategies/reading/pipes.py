"""Tables written as rows of pipes: Markdown, <NEWLINE> lines and drawn grids."""

from metrics.table import Kind
from strategies.reading.parts import Part, TextRows
from strategies.reading.pipe_cells import RULE_CHARACTERS, plain_row, split_row
from strategies.reading.pipe_lines import is_bordered_rule, is_rule, plain_lines
from strategies.reading.pipe_rows import OpenTable, split_line
from strategies.reading.words import is_number


def pipe_parts(text: str, kind: Kind) -> list[Part]:
    lines = [*plain_lines(text), ""]
    plain_rows = list(map(plain_row, lines))
    reader = _Reader(kind)
    number, last = 0, len(lines) - 1
    while number < last:
        if plain_rows[number] and (end := reader.read_run(lines, plain_rows, number)):
            number = end
            continue
        reader.read(lines[number], lines[number + 1])
        number += 1
    reader.end_table()
    return reader.parts


class _Reader:
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.parts: list[Part] = []
        self.table: OpenTable | None = None
        self.after_gap = False

    def read_run(self, lines: list[str], plain_rows: list[tuple[str, ...]], start: int) -> int:
        """The usual rows in one piece, which is faster than line by line. Their end, or 0 for other rows."""
        table = self.table
        if table and (self.after_gap or not table.bordered):
            return 0
        header_rows = 1 if table is None and is_bordered_rule(lines[start + 1]) else 0
        body = start + 1 + header_rows
        end = plain_rows.index((), body)
        if is_rule(lines[end]):
            end -= 1  # the row above a rule may be a header
            if end < body:
                return 0
        rows = plain_rows[start:end]
        if header_rows:
            del rows[1]
        if table:
            table.rows += rows
        else:
            self.table = OpenTable(rows, True, header_rows)
        self.after_gap = False
        return end

    def read(self, line: str, following: str) -> None:
        table = self.table
        if not line:
            self.after_gap = True
            if table is None:
                self.parts.append("")
        elif "|" not in line and line[0] not in RULE_CHARACTERS:
            if table:
                self.end_table()
            self.parts.append(line)
        elif table is None and not line.strip("| ") and is_rule(following):
            self._add_row(line, bordered=True, ruled=True)
        elif not line.strip(RULE_CHARACTERS) and _is_drawing(line, table):
            if table and not table.header_rows and line.strip("| "):
                table.header_rows = len(table.rows)
        else:
            ruled = is_rule(following)
            prose, row, bordered = split_line(line, following, table, self.after_gap)
            if prose:
                self.end_table()
                self.parts.append(prose)
            if row:
                self._add_row(row, bordered, ruled)

    def end_table(self) -> None:
        if table := self.table:
            is_marked = table.bordered or table.header_rows > 0
            self.parts.append(TextRows(table.rows, table.header_rows, "", not is_marked))
        self.table = None

    def _add_row(self, row: str, bordered: bool, ruled: bool) -> None:
        cells = split_row(row)
        if self.table and _starts_table(cells, self.table, self.kind, self.after_gap, ruled):
            self.end_table()
        self.table = self.table or OpenTable([], bordered)
        self.table.rows.append(cells)
        self.after_gap = False


def _is_drawing(line: str, table: OpenTable | None) -> bool:
    """For a line of rule characters: whether it is a rule or a blank row, and not a row such as | + | - |."""
    if "|" not in line:
        return table is not None and ("+" in line or (len(table.rows) == 1 and not table.header_rows))
    if is_rule(line) or not line.strip("| \t") or table is None:
        return True
    return len(table.rows) == 1 and not table.header_rows and set(split_row(line)) == {"-"}


def _starts_table(cells: tuple[str, ...], table: OpenTable, kind: Kind, after_gap: bool, ruled: bool) -> bool:
    """Whether a row after a blank line, or above a rule, is a new header rather than more of the table."""
    header = table.rows[0]
    if after_gap == ruled:
        return ruled
    if kind == "record":
        return cells[0] == header[0] and (after_gap or cells == header)
    if ruled and len(table.rows) < 3 and not table.header_rows:
        return False  # a further line of the header
    if cells[0] and cells[0] == header[0]:
        return True
    if table.header_rows and not ruled and any(map(is_number, cells)):
        return False
    return not cells[0] or len(cells) != len(header)
