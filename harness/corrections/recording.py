"""From edits by position in what was shown to changes that name their rows for good."""

from collections import defaultdict
from typing import Any

from harness.corrections.edits import (
    AddRow,
    Confirm,
    Edit,
    RemoveRow,
    RenameRow,
    ReworkRow,
    SetCell,
    Settle,
    Uncheck,
)
from harness.corrections.handles import Handles
from harness.corrections.history import History
from harness.corrections.left_out import as_stored, left_out_rows
from harness.corrections.settling import anew
from harness.corrections.shapes import NAME, PARENT, Shape, in_words, shape_for, shapes_of, version_of
from harness.corrections.typing_in import in_currency_of, written
from harness.runs.corrections import Action, Change, StoredRow, Values
from harness.runs.records import Prediction
from metrics.errors import InputError, require
from strategies.tables.findings import Finding
from strategies.tables.links import labels
from strategies.tables.notation.source import Source
from strategies.tables.schema import Schema


class Recorder:
    """Adds the changes to an action."""

    def __init__(
        self, action: Action, history: History, text: str, shown: Prediction, schema: Schema | None
    ) -> None:
        self._action, self._shown, self._schema, self._source = action, shown, schema, Source(text)
        self._history = history
        self._shapes, self._handles = shapes_of(shown.tables, schema), Handles(action, history)
        self._rows = {shape: shape.rows() for shape in self._shapes}
        self._findings = {shape: shape.found.by_row() if shape.found else [] for shape in self._shapes}
        self._added = defaultdict[str, list[str]](list)
        """By table, the handles of the rows that this action adds."""
        self._handles.renew(shown, self._shapes)

    def add(self, edit: Edit) -> None:
        """A check is not for here, since it is of what all the others come to."""
        match edit:
            case SetCell() | Confirm():
                self._cell(edit)
            case RenameRow():
                self._set(self._shape(edit.table), edit.at, NAME, (edit.name,))
            case AddRow():
                self._add_row(edit)
            case ReworkRow():
                self._rework(edit)
            case RemoveRow():
                self._remove_row(self._shape(edit.table), edit.at)
            case Uncheck():
                self.change("uncheck")
            case Settle():
                conflict = next((own for own in self._shown.conflicts if own.id == edit.conflict), None)
                if conflict is None:
                    raise InputError("that conflict is settled already")
                self.change("settle", table=conflict.table, row=conflict.row, settles=conflict.id)
                for again in anew(conflict, edit, self._shapes) if edit.keep else ():
                    self.add(again)

    def change(self, kind: Any, **fields: Any) -> None:
        self._action.changes.append(Change(f"{self._action.id}.{len(self._action.changes)}", kind, **fields))

    def _shape(self, name: str, may_be_new: bool = False, is_record: bool = False) -> Shape:
        shape = shape_for(name, [], self._shapes)
        if shape is None and may_be_new and not self._schema:
            self._shapes.append(shape := Shape(name, [], "record" if is_record else "matrix"))
            self._rows[shape], self._findings[shape] = [], []
        if shape is None:
            raise InputError(f"there is no table {name[:40]!r}")
        return shape

    def _column(self, shape: Shape, name: str) -> str:
        if name == shape.link:
            return PARENT
        column = None if name in (NAME, PARENT) else shape.column_for(name)
        if column is None and not name and shape.has_names:
            return NAME
        if column is None and (shape.planned or shape.kind == "record" or "\0" in name):
            raise InputError(f"{shape.name} has no column {name[:40]!r}")
        return name if column is None else column

    def _row(self, shape: Shape, at: int | None) -> StoredRow:
        rows = self._rows[shape]
        if at is None and shape.is_one_row and not rows:
            return StoredRow()
        if at is None or not 0 <= at < len(rows):
            raise InputError(f"{shape.name} has no such row: it has {len(rows)}")
        return rows[at]

    def _cell(self, edit: SetCell | Confirm) -> None:
        is_record = not (edit.column or self._schema) and edit.offered != edit.row
        shape = self._shape(edit.table, edit.at is None, is_record)
        if edit.at is None and not (shape.is_one_row and edit.column):
            return self._left_out(shape, edit)
        at = 0 if edit.at is None and self._rows[shape] else edit.at
        column = self._column(shape, edit.column)
        old = self._values(shape, at, column)
        require(edit.old in (None, old), f"that cell holds {', '.join(old)[:80] or 'nothing'} by now")
        return self._set(shape, at, column, edit.new if isinstance(edit, SetCell) else old)

    def _values(self, shape: Shape, at: int | None, column: str) -> Values:
        row = self._row(shape, at)
        if column == PARENT and at is not None:
            return tuple(own.value for own in self._findings[shape][at] if own.column == shape.link)
        return version_of(row).get(column, ())

    def _set(self, shape: Shape, at: int | None, column: str, typed: Values) -> None:
        words = "" if shape.is_one_row else in_words(version_of(self._row(shape, at)))
        old = self._values(shape, at, column)
        require(column != NAME or shape.has_names, f"the rows of {shape.name} have no names")
        findings = [*(self._findings[shape][at] if at is not None else ()), *self._disputed(shape, at)]
        new = self._read(shape, column, typed, [own for own in findings if own.column == column], old)
        self._say(shape, self._handles.of(self._shown, shape, at), words, column, old, new)

    def _disputed(self, shape: Shape, at: int | None) -> list[Finding]:
        return [own for name, own in self._shown.disputed if name == shape.name and own.at == at]

    def _read(self, shape: Shape, column: str, typed: Values, findings: list[Finding], old: Values) -> Values:
        if column == PARENT:
            parent = self._shape(shape.parent or "")
            names = labels(parent.found.as_rows().rows, parent.link) if parent.found else []
            require(typed and typed[0] in names, f"{''.join(typed)[:60]!r} names no row of {parent.name}")
            return (self._handles.of(self._shown, parent, names.index(typed[0])),)
        known = {*old, *(value for own in findings for value in (own.value, *own.rivals))}
        strict = self._action.source == "review"
        values = written(typed, shape.fields.get(column), self._source, known, strict)
        if strict and len(old) == 1:
            values = tuple(in_currency_of(old[0], value, shape.fields.get(column)) for value in values)
        require(not values or column not in shape.children, f"{column} is a table: add a row to it")
        return (" ".join(values),) if column == NAME and values else values

    def _say(self, shape: Shape, handle: str, words: str, column: str, old: Values, new: Values) -> None:
        kind = {NAME: "rename", PARENT: "move"}.get(column, "confirm" if old == new else "set")
        name = {NAME: shape.corner, PARENT: shape.link}.get(column, column)
        self.change(kind, table=shape.name, handle=handle, row=words, column=name, old=old, new=new)

    def _left_out(self, shape: Shape, edit: SetCell | Confirm) -> None:
        """Takes up such a row with one of its values, or leaves it out for good."""
        new = edit.new if isinstance(edit, SetCell) else ()
        rows = left_out_rows(self._disputed(shape, None), shape)
        fitting = [
            (row, own) for row in rows for own in row if (own.row, own.column) == (edit.row, edit.column)
        ]
        if edit.offered:
            fitting = [one for one in fitting if one[1].value == edit.offered]
        fitting.sort(key=lambda one: (one[1].value,) != new and not set(new) & one[1].rivals.keys())
        offered = as_stored(fitting[0][0], shape) if fitting else None
        if any(map(str.strip, new)):
            is_a_name = not edit.column and shape.kind == "matrix"
            row = (
                AddRow(shape.name, new[0]) if is_a_name else AddRow(shape.name, edit.row, {edit.column: new})
            )
            self._add_row(row, offered, fitting[0][0] if fitting else [])
        else:
            require(fitting, f"{shape.name} has no such row among those that were left out")
            old = tuple(filter(None, [fitting[0][1].value]))
            self.change(
                "leave_out", table=shape.name, row=edit.row, column=edit.column, old=old, offered=offered
            )

    def _add_row(
        self, edit: AddRow, offered: StoredRow | None = None, findings: list[Finding] | None = None
    ) -> None:
        shape = self._shape(edit.table, True, list(edit.cells) == [""])
        typed = {self._column(shape, column): values for column, values in edit.cells.items()}
        if shape.is_one_row:
            require(
                not any(row.cells for row in self._rows[shape]), f"{shape.name} has one row: change its cells"
            )
            self._fill(shape, typed)
            return
        require(shape.has_names or shape.single or not edit.name, f"the rows of {shape.name} have no names")
        typed = ({NAME: (edit.name,)} if shape.has_names else {}) | typed
        known = (offered.name,) if offered else ()
        cells = {
            column: self._read(
                shape, column, values, [f for f in findings or () if f.column == column], known
            )
            for column, values in typed.items()
            if any(map(str.strip, values))
        }
        require(cells or shape.children, "a new row needs a name or a value")
        if shape.parent and PARENT not in cells:
            cells |= self._parent(self._shape(shape.parent), edit.parent, offered is not None)
        handle, words = edit.handle or f"{self._action.id}.{len(self._action.changes)}", in_words(cells)
        self._action.rows[handle] = shape.name, None
        self._added[shape.name].append(handle)
        self.change("add_row", table=shape.name, handle=handle, row=words, offered=offered)
        for column, values in cells.items():
            self._say(shape, handle, words, column, (), values)

    def _fill(self, one_row: Shape, typed: dict[str, Values]) -> None:
        for column, values in typed.items():
            self._set(one_row, 0 if self._rows[one_row] else None, column, values)

    def _rework(self, edit: ReworkRow) -> None:
        shape = self._shape(edit.table, True, list(edit.cells) == [""])
        typed = {self._column(shape, column): values for column, values in edit.cells.items()}
        if shape.is_one_row:
            self._fill(shape, typed)
            return
        typed |= {} if edit.name is None else {NAME: (edit.name,)}
        cells = {column: self._read(shape, column, values, [], ()) for column, values in typed.items()}
        if shape.parent and edit.parent is not None:
            cells |= self._parent(self._shape(shape.parent), edit.parent, False)
        said = {column: change.new for column, change in self._history.row(edit.handle).cells.items()}
        self._action.rows[edit.handle] = shape.name, None
        for column, values in cells.items():
            self._say(shape, edit.handle, in_words(said), column, said.get(column, ()), values)

    def _parent(self, parent: Shape, at: int | str | None, may_lack: bool) -> dict[str, Values]:
        if isinstance(at, str):
            return {PARENT: (at,)}
        shown, added = len(self._rows[parent]), self._added[parent.name]
        if at is None and shown + len(added) != 1:
            require(
                may_lack or self._action.source != "review",
                f"name the row of {parent.name} that it belongs to",
            )
            return {}
        at = at or 0
        require(0 <= at < shown + len(added), f"{parent.name} has no such row: it has {shown + len(added)}")
        return {PARENT: (self._handles.of(self._shown, parent, at) if at < shown else added[at - shown],)}

    def _remove_row(self, shape: Shape, at: int) -> None:
        row = self._row(shape, at)
        if shape.is_one_row:
            for column in row.cells:
                self._set(shape, at, column, ())
        else:
            handle = self._handles.of(self._shown, shape, at)
            self.change("remove_row", table=shape.name, handle=handle, row=in_words(version_of(row)))

    def finish(self) -> None:
        """Rows go with their parents. For those with corrections that is said, since it ends them."""
        changes, own = self._action.changes, self._shown.uncorrected
        if own is None:
            return
        removed = {change.handle for change in changes if change.kind == "remove_row"}
        moved = {change.handle for change in changes if change.kind == "move"}
        gone: dict[str | None, set[int]] = defaultdict(set)
        for shape in self._shapes if removed else ():
            sources = own.sources.get(shape.name, [])
            for at, (row, source) in enumerate(zip(self._rows[shape], sources, strict=False)):
                handle = self._handles.peek(source, shape)
                if handle in removed:
                    gone[shape.name].add(at)
                elif row.parent in gone[shape.parent] and handle not in moved:
                    gone[shape.name].add(at)
                    if source.handle:
                        self._remove_row(shape, at)
