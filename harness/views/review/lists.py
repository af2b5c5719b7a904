"""The queue of cells and the list of documents. They lie in a temporary database, so memory stays flat."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from harness.corrections.state import State, state_of
from harness.runs.records import Prediction
from harness.views.review.cells import TO_CHECK, CellState, Queued, queued

_TABLES = """
create table documents (position integer primary key, id text, state text, cells int, open int, settled int);
create table cells (
    position int, id text, name text, at int, row text, col text, value text, risk real, state text,
    list text, words text
);
"""
_INDEXES = """
create index cells_by_document on cells (position);
create index cells_by_risk on cells (list, risk desc, position);
"""
_OPEN = "open"
"""The list of the cells that need checking. The others are named as their state is."""


class _Query(Struct, forbid_unknown_fields=True):
    offset: Annotated[int, Meta(ge=0, le=10**12)] = 0
    limit: Annotated[int, Meta(ge=0, le=500)] = 50
    q: str = ""


class CellQuery(_Query):
    table: str | None = None
    column: str | None = None
    state: CellState | None = None
    document: str | None = None


class DocumentQuery(_Query):
    state: State | None = None
    order: Literal["teach"] | None = None


class Lists:
    def __init__(self, documents: Iterable[tuple[Prediction, bool]], with_ok: bool) -> None:
        """Each document comes with whether it is the audit's. The cells that are ok are most of the work."""
        self.with_ok = with_ok
        self.states = Counter[State]()
        self.cells = Counter[str]()
        """By list."""
        self._settled = 0
        """Of the cells that needed checking. A check of a whole document also confirms many that did not."""
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_TABLES)
        for position, (prediction, in_audit) in enumerate(documents):
            self._add(position, prediction, in_audit)
        self._database.executescript(_INDEXES)

    def close(self) -> None:
        self._database.close()

    def update(self, position: int, prediction: Prediction, in_audit: bool) -> None:
        self.remove(position)
        self._add(position, prediction, in_audit)

    def remove(self, position: int) -> None:
        run = self._database.execute
        for state, settled in run("select state, settled from documents where position = ?", [position]):
            self.states[state] -= 1
            self._settled -= settled
        self.cells.subtract(name for (name,) in run("select list from cells where position = ?", [position]))
        run("delete from documents where position = ?", [position])
        run("delete from cells where position = ?", [position])

    def _add(self, position: int, prediction: Prediction, in_audit: bool) -> None:
        key, state = str(prediction.id), state_of(prediction)
        cells = [] if in_audit else list(queued(prediction, self.with_ok))
        lists = [_OPEN if cell.state in TO_CHECK else cell.state for cell in cells]
        filled = sum(len(table.cells) for table in prediction.tables)
        left, settled = lists.count(_OPEN), 0
        if prediction.uncorrected and not in_audit:
            settled = max(0, sum(1 for _ in queued(prediction.own)) - left)
        self._database.execute(
            "insert into documents values (?,?,?,?,?,?)", (position, key, state, filled, left, settled)
        )
        self._settled += settled
        self._database.executemany(
            "insert into cells values (?,?,?,?,?,?,?,?,?,?,?)",
            (
                (position, key, *cell, name, f"{key}\n{cell.row}\n{cell.column}\n{cell.value}".casefold())
                for cell, name in zip(cells, lists, strict=True)
            ),
        )
        self.states[state] += 1
        self.cells.update(lists)

    def progress(self) -> dict[str, int]:
        return {"left": self.cells[_OPEN], "done": self._settled}

    def queue(self, query: CellQuery) -> dict[str, Any]:
        name = _OPEN if query.state in (None, *TO_CHECK) else str(query.state)
        filters = {
            "state = ?": query.state if name == _OPEN else None,
            "name = ?": query.table,
            "coalesce(nullif(col, ''), row) = ?": query.column,  # a record's attributes are its rows
            "id = ?": query.document,
            "instr(words, ?)": query.q.casefold() or None,
        }
        tests = {test: value for test, value in filters.items() if value is not None}
        # The plus keeps the index out: to filter in the order of risk takes several times as long.
        source = f"from cells where {' and '.join(['+list = ?', *tests]) if tests else 'list = ?'}"
        values, total = [name, *tests.values()], self.cells[name]
        if tests:
            (total,) = self._database.execute(f"select count(*) {source}", values).fetchone()
        found = self._database.execute(
            f"select id, name, at, row, col, value, risk, state {source} "
            "order by risk desc, position, rowid limit ? offset ?",
            [*values, query.limit, query.offset],
        )
        return {"total": total, "cells": [as_cell(key, Queued(*cell)) for key, *cell in found]}

    def positions_in(self, state: State) -> set[int]:
        found = self._database.execute("select position from documents where state = ?", [state])
        return {position for (position,) in found}

    def documents(self, positions: Sequence[int]) -> list[dict[str, Any]]:
        select = "select id, state, cells, open from documents where position = ?"
        found = (self._database.execute(select, [position]).fetchone() for position in positions)
        return [dict(zip(("id", "state", "cells", "left"), line, strict=True)) for line in found]


def as_cell(document: str, cell: Queued) -> dict[str, Any]:
    return {"document": document} | cell._asdict()
