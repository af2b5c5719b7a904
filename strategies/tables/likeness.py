"""How likely two rows, or two columns, of different samples are to be one. 0 is for different things."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from msgspec import Struct

from metrics.table import Row
from strategies.tables.names import Name, is_number, name_of, spelt_alike
from strategies.tables.rows import WHOLE_DOCUMENT

_TELLING = 3  # different values in common, for columns with unlike names to be one
_MARKS = 40

Written = tuple[int, Row, int]
"""A distinct row: its number in the pool, the row, and its voters."""
Facts = dict[str, set[str]]
"""A row's values by column, in lower case."""


class Text(Protocol):
    """What lining up asks of the document."""

    @property
    def has_lines(self) -> bool: ...

    def states(self, value: str) -> bool:
        """In any spelling."""

    def quotes(self, value: str) -> bool:
        """Letter for letter."""

    def lines_with(self, row: Row) -> frozenset[int]:
        """The lines that hold all that the text states of the row; none if no one line does."""


@dataclass(eq=False)
class Draft:
    """Rows of different samples that are taken to be one so far."""

    name: str
    written: list[Written]
    """The commonest is first."""
    text: Text
    is_named: bool = True
    """False where names are blank, or only count the rows."""
    copy_of: Row | None = None
    """The row that most samples repeat, where this is one more copy of it and few wrote that just so."""
    voters: int = field(init=False)
    names: dict[str, int] = field(init=False)
    """What samples call it, with their voters."""
    values: dict[str, dict[str, int]] = field(init=False)
    """By column as written, each value's voters."""

    def __post_init__(self) -> None:
        names: dict[str, int] = {}
        by_column: dict[str, dict[str, int]] = {}
        everyone = 0
        for _, (name, cells), voters in self.written:
            everyone |= voters
            names[name] = names.get(name, 0) | voters
            for _, column, value in cells:
                if column in by_column:
                    values = by_column[column]
                    values[value] = values.get(value, 0) | voters
                else:
                    by_column[column] = {value: voters}
        self.voters, self.names, self.values = everyone, names, by_column

    @cached_property
    def facts(self) -> Facts:
        facts: Facts = {}
        for column, values in self.values.items():
            facts.setdefault(column.casefold(), set()).update(map(str.casefold, values))
        return facts

    @cached_property
    def place(self) -> frozenset[int]:
        name, cells = self.written[0][1]
        return self.text.lines_with((name if self.is_named else "", cells))

    def marks(self) -> Iterator[Hashable]:
        yield self.name
        yield from name_of(self.name).words
        yield from (cell[1:] for cell in self.written[0][1][1][:_MARKS])


def rows_likeness(one: Draft, other: Draft) -> float:
    """By their names, their values and their places in the text, of which no one alone is enough."""
    own, theirs = name_of(one.name), name_of(other.name)
    named = one.is_named and other.is_named
    if named and own.numbers and theirs.numbers and own.numbers != theirs.numbers:
        return 0
    agree, clash = _compare(one.facts, other.facts)
    if not named:
        enough, by_name = agree >= max(clash, 1), 0.1 if one.name == other.name else 0
        enough = enough and not (clash and _start_otherwise(one, other))
    elif own.words == theirs.words:
        enough, by_name = agree + 1 >= clash, 1
    elif own.nests_with(theirs):
        enough = agree >= clash if own.numbers == theirs.numbers else agree > 0 and not clash
        enough = enough and not _each_has_a_line(one, other)
        by_name = 0.25 + len(own.words & theirs.words) / len(own.words | theirs.words) / 2
    else:
        enough, by_name = not clash and _only_renamed(one, other, agree), 0
    if not enough or (clash and (one.voters & other.voters or _stand_apart(one, other))):
        return 0
    return 2 + by_name + (agree - clash) / max(agree + clash, 1)


def keys_likeness(one: Draft, other: Draft) -> float:
    """For names that a sample uses once: rival readings of one row, unless the text has each by itself."""
    if name_of(one.name) != name_of(other.name):
        return 0
    if one.name == WHOLE_DOCUMENT or not _stand_apart(one, other):
        return 4
    return 0 if _compare(one.facts, other.facts)[1] else 4


def attributes_likeness(one: Draft, other: Draft) -> float:
    """In a record, equal values say little: one can be born and die in one town."""
    own, theirs = name_of(one.name), name_of(other.name)
    if own.words.isdisjoint(theirs.words) or own.numbers != theirs.numbers:
        return 0
    if own.words == theirs.words:
        return 4
    return rows_likeness(one, other) if own.nests_with(theirs) else 0


def _compare(mine: Facts, theirs: Facts) -> tuple[int, int]:
    """In how many of the columns that both fill they agree, and in how many they clash."""
    shared = mine.keys() & theirs.keys()
    agree = sum(not mine[key].isdisjoint(theirs[key]) or _reworded(mine[key], theirs[key]) for key in shared)
    return agree, len(shared) - agree


def _reworded(mine: set[str], theirs: set[str]) -> bool:
    if len(mine) > 1 or len(theirs) > 1:
        return False
    (one,), (other,) = mine, theirs
    return spelt_alike(one, other)


def _stand_apart(one: Draft, other: Draft) -> bool:
    return one.text.has_lines and bool(one.place and other.place) and one.place.isdisjoint(other.place)


def _start_otherwise(one: Draft, other: Draft) -> bool:
    """A row without a name goes by its first value, and two that the text has are two things.

    Where one has a line of the text, that decides.
    """
    text = one.text
    if text.has_lines and (one.place or other.place):
        return False
    (_, mine), (_, theirs) = one.written[0][1], other.written[0][1]
    if not (mine and theirs):
        return False
    (_, column, first), (_, their_column, rival) = mine[0], theirs[0]
    if column != their_column:
        return False
    if is_number(first) or spelt_alike(first, rival) or name_of(first).nests_with(name_of(rival)):
        return False
    return text.states(first) and text.states(rival)


def _each_has_a_line(one: Draft, other: Draft) -> bool:
    """As "John Smith" and "John Smith Jr", where the shorter name has a line that the longer has not."""
    text = one.text
    if not (text.has_lines and one.place and other.place) or one.place == other.place:
        return False
    return one.facts == other.facts and text.states(one.name) and text.states(other.name)


def _only_renamed(one: Draft, other: Draft, agree: int) -> bool:
    """Whether rows with unlike names and no clash are one. Two names that the text has are two things."""
    if not agree or 2 * agree <= max(len(one.facts), len(other.facts)):
        return False
    text = one.text
    on_one_line = text.has_lines and len(one.place) == 1 and one.place == other.place
    stated = text.states(one.name), text.states(other.name)
    if all(stated):
        return on_one_line and agree > 1
    return agree > 1 or (text.has_lines and not one.place.isdisjoint(other.place))


class ColumnDraft(Struct, eq=False, gc=False):
    name: str
    header: Name
    voters: int
    values: dict[int, dict[str, int]]
    """By the position of each row that fills it."""

    def marks(self) -> Iterable[Hashable]:
        return self.header.words


def columns_likeness(one: ColumnDraft, other: ColumnDraft) -> float:
    """The names must be alike and the values not at odds, or the values telling."""
    (own, numbers), (theirs, their_numbers) = one.header, other.header
    if numbers != their_numbers:
        return 0
    if own == theirs:
        return 3
    nested = own < theirs or theirs < own
    if not nested and (len(one.values) < _TELLING or len(other.values) < _TELLING):
        return 0
    shared = [_in_both(values, other.values[at]) for at, values in one.values.items() if at in other.values]
    agreement = sum(map(bool, shared)) / len(shared) if shared else 0.5
    overlap = len(own & theirs) / len(own | theirs)
    if nested:
        return 1 + agreement + overlap / 2 if agreement >= 0.5 else 0
    return agreement + overlap if agreement > 0.7 and len(set().union(*shared)) >= _TELLING else 0


def _in_both(mine: Iterable[str], theirs: Iterable[str]) -> set[str]:
    return set(map(str.casefold, mine)).intersection(map(str.casefold, theirs))
