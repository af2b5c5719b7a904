"""The lasting names of rows."""

from harness.corrections.history import History
from harness.corrections.shapes import Shape
from harness.runs.corrections import Action, StoredRow, StoredTable
from harness.runs.records import Prediction, RowSource

ONLY = "only:"
"""Starts the handle of a one-row table's row, which is the same whether the method has that or not."""


class Handles:
    """Gives the rows of what was shown their lasting names, and notes in the action where those are."""

    def __init__(self, action: Action, history: History) -> None:
        self._action, self._history = action, history
        # What was shown may be older than the last action on a row.
        self._known = {
            row.seen[action.answer]: handle
            for handle, row in history.rows.items()
            if action.answer in row.seen
        }

    def of(self, shown: Prediction, shape: Shape, at: int | None) -> str:
        source = RowSource(at)
        if shown.uncorrected and at is not None:
            source = shown.uncorrected.sources[shape.name][at]
        place, handle = (shape.name, source.at), self.peek(source, shape)
        row = self._history.rows.get(handle)
        is_astray = row is not None and source.at is None and not (row.added or shape.is_one_row)
        if not is_astray and (row is None or list(row.seen.items())[-1:] != [(self._action.answer, place)]):
            self._action.rows[handle] = place
        return handle

    def peek(self, source: RowSource, shape: Shape) -> str:
        """Notes nothing."""
        known = ONLY + shape.name if shape.is_one_row else self._known.get((shape.name, source.at))
        return source.handle or known or f"{self._action.answer[:8]}:{shape.name}:{source.at}"

    def all_of(self, shown: Prediction, shapes: list[Shape]) -> list[StoredTable]:
        """The whole tables, for a check."""
        tables = [shape.stored() for shape in shapes]
        for shape, table in zip(shapes, tables, strict=True):
            for at, row in enumerate(table.rows):
                row.handle = self.of(shown, shape, at)
            if shape.is_one_row and not table.rows:  # its blanks are checked too
                table.rows = [StoredRow(handle=self.of(shown, shape, None))]
        return tables

    def renew(self, shown: Prediction, shapes: list[Shape]) -> None:
        """What a user has seen on a row stays on that row."""
        for shape in shapes:
            sources = shown.uncorrected.sources.get(shape.name, []) if shown.uncorrected else []
            for at, source in enumerate(sources):
                if source.handle:
                    self.of(shown, shape, at)
