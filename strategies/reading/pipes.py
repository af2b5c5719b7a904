"""Tables written as rows of pipes: Markdown, <NEWLINE> lines and drawn grids."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from metrics.table import Kind
from strategies.reading.parts import Part, Rows
from strategies.reading.pipe_cells import count_pipes, split_row
from strategies.reading.pipe_lines import RULE_CHARACTERS, is_rule, plain_lines
from strategies.reading.words import is_label, is_sentence

_LEAD_IN = re.compile(r"""(```\w*+|\"\"\"|'''|`|[^|"]{1,80}:[*_]{0,3})\s*+(\|.*\|.*)""")
_BEFORE_HEADER = re.compile(r"(?:[-*+•]|\d{1,4}[.)]|.{1,80}:[*_]{0,3}) (?=\S)")
_AFTER_ROW = re.compile(r"(.*\|) ?(?:</?\w++>|[^\w|]++|Note: [^|]*+)")
_LIST_MARKER = re.compile(r"[-*+•]|\d{1,4}[.)]")


@dataclass(slots=True)
class _Table:
    rows: list[tuple[str, ...]]
    bordered: bool
    """Its rows open with a pipe. If they do not, an opening pipe follows a blank cell."""
    header_rows: int = 0

    def part(self) -> Rows:
        return Rows(self.rows, self.header_rows, "", not (self.bordered or self.header_rows))


def pipe_parts(text: str, kind: Kind) -> Iterator[Part]:
    lines = plain_lines(text)
    table: _Table | None = None
    after_gap = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not line:
            after_gap = True
            if table is None:
                yield ""
            continue
        if table is None and not line.strip("| ") and is_rule(following):
            table, after_gap = _Table([split_row(line)], bordered=True), False
            continue
        if not line.strip(RULE_CHARACTERS) and _is_drawing(line, table):
            if table and not table.header_rows and (len(table.rows) == 1 or is_rule(line)):
                table.header_rows = len(table.rows) if line.strip("| ") else 0
            continue
        ruled = not following.strip(RULE_CHARACTERS) and is_rule(following)
        bordered = line[0] == line[-1] == "|" and (not ruled or following[0] in "|+")
        if not bordered or (table and not table.bordered):
            prose, line, bordered = _split_prose(line, following, table, after_gap)
            if prose:
                if table:
                    yield table.part()
                table = None
                yield prose
            if not line:
                continue
        cells = split_row(line)
        if table is None:
            table = _Table([], bordered)
        elif (after_gap or ruled) and _starts_table(cells, table, kind, after_gap, ruled):
            yield table.part()
            table = _Table([], bordered)
        table.rows.append(cells)
        after_gap = False
    if table:
        yield table.part()


def _is_drawing(line: str, table: _Table | None) -> bool:
    """For a line of rule characters: whether it is a rule or a blank row, and not a row such as | + | - |."""
    if "|" not in line:
        return table is not None and ("+" in line or (len(table.rows) == 1 and not table.header_rows))
    if is_rule(line) or not line.strip("| \t") or table is None:
        return True
    return len(table.rows) == 1 and not table.header_rows and set(split_row(line)) == {"-"}


def _split_prose(line: str, following: str, table: _Table | None, after_gap: bool) -> tuple[str, str, bool]:
    """A line's prose, its row if it has one, and whether that has outer pipes."""
    pipes = count_pipes(line)
    if not pipes:
        return line, "", False
    ruled = is_rule(following) and ("|" in following or "+" in following)
    if table and not table.bordered and not ruled and pipes == len(table.rows[0]) - 1:
        is_remark = is_sentence(line) and (after_gap or line.startswith("Note"))
        return (line, "", False) if is_remark else ("", f"| {line} |", False)
    if line[0] == "|":
        if table and (closed := _AFTER_ROW.fullmatch(line)) and count_pipes(line) > len(table.rows[0]):
            return "", closed[1], True
        if _heads_borderless(line, following) and (ruled or table is None):
            return "", f"| {line} |", False
        return ("", line, True) if pipes > 1 or table else (line, "", False)
    before, _, after = line.partition("|")
    row = f"|{after}"
    if table is None or table.bordered or after_gap or ruled:
        if lead_in := _LEAD_IN.fullmatch(line):
            return lead_in[1], lead_in[2], True
        if pipes > 1 and row[-1] == "|" and _LIST_MARKER.fullmatch(before.strip()):
            return "", row, True
    if pipes > 1 and following[:1] == "|" and (ruled or table is None):
        is_whole = following[-1] == "|" and len(split_row(row)) == len(split_row(following))
        if is_whole:
            return before.strip(), row, True
    if table and not after_gap and not ruled:
        fits = len(split_row(line)) == len(table.rows[0])
        if fits or (table.header_rows and not is_sentence(line)):
            return "", line, table.bordered
    if _heads_borderless(line, following):
        lead_in = _BEFORE_HEADER.match(before) if ruled else None
        prose = lead_in[0] if lead_in else ""
        return prose.strip(), f"| {line.removeprefix(prose)} |", False
    return ("", line, False) if ruled else (line, "", False)


def _heads_borderless(line: str, following: str) -> bool:
    if is_rule(following):
        bare = following[0] not in "|+" and following[-1] not in "|+"
        return bare and count_pipes(line) == following.count("|") + following.count("+")
    if count_pipes(line) != count_pipes(following) or following[0] == "|" or line[-1] == "|":
        return False
    return line[-1] != "." and ": " not in line.replace("*", "") and all(map(is_label, split_row(line)))


def _starts_table(cells: tuple[str, ...], table: _Table, kind: Kind, after_gap: bool, ruled: bool) -> bool:
    """Whether a row after a blank line, or above a rule, is a new header rather than more of the table."""
    header = table.rows[0]
    if after_gap and ruled:
        return True
    if kind == "record":
        return cells[0] == header[0] and (after_gap or cells == header)
    if ruled and len(table.rows) < 3 and not table.header_rows:
        return False  # a further line of the header
    return cells == header or cells[0] == header[0] or len(cells) != len(header) or _is_corner(cells, table)


def _is_corner(cells: tuple[str, ...], table: _Table) -> bool:
    """A blank first cell opens a header, unless the row holds figures."""
    return not cells[0] and not (table.header_rows and any(map(str.isdigit, cells)))
