"""A workbook that stays open is saved again and again, while the corrections go on without it.

Each action notes which edits it took from which workbook. One that is there again is passed over, so it is
recorded once, and stays undone or overruled if that happened since.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.corrections.edits import AddRow, Confirm, Edit, RemoveRow, RenameRow, SetCell, Values
from harness.corrections.shapes import titles
from harness.runs.corrections import Action
from harness.runs.records import Prediction, RowSource
from harness.spreadsheet_text import CHECKED
from harness.views.workbook.added_rows import earlier_handles, reworking
from harness.views.workbook.baseline import Header
from harness.views.workbook.saved import Remarks

_Slot = tuple[object, ...]
"""What an edit is about. A later edit in its slot replaces it."""
_LACKING = (
    "To take an edit back, change it in the new workbook. "
    "Those that were taken from this one earlier stay, though it now lacks them, in"
)
_REWORKED = "New rows that are much like one which an earlier save added have replaced it, in"


class _Batch(Struct, omit_defaults=True):
    workbook: str
    number: int
    """So that no two of a document's batches are alike."""
    edits: list[Edit]
    """A row that was added or reworked is here whole, with its handle."""
    file: str = ""
    remarks: list[str] = []


def remarks_on(file: str, actions: Sequence[Action]) -> list[str] | None:
    """What was said of the file with this hash, if it is the one that was taken up last."""
    last = next((action.batch for action in reversed(actions) if action.batch), "")
    return msgspec.json.decode(last, type=_Batch).remarks if file in last else None


def noting(batch: str, file: str, remarks: Iterable[str]) -> str:
    """For a file's last batch, so that the very same file is not read again."""
    noted = replace(msgspec.json.decode(batch, type=_Batch), file=file, remarks=list(remarks))
    return msgspec.json.encode(noted).decode()


class Earlier:
    """What was taken from one workbook for one document."""

    def __init__(self, header: Header, batches: Sequence[str]) -> None:
        self._header, self._count = header, len(batches)
        decoded = (msgspec.json.decode(batch, type=_Batch) for batch in batches if header.id in batch)
        self._taken = {_slot(edit): edit for batch in decoded for edit in batch.edits}

    def fresh(self, edits: Sequence[Edit], shown: Prediction, remarks: Remarks) -> tuple[list[Edit], str]:
        """The edits that are new, and the batch that says so."""
        present = {_slot(edit): edit for edit in self._with_handles(edits, shown)}
        for slot, edit in self._taken.items():
            # It may be a colleague's copy, or an older save, so the lack of an edit takes nothing back.
            if not isinstance(edit, Confirm) and (slot not in present or isinstance(present[slot], Confirm)):
                remarks.add(_LACKING, f"{shown.id} ({_in_words(edit)})")
        noted = [edit for slot, edit in present.items() if self._taken.get(slot) != edit]
        new = []
        for edit in noted:
            before = self._taken.get(_slot(edit))
            if isinstance(edit, AddRow) and isinstance(before, AddRow):
                remarks.add(_REWORKED, f"{shown.id} ({edit.table})")
                edit = reworking(before, edit)
            new.append(edit)
        return new, msgspec.json.encode(_Batch(self._header.id, self._count, noted)).decode()

    def _with_handles(self, edits: Sequence[Edit], shown: Prediction) -> Iterator[Edit]:
        """An added row gets that of the row which it was in an earlier save, or else a new one."""
        parents = {table.name: table.parent for table in self._header.layout}
        places = defaultdict[str | None, list[int | str]](list)
        places.update({table.name: list(range(len(table.rows))) for table in shown.tables})
        taken = [edit for edit in self._taken.values() if isinstance(edit, AddRow)]
        unused = (f"{self._header.id}.{self._count}.{number}" for number in count())
        named: dict[int, AddRow] = {}
        by_table = defaultdict[str, dict[int, AddRow]](dict)
        for at, edit in enumerate(edits):
            if isinstance(edit, AddRow):
                by_table[edit.table][at] = edit
        for table, added in by_table.items():  # parents come first
            homes = places[parents.get(table)]
            rows = [
                replace(row, parent=homes[row.parent]) if isinstance(row.parent, int) else row
                for row in added.values()
            ]
            handles = earlier_handles(rows, [row for row in taken if row.table == table])
            for at, row, handle in zip(added, rows, handles, strict=True):
                named[at] = replace(row, handle=handle or next(unused))
                places[table].append(named[at].handle)
        return (named.get(at, edit) for at, edit in enumerate(edits))


def _slot(edit: Edit) -> _Slot:
    match edit:
        case SetCell() | Confirm():
            return edit.table, edit.at, edit.column
        case RenameRow() | RemoveRow():
            return edit.table, edit.at, type(edit)
        case AddRow():
            return (edit.handle,)
    return ("checked",)


def _in_words(edit: Edit) -> str:
    match edit:
        case SetCell():
            return f"{edit.table}: {edit.column}".removesuffix(": ")
        case RenameRow():
            return f"{edit.table}: {edit.name}"
        case AddRow() | RemoveRow():
            return f"{edit.table}: a row {'added' if isinstance(edit, AddRow) else 'deleted'}"
    return CHECKED


def without_reverting(edits: Sequence[Edit], shown: Prediction, now: Prediction) -> list[Edit]:
    """A tick is no edit, so it does not bring back a value that was corrected after the workbook was written.

    `now` is the same answer as `shown`, with today's corrections.
    """
    before, after = _Rows(shown), _Rows(now)

    def reverts(edit: Edit) -> bool:
        if not isinstance(edit, Confirm | RenameRow) or edit.at is None:
            return False
        name, cells = before.rows[edit.table][edit.at]
        present = after.find(edit.table, before.sources[edit.table][edit.at])
        if isinstance(edit, RenameRow):
            return edit.name == name and (present is None or present[0] != name)
        return present is None or present[1].get(edit.column) != cells.get(edit.column)

    return [edit for edit in edits if not reverts(edit)]


_Row = tuple[str, dict[str, Values]]


class _Rows:
    def __init__(self, prediction: Prediction) -> None:
        self.rows: dict[str, list[_Row]] = {}
        self.sources = dict(prediction.uncorrected.sources) if prediction.uncorrected else {}
        for name, table in zip(titles(prediction.tables), prediction.tables, strict=True):
            self.rows[name] = [(row, {}) for row in table.rows]
            for (_, cells), findings in zip(self.rows[name], table.by_row(), strict=True):
                for finding in findings:
                    cells[finding.column] = (*cells.get(finding.column, ()), finding.value)
            self.sources.setdefault(name, list(map(RowSource, range(len(table.rows)))))
        self._positions = {
            (name, _identity(source)): at
            for name, own in self.sources.items()
            for at, source in enumerate(own)
        }

    def find(self, table: str, source: RowSource) -> _Row | None:
        at = self._positions.get((table, _identity(source)))
        return None if at is None else self.rows[table][at]


def _identity(source: RowSource) -> int | str | None:
    return source.handle if source.at is None else source.at
