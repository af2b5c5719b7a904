"""The edits that make a conflict's correction anew, where the user says that it belongs."""

from harness.corrections.edits import AddRow, Edit, RemoveRow, RenameRow, SetCell, Settle
from harness.corrections.shapes import Shape, shape_for
from harness.runs.records import Conflict
from metrics.errors import InputError, require


def anew(conflict: Conflict, edit: Settle, shapes: list[Shape]) -> list[Edit]:
    """None for a check, which is made anew of the document as it is now."""
    table, at, name = conflict.table, edit.at, "".join(conflict.new)
    if conflict.kind == "check":
        return []
    require(conflict.kind != "move", f"drop it, and set {conflict.column} anew")
    shape = shape_for(table, [], shapes)
    if conflict.kind == "add_row" and at is None:
        return [AddRow(table, name, conflict.cells, edit.parent)]
    if at is None and not (shape and shape.is_one_row and conflict.kind in ("set", "confirm")):
        raise InputError(f"choose the row of {table} that it is for")
    if at is None or conflict.kind in ("set", "confirm"):
        return [SetCell(table, at, edit.column or conflict.column, conflict.new)]
    if conflict.kind == "remove_row":
        return [RemoveRow(table, at)]
    cells: list[Edit] = [SetCell(table, at, column, values) for column, values in conflict.cells.items()]
    return [RenameRow(table, at, name), *cells] if name or conflict.kind == "rename" else cells
