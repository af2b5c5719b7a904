"""Lay out cells that span several rows or columns, as HTML and LaTeX have them."""

from collections.abc import Sequence
from typing import NamedTuple

from strategies.reading.grid import MAX_CELLS, Unreadable


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def lay_out(rows: Sequence[Sequence[Cell]], header_rows: int, placeholders: bool) -> list[list[str]]:
    """A cell is repeated in each row that it spans, and in each column of a header.

    With `placeholders`, the rows below a tall cell have an empty cell in its place.
    """
    lines: list[dict[int, str]] = [{} for _ in rows]
    slots = 0
    for number, row in enumerate(rows):
        position = 0
        for cell in row:
            while position in lines[number] and not placeholders:
                position += 1
            below = lines[number : number + cell.rows]
            slots += len(below) * cell.columns
            if slots > MAX_CELLS:
                raise Unreadable
            for line in below:
                for offset in range(cell.columns):
                    text = cell.text if offset == 0 or number < header_rows else ""
                    line[position + offset] = text or line.get(position + offset, "")
            position += cell.columns
    if len(lines) * max((max(line) for line in lines if line), default=0) > MAX_CELLS:
        raise Unreadable
    return [[line.get(at, "") for at in range(max(line) + 1)] for line in lines if line]
