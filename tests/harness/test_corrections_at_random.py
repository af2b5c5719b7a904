"""Random edits, undos and other answers: an action does what it says, and nothing else."""

import random
from pathlib import Path

import pytest

from harness.corrections.edits import AddRow, Check, RemoveRow, SetCell, Settle, Uncheck
from harness.corrections.ledger import Ledger
from harness.runs.records import Prediction
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.schema_file import parse_schema
from strategies.task import Example

SCHEMA = {
    "tables": {
        "Orders": {"key": "Buyer", "columns": {"Town": "text"}},
        "Items": {"parent": "Orders", "rows": "many", "columns": {"Thing": "text", "Size": "text"}},
    }
}
COLUMNS = {"Orders": ("Town",), "Items": ("Thing", "Size")}
WORDS = ["ash", "elm", "fir", "oak"]
TEXT = Example(0, "ash elm\nfir oak\nash oak")


def an_answer(rng, is_nested):
    def table(name, rows, **more):
        cells = [
            Finding(row, column, rng.choice(WORDS), 1.0, at)
            for at, row in enumerate(rows)
            for column in COLUMNS[name]
        ]
        return FoundTable(name=name, kind="matrix", rows=rows, columns=COLUMNS[name], cells=cells, **more)

    buyers, items = tuple(rng.choices(WORDS, k=rng.randint(1, 3))), ("",) * rng.randint(1, 4)
    parents = tuple(rng.randrange(len(buyers)) for _ in items) if is_nested else ()
    tables = [table("Orders", buyers, corner="Buyer"), table("Items", items, corner="", parents=parents)]
    return Prediction(id=0, status="ok", tables=tables)


def content(prediction):
    """Each table's rows, as their names, cells and parents."""
    tables = {name: [] for name in COLUMNS}
    for table in prediction.tables:
        for name, row, parent in zip(table.rows, table.by_row(), table.parents or [None] * 99, strict=False):
            cells = {cell.column: cell.value for cell in row if cell.column in COLUMNS[table.name]}
            tables[table.name].append([name, cells, parent])
    return tables


def an_edit(rng, shown, expected, is_nested):
    """It changes `expected` to what the edit should give."""
    name = rng.choice(list(COLUMNS))
    rows, column, value = expected[name], rng.choice(COLUMNS[name]), rng.choice(WORDS)
    kind, at = rng.choice(["set", "set", "add", "remove", "check", "drop"]), rng.randrange(len(rows) or 1)
    if kind == "set" and rows:
        rows[at][1][column] = value
        return SetCell(name, at, column, (value,))
    if kind == "add" and expected["Orders"]:
        parent = rng.randrange(len(expected["Orders"])) if name == "Items" and is_nested else None
        rows.append(["" if name == "Items" else rng.choice(WORDS), {column: value}, parent])
        return AddRow(name, rows[-1][0], {column: (value,)}, parent)
    if kind == "remove" and rows:
        del rows[at]
        if name == "Orders" and is_nested:
            kept = (row for row in expected["Items"] if row[2] != at)
            expected["Items"] = [[*row[:2], row[2] and row[2] - (row[2] > at)] for row in kept]
        return RemoveRow(name, at)
    return Settle(shown.conflicts[0].id) if kind == "drop" and shown.conflicts else Check()


@pytest.mark.parametrize("is_nested", [False, True])
def test_an_action_does_what_it_says_and_nothing_else(is_nested, seeds=range(25)):
    for seed in seeds:
        rng, folder = random.Random(seed), Path(str(seed))
        folder.mkdir()
        ledger = Ledger(folder, parse_schema(SCHEMA) if is_nested else None)
        answers = [an_answer(rng, is_nested) for _ in range(3)]
        for _ in range(12):
            own = rng.choice(answers)
            shown = ledger.applied(TEXT, own)
            expected = content(shown)
            edit = an_edit(rng, shown, expected, is_nested)
            action = ledger.record(TEXT, shown, [edit])
            after = ledger.applied(TEXT, shown)
            assert (content(after), after.own) == (expected, own), (seed, edit)
            if after.checked:
                assert content(ledger.applied(TEXT, rng.choice(answers))) == expected, (seed, edit)
                if rng.random() < 0.6:
                    ledger.record(TEXT, after, [Uncheck()])
            elif rng.random() < 0.2:
                ledger.undo(action)
                assert content(ledger.applied(TEXT, own)) == content(shown), (seed, edit)
