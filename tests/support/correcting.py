"""A folder that is run again with other answers, and corrected in between."""

import json
from pathlib import Path

import harness
from harness.corrections.ledger import Ledger, corrected
from strategies.tables.rows import WHOLE_DOCUMENT
from tests.support.helpers import recorded

BILL = """
tables:
  Invoice:
    columns: {Total: money, Paid: date, Parties: {type: text, many: true}}
  Lines:
    rows: many
    columns: {Item: text, Amount: number}
"""
TEXT = "Bill of Ada and Bo\nTaxi 30\nHotel night 120\nHotel night 130\nHotel night 120\nTotal 400"
LINES = [("Taxi", "30"), ("Hotel night", "120"), ("Hotel night", "130"), ("Hotel night", "120")]


def answer(lines, **invoice):
    rows = [dict(zip(("Item", "Amount", "Day"), line, strict=False)) for line in lines]
    return json.dumps({"Invoice": [invoice] if invoice else [], "Lines": rows})


class Folder:
    """It looks at the first document."""

    def __init__(self, *responses, text=TEXT, schema=BILL, overrides=()):
        self.path, self.text, self.schema, self.overrides = Path("out"), text, schema, overrides
        self.rerun(*responses)

    def rerun(self, *responses, others=(), overrides=()):
        settings = recorded([(self.text, responses), *others], self.schema)
        settings += ["selector=consensus", "export=false", "logger=none", *self.overrides, *overrides]
        self.run = harness.run(settings, output=self.path)
        self.ledger = Ledger.of(self.run)
        self.example = next(self.run.examples())
        assert next(self.run.predictions()) == self.shown
        return self.shown

    @property
    def shown(self):
        return next(corrected(self.run, self.ledger))[1]

    def edit(self, *edits, source="review"):
        self.last = self.ledger.record(self.example, self.shown, edits, source)
        return self.shown


def lines(prediction, name="Lines"):
    """Each row's name, if it has one, and its values. A corrected one ends in * and a confirmed one in !."""
    marks = {None: "", "confirmed": "!", "corrected": "*"}
    table = next((own for own in prediction.tables if own.name == name), None)
    return [
        (*([row] if row not in ("", WHOLE_DOCUMENT) else []), *(f.value + marks[f.origin] for f in cells))
        for row, cells in (zip(table.rows, table.by_row(), strict=True) if table else ())
    ]


def reasons(prediction):
    return [conflict.reason for conflict in prediction.conflicts]
