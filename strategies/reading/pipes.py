"""Tables written as rows of pipes."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from metrics.table import Kind, name_key
from strategies.reading.grid import ATTRIBUTE_WORDS, VALUE_WORDS, Grid
from strategies.reading.titles import Title, read_title, without_revision_words

_RULE = "|:-+= \t"
_WRAPPERS = ("```", '"""', "'''")
_LEAD_IN = re.compile(r"""(```\w*|\"\"\"|'''|`|[^|"]{1,80}:[*_]*)\s*(\|.*\|.*)""")
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`)(?![\s*_])((?:(?!\1).)+)(?<!\s)\1")
_NONE: frozenset[str] = frozenset()


@dataclass(slots=True)
class _Block:
    """Consecutive rows, with what the lines before them said."""

    name: str
    final: bool
    rows: list[str] = field(default_factory=list)
    ruled: bool = False


def pipe_grids(text: str, kind: Kind, missing: frozenset[str]) -> tuple[list[Grid] | None, str]:
    """The final tables (None if there are none), and the text after the last of them."""
    lines = [line.strip() for line in text.split("\n")]
    blocks, end = _find_blocks(lines, kind) if "|" in text else ([], 0)
    if not blocks:
        # In the line format, an output without tables is just their titles.
        only_titles = len(lines) > 1 and all(line.endswith(":") and " " not in line for line in lines if line)
        return ([] if only_titles and any(lines) else None), text
    if blocks[-1].final:
        blocks = [block for block in blocks if block.final]
    grids = _records(blocks, missing) if kind == "record" else _matrices(blocks, missing)
    return grids or None, "\n".join(lines[end:])


def _find_blocks(lines: list[str], kind: Kind) -> tuple[list[_Block], int]:
    blocks: list[_Block] = []
    block: _Block | None = None
    title, final, after_gap, end = Title(), False, False, 0
    for number, line in enumerate(lines):
        if not line:
            after_gap = True
            continue
        if line[0] != "|" or (line.count("|") == 1 and line != "|"):
            following = lines[number + 1] if number + 1 < len(lines) else ""
            prose, line = _split_prose(line, following, None if after_gap else block)
            if prose:
                block, found = None, read_title(prose)
                final |= found.final
                if found.name and (found.marked or not title.marked or prose.endswith(":")):
                    title = found
            if not line:
                continue
        if not line.strip(_RULE):
            if block and len(block.rows) == 1 and "-" in line:
                block.ruled = True
            continue
        ruled = number + 1 < len(lines) and lines[number + 1].startswith(
            ("|-", "|:", "| -", "| :", "-", ":-")
        )
        ruled = ruled and _is_rule(lines[number + 1])
        if block is None or (
            (after_gap or ruled or line == block.rows[0])
            and _starts_table(line, block, kind, after_gap, ruled)
        ):
            block, title = _Block(title.name, final), Title()
            blocks.append(block)
        block.rows.append(line)
        after_gap, end = False, number + 1
    return blocks, end


def _is_rule(line: str) -> bool:
    return "-" in line and not line.strip(_RULE)


def _split_prose(line: str, following: str, block: _Block | None) -> tuple[str, str]:
    """For a line that does not open with a pipe: its prose, and its row if it has one."""
    if "|" not in line:
        return ("", line) if block and "+" in line and _is_rule(line) else (line, "")
    if lead_in := _LEAD_IN.fullmatch(line):
        return lead_in[1], lead_in[2]
    if line[0] not in '"{[|' and (
        _is_rule(line)
        or (_is_rule(following) and "|" in following)
        or (block and len(split_row(line)) == len(split_row(block.rows[0])))
        or (following.count("|") == line.count("|") and following[0] not in '|"' and line[-1] != ".")
    ):
        return "", line
    return ("", line) if block and line[0] == "|" else (line, "")


def _starts_table(line: str, block: _Block, kind: Kind, after_gap: bool, ruled: bool) -> bool:
    """Whether a row after a blank line, or above a rule, is a new header rather than more of the block."""
    cells, header = split_row(line), split_row(block.rows[0])
    if after_gap and ruled:
        return True
    if kind == "record":
        return after_gap and cells[0] == header[0]
    return cells[0] in ("", header[0]) or len(cells) != len(header)


@lru_cache(maxsize=4096)
def split_row(line: str, missing: frozenset[str] = _NONE) -> tuple[str, ...]:
    """A row's cells. Samples of one text repeat most of their rows, hence the cache."""
    if line.endswith(_WRAPPERS):
        line = line[:-3].rstrip()
    elif line.endswith("|`"):
        line = line[:-1]
    line = line.removeprefix("|")
    if "\\|" in line:
        cells = [cell.strip().replace("\\|", "|") for cell in _UNESCAPED_PIPE.split(line)]
    else:
        cells = list(map(str.strip, line.split("|")))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    if "*" in line or "_" in line or "`" in line:
        cells = [found[2] if (found := _EMPHASIS.fullmatch(cell)) else cell for cell in cells]
    if missing and not missing.isdisjoint(map(str.casefold, cells)):
        cells[1:] = ["" if cell.casefold() in missing else cell for cell in cells[1:]]
    return tuple(cells)


def _matrices(blocks: list[_Block], missing: frozenset[str]) -> list[Grid]:
    named: dict[str, Grid] = {}
    for number, block in enumerate(blocks):
        header = split_row(block.rows[0])
        body = [split_row(row, missing) for row in block.rows[1:]]
        if body and header[0] and all(len(row) == len(header) + 1 and row[-1] for row in body):
            header = ("", *header)  # the corner cell was left out
        grid = Grid(block.name or header[0], [header, *body])
        key = name_key(without_revision_words(block.name) or header[0])
        if not key or not block.name or key not in named:
            key = next((old for old in list(named)[-8:] if _redrafts(grid, block, named[old])), key)
        if not block.name and key in named and not _redrafts(grid, block, named[key]):
            key = f"{key} {number}"
        if key in named and not block.name:
            grid = grid._replace(name=named[key].name or grid.name)
        named[key] = grid
    return list(named.values())


def _redrafts(grid: Grid, block: _Block, earlier: Grid) -> bool:
    """Without two titles to go by, a table with a column and a row of an earlier one replaces it."""
    if without_revision_words(block.name) and without_revision_words(earlier.name) not in (
        "",
        earlier.lines[0][0],
    ):
        return False
    columns, earlier_columns = set(grid.lines[0][1:]), set(earlier.lines[0][1:])
    rows, earlier_rows = ({line[0] for line in side.lines[1:]} for side in (grid, earlier))
    same_rows = not rows.isdisjoint(earlier_rows) or not earlier_rows
    return columns == earlier_columns or (same_rows and not columns.isdisjoint(earlier_columns))


def _records(blocks: list[_Block], missing: frozenset[str]) -> list[Grid]:
    """A block that repeats an attribute of an earlier one redrafts it; otherwise they are sections."""
    kept: list[tuple[set[str], Grid]] = []
    for block in blocks[-100:]:
        pairs = _pairs(block, missing)
        attributes = {attribute.casefold() for attribute, _ in pairs}
        kept = [earlier for earlier in kept if attributes.isdisjoint(earlier[0])]
        kept.append((attributes, Grid("", pairs)))
    return [grid for _, grid in kept]


def _pairs(block: _Block, missing: frozenset[str]) -> list[tuple[str, str]]:
    rows = [split_row(row, missing) for row in block.rows]
    first, second = (cell.casefold() for cell in (*split_row(block.rows[0]), "")[:2])
    if block.ruled:
        has_header = second in VALUE_WORDS or (first in ATTRIBUTE_WORDS and second in ("", "description"))
    else:
        has_header = second in VALUE_WORDS and first in ATTRIBUTE_WORDS
    if has_header or (not first and block.ruled and len(rows[0]) == 2):
        rows = rows[1:]
    elif len(rows[0]) > 2 and all(rows[0][1:]) and len(rows) > 1 and len(rows[1]) == len(rows[0]):
        across = [pair for row in rows[1:] for pair in zip(rows[0], row, strict=False)]
        return [(attribute, value) for attribute, value in across if attribute]
    return [(row[0], row[1] if len(row) > 1 else "") for row in rows]
