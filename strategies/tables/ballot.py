"""The samples of one table, lined up, with the votes for each value."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from msgspec import Struct

from metrics.table import Cell
from strategies.tables.likeness import Draft, Text
from strategies.tables.line_up import LineUp, line_up, line_up_columns
from strategies.tables.merging import earliest, voters_of
from strategies.tables.names import core_words, is_number, spelt_alike
from strategies.tables.rows import Rows

DISCOUNT = 0.6
"""Votes to take off each value: one that few samples give is right less often than their share says."""
_MOST_COMPARED = 8


class Option(Struct, eq=False, gc=False):
    """A value that a seat may get."""

    value: str
    """In its commonest spelling."""
    voters: int
    spellings: dict[str, int]
    """With their voters."""

    @property
    def votes(self) -> int:
        return self.voters.bit_count()


class Seat(Struct, eq=False, gc=False):
    """Room for one value in a cell. Where samples give a cell several values, it has several seats."""

    line: "Line"
    column: str
    options: list[Option]
    """The strongest first. No sample votes for two."""
    voters: int


@dataclass(eq=False, slots=True)
class Line:
    """One row, as all samples have it."""

    name: str
    names: dict[str, int]
    """What samples call it, with their voters."""
    votes: int
    draft: Draft = field(repr=False)


class Ballot:
    """Nothing is counted until it is asked for. All `voters` are numbers with a bit for each sample."""

    def __init__(self, samples: Sequence[Rows], text: Text) -> None:
        self.samples, self.text = samples, text

    @cached_property
    def model(self) -> Rows:
        """The first sample with the commonest name, to lend a built table its name and kind."""
        if len({rows.name for rows in self.samples}) == 1:
            return next((rows for rows in self.samples if not rows.is_empty), self.samples[0])
        present = [rows for rows in self.samples if not rows.is_empty] or self.samples
        name = Counter([rows.name for rows in present]).most_common(1)[0][0]
        return next(rows for rows in present if rows.name == name)

    @cached_property
    def line_up(self) -> LineUp:
        return line_up(self.samples, self.text)

    @cached_property
    def column_voters(self) -> dict[str, int]:
        return voters_of([rows.columns for rows in self.samples])

    @cached_property
    def columns(self) -> dict[str, str]:
        """For each column that a sample has, the one that it counts as."""
        return line_up_columns(self.samples, self.column_voters, self.line_up.drafts)

    @cached_property
    def lines(self) -> list[Line]:
        return list(map(self._line, self.line_up.drafts))

    @cached_property
    def seats_of(self) -> dict[Line, list[Seat]]:
        return {line: self._count(line) for line in self.lines}

    @cached_property
    def seats(self) -> list[Seat]:
        return list(chain.from_iterable(self.seats_of.values()))

    def lines_of(self, sample: int) -> list[Line]:
        """The line of each of a sample's rows."""
        return list(map(self.lines.__getitem__, self.line_up.positions(sample)))

    def options(self) -> Iterator[tuple[Seat, Option]]:
        return ((seat, option) for seat in self.seats for option in seat.options)

    def having(self, cells: Collection[Cell]) -> set[Cell]:
        """Those that some sample had, as written or once lined up."""
        wanted: dict[str, set[str]] = {}
        for row, column, _ in cells:
            wanted.setdefault(row, set()).add(column)
        found = set[Cell]()
        for line, seats in self.seats_of.items():
            if wanted.keys().isdisjoint(line.names):
                continue
            for name, voters in line.names.items():
                for column in wanted.get(name, ()):
                    values = line.draft.values.get(column, {})
                    found.update([(name, column, value) for value in values if values[value] & voters])
            for seat in seats:
                if seat.column in wanted.get(line.name, ()):
                    found.update([(line.name, seat.column, option.value) for option in seat.options])
        return found.intersection(cells)

    def leader(self, seat: Seat) -> Option:
        """The strongest value. The text breaks a tie between numbers, and any tie in a text with lines."""
        first = seat.options[0]
        if len(seat.options) == 1 or seat.options[1].voters.bit_count() < first.voters.bit_count():
            return first
        if not (self.text.has_lines or is_number(first.value)):
            return first
        tied = [option for option in seat.options[:_MOST_COMPARED] if option.votes == first.votes]
        return next((option for option in tied if len(tied) > 1 and self.text.states(option.value)), first)

    def as_written(self, seat: Seat, option: Option, cell: Cell) -> int:
        """The voters for an option that spell its row, column and value as this cell does."""
        row, column, value = cell
        return option.spellings[value] & seat.line.names.get(row, 0) & self.column_voters.get(column, -1)

    def _line(self, draft: Draft) -> Line:
        name = draft.copy_of[0] if draft.copy_of else self._commonest(draft.names)
        return Line(name, draft.names, draft.voters.bit_count(), draft)

    def _count(self, line: Line) -> list[Seat]:
        by_column: dict[str, dict[str, int]] = {}
        columns = self.columns
        for written, values in line.draft.values.items():
            column = columns.get(written, written)
            if column in by_column:
                merged = by_column[column] = by_column[column].copy()
                for value, voters in values.items():
                    merged[value] = merged.get(value, 0) | voters
            else:
                by_column[column] = values
        seats = []
        for column, values in by_column.items():
            if len(values) == 1:
                ((value, voters),) = values.items()
                seats.append(Seat(line, column, [Option(value, voters, values)], voters))
            else:
                seats += _seats(line, column, self._options(values))
        if line.draft.copy_of:
            _put_first(seats, {(columns[column], value) for _, column, value in line.draft.copy_of[1]})
        return seats

    def _options(self, values: dict[str, int]) -> list[Option]:
        """Spellings of one value vote together. Two that one sample gives are two values."""
        options: list[Option] = []
        by_words: dict[tuple[str, ...], list[Option]] = {}
        for value, voters in sorted(values.items(), key=_strength):
            alike = by_words.setdefault(core_words(value), [])
            for option in alike[-_MOST_COMPARED:]:
                if not option.voters & voters and spelt_alike(option.value, value):
                    option.voters |= voters
                    option.spellings[value] = voters
                    break
            else:
                options.append(Option(value, voters, {value: voters}))
                alike.append(options[-1])
        if len(options) < len(values):
            for option in options:
                if len(option.spellings) > 1:
                    option.value = self._commonest(option.spellings)
            options.sort(key=lambda option: _strength((option.value, option.voters)))
        return options

    def _commonest(self, spellings: dict[str, int]) -> str:
        """Of equally common ones, the longest that the text has letter for letter; else the earliest."""
        if len(spellings) == 1:
            return next(iter(spellings))
        most = max(voters.bit_count() for voters in spellings.values())
        tied = sorted(
            (s for s in spellings if spellings[s].bit_count() == most), key=lambda s: earliest(spellings[s])
        )
        if len(tied) == 1 or len(self.samples) == 2:  # of two samples, the first is followed throughout
            return tied[0]
        return max(filter(self.text.quotes, tied), key=len, default=tied[0])


def _strength(voted: tuple[str, int]) -> tuple[int, int]:
    """Sorts values by falling votes, and then by the earliest sample."""
    _, voters = voted
    return -voters.bit_count(), voters & -voters


def _put_first(seats: list[Seat], wanted: set[tuple[str, str]]) -> None:
    """Make these values, by column, the leaders."""
    for seat in seats:
        for option in seat.options:
            option.value = next((s for s in option.spellings if (seat.column, s) in wanted), option.value)
        seat.options.sort(key=lambda option: (seat.column, option.value) not in wanted)


def _seats(line: Line, column: str, options: list[Option]) -> list[Seat]:
    seats: list[Seat] = []
    for option in options:
        for seat in seats[-_MOST_COMPARED:]:
            if not seat.voters & option.voters:
                seat.options.append(option)
                seat.voters |= option.voters
                break
        else:
            seats.append(Seat(line, column, [option], option.voters))
    return seats
