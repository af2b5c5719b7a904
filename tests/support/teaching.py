"""Checking documents as a user would who knows their right tables."""

from harness.corrections.edits import AddRow, Check, RemoveRow, SetCell
from harness.corrections.ledger import Ledger, corrected
from metrics.table import Table
from strategies.tables.rows import WHOLE_DOCUMENT


def check(run, truths):
    """`truths` has each document's flat tables by its number."""
    ledger = Ledger.of(run)
    for example, shown in corrected(run, ledger):
        if int(example.id) in truths:
            ledger.record(example, shown, [*edits_to(truths[int(example.id)], shown), Check()])


def edits_to(truth, shown):
    right, there = {table.name: table for table in truth}, {table.name: table for table in shown.tables}
    for name in right | there:
        wanted = {row: by_column(cells) for row, cells in right[name].all_rows()} if name in right else {}
        found = there[name].as_rows().rows if name in there else ()
        for at, (row, cells) in enumerate(found):
            if row not in wanted and row != WHOLE_DOCUMENT:
                yield RemoveRow(name, at)
                continue
            old, new = by_column(cells), wanted.pop(row, {})
            yield from (SetCell(name, at, c, new.get(c, ())) for c in old | new if old.get(c) != new.get(c))
        for row, cells in wanted.items():
            if row == WHOLE_DOCUMENT:
                yield from (SetCell(name, None, column, values) for column, values in cells.items())
            else:
                yield AddRow(name, row, cells)


def by_column(cells):
    values = {}
    for _, column, value in cells:
        values[column] = (*values.get(column, ()), value)
    return values


SCHEMA = "tables:\n  Invoice:\n    columns: {Vendor: text, Total: money, Order: text}\n"
_VENDORS = ("Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ivy", "Juniper", "Kapok")


class Invoice:
    """Its checker writes a vendor without "Ltd". The model `hasty` takes the net amount for the total."""

    def __init__(self, number):
        self.vendor, self.order = (
            f"{_VENDORS[number % 11]} {_VENDORS[number // 11 % 11]}works",
            f"PO-{7000 + number}",
        )
        self.net, self.total = f"EUR {100 + 7 * number}", f"EUR {500 + 9 * number}"
        self.text = f"Vendor: {self.vendor} Ltd\nOrder: {self.order}\n"
        self.text += f"Net amount: {self.net}\nTotal: {self.total}\nTown: Hull"

    def fields(self, model):
        total = self.net if model == "hasty" else self.total
        return {"Vendor": f"{self.vendor} Ltd", "Total": total, "Order": self.order, "Town": "Hull"}

    def right(self, **others):
        return one_row("Invoice", {"Vendor": self.vendor, "Total": self.total, "Order": self.order} | others)


def one_row(name, values):
    cells = tuple((WHOLE_DOCUMENT, column, value) for column, value in values.items() if value)
    return [Table.of_rows(name, tuple(values), ((WHOLE_DOCUMENT, cells),), "matrix")]
