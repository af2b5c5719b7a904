"""Which cells a person should check, and where the text states them."""

from collections.abc import Sequence

from harness.runs.records import CellRecord, Prediction
from strategies.evidence.grounding import grounding
from strategies.selection import Choice
from strategies.selectors.consensus import DISCOUNT
from strategies.tables.schema import WHOLE_DOCUMENT, Column, Schema, TableSchema

DOUBTFUL = 0.3
"""Cells with at least this risk are shaded."""
DISPUTED = 0.25
"""An empty cell is disputed when at least this share of the samples gave it a value."""
NOT_FOUND = "not found in the text"


def review(prediction: Prediction, choices: Sequence[Choice], text: str, schema: Schema | None) -> None:
    """Adds risk, flags and passage to the prediction's cells, and lists the disputed empty ones."""
    shown = [choice for choice in choices if not choice.table.is_empty]
    for choice, table in zip(shown, prediction.tables, strict=True):
        for cell, record in zip(choice.table.cells, table.cells, strict=True):
            # Votes that had to be lined up count half: those samples wrote something else.
            as_written = choice.pool.votes[cell] / choice.samples
            _assess(
                record, (record.support + as_written) / 2, text, schema.table(table.name) if schema else None
            )
    for choice in choices:
        filled = {cell[:2] for cell in choice.table.cells}
        for slot, values in choice.others(choice.samples).items():
            if slot not in filled and (share := min(1.0, sum(values.values()))) >= DISPUTED:
                (value, support), *rivals = values.items()
                record = CellRecord(*slot, value, support, dict(rivals))
                _assess(record, support, text, schema.table(choice.table.name) if schema else None)
                # The mistake would be to have left it out, and few votes are worth less than their share.
                record.risk = (share * choice.samples - DISCOUNT) / (choice.samples - DISCOUNT)
                record.flags = ("left empty: the samples disagree", *record.flags)
                prediction.disputed.append((choice.table.name, record))


def _assess(cell: CellRecord, trust: float, text: str, table: TableSchema | None) -> None:
    """Without a calibration, risk is a ranking and not a probability."""
    index, flags = grounding(text), []
    mention = index.find((cell.row, cell.column, cell.value))
    columns = (column for column in (table.columns if table else ()) if column.name == cell.column)
    column = next(columns, Column(cell.column))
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
    if table and table.key and cell.row and table.key.canonical(cell.row) is None:
        flags.append(f"its row is not a clear {table.key.type}")
        trust = min(trust, 0.5)
    cell.risk, cell.flags = 1 - trust, tuple(flags)
