"""A document's selected tables, as checks look at them and change them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from strategies.evidence.grounding import Grounding
from strategies.selectors.choosing import Choice
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.rows import WHOLE_DOCUMENT
from strategies.tables.schema import Column, Schema
from strategies.tables.schema_checks import BY_A_CHECK, Place

FAILS = "fails a check"
"""What the flag of a failed check starts with."""
_Index = dict[tuple[str, int | None], list[Finding]]


class Selected:
    def __init__(self, choices: Sequence[Choice], schema: Schema, grounding: Grounding, drawn: int) -> None:
        self.schema, self.grounding, self.drawn = schema, grounding, drawn
        self.failures = Counter[str]()
        """How often each check failed."""
        self.lacking: list[tuple[str, Finding]] = []
        """By table name, a blank for each failure that has no cell to show it."""
        self._choices = {choice.found.name: choice for choice in choices}
        self._tables = {choice.found.name: (choice.found, choice.disputed) for choice in choices}
        self._indexes: dict[str, tuple[_Index, _Index]] = {}
        self._changed: set[str] = set()

    def choices(self) -> list[Choice]:
        """As they are now."""
        return [self._tidied(own) if name in self._changed else own for name, own in self._choices.items()]

    def _tidied(self, choice: Choice) -> Choice:
        found = choice.found
        order = {column.name: at for at, column in enumerate(self.schema.named[found.name].columns)}
        found.columns = tuple(order)
        found.cells.sort(key=lambda finding: (finding.at, order.get(finding.column, 0)))
        return replace(choice, table=found.table)

    def found(self, table: str) -> FoundTable:
        if table in self._tables:
            return self._tables[table][0]
        return FoundTable(name=table, kind="matrix", corner="", rows=(), columns=(), cells=[])

    def rows(self, table: str) -> list[int | None]:
        """Their positions. None stands for the row of a table that has one, where nothing was found."""
        positions: list[int | None] = list(range(len(self.found(table).rows)))
        return positions or ([None] if self.schema.named[table].has_one_row else [])

    def column(self, place: Place) -> Column:
        return next(field for field in self.schema.named[place.table].fields if field.name == place.column)

    def values(self, place: Place, at: int | None) -> list[Finding]:
        """Those of one cell. A row's name counts as the value of the key."""
        return self._indexed(place.table)[0].get((place.column, at), [])

    def offered(self, place: Place, at: int | None) -> list[Finding]:
        """What some samples have for a cell and the selector left out."""
        return self._indexed(place.table)[1].get((place.column, at), [])

    def owner(self, table: str, at: int | None, ancestor: str) -> int | None:
        """The row of `ancestor` that a row belongs to, or is."""
        while table != ancestor and at is not None:
            at, table = self.found(table).parents[at], self.schema.named[table].parent or ancestor
        return at

    def is_stated(self, place: Place, value: str) -> bool:
        return bool(self.grounding.places(value, self.column(place)))

    def fail(self, check: str, how: str, table: str, findings: Iterable[Finding]) -> None:
        """Flags values. `check` is what the document's status says."""
        self.failures[check] += 1
        self.flag(how, table, findings)

    def flag(self, how: str, table: str, findings: Iterable[Finding]) -> None:
        planned = self.schema.named[table]
        for finding in findings:
            shown = [finding]
            if planned.key and finding.column == planned.key.name:
                shown = [
                    own for c in planned.columns for own in self.values(Place(table, c.name), finding.at)
                ]
            for own in shown:
                own.flags += (f"{FAILS}: {how}",)

    def lack(self, check: str, table: str, at: int | None, column: str) -> None:
        """Flags a blank."""
        self.failures[check] += 1
        row = self.found(table).rows[at] if at is not None else WHOLE_DOCUMENT if column else ""
        if not (blanks := self.offered(Place(table, column), at)):
            blanks = [Finding(row, column, "", 0.0, at)]
            self.lacking.append((table, blanks[0]))
        for blank in blanks:
            blank.flags += (f"{FAILS}: {check}",)

    def prefer(self, table: str, finding: Finding, value: str, why: str) -> None:
        """Gives a finding one of its rivals as its value."""
        if value == finding.value:
            return
        rivals = {finding.value: finding.support} | finding.rivals
        finding.flags += (f"chosen over {finding.value[:60]}{BY_A_CHECK}{why}",)
        finding.value, finding.support, finding.rivals = value, rivals.pop(value), rivals
        finding.as_written = finding.probability = finding.citation = None
        finding.spellings, finding.cited_elsewhere = {}, 0.0
        self._changed.add(table)

    def fill(self, place: Place, offered: Finding, value: str, why: str) -> None:
        """Takes one of the `offered` into the table."""
        choice, (cells, blanks) = self._choices[place.table], self._indexed(place.table)
        found, key = choice.found, (place.column, offered.at)
        self.prefer(place.table, offered, value, why)
        blanks[key] = [other for other in blanks[key] if other is not offered]
        choice.disputed[:] = [other for other in choice.disputed if other is not offered]
        if offered.at is None:  # the one row of a table that was left empty
            found.rows = (WHOLE_DOCUMENT,)
            for finding in (offered, *choice.disputed):
                finding.at = 0
            del self._indexes[place.table]
        offered.flags += (f"filled in{BY_A_CHECK}{why}",)
        found.cells.append(offered)
        cells.setdefault(key, []).append(offered)
        self._changed.add(place.table)

    def choice(self, table: str) -> Choice | None:
        return self._choices.get(table)

    def put(self, choice: Choice) -> None:
        """In place of the table of that name."""
        self._choices[choice.found.name] = choice
        self.add(choice.found, choice.disputed)
        self._changed.add(choice.found.name)

    def add(self, found: FoundTable, disputed: list[Finding]) -> None:
        """A table without a choice can be flagged, but not changed."""
        self._tables[found.name] = found, disputed
        self._indexes.pop(found.name, None)

    def _indexed(self, table: str) -> tuple[_Index, _Index]:
        if table not in self._indexes:
            found, key = self.found(table), self.schema.named[table].key
            names = [Finding(n, key.name, n, 1.0, at) for at, n in enumerate(found.rows) if n] if key else []
            self._indexes[table] = (
                _by_cell([*names, *found.cells]),
                _by_cell(self._tables[table][1] if table in self._tables else []),
            )
        return self._indexes[table]


def _by_cell(findings: list[Finding]) -> _Index:
    index: _Index = defaultdict(list)
    for finding in findings:
        index[finding.column, finding.at].append(finding)
    return index
