"""Whether two readings are of the same row. The text decides, since it has not changed."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import reduce
from operator import and_
from typing import NamedTuple

from harness.corrections.shapes import NAME, PARENT, Version
from harness.runs.corrections import Values
from strategies.evidence.grounding import Grounding, words
from strategies.reading.wanted import loose


def folded(column: str, values: Values) -> Values:
    """Case and spacing make no other value. In a name that is no number, nor do separators."""
    if column == NAME and not any(map(str.isdigit, "".join(values))):
        return tuple(map(loose, values))
    return tuple(" ".join(value.casefold().split()) for value in values)


class Comparison(NamedTuple):
    shared: Version
    differing: list[tuple[str, Values, Values]]
    """A column, with the values of the earlier row and of the present one. A blank differs from nothing."""

    @property
    def is_close(self) -> bool:
        return len(self.shared) >= max(1, len(self.differing))

    @property
    def lead(self) -> int:
        return len(self.shared) - len(self.differing)


def compare(method: Version, user: Version, present: Version) -> Comparison:
    """A value is shared if the method had it then, or the user gave it. Sharing a parent says little."""
    comparison = Comparison({}, [])
    for column, values in present.items():
        earlier = [own[column] for own in (user, method) if own.get(column)]
        if any(folded(column, own) == folded(column, values) for own in earlier):
            if column != PARENT:
                comparison.shared[column] = values
        elif earlier:
            comparison.differing.append((column, earlier[0], values))
    return comparison


def are_akin(one: Values, other: Values) -> bool:
    """As "Hawks" and "Atlanta Hawks" are, and "Lift" and "Lift 2" are not."""
    mine, theirs = (set(words(" ".join(values))) for values in (one, other))
    has_numbers = any(not word.isalpha() for word in mine ^ theirs)
    return bool(mine and theirs) and (mine <= theirs or theirs <= mine) and not has_numbers


class Text:
    """Where a document states values, by line or sentence."""

    def __init__(self, grounding: Grounding) -> None:
        self._grounding = grounding
        self._places: dict[str, frozenset[int]] = {}

    def places(self, version: Version) -> frozenset[int] | None:
        """Those that hold all that the text states of these cells. None if it states nothing of them."""
        stated = [found for value in _values(version) if (found := self._places_of(value))]
        return reduce(and_, sorted(stated, key=len)) if stated else None

    def _places_of(self, value: str) -> frozenset[int]:
        if value not in self._places:
            breaks = self._grounding.passages.breaks
            starts = (start for start, _ in self._grounding.spans(value))
            self._places[value] = frozenset(bisect_right(breaks, start) for start in starts)
        return self._places[value]

    def places_of_all(self, version: Version) -> frozenset[int]:
        """Those that state every one of its values."""
        is_stated = all(map(self._places_of, _values(version)))
        return (self.places(version) if is_stated else None) or frozenset()

    def has_apart(self, one: Version, other: Version) -> bool:
        """Whether it states both in full, and never in one place."""
        mine, theirs = self.places_of_all(one), self.places_of_all(other)
        return bool(mine and theirs) and mine.isdisjoint(theirs)

    def may_be(self, user: Version, present: Version, comparison: Comparison) -> bool:
        """Where the text lists rows, one that it does not list is a misreading of some row."""
        if comparison.is_close or NAME in comparison.shared:
            return not self.has_apart(user, present)
        return bool(comparison.shared and self.places_of_all(user) and not self.places_of_all(present))

    def may_be_misread(self, user: Version, present: Version, comparison: Comparison) -> bool:
        """The same, also where the misreading is the earlier row."""
        is_misread = not self.places_of_all(user) and bool(self.places(present))
        return is_misread or self.may_be(user, present, comparison)

    def may_list_twice(self, one: Version, other: Version) -> bool:
        """For two rows of one name: whether they may come from two lines of a list."""
        lines = []
        for version in (one, other):
            cells = {column: values for column, values in version.items() if column != NAME}
            if self.places(cells) is None:
                return False
            row = version[NAME][0], tuple(("", "", value) for value in _values(cells))
            lines.append(self._grounding.lines_with(row))
        return all(lines) and len(lines[0] | lines[1]) > 1

    def bears_out(self, user: Version, present: Version, comparison: Comparison, copies: int) -> bool:
        """Whether what they share singles out the earlier row, of which there were some `copies`."""
        if not comparison.is_close:
            return False
        places = self.places(comparison.shared)
        if not places:
            return copies == 1 and self._bears_out_in_prose(user, present, comparison)
        if len(places) > copies:
            return False
        for column, values in (user | comparison.shared).items():
            earlier, now = user.get(column, ()), present.get(column, values)
            if column == PARENT or folded(column, earlier) == folded(column, now) or are_akin(earlier, now):
                continue
            there, here = self.places({column: earlier}), self.places({column: now})
            if any(own is not None and own.isdisjoint(places) for own in (there, here)):
                return False  # one of them was read from somewhere else
            if here and copies > 1:
                return False  # it tells the copies apart, which the earlier answer did not
        return True

    def _bears_out_in_prose(self, user: Version, present: Version, comparison: Comparison) -> bool:
        """For a row that no one sentence holds."""
        differing = [column for column, one, other in comparison.differing if not are_akin(one, other)]
        if self.places(user) or self.places(present) or NAME in differing or PARENT in differing:
            return False
        is_telling = any(len(self._places_of(value)) == 1 for value in _values(comparison.shared))
        is_named = NAME in user and NAME in present
        return (is_named or is_telling) and len(comparison.shared) > 2 * len(differing)


def _values(version: Version) -> Iterable[str]:
    return (value for column, values in version.items() if column != PARENT for value in values)
