"""What is right and wrong with a predicted table, cell by cell and by exact match."""

from collections.abc import Collection
from typing import Literal

from metrics.table import Cell, Table

Verdict = Literal["right", "wrong_value", "renamed_header", "invented_cell", "missing_row", "missing_cell"]


def judge(predicted: Table, gold: Table) -> tuple[dict[Cell, Verdict], dict[Cell, Verdict]]:
    """A verdict for each predicted cell, and one for each gold cell that the prediction lacks.

    A gold cell that a wrong value or a renamed header stands in for has that cell's verdict.
    """
    truth, given = set(gold.cells), set(predicted.cells)
    lacking = [cell for cell in gold.cells if cell not in given]
    by_slot = {cell[:2]: cell for cell in lacking}
    by_value: dict[str, list[Cell]] = {}
    for cell in lacking:
        by_value.setdefault(cell[2], []).append(cell)
    rows, columns = set(gold.rows), set(gold.columns) or {""}
    verdicts: dict[Cell, Verdict] = {}
    stood_in: dict[Cell, Verdict] = {}
    found_rows = set(predicted.rows)
    for cell in predicted.cells:
        if cell in truth:
            verdicts[cell] = "right"
        elif cell[:2] in by_slot:
            verdicts[cell] = stood_in[by_slot[cell[:2]]] = "wrong_value"
        else:
            twins = (twin for twin in by_value.get(cell[2], ()) if twin not in stood_in)
            twin = next((twin for twin in twins if _renames(cell, twin, rows, columns)), None)
            verdicts[cell] = "renamed_header" if twin else "invented_cell"
            if twin:
                stood_in[twin] = "renamed_header"
                found_rows.add(twin[0])
    missing: dict[Cell, Verdict] = {
        cell: stood_in.get(cell, "missing_cell" if cell[0] in found_rows else "missing_row")
        for cell in lacking
    }
    return verdicts, missing


def _renames(cell: Cell, gold: Cell, rows: Collection[str], columns: Collection[str]) -> bool:
    """Each header is gold's or one that gold does not have, and something ties the two cells."""
    same_row, same_column = cell[0] == gold[0], cell[1] == gold[1]
    if not ((same_row or cell[0] not in rows) and (same_column or cell[1] not in columns)):
        return False
    shared_word = not set(cell[0].casefold().split()).isdisjoint(gold[0].casefold().split())
    return same_row or shared_word or not gold[1]
