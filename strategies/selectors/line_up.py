"""Line up the rows and columns that samples name differently, then count the votes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from metrics.matching import Sets
from metrics.numbering import numbered, numbering
from metrics.similarity import Array, Indices
from metrics.table import Cell, Table

_WORD = re.compile(r"(?<!\w)-\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*|[^\W\d_]+(?:[+#]+|-$)?|[%$€£<>]")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_GLUE = frozenset({"of", "the", "in", "by", "and", "for"})
_NUMBERS = {
    word: str(number)
    for series in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
    )
    for number, word in enumerate(series.split(), 1)
}
_TELLING = 3  # different values in common, for columns with unlike names to be one
_ROMAN = frozenset({"ii", "iii", "iv", "vi", "vii", "viii", "ix"})

Facts = dict[str, set[str]]
"""A header's values, by the header across from it."""


class Respelling(Protocol):
    def row(self, name: str) -> str: ...
    def column(self, name: str) -> str: ...
    def value(self, header: str, text: str) -> str: ...


@dataclass(frozen=True)
class Ballot:
    """A pool's distinct cells, and which sample has which."""

    cells: list[Cell]
    incidence: Array
    row_votes: Counter[str]

    @cached_property
    def votes(self) -> Array:
        return np.asarray(self.incidence.sum(axis=0))

    @cached_property
    def slots(self) -> Indices:
        """Cells with one row and column have the same number."""
        return numbered((cell[:2] for cell in self.cells), numbering(), len(self.cells))

    def counts(self) -> dict[Cell, int]:
        return dict(zip(self.cells, self.votes.astype(int).tolist(), strict=True))


class Name(NamedTuple):
    words: frozenset[str]
    numbers: tuple[str, ...]


@lru_cache(maxsize=16384)
def name_of(header: str) -> Name:
    found = [_NUMBERS.get(word, word) for word in _WORD.findall(_ORDINAL_ENDING.sub("", header.casefold()))]
    words = frozenset(
        word.removesuffix("s") if len(word) > 3 else word for word in found if word not in _GLUE
    )
    return Name(words or frozenset([header]), tuple(w for w in found if w[-1].isdigit() or w in _ROMAN))


def line_up(tables: Sequence[Table], respelling: Respelling | None = None) -> Ballot:
    sets = Sets([table.cells for table in tables])
    cells: list[Cell] = list(sets.ids)
    record = tables[0].kind == "record"
    row_voters, column_voters = _voters(t.rows for t in tables), _voters(t.columns for t in tables)
    rows = _respelt(row_voters, respelling.row if respelling else None)
    columns = _respelt(column_voters, respelling.column if respelling else None) | {"": ""}
    if respelling:
        cells = [
            (rows[r], columns[c], respelling.value(rows[r] if record else columns[c], v)) for r, c, v in cells
        ]
    rows = _merge(row_voters, lambda: _facts(cells, 0, 1), by_values=False)
    cells = [(rows[row], column, value) for row, column, value in cells]
    columns = {"": ""} | _merge(column_voters, lambda: _facts(cells, 1, 0), by_values=True)
    # Values that differ in letter case alone vote together, under their commonest spelling.
    ids = numbering()
    merged = numbered(
        ((row, columns[column], value.casefold()) for row, column, value in cells), ids, len(cells)
    )
    spelling = [""] * len(ids)
    for index in np.argsort(-np.bincount(sets.members, minlength=len(cells)), kind="stable")[::-1].tolist():
        spelling[merged[index]] = cells[index][2]
    incidence = np.zeros((len(tables), len(ids)))
    incidence[sets.owners, merged[sets.members]] = 1
    row_votes: Counter[str] = Counter()
    for name, voters in row_voters.items():
        row_votes[rows[name]] += voters.bit_count()
    cells = [(row, column, value) for (row, column, _), value in zip(ids, spelling, strict=True)]
    return Ballot(cells, incidence, row_votes)


def _voters(headers: Iterable[tuple[str, ...]]) -> dict[str, int]:
    """For each header, the samples that have it, as the bits of a number."""
    by_tuple: dict[tuple[str, ...], int] = {}
    for sample, names in enumerate(headers):
        by_tuple[names] = by_tuple.get(names, 0) | 1 << sample
    voters: dict[str, int] = {}
    for names, samples in by_tuple.items():
        for name in names:
            voters[name] = voters.get(name, 0) | samples
    return voters


def _respelt(voters: dict[str, int], respell: Callable[[str], str] | None) -> dict[str, str]:
    """Renames `voters` in place, unless a sample already has the new name, and returns the renaming."""
    names = {name: name for name in voters}
    for name in list(voters) if respell else ():
        new = respell(name) if respell else name
        if new != name and voters.get(name) and not voters[name] & voters.get(new, 0):
            voters[new] = voters.get(new, 0) | voters.pop(name)
            names = {old: new if now == name else now for old, now in names.items()}
    return names


def _facts(cells: list[Cell], own: int, across: int) -> dict[str, Facts]:
    facts: dict[str, Facts] = {}
    for cell in cells:
        facts.setdefault(cell[own], {}).setdefault(cell[across], set()).add(cell[2].casefold())
    return facts


def _merge(voters: dict[str, int], gather: Callable[[], dict[str, Facts]], by_values: bool) -> dict[str, str]:
    """Each header joins the likeliest commoner one that no sample has beside it."""
    names = {name: name for name in voters}
    groups: dict[str, int] = {}
    facts: dict[str, Facts] = {}
    for name in sorted(voters, key=lambda name: -voters[name].bit_count()):
        own, mine = name_of(name), voters[name]
        rivals = [
            other
            for other, theirs in groups.items()
            if not mine & theirs and name_of(other).numbers == own.numbers
        ]
        if not by_values:
            rivals = [other for other in rivals if not own.words.isdisjoint(name_of(other).words)]
        if rivals:
            facts = facts or gather()
        ranked = Counter(
            {
                other: _likeness(own, name_of(other), facts.get(name, {}), facts.get(other, {}), by_values)
                for other in rivals
            }
        ).most_common(2)
        # With two equally likely, as "Morris" between two brothers, it stays apart.
        if ranked and ranked[0][1] > 0 and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]):
            names[name] = ranked[0][0]
        groups[names[name]] = groups.get(names[name], 0) | mine
    return names


def _likeness(a: Name, b: Name, a_facts: Facts, b_facts: Facts, by_values: bool) -> float:
    """0 for different things: the names must be alike and the values not at odds, or the values telling."""
    if a.words == b.words:
        return 3
    shared = a_facts.keys() & b_facts.keys()
    agreeing = [key for key in shared if not a_facts[key].isdisjoint(b_facts[key])]
    agreement = len(agreeing) / len(shared) if shared else 0.5
    overlap = len(a.words & b.words) / len(a.words | b.words)
    if agreement < 0.5:
        return 0
    if a.words < b.words or b.words < a.words:
        return 1 + agreement + overlap / 2
    telling = len({value for key in agreeing for value in a_facts[key] & b_facts[key]}) >= _TELLING
    return agreement + overlap if by_values and telling and agreement > 0.7 else 0
