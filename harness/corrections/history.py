"""What a document's actions come to: for each row, what a user last said of it."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from harness.corrections.shapes import NAME, PARENT
from harness.runs.corrections import Action, Change, StoredRow, StoredTable

_COLUMNS = {"rename": NAME, "move": PARENT}


@dataclass(eq=False)
class RowHistory:
    handle: str
    seen: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    """Its table and position in each answer under which it was shown, the latest last."""
    added: Change | None = None
    removed: Change | None = None
    cells: dict[str, Change] = field(default_factory=dict)
    """By column, the latest last."""
    typed: set[str] = field(default_factory=set)
    """The columns in which a user did more than confirm."""
    too_late: list[Change] = field(default_factory=list)
    """Changes that were made in an older view, after it was removed."""
    checked: tuple[StoredTable, StoredRow] | None = None
    passed_over: bool = False
    """Whether the document was checked without it."""

    @property
    def changes(self) -> list[Change]:
        """Those that need the row to be found."""
        if self.removed:
            was_the_methods = not self.added or any(at is not None for _, at in self.seen.values())
            return [self.removed] if was_the_methods else []
        return [self.added] if self.added else list(self.cells.values())

    def is_a_tick(self, change: Change) -> bool:
        """It has no value of the user's to lose."""
        return change.kind == "confirm" and change.column not in self.typed


@dataclass
class History:
    """Of one text of a document."""

    rows: dict[str, RowHistory] = field(default_factory=dict)
    left_out: list[Change] = field(default_factory=list)
    check: Change | None = None
    times: dict[str, str] = field(default_factory=dict)
    """When each change was made, by its id."""
    answers: dict[str, list[RowHistory] | None] = field(default_factory=dict)
    """Those that it was worked on under, the latest last. The others have their rows as they were left."""

    def in_use(self) -> list[RowHistory]:
        """The rows that a user said something of, or put another under."""
        parents = {
            handle for row in self.rows.values() if PARENT in row.cells for handle in row.cells[PARENT].new
        }
        return [
            row
            for row in self.rows.values()
            if row.cells or row.added or row.removed or row.checked or row.too_late or row.handle in parents
        ]

    def take(self, action: Action, change: Change) -> None:
        self.times[change.id] = action.time
        if change.kind in ("check", "uncheck"):
            self._check(change if change.kind == "check" else None)
        elif change.kind == "leave_out":
            self.left_out.append(change)
        elif (row := self.row(change.handle)).removed and change.kind != "remove_row":
            row.too_late.append(change)
        elif change.kind == "add_row":
            row.added = change
        elif change.kind == "remove_row":
            row.removed = change
        else:
            column = _COLUMNS.get(change.kind, change.column)
            row.cells.pop(column, None)
            row.cells[column] = change
            if change.kind != "confirm":
                row.typed.add(column)

    def row(self, handle: str) -> RowHistory:
        if handle not in self.rows:
            self.rows[handle] = RowHistory(handle)
        return self.rows[handle]

    def _check(self, check: Change | None) -> None:
        self.check = check
        for row in self.rows.values():
            row.checked, row.passed_over = None, bool(check)
        for table in check.tables if check else ():
            for stored in table.rows:
                row = self.row(stored.handle)
                row.checked, row.passed_over = (table, stored), False

    def rows_under(self, answer: str) -> list[RowHistory]:
        """Work under a later answer does not change them, so that it cannot change how they are matched."""
        left = self.answers[answer]
        return [row for row in self.rows.values() if answer in row.seen] if left is None else left

    def see(self, action: Action) -> None:
        if (last := next(reversed(self.answers), action.answer)) != action.answer:
            self.answers[last] = [
                dataclasses.replace(row, seen=dict(row.seen), cells=dict(row.cells))
                for row in self.rows_under(last)
            ]
        self.answers.pop(action.answer, None)
        self.answers[action.answer] = None
        for handle, place in action.rows.items():
            row = self.row(handle)
            row.seen.pop(action.answer, None)
            row.seen[action.answer] = place

    def drop(self, settled: set[str]) -> None:
        """What such a change had replaced does not come back."""
        if self.check and self.check.id in settled:
            self._check(None)
        for row in self.rows.values():
            row.too_late = [change for change in row.too_late if change.id not in settled]
            if any(change and change.id in settled for change in (row.added, row.removed)):
                row.added, row.removed, row.cells = None, None, {}
            row.cells = {column: own for column, own in row.cells.items() if own.id not in settled}


def standing(actions: Sequence[Action]) -> list[Action]:
    """Those that were not undone, undos among them."""
    undone, kept = set(), []
    for action in reversed(actions):
        if action.id not in undone:
            undone.add(action.undoes)
            kept.append(action)
    return kept[::-1]


def histories(actions: Sequence[Action]) -> dict[str, History]:
    """By the hash of each text that the document has had, the one worked on last coming last."""
    by_text: dict[str, History] = {}
    for action, changes in _in_force(actions):
        if action.answer:
            history = by_text[action.text] = by_text.pop(action.text, History())
            history.see(action)  # which row was which holds even if the action was undone
        if settled := {change.settles for change in changes if change.kind == "settle"}:
            for history in by_text.values():
                history.drop(settled)
        for change in changes:
            if change.kind != "settle" and action.answer:
                by_text[action.text].take(action, change)
    return by_text


def _in_force(actions: Sequence[Action]) -> Iterator[tuple[Action, list[Change]]]:
    """Each with its changes that stand. A check falls with an earlier action, whose values it vouched for."""
    kept, positions = standing(actions), {action.id: at for at, action in enumerate(actions)}
    voided = [
        range(positions[action.undoes], positions[action.id])
        for action in kept
        if action.undoes in positions and actions[positions[action.undoes]].changes
    ]
    stands = {action.id for action in kept}
    for at, action in enumerate(actions):
        changes = action.changes if action.id in stands else []
        yield action, [own for own in changes if own.kind != "check" or not any(at in one for one in voided)]


def copied(actions: Sequence[Action], text: str, document: str, prefix: str) -> Iterator[Action]:
    """The actions on one text, for another document. Changes get new ids, so that each is settled apart."""
    for action in (own for own in actions if own.text in (text, "") or any(c.settles for c in own.changes)):
        changes = [
            replace(change, id=prefix + change.id, settles=change.settles and prefix + change.settles)
            for change in action.changes
            if action.text == text or change.settles
        ]
        undoes = action.undoes and prefix + action.undoes
        yield replace(
            action, id=prefix + action.id, document=document, changes=changes, undoes=undoes, tables=None
        )
