"""One table with its corrections: a finding for each value, marked where a user vouches for it."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy

from msgspec.structs import replace

from harness.corrections.arranging import ArrangedRow
from harness.corrections.left_out import as_stored, left_out_rows, take_likest
from harness.corrections.shapes import NAME, PARENT, Shape, version_of
from harness.runs.corrections import Change, Values
from strategies.evidence.grounding import Grounding
from strategies.evidence.locating import Locator
from strategies.evidence.risk import LEFT_EMPTY, LEFT_OUT, not_clear
from strategies.tables.findings import Finding, FoundTable, Origin
from strategies.tables.links import labels
from strategies.tables.rows import WHOLE_DOCUMENT

NEW_COLUMN = "the column came after the check, and the answer has no sure match for this row"
_UNKNOWN_RISK = 0.5
_ByColumn = defaultdict[str, list[Finding]]


class Rewritten:
    def __init__(self, shape: Shape, disputed: Sequence[Finding], grounding: Grounding) -> None:
        self.shape, self._grounding = shape, grounding
        self.table = FoundTable(
            name=shape.found.name if shape.found else shape.name,
            kind=shape.kind,
            corner=shape.found.corner if shape.found else shape.corner,
            rows=(),
            columns=(),
            cells=[],
        )
        self.disputed: list[Finding] = []
        self.blanks: list[Finding] = []
        self.names: list[Finding] = []
        self.positions: dict[ArrangedRow, int] = {}
        self.misfits: list[str] = []
        """A sentence for each value of a user's that is not of its column's type."""
        self._own = defaultdict[int | None, _ByColumn](lambda: defaultdict(list))
        self._offered = defaultdict[int | None, list[Finding]](list)
        for finding in shape.found.cells if shape.found else ():
            self._own[finding.at][finding.column].append(finding)
        for finding in disputed:
            self._offered[finding.at].append(finding)
        self._doubted = {name.at: name for name in shape.found.doubtful_names} if shape.found else {}
        self._left_out = left_out_rows(disputed, shape)
        self._names: list[str] = []
        self._parents: list[int | None] = []

    def add(
        self, row: ArrangedRow, parent: "Rewritten | None", new_columns: Sequence[str], is_closed: bool
    ) -> None:
        """`new_columns` came after the document was checked."""
        shape, said = self.shape, row.said
        own = self._own[row.at] if row.at is not None else defaultdict(list)
        offered = self._offered[row.at] if row.at is not None else self._taken_up(row)
        # A one-row table gets its row only with a value.
        is_there = row.at is not None or not shape.is_one_row or any(said.values())
        at = len(self._names) if is_there else None
        name, first = self._name(row, at), len(self.table.cells)
        for column in dict.fromkeys([*shape.columns, *own, *said]):
            if column in said and column not in (NAME, PARENT):
                self._add_said(Finding(name, column, "", 0.0, at), said[column], own[column], offered, row)
            elif column != shape.link and row.is_its_own and (shape.planned or not is_closed):
                self.table.cells += [replace(finding, row=name, at=at) for finding in own[column]]
        self._locate(name, self.table.cells[first:])
        for finding in offered if shape.planned or not is_closed else ():
            is_a_name = not finding.column and shape.kind == "matrix"
            if finding.column not in said and not is_a_name and row.is_its_own:
                flags = tuple(LEFT_EMPTY if flag == LEFT_OUT else flag for flag in finding.flags)
                self.disputed.append(
                    replace(finding, row=name, at=at, flags=flags if is_there else finding.flags)
                )
        if (
            row.history
            and row.history.checked
            and not shape.is_one_row
            and (row.at is None or not row.is_its_own)
        ):
            unknown = (column for column in new_columns if column not in said)
            self.disputed += [
                Finding(name, c, "", 0.0, at, risk=_UNKNOWN_RISK, flags=(NEW_COLUMN,)) for c in unknown
            ]
        if at is not None:
            self.positions[row] = at
            self._names.append(name)
            self._parents.append(parent.positions.get(row.parent) if parent and row.parent else None)

    def _taken_up(self, row: ArrangedRow) -> list[Finding]:
        """What samples offered for a row that the method lacks."""
        if self.shape.is_one_row:
            offered, self._left_out = self._offered[None], []
            return offered
        added = row.history.added if row.history else None
        version = version_of(added.offered) if added and added.offered else row.said
        return take_likest(self._left_out, version, self.shape)

    def _name(self, row: ArrangedRow, at: int | None) -> str:
        found = self.shape.found
        was = found.rows[row.at] if found and row.at is not None else ""
        if NAME not in row.said:
            if doubt := self._doubted.get(row.at):
                self.table.doubtful_names.append(replace(doubt, at=at))
            return WHOLE_DOCUMENT if self.shape.single else was
        name = "".join(self._written(NAME, row.said[NAME], (was,)))
        finding = Finding(name, self.shape.corner, name, 0.0, at, risk=0.0)
        self.names.append(_marked(finding, (was,), (name,)))
        return name

    def _written(self, column: str, values: Values, own: Values) -> Values:
        """The column's type may have changed since."""
        if (planned := self.shape.fields.get(column)) is None:
            return values
        source = self._grounding.source
        return tuple(v if v in own else planned.canonical(v, source) or v for v in values)

    def _add_said(
        self, blank: Finding, said: Values, own: list[Finding], offered: list[Finding], row: ArrangedRow
    ) -> None:
        was = tuple(finding.value for finding in own)
        values = self._written(blank.column, said, was)
        known = [*own, *(finding for finding in offered if finding.column == blank.column and finding.value)]
        if not values:
            # A check vouches for every blank, and marks only those that the method has a value for.
            if own or (
                row.history and any(self.shape.column_for(c) == blank.column for c in row.history.cells)
            ):
                blank.rivals, blank.risk = {finding.value: finding.support for finding in known}, 0.0
                self.blanks.append(_marked(blank, was, ()))
            return
        unused = defaultdict[str, list[Finding]](list)
        for finding in reversed(known):
            unused[finding.value].append(finding)
        for value in values:
            same = unused[value].pop() if unused[value] else self._typed(blank, value, known)
            flags = tuple(flag for flag in same.flags if flag not in (LEFT_EMPTY, LEFT_OUT))
            finding = replace(same, row=blank.row, at=blank.at, risk=0.0, flags=flags)
            self.table.cells.append(_marked(finding, was, values))

    def _typed(self, blank: Finding, value: str, known: list[Finding]) -> Finding:
        """For a value that the method did not choose."""
        finding, column = replace(blank, value=value), self.shape.fields.get(blank.column)
        if not (column and column.many):
            for other in known:
                finding.rivals = finding.rivals | {other.value: other.support} | other.rivals
            finding.support = finding.rivals.pop(value, 0.0)
        if column and column.canonical(value, self._grounding.source) is None:
            finding.flags = (not_clear(column),)
            self.misfits.append(
                f"{self.shape.name}.{column.name} was set to {value[:40]!r}, {not_clear(column)}"
            )
        return finding

    def _locate(self, name: str, cells: list[Finding]) -> None:
        """A typed value's passage: on its row's own line, if the text has one."""
        if not (
            typed := [finding for finding in cells if finding.origin == "corrected" and not finding.passage]
        ):
            return
        grounding, is_a_row = self._grounding, not self.shape.is_one_row and self.shape.kind == "matrix"
        lines = grounding.lines_with((name, tuple(own.cell for own in cells))) if is_a_row else frozenset()
        locator = Locator(grounding, [name] if is_a_row and name else [], self.shape.columns)
        for finding in typed:
            found = locator.locate(
                finding.cell, self.shape.fields.get(finding.column), min(lines, default=None)
            )
            finding.mention, finding.passage = found.mention, found.passage
            if found.mention and "\f" in grounding.text:
                finding.page = grounding.passages.page_of(found.mention[0])

    def finish(self, parent: "Rewritten | None", left_out: Sequence[Change], is_closed: bool) -> None:
        shape, table, found = self.shape, self.table, self.shape.found
        for change in left_out:
            self._leave_out(change)
        if not is_closed:
            self.disputed += [copy(finding) for row in self._left_out for finding in row]
        table.rows = tuple(self._names)
        used = {finding.column for finding in table.cells}
        is_kept = shape.planned or not is_closed
        table.columns = tuple(column for column in shape.columns if is_kept or column in used) or tuple(
            shape.columns
        )
        if found:
            table.gold, table.unplaced = found.gold, [] if is_closed else found.unplaced
        if shape.link:
            table.parents, table.columns = tuple(self._parents), (shape.link, *table.columns)
            self._link(shape.link, parent)

    def _leave_out(self, change: Change) -> None:
        offered = change.offered
        stored = [as_stored(row, self.shape) for row in self._left_out]
        if offered is not None and offered in stored:
            self._left_out.pop(stored.index(offered))
        elif change.old:
            return  # no sample offers it any longer
        blank = Finding(offered.name if offered else "", change.column, "", 0.0, risk=0.0)
        self.blanks.append(_marked(blank, (), ()))

    def _link(self, link: str, parent: "Rewritten | None") -> None:
        """Labels follow the parents' corrected values."""
        names = labels(parent.table.as_rows().rows, parent.shape.link) if parent else []
        cells = self.table.by_row()
        for row, at in self.positions.items():
            if (home := self._parents[at]) is None or row.parent is None:
                continue
            found, own = self.shape.found, self._own[row.at][link] if row.at is not None else []
            label = Finding(self._names[at], link, names[home], 0.0, at)
            finding = replace(own[0], row=label.row, value=label.value, at=at) if own else label
            if PARENT in row.said:
                has_stayed = found and own and found.parents[row.at or 0] == row.parent.at
                was = (finding.value,) if has_stayed else tuple(one.value for one in own)
                finding = _marked(replace(finding, risk=0.0), was, (finding.value,))
            cells[at].append(finding)
        self.table.cells = [finding for row in cells for finding in row]


def _marked(finding: Finding, was: Values, values: Values) -> Finding:
    origin: Origin = "confirmed" if was == values else "corrected"
    finding.origin = origin
    if origin == "corrected":
        finding.was, finding.verdict = "\n".join(was), None  # verdicts are on the method's values
    return finding
