"""The Review sheet: conflicts, then every cell by falling risk."""

import errno
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from harness.runs.records import Conflict, Prediction
from harness.spreadsheet_text import OWN_SHEETS, REF
from harness.views.workbook.drafts import Draft
from harness.views.workbook.links import Target
from harness.views.workbook.marks import fill_of
from harness.views.workbook.xlsx import Book, Cells, Sheet
from harness.views.workbook.xlsx_cells import CONFLICT_FILL, CORRECTED_FILL, Styled
from strategies.evidence.risk import NOT_FOUND
from strategies.tables.findings import Finding
from strategies.tables.rows import WHOLE_DOCUMENT

_COLUMNS = {
    "id": 22,
    "table": 14,
    "row": 20,
    "column": 18,
    "value": 22,
    "risk": 8,
    "support": 10,
    "rivals": 22,
    "flags": 24,
    "passage": 56,
    "row number": 13,
    "page": 8,
    "cell link": 11,
    REF: 17,
}
_FIRST = 2.0  # above any risk
_KINDS = {
    "rename": "new name",
    "add_row": "added row",
    "remove_row": "removed row",
    "set": "correction",
    "move": "move",
}
Places = dict[int, tuple[Target, str]]
"""By a finding's identity, its column and its line's ref."""
_Entry = tuple[float, Cells]
"""With what it is sorted by."""


class Review:
    """Its lines are sorted on disk, so that memory stays flat."""

    VALUES = Target(OWN_SHEETS[0], list(_COLUMNS).index("value") + 1, len(_COLUMNS))

    def __init__(self, book: Book, notice: str, links_all: bool) -> None:
        self._links_all = links_all
        self._sheet = Sheet(book, OWN_SHEETS[0], list(_COLUMNS), list(_COLUMNS.values()), notice)
        book.enter_context(_as_os_errors())
        self._waiting = book.enter_context(closing(sqlite3.connect("")))
        self._waiting.execute("create table lines (risk, line)")

    def add(self, draft: Draft, prediction: Prediction, text: str, places: Places) -> None:
        self.add_conflicts(draft, prediction.conflicts)
        self._add(draft, _entries(prediction, text, places, self._links_all))

    def add_conflicts(self, draft: Draft, conflicts: list[Conflict]) -> None:
        self._add(draft, [(_FIRST, _conflict(conflict)) for conflict in conflicts])

    def _add(self, draft: Draft, entries: Iterable[_Entry]) -> None:
        rows = draft.rows[self._sheet.name]
        for risk, cells in entries:
            draft.risks.append(risk)
            rows.append(self._sheet.rendered(cells))

    def keep(self, draft: Draft) -> None:
        lines = zip(draft.risks, draft.rows[self._sheet.name], strict=True)
        self._waiting.executemany("insert into lines values (?, ?)", lines)

    def finish(self) -> None:
        in_order = self._waiting.execute("select line from lines order by risk desc, rowid")
        self._sheet.append_rendered(line for (line,) in in_order)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """Such as a full disk."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise OSError(errno.EIO, str(error)) from error


def _entries(prediction: Prediction, text: str, places: Places, links_all: bool) -> Iterator[_Entry]:
    document = str(prediction.id)

    def entry(
        table: str, finding: Finding, value: Styled, support: float, rivals: dict[str, float]
    ) -> _Entry:
        risk, place = finding.risk or 0, places.get(id(finding))
        passage = text[slice(*finding.passage)].strip() if finding.passage else NOT_FOUND
        return risk, (
            document,
            table,
            None if finding.row == WHOLE_DOCUMENT else _wrapped(finding.row),
            finding.column,
            value,
            Styled(round(risk, 4), None, "0%"),
            Styled(round(support, 4), None, "0%"),
            _wrapped(_with_shares(rivals)) if rivals else None,
            _flags(finding),
            None if finding.origin and not finding.passage else _wrapped(passage),
            None if finding.at is None else finding.at + 1,
            finding.page,
            place[0].link(place[1], "go to cell") if place and (links_all or value.fill) else None,
            place and place[1],
        )

    def stated(table: str, finding: Finding) -> _Entry:
        return entry(
            table, finding, Styled(finding.value, fill_of([finding])), finding.support, finding.rivals
        )

    for table in prediction.tables:
        yield from (stated(table.name, finding) for finding in table.cells)
        if table.doubtful_names:
            filled = {finding.at for finding in table.cells}  # their cells say what is wrong with their names
            yield from (stated(table.name, name) for name in table.doubtful_names if name.at not in filled)
    yield from (stated(name, finding) for name, finding in (*prediction.names, *prediction.blanks))
    for name, blank in prediction.disputed:
        yield entry(name, blank, Styled(None, fill_of([], blank)), *blank.as_blank())
    for name, row in prediction.removed:
        cells = document, name, _wrapped(row), None, Styled(None, CORRECTED_FILL), Styled(0, None, "0%")
        yield 0, (*cells, None, None, "row removed")


def _flags(finding: Finding) -> Styled | None:
    if not (finding.flags or finding.spellings or finding.origin):
        return None
    flags = [flag for flag in finding.flags if flag != NOT_FOUND]
    if finding.origin:
        was = f" from {finding.was or 'a blank'}" if finding.origin == "corrected" else ""
        flags.insert(0, finding.origin + was)
    if finding.spellings:
        flags.append(f"also written {_with_shares(finding.spellings)}")
    return _wrapped("; ".join(flags))


def _conflict(conflict: Conflict) -> Cells:
    was = f" (from {'; '.join(conflict.old)})" if conflict.old and conflict.old != conflict.new else ""
    added = [f"{column}: {', '.join(values)}" for column, values in conflict.cells.items()]
    return (
        conflict.document,
        conflict.table,
        None if conflict.row == WHOLE_DOCUMENT else _wrapped(conflict.row),
        conflict.column,
        Styled("\n".join(conflict.new or added), CONFLICT_FILL, wrap=True),
        Styled(1, None, "0%"),
        None,
        None,
        _wrapped(f"conflict: your {_KINDS.get(conflict.kind, 'check')}{was} is not applied"),
        _wrapped(conflict.reason),
    )


def _wrapped(text: str) -> Styled:
    return Styled(text, None, None, True)


def _with_shares(shares: dict[str, float]) -> str:
    return "; ".join(f"{value} ({share:.0%})" for value, share in shares.items())
