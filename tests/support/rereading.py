"""Bills whose rows' identities are known: one model's reading is corrected, and then another reads them."""

import random
from collections import Counter

from harness.corrections.edits import AddRow, Confirm, RemoveRow, SetCell
from harness.corrections.ledger import Entry, Ledger
from harness.runs.records import Prediction
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.schema_file import parse_schema
from strategies.task import Example
from tests.support import bills

_COLUMNS = {"Quantity": "integer", "Amount": "number"}
SCHEMAS = {
    "keyless": {"tables": {"Lines": {"rows": "many", "columns": {"Item": "text", **_COLUMNS}}}},
    "keyed": {"tables": {"Lines": {"key": "Item", "columns": _COLUMNS}}},
}
SURPLUS = None
"""The true line of a row that should not be there."""


def reading(rng, lines, surplus):
    """Pairs of a true line and how it was read. Each row of `surplus` is there half of the time."""
    rows = [(line, read) for line in lines for read in bills.misread(rng, [line])]
    for row in surplus:
        if rng.random() < 0.5 and sum(line == row for line, _ in rows) == lines.count(row):
            rows.insert(rng.randint(0, len(rows)), (SURPLUS, row))
    if rng.random() < 0.2:
        rng.shuffle(rows)
    return rows


def prediction(number, rows, is_keyed):
    columns = bills.HEADER[is_keyed:]
    names = tuple(read[0] if is_keyed else "" for _, read in rows)
    cells = [
        Finding(names[at], column, value, 1.0, at)
        for at, (_, read) in enumerate(rows)
        for column, value in zip(columns, read[is_keyed:], strict=True)
    ]
    corner = "Item" if is_keyed else ""
    table = FoundTable(
        name="Lines", kind="matrix", corner=corner, rows=names, columns=tuple(columns), cells=cells
    )
    return Prediction(id=number, status="ok", tables=[table])


def edits_of(rng, lines, rows, is_keyed):
    """Pairs of a true line and an edit. A fifth of the mistakes are overlooked."""
    edits = []
    for at, (line, read) in enumerate(rows):
        if line is SURPLUS:
            edits.append((line, RemoveRow("Lines", at)))
        elif wrong := [column for column in (2, 0) if read[column] != line[column]]:
            edits.append((line, SetCell("Lines", at, bills.HEADER[wrong[0]], (line[wrong[0]],))))
        elif rng.random() < 0.1:
            edits.append((line, Confirm("Lines", at, "Amount")))
    for line in (Counter(lines) - Counter(line for line, _ in rows)).elements():
        cells = {column: (value,) for column, value in zip(bills.HEADER, line, strict=True)}
        edits.append((line, AddRow("Lines", cells.pop("Item")[0] if is_keyed else "", cells)))
    return [one for one in edits if rng.random() < 0.8]


def simulate(folder, count, seed, layout="keyless"):
    """How often each kind of edit was `right`, a `conflict` or `wrong` under the second reading."""
    rng, is_keyed, cases = random.Random(seed), layout == "keyed", []
    ledger = Ledger(folder, parse_schema(SCHEMAS[layout]))
    for number in range(count):
        lines = bills.bill(rng, rng.randint(3, 10))
        total = "Total", "1", str(sum(int(line[2]) for line in lines))
        surplus = [row for row in (total, rng.choice(lines)) if rng.random() < 0.3]
        first, second = reading(rng, lines, surplus), reading(rng, lines, surplus)
        if edits := edits_of(rng, lines, first, is_keyed):
            cases.append((Example(number, bills.text_of(lines)), lines, first, second, edits))
    ledger.record_all(
        Entry(example, prediction(example.id, first, is_keyed), [edit for _, edit in edits])
        for example, _, first, _, edits in cases
    )
    outcomes = Counter()
    for example, lines, first, second, edits in cases:
        shown = ledger.applied(example, prediction(example.id, second, is_keyed))
        (action,) = ledger.actions(str(example.id))
        changes = list({change.handle: change for change in reversed(action.changes)}.values())[::-1]
        for (line, edit), change in zip(edits, changes, strict=True):
            is_conflict = any(conflict.id == change.id for conflict in shown.conflicts)
            is_right = is_conflict or _is_right(edit, line, change.handle, shown, lines, first, second)
            outcomes[
                type(edit).__name__, "conflict" if is_conflict else "right" if is_right else "wrong"
            ] += 1
    return outcomes


def _is_right(edit, line, handle, shown, lines, first, second):
    """Rows that were read alike cannot be told apart by anyone, so either will do."""
    sources = shown.uncorrected.sources["Lines"]
    if isinstance(edit, RemoveRow):
        meant, kept = first[edit.at][1], {source.at for source in sources}
        true = [read if own is SURPLUS else own for own, read in second]
        gone = Counter(own for at, own in enumerate(true) if at not in kept)
        surplus = Counter(true) - Counter(lines)
        return gone <= surplus and gone[meant] == surplus[meant]
    places = [source.at for source in sources if source.handle == handle]
    if len(places) != 1:
        return False
    if places[0] is None:  # an added row stands alone: right unless the line is now there too often
        alone = sum(
            source.at is None and row == line for source, row in zip(sources, _rows(shown), strict=True)
        )
        return alone + sum(own == line for own, _ in second) <= lines.count(line)
    true, read = second[places[0]]
    return true == line or read == line or (line, read) in second


def _rows(shown):
    table = shown.tables[0]
    return [
        (*filter(None, [name]), *(cell.value for cell in row))
        for name, row in zip(table.rows, table.by_row(), strict=True)
    ]
