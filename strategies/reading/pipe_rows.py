"""Which part of a line with pipes is a row, given the table above it and the line below."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from strategies.reading.pipe_cells import count_pipes, split_row
from strategies.reading.pipe_lines import is_rule
from strategies.reading.words import is_label, is_sentence

_MARKER = r"[-*+•]|\d{1,4}[.)]"
_LEAD_IN = re.compile(r"""(```\w*+|\"\"\"|'''|`|[^|"]{1,80}:[*_]{0,3})\s*+(\|.*\|.*)""")
_LIST_ITEM = re.compile(rf"(?:{_MARKER})\s*+(\|.*\|)")
_BEFORE_HEADER = re.compile(rf"(?:{_MARKER}|[^|]{{1,80}}:[*_]{{0,3}}) (?=[^\s|])")
_AFTER_ROW = re.compile(r"(.*\|) ?(?:</?\w++>|[^\w|]++|Note: [^|]*+)")


@dataclass(slots=True)
class OpenTable:
    rows: list[tuple[str, ...]]
    bordered: bool
    """Its rows open with a pipe. If they do not, an opening pipe follows a blank cell."""
    header_rows: int = 0


class Split(NamedTuple):
    prose: str = ""
    row: str = ""
    bordered: bool = True


def split_line(line: str, following: str, table: OpenTable | None, after_gap: bool) -> Split:
    pipes = count_pipes(line)
    if not pipes:
        return Split(prose=line)
    ruled = is_rule(following) and ("|" in following or "+" in following)
    if table and not table.bordered and not ruled and pipes == len(table.rows[0]) - 1:
        is_remark = is_sentence(line) and (after_gap or line.startswith("Note"))
        return Split(prose=line) if is_remark else _borderless(line)
    if line[0] == "|":
        return _opening_with_pipe(line, following, table, ruled)
    above = None if after_gap or ruled else table
    if (above is None or above.bordered) and (split := _after_lead_in(line, following, above)):
        return split
    if above and (
        len(split_row(line)) == len(above.rows[0]) or (above.header_rows and not is_sentence(line))
    ):
        return Split(row=line, bordered=above.bordered)
    if _heads_borderless(line, following):
        lead_in = _BEFORE_HEADER.match(line) if ruled else None
        return _borderless(line[lead_in.end() :], lead_in[0].strip()) if lead_in else _borderless(line)
    return Split(row=line, bordered=False) if ruled else Split(prose=line)


def _borderless(row: str, prose: str = "") -> Split:
    """With outer pipes added, so that a blank first or last cell counts."""
    return Split(prose, f"| {row} |", bordered=False)


def _opening_with_pipe(line: str, following: str, table: OpenTable | None, ruled: bool) -> Split:
    if (ruled or table is None) and _heads_borderless(line, following):
        return _borderless(line)
    if table and count_pipes(line) > len(table.rows[0]) and (closed := _AFTER_ROW.fullmatch(line)):
        return Split(row=closed[1])
    return Split(row=line) if table or count_pipes(line) > 1 else Split(prose=line)


def _after_lead_in(line: str, following: str, above: OpenTable | None) -> Split | None:
    """A row with outer pipes that has something before it on its line."""
    if lead_in := _LEAD_IN.fullmatch(line):
        return Split(lead_in[1], lead_in[2])
    if item := _LIST_ITEM.fullmatch(line):
        return Split(row=item[1])
    start = line.index("|")
    is_header = above is None and following[:1] == following[-1:] == "|" and count_pipes(line) > 1
    if is_header and len(split_row(line[start:])) == len(split_row(following)):
        return Split(line[:start].strip(), line[start:])
    return None


def _heads_borderless(line: str, following: str) -> bool:
    if is_rule(following):
        is_bare = following[0] not in "|+" and following[-1] not in "|+"
        return is_bare and count_pipes(line) == following.count("|") + following.count("+")
    if count_pipes(line) != count_pipes(following) or following[0] == "|" or line[-1] in "|.":
        return False
    return ": " not in line.replace("*", "") and all(map(is_label, split_row(line)))
