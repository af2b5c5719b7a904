"""The ballot of a table under a nested schema: child rows vote under their parent, and lists by member."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from strategies.tables.ballot import Ballot, Line, Seat
from strategies.tables.findings import Finding
from strategies.tables.late_columns import line_up_without
from strategies.tables.likeness import Draft, Text
from strategies.tables.line_up import LineUp
from strategies.tables.order import merged_order
from strategies.tables.rows import Rows
from strategies.tables.schema import Schema, TableSchema

_SEPARATOR = re.compile(r", |; ?")


def nested_ballots(
    groups: Sequence[Sequence[Rows]], text: Text, schema: Schema, added: Sequence[Mapping[str, list[str]]]
) -> list[Ballot]:
    """In the schema's order, so that a parent stands before its children."""
    by_name = {next(rows.name for rows in group if not rows.is_empty): group for group in groups}
    ballots: dict[str | None, NestedBallot] = {}
    for table in schema.tables:
        if table.name in by_name:
            late = {column for own in added for column in own.get(table.name, ())}
            parent = ballots.get(table.parent)
            ballots[table.name] = NestedBallot(by_name[table.name], text, table, parent, late)
    return list(ballots.values())


class NestedBallot(Ballot):
    def __init__(
        self,
        samples: Sequence[Rows],
        text: Text,
        table: TableSchema,
        parent: "NestedBallot | None",
        late: set[str],
    ) -> None:
        super().__init__(samples, text)
        self.table, self.parent, self._late = table, parent, late
        self._lists = {column.name for column in table.columns if column.many}

    def with_samples(self, samples: Sequence[Rows], parent: "NestedBallot | None") -> "NestedBallot":
        """For the same rows in another spelling."""
        return NestedBallot(samples, self.text, self.table, parent, self._late)

    @cached_property
    def line_up(self) -> LineUp:
        """Rows under different parents are never one, however alike they are."""
        if not self.parent:
            return line_up_without(self._late, self.samples, self.text)
        drafts: list[Draft] = []
        positions = [[0] * len(rows.rows) for rows in self.samples]
        for family in self._families.values():
            parts = [self._part(sample, family) for sample in range(len(self.samples))]
            own = line_up_without(self._late, parts, self.text)
            for sample, rows in family.items():
                for at, position in zip(rows, own.positions(sample), strict=True):
                    positions[sample][at] = len(drafts) + position
            drafts += own.drafts
        return LineUp(drafts, positions, {at: at for at in range(len(drafts))}, {}, False)

    @cached_property
    def parent_of(self) -> dict[Line | None, Line | None]:
        """For each line, its line on the parent's ballot."""
        lines = [self.lines_of(sample) for sample in range(len(self.samples))]
        return {
            lines[sample][at]: parent
            for parent, family in self._families.items()
            for sample, rows in family.items()
            for at in rows
        }

    @cached_property
    def seats_of(self) -> dict[Line, list[Seat]]:
        return {
            line: [seat for seat in self._count(line) if seat.column not in self._lists] + self._members(line)
            for line in self.lines
        }

    def unplaced(self, drawn: int) -> list[Finding]:
        """The values without a place in the schema that at least half of the samples have."""
        votes = Counter(stray for rows in self.samples for stray in dict.fromkeys(rows.unplaced))
        n = len(self.samples)
        return [Finding("", *stray, count / drawn) for stray, count in votes.items() if 2 * count >= n]

    @cached_property
    def _families(self) -> dict[Line | None, dict[int, list[int]]]:
        """For each line of the parent, the positions of each sample's rows under it."""
        families: defaultdict[Line | None, dict[int, list[int]]] = defaultdict(dict)
        for sample, rows in enumerate(self.samples if self.parent else ()):
            lines = self.parent.lines_of(sample) if self.parent else []
            for at, position in enumerate(rows.parents):
                families[None if position is None else lines[position]].setdefault(sample, []).append(at)
        return families

    def _part(self, sample: int, family: dict[int, list[int]]) -> Rows:
        rows = self.samples[sample]
        return rows.with_rows(rows.columns, tuple(rows.rows[at] for at in family.get(sample, ())))

    def _members(self, line: Line) -> list[Seat]:
        """A seat for each member of each list, in the samples' order. A repeat is a member of its own."""
        seats: list[Seat] = []
        for column in sorted(self._lists.intersection(line.draft.values)):
            written = [
                ([v for _, c, v in row[1] if c == column], voters) for _, row, voters in line.draft.written
            ]
            lists = [(_numbered(_parted(members, written)), voters) for members, voters in written]
            by_copy: defaultdict[int, dict[str, int]] = defaultdict(dict)
            for members, voters in lists:
                for value, copy in members:
                    by_copy[copy][value] = by_copy[copy].get(value, 0) | voters
            seat_of = {}
            for copy, values in by_copy.items():
                for option in self._options(values):
                    seat = Seat(line, column, [option], option.voters)
                    seat_of.update({(spelling, copy): seat for spelling in option.spellings})
            seats += merged_order(
                map(seat_of.__getitem__, members)
                for members, voters in lists
                for _ in range(voters.bit_count())
            )
        return seats


def _parted(members: list[str], written: list[tuple[list[str], int]]) -> list[str]:
    """One "red, green" is two members if at least as many samples list those apart."""
    if len(members) != 1 or len(parts := _SEPARATOR.split(members[0])) == 1:
        return members
    joined = sum(own.bit_count() for others, own in written if others == members)
    apart = sum(own.bit_count() for others, own in written if len(set(parts).intersection(others)) > 1)
    return parts if apart >= joined else members


def _numbered(values: list[str]) -> list[tuple[str, int]]:
    copies, members = Counter[str](), []
    for value in values:
        members.append((value, copies[value]))
        copies[value] += 1
    return members
