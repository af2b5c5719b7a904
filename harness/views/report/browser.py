"""The data behind the report's example browser."""

from typing import Any

import numpy as np

from harness.runs.folder import EXAMPLES, PREDICTIONS
from harness.runs.records import Prediction
from harness.views.report.comparison import Comparison
from metrics.table import Table
from strategies.tables.findings import Finding
from strategies.task import Example

MAX_EXAMPLES = 200
MAX_PREDICTIONS = 4000
"""Examples times runs."""
MAX_BYTES = 50_000_000
"""Of the runs' predictions, for very large tables."""
MAX_TEXT = 50_000


def browser_data(comparison: Comparison) -> dict[str, Any]:
    """The examples where the runs differ most or, for one run, those with the lowest score."""
    rows = comparison.rows
    scores = np.array([row.per_example for row in rows])
    fair = np.nan_to_num(
        scores[[not row.run.summary.uses_gold for row in rows]], nan=100 if rows[0].run.scores else 0
    )
    interest = np.ptp(fair, axis=0) - 1e-6 * fair.mean(axis=0) if len(fair) > 1 else -np.nan_to_num(scores[0])
    cap = max(10, min(MAX_EXAMPLES, MAX_PREDICTIONS // len(rows)))
    size = sum((row.run.folder / PREDICTIONS).stat().st_size / row.run.summary.examples for row in rows)
    cap = max(1, min(cap, int(MAX_BYTES / size)))
    chosen = np.argsort(-interest, kind="stable")[:cap].tolist()

    def read(row: Any, name: str, shape: Any) -> list[Any]:
        wanted = [row.positions[index] for index in chosen]
        found = dict(zip(sorted(wanted), row.run.records(name, shape, set(wanted)), strict=True))
        return [found[position] for position in wanted]

    predictions = [read(row, PREDICTIONS, Prediction) for row in rows]
    examples = []
    for rank, (index, example) in enumerate(zip(chosen, read(rows[0], EXAMPLES, Example), strict=True)):
        examples.append(
            {
                "id": example.id,
                "text": example.text[:MAX_TEXT],
                "cut": len(example.text) > MAX_TEXT,
                "gold": [_listed(table) for table in example.gold or () if not table.is_empty],
                "goldAt": [at for at, table in enumerate(example.gold or ()) if not table.is_empty],
                "scores": [None if np.isnan(score) else round(float(score), 1) for score in scores[:, index]],
                "runs": [_compact(run[rank]) for run in predictions],
            }
        )
    return {"examples": examples, "total": scores.shape[1]}


def _listed(table: Table) -> dict[str, Any]:
    rows = table.all_rows()
    cells = [(at, column, value) for at, (_, row) in enumerate(rows) for _, column, value in row]
    names = [name for name, _ in rows]
    return {"name": table.name, "kind": table.kind, "rows": names, "columns": table.columns, "cells": cells}


def _compact(prediction: Prediction) -> dict[str, Any]:
    """Cells as lists that point at their headers, which halves the page."""

    def details(cell: Finding) -> list[Any]:
        rivals = [[value, round(support, 2)] for value, support in cell.rivals.items()]
        probability = cell.probability and round(cell.probability, 2)
        values = [
            cell.value,
            round(cell.support, 2),
            cell.verdict,
            rivals,
            probability,
            cell.passage,
            cell.mention,
            cell.flags,
        ]
        while not values[-1]:
            values.pop()
        return values

    tables = []
    for table in prediction.tables:
        columns = {name: at for at, name in enumerate(table.columns)}
        cells = [[cell.at, columns.get(cell.column, 0), *details(cell)] for cell in table.cells]
        tables.append([table.name, table.kind, table.gold, table.rows, table.columns, cells])
    missed = [
        [cell.gold, cell.row, cell.column, cell.value, cell.verdict, cell.sampled]
        for cell in prediction.missed
    ]
    return {
        "status": prediction.status,
        "reason": prediction.reason,
        "failures": prediction.failures,
        "tables": tables,
        "missed": missed,
    }
