"""The labels' spelling of one table's headers and values."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property, lru_cache
from operator import is_

from msgspec import Struct, field

from metrics.table import Row
from strategies.selectors.calibration.conventions import Convention
from strategies.tables.ballot import Ballot
from strategies.tables.likeness import Text
from strategies.tables.merging import voters_of
from strategies.tables.nested_ballot import NestedBallot
from strategies.tables.rows import Rows

_REMEMBERED = 20_000
_UNCHANGED = Convention()


class Spelling(Struct, dict=True, omit_defaults=True):
    rows: Convention = field(default_factory=Convention)
    columns: Convention = field(default_factory=Convention)
    values: Convention = field(default_factory=Convention)
    values_under: dict[str, Convention] = {}
    """By column, or in a record by attribute."""
    fuller_names: dict[str, str] = {}
    """For a row's name as `rows` spells it, the labels' longer one. Only where the text has that."""
    merges_copies: bool = True
    """Values of one cell that are now spelt alike are one. A schema's list keeps its length."""

    def ballot(self, ballot: Ballot, parent: Ballot | None = None) -> Ballot:
        """The votes, had the samples been spelt this way. `parent` replaces a child table's."""
        samples = self.respell(ballot.samples, ballot.text)
        is_same = all(map(is_, samples, ballot.samples))
        if not isinstance(ballot, NestedBallot):
            return ballot if is_same else Ballot(samples, ballot.text)
        above = parent if isinstance(parent, NestedBallot) else ballot.parent
        return ballot if is_same and above is ballot.parent else ballot.with_samples(samples, above)

    def respell(self, samples: Sequence[Rows], text: Text | None = None) -> list[Rows]:
        """Rows keep their order and number. A sample that does not change is returned itself."""

        def row_name(written: str) -> str:
            fuller = self.fuller_names.get(name := self._row(written))
            return fuller if fuller and text and text.quotes(fuller) else name

        names = _renaming({rows.table.rows: None for rows in samples}, row_name, self.rows.shortens_names)
        columns = _renaming({rows.columns: None for rows in samples}, self._column) | {"": ""}
        renamed = {old for renaming in (names, columns) for old, new in renaming.items() if old != new}
        value_under, keeps_values = self._value, not self.values_under and self.values == _UNCHANGED
        if keeps_values and not renamed:
            return list(samples)

        @cache
        def respelt_row(row: Row) -> Row:
            name, cells = names[row[0]], []
            for _, written, value in row[1]:
                column = columns[written]
                cells.append((name, column, value_under(column or name, value)))
            return name, tuple(dict.fromkeys(cells) if self.merges_copies and len(cells) > 1 else cells)

        def respelt(rows: Rows) -> Rows:
            if keeps_values and renamed.isdisjoint(rows.columns) and renamed.isdisjoint(rows.table.rows):
                return rows
            header, new = tuple(map(columns.__getitem__, rows.columns)), tuple(map(respelt_row, rows.rows))
            if header == rows.columns and new == rows.rows:
                return rows
            return Rows(
                rows.name,
                header,
                new,
                rows.kind,
                rows.corner,
                None,
                rows.problem,
                rows.parents,
                rows.unplaced,
            )

        return list(map(respelt, samples))

    @cached_property
    def _row(self) -> Callable[[str], str]:
        return lru_cache(_REMEMBERED)(self.rows.apply)

    @cached_property
    def _column(self) -> Callable[[str], str]:
        return lru_cache(_REMEMBERED)(self.columns.apply)

    @cached_property
    def _value(self) -> Callable[[str, str], str]:
        under, general = self.values_under, self.values
        return lru_cache(_REMEMBERED)(lambda header, value: under.get(header, general).apply(value))


AS_WRITTEN = Spelling(merges_copies=False)


def _renaming(
    headers: Collection[Sequence[str]], spelt: Callable[[str], str], shortens: bool = False
) -> dict[str, str]:
    """A header keeps its name if a sample has the new one beside it.

    Nor is it cut to one word beside one that is a single word already: that sample wrote short forms.
    """
    voters = voters_of(headers)
    names = {name: name for name in voters}
    brief = 0
    for name in voters if shortens else ():
        if " " not in name:
            brief |= voters[name]
    for name in list(names):
        new = spelt(name)
        is_short_enough = voters[name] & brief and " " in name and " " not in new
        if not (voters[name] & voters.get(new, 0) or is_short_enough):
            names[name] = new
            voters[new] = voters.get(new, 0) | voters[name]
    return names
