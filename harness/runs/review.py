"""Which cells a person should check, and where the text states them."""

from collections.abc import Sequence

from harness.runs.records import CellRecord, Prediction
from strategies.grounding import grounding
from strategies.schema import WHOLE_DOCUMENT, Column, Schema
from strategies.selection import Choice

DOUBTFUL = 0.3
"""Cells with at least this risk are shaded."""
DISPUTED = 0.25
"""An empty cell is disputed when at least this share of the samples gave it a value."""
NOT_FOUND = "not found in the text"


def review(prediction: Prediction, choices: Sequence[Choice], text: str, schema: Schema | None) -> None:
    """Adds risk, flags and passage to the prediction's cells, and lists the disputed empty ones."""
    for choice in choices:
        filled = {cell[:2] for cell in choice.table.cells}
        for slot, values in choice.others(choice.samples).items():
            if slot not in filled and sum(values.values()) >= DISPUTED:
                (value, support), *rivals = values.items()
                prediction.disputed.append(
                    (choice.table.name, CellRecord(*slot, value, support, dict(rivals)))
                )
    named = [(table.name, cell) for table in prediction.tables for cell in table.cells]
    for name, cell in named + prediction.disputed:
        table = schema.table(name) if schema else None
        column = (
            next((column for column in table.columns if column.name == cell.column), None) if table else None
        )
        _assess(cell, text, column or Column(cell.column))
        if table and table.key and cell.row and table.key.canonical(cell.row) is None:
            cell.flags, cell.risk = (
                (*cell.flags, f"its row is not a clear {table.key.type}"),
                max(cell.risk or 0, 0.5),
            )
    for _, cell in prediction.disputed:
        # The mistake here would be to have left it out.
        cell.risk = min(1.0, cell.support + sum(cell.rivals.values()))
        cell.flags = ("left empty: the samples disagree", *cell.flags)


def _assess(cell: CellRecord, text: str, column: Column) -> None:
    """Without a calibration, risk is a ranking and not a probability."""
    index, flags = grounding(text), []
    mention = index.find((cell.row, cell.column, cell.value))
    trust = cell.support
    if mention:
        cell.mention, cell.passage = (mention.start, mention.end), index.passage(mention)
        if cell.column and cell.row != WHOLE_DOCUMENT and not mention.with_row:
            trust *= 0.85
        if not mention.with_column:
            trust *= 0.95
    else:
        flags.append(NOT_FOUND)
        trust *= 0.8 if column.type in ("boolean", "choice") else 0.5  # those are often inferred
    if not cell.row:
        flags.append("its row has no name")
        trust *= 0.5
    trust = trust if cell.probability is None else cell.probability
    if column.canonical(cell.value) is None:
        flags.append(f"not a clear {column.type}")
        trust = min(trust, 0.1)
    cell.risk, cell.flags = 1 - trust, tuple(flags)
