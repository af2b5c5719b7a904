"""Which rows the corrected tables have, what a user says of each cell, and what has no place."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.corrections.handles import ONLY
from harness.corrections.history import History, RowHistory
from harness.corrections.placing import Placement
from harness.corrections.shapes import NAME, PARENT, Shape, in_words, shape_for, version_of
from harness.runs.corrections import Change, StoredRow, StoredTable, Values

ROW_GONE, ROW_UNSURE = "its row is gone", "it is not sure which row it is for"
ROW_REMOVED, PASSED_OVER = "its row was removed", "the document was checked without its row"
TABLE_GONE, COLUMN_GONE = "its table is gone", "its column is gone"
PARENT_GONE, MAY_BE_THERE = "its parent's row is gone", "the table may have this row by now"


@dataclass(eq=False)
class ArrangedRow:
    at: int | None
    """Its position in the method's table."""
    history: RowHistory | None = None
    said: dict[str, Values] = field(default_factory=dict)
    """By present column, what a user vouches for."""
    parent: "ArrangedRow | None" = None
    is_its_own: bool = True
    """False where the method's row may be another copy, and so has nothing to add."""


@dataclass
class Unplaced:
    change: Change
    reason: str
    row: RowHistory | None = None
    shape: Shape | None = None
    candidates: tuple[int, ...] = ()
    """Positions in the method's table."""


class Arrangement:
    def __init__(self, history: History, shapes: list[Shape], placements: dict[str, Placement]) -> None:
        self.shapes = shapes
        self.rows: dict[Shape, list[ArrangedRow]] = {}
        self.removed: list[tuple[str, str]] = []
        self.unplaced: list[Unplaced] = []
        self.checked: dict[Shape, StoredTable] = {}
        """The table as it was checked, for each that was."""
        self._history, self._placements = history, placements
        self._shown: dict[str, ArrangedRow] = {}
        self._by_position: dict[tuple[str | None, int | None], ArrangedRow] = {}
        self._taken_out: set[str] = set()
        """The handles of rows that were removed, or whose parents were."""
        self._add_missing_tables()
        for shape in self.shapes:
            self._arrange(shape)
        for row, _ in self._rows_of(None):
            self.unplaced += [Unplaced(own, TABLE_GONE, row) for own in row.changes if not row.is_a_tick(own)]

    def new_columns(self, shape: Shape) -> list[str]:
        """Those that came after the document was checked."""
        if not (self._history.check and shape.planned):
            return []
        table = self.checked.get(shape)
        known = {shape.column_for(own, table.corner) for own in (NAME, *table.columns)} if table else set()
        return [column for column in shape.columns if column not in known]

    def _add_missing_tables(self) -> None:
        """Without a schema, a user's rows keep their table although the method has none like it."""
        may_add = not any(shape.planned for shape in self.shapes)
        tables = self._history.check.tables if self._history.check else []
        for table in tables:
            shape = shape_for(table.name, tables, self.shapes)
            if shape is None and may_add and table.rows:
                self.shapes.append(shape := Shape.like(table))
                shape.planned = False
            if shape:
                self.checked[shape] = table
        homes = {id(table): shape for shape, table in self.checked.items()}
        for handle, placement in self._placements.items():
            row = self._history.rows[handle]
            if row.checked and placement.shape is not (home := homes.get(id(row.checked[0]))):
                self._placements[handle] = Placement(home, row.checked[0])
            elif placement.shape is None and may_add and row.added and not row.removed:
                placement.shape = self._new_table(row.added.table, "" in row.cells)

    def _new_table(self, name: str, is_record: bool) -> Shape:
        if not (shape := shape_for(name, [], self.shapes)):
            self.shapes.append(shape := Shape(name, [], "record" if is_record else "matrix"))
        return shape

    def _rows_of(self, shape: Shape | None) -> Iterator[tuple[RowHistory, Placement]]:
        for handle, placement in self._placements.items():
            if placement.shape is shape:
                yield self._history.rows[handle], placement

    def _arrange(self, shape: Shape) -> None:
        stored = shape.rows()
        # Without a schema, a check is of the whole answer: the method's other tables are not wanted.
        is_closed = shape in self.checked or (self._history.check is not None and not shape.planned)
        methods = {} if is_closed else {at: ArrangedRow(at) for at in range(len(stored))}
        users = []
        for history, placement in self._rows_of(shape):
            self.unplaced += [Unplaced(own, ROW_REMOVED, history, shape) for own in history.too_late]
            if history.removed:
                self._taken_out.add(history.handle)
                if placement.is_sure and placement.at is not None:
                    methods.pop(placement.at, None)
                elif placement.candidates and not is_closed:
                    self._unplace(history, ROW_UNSURE)
            elif row := self._row(history, placement, shape, is_closed):
                if is_closed or row.at is None:
                    users.append(row)
                else:
                    methods[row.at] = row
        if table := self.checked.get(shape):
            order = {row.handle: at for at, row in enumerate(table.rows)}
            users.sort(key=lambda row: order.get(row.history.handle if row.history else "", len(order)))
        rows = [row for row in (*methods.values(), *users) if self._finds_parent(row, shape, stored)]
        self.rows[shape] = rows
        self._shown |= {row.history.handle: row for row in rows if row.history}
        self._by_position |= {(shape.name, row.at): row for row in rows if row.at is not None}
        kept = {row.at for row in rows}
        self.removed += [
            (shape.name, in_words(version_of(row))) for at, row in enumerate(stored) if at not in kept
        ]

    def _row(
        self, history: RowHistory, placement: Placement, shape: Shape, is_closed: bool
    ) -> ArrangedRow | None:
        is_only = shape.is_one_row and history.handle.startswith(ONLY)
        reason = None
        if history.checked or is_only:
            pass
        elif is_closed and (history.passed_over or not (history.added or placement.is_sure)):
            reason = PASSED_OVER
        elif history.added:
            reason = MAY_BE_THERE if placement.at is None and placement.candidates and not is_closed else None
        elif not placement.is_sure:
            reason = ROW_UNSURE if placement.candidates else ROW_GONE
        if reason:
            self._unplace(history, reason)
            return None
        said = self._checked_cells(history, shape)
        if is_closed and history.added and not history.checked:  # it came later, and its blanks count too
            said = dict.fromkeys((own for own in shape.columns if own not in self.new_columns(shape)), ())
        for name, change in history.cells.items():
            if name == PARENT and PARENT in said and not self._parent_called(change.new[0], shape):
                self.unplaced.append(Unplaced(change, PARENT_GONE, history, shape))  # it stays as checked
            elif (column := self._column(name, history, placement, shape)) is not None:
                said[column] = change.new
            elif name != PARENT and not history.is_a_tick(change):
                self.unplaced.append(Unplaced(change, COLUMN_GONE, history, shape, _only(placement.at)))
        return ArrangedRow(placement.at, history, said, is_its_own=placement.is_sure or not history.checked)

    def _checked_cells(self, history: RowHistory, shape: Shape) -> dict[str, Values]:
        if not history.checked:
            return {}
        (table, stored), said = history.checked, {}
        version = version_of(stored)
        for name in (NAME, *(("",) if table.kind == "record" else table.columns)):
            column = shape.column_for(name, table.corner)
            if column is None and not shape.planned and name in version:
                shape.columns.append(column := name)
            if column is not None and (name != NAME or name in version):
                said[column] = version.get(name, ())
        if table.parent and stored.parent is not None and (check := self._history.check):
            parents = next((own.rows for own in check.tables if own.name == table.parent), [])
            if stored.parent < len(parents):
                said[PARENT] = (parents[stored.parent].handle,)
        return said

    def _column(self, name: str, history: RowHistory, placement: Placement, shape: Shape) -> str | None:
        table = placement.table
        column = shape.column_for(name, table.corner if table else "")
        was_the_methods = (
            table is not None and name in table.columns and not (history.added or history.checked)
        )
        if column is None and not (shape.planned or was_the_methods) and name not in ("", NAME, PARENT):
            shape.columns.append(column := name)
        return column

    def _finds_parent(self, row: ArrangedRow, shape: Shape, stored: list[StoredRow]) -> bool:
        """A row goes with its parent."""
        if not shape.parent:
            return True
        home = None if row.at is None else stored[row.at].parent
        handle = row.said[PARENT][0] if PARENT in row.said else None
        if handle and (parent := self._parent_called(handle, shape)):
            row.parent = parent
            return True
        history = row.history
        if history and handle and handle not in self._taken_out:
            row.said.pop(PARENT)
            if row.at is None and not history.checked:
                self._unplace(history, PARENT_GONE)
                return False
            if PARENT in history.cells:
                self.unplaced.append(Unplaced(history.cells[PARENT], PARENT_GONE, history, shape))
            handle = None
        if not handle:
            row.parent = self._by_position.get((shape.parent, home))
            if row.parent or home is None or (history and history.checked):
                return True
        if history:
            self._taken_out.add(history.handle)
        return False

    def _parent_called(self, handle: str, shape: Shape) -> ArrangedRow | None:
        placement = self._placements.get(handle)
        is_in_place = placement and placement.shape and placement.shape.name == shape.parent
        return self._shown.get(handle) if is_in_place else None

    def _unplace(self, row: RowHistory, reason: str) -> None:
        placement = self._placements[row.handle]
        self.unplaced += [
            Unplaced(change, reason, row, placement.shape, placement.candidates) for change in row.changes
        ]


def _only(at: int | None) -> tuple[int, ...]:
    return () if at is None else (at,)
