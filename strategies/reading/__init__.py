"""One reader for Markdown, <NEWLINE> lines and JSON, as models write them."""

import re
from collections.abc import Iterable

from metrics.table import Kind, Table
from strategies.reading.grid import Grid
from strategies.reading.json_spans import json_values
from strategies.reading.json_tables import json_grids
from strategies.reading.pipes import pipe_grids

MAX_CHARACTERS = 1_000_000
MAX_CELLS = 50_000
MAX_TABLES = 100
_THINKING_ENDS = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_THINKING_STARTS = re.compile(r"<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_NEWLINE = re.compile(r"<NEW_?L?INE>", re.IGNORECASE)


def read_tables(
    response: str, kind: Kind = "matrix", missing: Iterable[str] = ()
) -> tuple[Table, ...] | None:
    """The response's final tables, or None if it is unreadable or past the size limits.

    In a text table, the `missing` markers in any letter case are empty cells.
    """
    grids = read_grids(response, kind, missing)
    if grids is None:
        return None
    if kind == "record":
        return (Table.record(line for grid in grids for line in grid.lines),)
    if grids and all(grid.lines[1:] and len(grid.lines[0]) < 2 for grid in grids):
        return None  # a list, or a message such as {"error": "..."}
    return tuple(Table.matrix(grid.lines, grid.name) for grid in grids)


def read_grids(response: str, kind: Kind, missing: Iterable[str] = ()) -> list[Grid] | None:
    """Like `read_tables`, but rows are still lines: two with one header are not yet merged."""
    text = without_thinking(response) if len(response) <= MAX_CHARACTERS else None
    if not text:
        return None
    lines = "\n".join(map(str.strip, _NEWLINE.split(text))) if "<" in text else text
    grids, rest = pipe_grids(lines, kind, frozenset(marker.casefold() for marker in missing))
    if "{" in rest or "[" in rest:
        values = json_values(rest if grids is not None else text)
        if values is None:
            return None
        from_json = (json_grids(value, kind) for value in reversed(values))
        # A small unnamed object after a text table is a remark, not a new draft.
        usable = (
            found for found in from_json if found and (not grids or found[0].name or found[0].lines[2:])
        )
        grids = next(usable, grids)
        # An empty pair of brackets means "no tables" only when it is all there is.
        if grids is None and values and not values[-1] and text.rstrip("` \n").endswith(("{}", "[]")):
            return []
    if grids and (len(grids) > MAX_TABLES or sum(grid.size for grid in grids) > MAX_CELLS):
        return None
    return grids


def without_thinking(response: str) -> str | None:
    """What follows the last thinking block; None if that block never ends."""
    if "<" not in response:
        return response
    answer = _THINKING_ENDS.split(response)[-1]
    return None if _THINKING_STARTS.search(answer) else answer
