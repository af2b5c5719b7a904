"""A prediction with a document's corrections."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from harness.corrections.arranging import Arrangement, Unplaced
from harness.corrections.history import History
from harness.corrections.placing import Answers, place_rows
from harness.corrections.rewriting import Rewritten
from harness.corrections.shapes import NAME, PARENT, Shape, shape_for, shapes_of
from harness.runs.records import Conflict, Prediction, RowSource, Status, Uncorrected
from strategies.evidence.grounding import Grounding
from strategies.tables.findings import Finding
from strategies.tables.schema import Schema

TEXT_CHANGED = "the document's text has changed"
_BY_HAND = "the method has no answer, and what was filled in is not checked"
_NAMED = 3


def applied(
    text: str, now: str, own: Prediction, by_text: dict[str, History], answers: Answers, schema: Schema | None
) -> Prediction:
    """`now` is the text's hash. `own` is the method's, and stays as it is."""
    grounding = Grounding(text)
    history, shapes = by_text.get(now, History()), shapes_of(own.tables, schema)
    arrangement = Arrangement(history, list(shapes), place_rows(history, answers, shapes, grounding))
    tables = rewritten(arrangement, history, own.disputed, grounding)
    conflicts = [_conflict(str(own.id), one, history, tables) for one in arrangement.unplaced]
    for earlier in (other for key, other in by_text.items() if key != now):
        placements = place_rows(earlier, answers, shapes, grounding)
        for one in all_unplaced(earlier, TEXT_CHANGED):
            if one.row and (placement := placements.get(one.row.handle)):
                one.shape = placement.shape
                one.candidates = placement.candidates if placement.at is None else (placement.at,)
            conflicts.append(_conflict(str(own.id), one, earlier, tables))
    if not (conflicts or history.check or history.left_out or any(True for _ in all_unplaced(history, ""))):
        return own

    def gathered(part: str) -> list[tuple[str, Finding]]:
        return [(table.table.name, finding) for table in tables.values() for finding in getattr(table, part)]

    known = {table.table.name for table in tables.values()}
    since_check = [column for shape in arrangement.shapes for column in arrangement.new_columns(shape)]
    prediction = replace(
        own,
        tables=[table.table for table in tables.values() if table.table.rows],
        disputed=gathered("disputed")
        + [one for one in own.disputed if one[0] not in known and not history.check],
        blanks=gathered("blanks"),
        names=gathered("names"),
        removed=arrangement.removed,
        checked=history.check is not None and not since_check,
        since_check=since_check,
        conflicts=conflicts,
        uncorrected=Uncorrected(
            tables=own.tables,
            disputed=own.disputed,
            status=own.status,
            reason=own.reason,
            sources={shape.name: _sources(table) for shape, table in tables.items()},
        ),
    )
    doubts = [misfit for table in tables.values() for misfit in table.misfits][:_NAMED]
    _set_status(prediction, own, doubts, schema, grounding)
    return prediction


def rewritten(
    arrangement: Arrangement, history: History, disputed: Sequence[tuple[str, Finding]], grounding: Grounding
) -> dict[Shape, Rewritten]:
    tables: dict[Shape, Rewritten] = {}
    for shape in arrangement.shapes:
        table = Rewritten(shape, [finding for name, finding in disputed if name == shape.name], grounding)
        parent = next((other for other in tables.values() if other.shape.name == shape.parent), None)
        is_closed = shape in arrangement.checked or (history.check is not None and not shape.planned)
        new_columns = arrangement.new_columns(shape)
        for row in arrangement.rows[shape]:
            table.add(row, parent, new_columns, is_closed)
        left_out = [own for own in history.left_out if shape_for(own.table, [], arrangement.shapes) is shape]
        table.finish(parent, left_out, is_closed)
        tables[shape] = table
    return tables


def _sources(table: Rewritten) -> list[RowSource]:
    return [RowSource(row.at, row.history.handle if row.history else None) for row in table.positions]


def all_unplaced(history: History, reason: str) -> Iterator[Unplaced]:
    for row in history.rows.values():
        yield from (Unplaced(change, reason, row) for change in (*row.changes, *row.too_late))
    if history.check:
        yield Unplaced(history.check, reason)


def conflicts_of(document: str, by_text: dict[str, History], reason: str) -> list[Conflict]:
    """All its corrections, where there is nothing to apply them to."""
    return [
        _conflict(document, one, history, {})
        for history in by_text.values()
        for one in all_unplaced(history, reason)
    ]


def _conflict(document: str, one: Unplaced, history: History, tables: dict[Shape, Rewritten]) -> Conflict:
    change, table = one.change, tables.get(one.shape) if one.shape else None
    shown = {row.at: at for row, at in table.positions.items()} if table and one.candidates else {}
    kind: Any = change.kind
    conflict = Conflict(
        id=change.id,
        document=document,
        kind=kind,
        reason=one.reason,
        table=one.shape.name if one.shape else change.table,
        row=change.row,
        column=change.column,
        old=change.old,
        new=() if change.kind == "move" else change.new,
        time=history.times[change.id],
        candidates=tuple(shown[at] for at in one.candidates if at in shown),
    )
    if change.kind == "add_row" and one.row:
        cells = {column: own.new for column, own in one.row.cells.items() if own.new and column != PARENT}
        conflict.new, conflict.cells = cells.pop(NAME, ()), cells
    return conflict


def _set_status(
    prediction: Prediction, own: Prediction, doubts: list[str], schema: Schema | None, grounding: Grounding
) -> None:
    """The method's doubts stand until the document is checked. Those of the schema's checks are made anew."""
    reason = own.reason
    if schema and schema.checks:
        from harness.corrections.rechecking import recheck, without_failed_checks

        reason = without_failed_checks(own, schema, grounding)
        if prediction.tables or prediction.checked or own.status not in ("failed", "pending"):
            doubts += recheck(prediction, schema, grounding)
    status: Status = "ok" if prediction.tables else "empty"
    if prediction.checked:
        reason = None
    elif own.status == "pending" or (own.status == "failed" and (own.tables or not prediction.tables)):
        status = own.status
    elif own.status == "failed":
        doubts.insert(0, _BY_HAND)
    prediction.reason = "; ".join(filter(None, [reason, *doubts])) or None
    prediction.status = "unsure" if prediction.reason and status in ("ok", "empty") else status
