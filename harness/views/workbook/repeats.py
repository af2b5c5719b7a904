"""A workbook that stays open is saved again and again, while the corrections go on without it.

Each action notes which edits it took from which workbook. One that is there again is passed over, so it is
recorded once, and stays undone or overruled if that happened since.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.corrections.edits import AddRow, Confirm, Edit, RemoveRow, RenameRow, SetCell, Values
from harness.corrections.shapes import titles
from harness.runs.corrections import Action
from harness.runs.records import Prediction, RowSource
from harness.views.workbook.baseline import Header
from harness.views.workbook.saved import Remarks

_Slot = tuple[object, ...]
"""What an edit is about. A later edit in its slot replaces it."""


class _Batch(Struct, omit_defaults=True):
    workbook: str
    number: int
    """So that no two of a document's batches are alike."""
    edits: list[tuple[int, Edit]]
    """Each with the number of rows just like it that were added before."""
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
        self._taken = {_slot(copy, edit): edit for batch in decoded for copy, edit in batch.edits}

    def fresh(self, edits: Sequence[Edit], shown: Prediction, remarks: Remarks) -> tuple[list[Edit], str]:
        """The edits that are new, and the batch that says so."""
        numbered = list(_numbered(edits))
        slots = {_slot(copy, edit) for copy, edit in numbered}
        if any(slot not in slots and not isinstance(own, Confirm) for slot, own in self._taken.items()):
            remark = "Edits that were taken from this workbook earlier stay, though it now lacks them, in"
            remarks.add(remark, str(shown.id))
        parents = {table.name: table.parent for table in self._header.layout}
        counts = Counter({table.name: len(table.rows) for table in shown.tables})
        positions = defaultdict[str | None, list[int | None]](list)
        positions.update({name: list(range(count)) for name, count in counts.items()})
        new, noted = [], []
        for copy, edit in numbered:
            is_new, moved = self._taken.get(_slot(copy, edit)) != edit, edit
            if isinstance(edit, AddRow):
                # Without the rows that an earlier save added, the later ones move up.
                if edit.parent is not None:
                    moved = replace(edit, parent=(parent := positions[parents[edit.table]][edit.parent]))
                    if is_new and parent is None:
                        remark = (
                            "New rows whose parent an earlier save added must go in the new workbook, for"
                        )
                        remarks.add(remark, str(shown.id))
                        is_new = False
                positions[edit.table].append(counts[edit.table] if is_new else None)
                counts[edit.table] += is_new
            if is_new:
                new.append(moved)
                noted.append((copy, edit))
        return new, msgspec.json.encode(_Batch(self._header.id, self._count, noted)).decode()


def _numbered(edits: Sequence[Edit]) -> Iterator[tuple[int, Edit]]:
    copies = Counter[_Slot]()
    for edit in edits:
        slot = _slot(0, edit)
        yield copies[slot], edit
        copies[slot] += 1


def _slot(copy: int, edit: Edit) -> _Slot:
    match edit:
        case SetCell() | Confirm():
            return edit.table, edit.at, edit.column
        case RenameRow() | RemoveRow():
            return edit.table, edit.at, type(edit)
        case AddRow():
            return msgspec.json.encode(edit), copy
    return ("checked",)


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
