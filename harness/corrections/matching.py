"""Which of a table's present rows each row of an earlier answer is. Where that is not sure, it is none.

Rows that are alike in every cell are matched as a group, and only if it has as many as it had.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from harness.corrections.sameness import Comparison, Text, compare, folded
from harness.corrections.shapes import NAME, PARENT, Version

_COMMON = 200
"""A value that more unmatched rows have finds no candidates, so that time stays linear."""
_CANDIDATES = 5


@dataclass
class Earlier:
    method: Version | None
    """None for a row that only the user had."""
    user: Version
    """With the corrections."""
    is_removed: bool = False
    family: frozenset[str] = frozenset()
    """The values in the rows that belong to it."""


@dataclass
class Present:
    version: Version
    family: frozenset[str] = frozenset()


@dataclass
class Matches:
    """Each from a position among the earlier rows to present ones."""

    sure: dict[int, int] = field(default_factory=dict)
    alike: dict[int, int] = field(default_factory=dict)
    """A row with the same values, which may be another copy."""
    candidates: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For a row that is not sure: those that it may be."""


@dataclass(eq=False)
class _Group:
    earlier: list[int] = field(default_factory=list)
    present: list[int] = field(default_factory=list)
    has_surplus: bool = False
    """Whether it has more present rows than earlier ones."""


def match(
    earlier: Sequence[Earlier], present: Sequence[Present], columns: Sequence[str], text: Text, one_each: bool
) -> Matches:
    """`columns` are those that both tables have. With `one_each`, a name and a parent make the row."""
    return _Matcher(earlier, present, columns, text, one_each).run()


class _Matcher:
    def __init__(
        self,
        earlier: Sequence[Earlier],
        present: Sequence[Present],
        columns: Sequence[str],
        text: Text,
        one_each: bool,
    ) -> None:
        self._earlier, self._present, self._columns = earlier, present, columns
        self._text, self._one_each = text, one_each
        self._groups: defaultdict[Hashable, _Group] = defaultdict(_Group)
        self._spare: dict[int, None] = {}
        """The present rows that no earlier one accounts for."""
        self._torn: dict[int, list[int]] = {}
        """Corrected rows that are there both as they were and as the user has them."""
        self._matches = Matches()
        self._is_unchanged = [self._key(row.method) for row in earlier if row.method is not None] == [
            self._key(row.version) for row in present
        ]

    def run(self) -> Matches:
        self._group_the_same()
        self._join_by_name()
        self._join_the_close()
        for group in self._groups.values():
            self._pair(group)
        self._name_candidates()
        return self._matches

    def _key(self, version: Version) -> Hashable:
        return tuple(folded(column, version.get(column, ())) for column in self._columns)

    def _group_the_same(self) -> None:
        for at, present in enumerate(self._present):
            self._groups[self._key(present.version)].present.append(at)
        keys = [None if row.method is None else self._key(row.method) for row in self._earlier]
        room = Counter({key: len(group.present) for key, group in self._groups.items()})
        room.subtract(keys)
        for at, (row, key) in enumerate(zip(self._earlier, keys, strict=True)):
            corrected = self._key(row.user)
            if corrected != key and not row.is_removed and room[corrected] > 0:
                if key is None or room[key] < 0:  # the method now reads it as the user does
                    room[key] += 1
                    room[corrected] -= 1
                    key = corrected
                else:
                    self._torn[at] = self._groups[corrected].present
            self._groups[("added", corrected) if key is None else key].earlier.append(at)
        for group in self._groups.values():
            self._spare.update(dict.fromkeys(group.present[len(group.earlier) :]))
            group.has_surplus = 0 < len(group.earlier) < len(group.present)

    def _lacking(self) -> list[_Group]:
        return [group for group in self._groups.values() if len(group.earlier) > len(group.present)]

    def _join_by_name(self) -> None:
        def name(version: Version) -> Hashable:
            return folded(NAME, version.get(NAME, ())), version.get(PARENT)

        uses = Counter(own for row in self._earlier for own in {name(row.method or row.user), name(row.user)})
        named = defaultdict(list)
        for at, present in enumerate(self._present):
            named[name(present.version)].append(at)
        for group in self._lacking():
            row = self._earlier[group.earlier[0]]
            versions = [own for own in (row.user, row.method) if own and (NAME in own or self._one_each)]
            found = {at for own in versions if uses[name(own)] == 1 for at in named[name(own)]}
            if len(found) != 1 or (at := found.pop()) not in self._spare:
                continue
            now = self._present[at].version
            user = row.user | {NAME: now.get(NAME, ())}
            if self._one_each or not (
                self._compare(row, at).differing and self._text.may_list_twice(user, now)
            ):
                group.present.append(at)
                del self._spare[at]

    def _compare(self, row: Earlier, at: int) -> Comparison:
        return compare(row.method or {}, row.user, self._present[at].version)

    def _close_to(self, row: Earlier, index: dict[Hashable, list[int]]) -> dict[int, Comparison]:
        cells = (cell for version in (row.user, row.method or {}) for cell in version.items())
        sharing = (index.get((column, folded(column, values)), ()) for column, values in cells)
        found = sorted({at for rows in sharing if len(rows) <= _COMMON for at in rows})
        return {at: own for at in found if (own := self._compare(row, at)).is_close}

    def _index_of_spare(self) -> dict[Hashable, list[int]]:
        index = defaultdict[Hashable, list[int]](list)
        for at in self._spare:
            for column, values in self._present[at].version.items():
                index[column, folded(column, values)].append(at)
        return index

    def _join_the_close(self) -> None:
        """Rows that were reworded or read a little differently, where only one group can be meant."""
        index, claims = self._index_of_spare(), defaultdict[int, list[_Group]](list)
        surplus = {at for group in self._groups.values() if group.has_surplus for at in group.present}
        copies = Counter(self._key(row.user) for row in self._earlier)
        borne_out: dict[_Group, list[int]] = {}
        for group in self._lacking():
            row = self._earlier[group.earlier[0]]
            is_one_row = len({self._key(self._earlier[at].user) for at in group.earlier}) == 1
            user = row.user if is_one_row else row.method or row.user
            count = max(len(group.earlier), copies[self._key(user)])
            close = self._close_to(Earlier(row.method, user), index)
            borne_out[group] = [
                at
                for at, own in close.items()
                if self._text.bears_out(user, self._present[at].version, own, count)
            ]
        # What the user took out has no claim to a row that one which stayed may be.
        for group in sorted(borne_out, key=self._is_removed):
            if self._is_removed(group):
                borne_out[group] = [at for at in borne_out[group] if all(map(self._is_removed, claims[at]))]
            for at in borne_out[group]:
                claims[at].append(group)
        for group, rows in borne_out.items():
            is_clear = all(claims[at] == [group] and at not in surplus for at in rows)
            if is_clear and len(group.present) + len(rows) <= len(group.earlier):
                group.present = sorted([*group.present, *rows])
                for at in rows:
                    del self._spare[at]

    def _is_removed(self, group: _Group) -> bool:
        return all(self._earlier[at].is_removed for at in group.earlier)

    def _pair(self, group: _Group) -> None:
        earlier, present = group.earlier, group.present
        # A copy that the user removed is the first to be taken for gone.
        removed = [at for at in reversed(earlier) if self._earlier[at].is_removed]
        gone = set(removed[: max(0, len(earlier) - len(present))])
        earlier = [at for at in earlier if at not in gone]
        ordered = self._in_order(earlier, present) if len(earlier) == len(present) else None
        for at, position in zip(earlier, ordered or present, strict=False):
            is_sure = ordered and at not in self._torn and not self._may_be_missing(at, present)
            (self._matches.sure if is_sure else self._matches.alike)[at] = position
        for at in earlier:
            if at not in self._matches.sure:
                self._matches.candidates[at] = (*present[:_CANDIDATES], *self._torn.get(at, ())[:_CANDIDATES])

    def _in_order(self, earlier: list[int], present: list[int]) -> list[int] | None:
        """Copies may differ in what belongs to them, or in a new column."""
        rows = {at: self._present[at] for at in present}
        if len({row.family for row in rows.values()}) > 1:
            return self._by_family(earlier, rows)
        new = [{c: own for c, own in row.version.items() if c not in self._columns} for row in rows.values()]
        if all(cells == new[0] for cells in new):
            return present
        # A user is shown the first copy beside the first line that states it.
        places = {at: min(self._text.places(row.version) or [-1]) for at, row in rows.items()}
        if -1 not in places.values() and len(set(places.values())) == len(places):
            return sorted(present, key=places.__getitem__)
        return present if self._is_unchanged else None

    def _by_family(self, earlier: list[int], rows: dict[int, Present]) -> list[int] | None:
        if len(rows) > _COMMON:
            return None
        ordered: list[int] = []
        for family in (self._earlier[at].family for at in earlier):
            shares = {
                at: len(family & row.family) / len(family | row.family or {""}) for at, row in rows.items()
            }
            best = [at for at in rows if shares[at] == max(shares.values()) or rows[at].family == family]
            if len({rows[at].family for at in best}) > 1 or not (free := sorted(set(best) - set(ordered))):
                return None
            ordered.append(free[0])
        return ordered

    def _may_be_missing(self, at: int, present: list[int]) -> bool:
        """A row that was misread as a copy of others may be gone now, and one more of those be there."""
        row = self._earlier[at]
        if row.method is None or row.user == row.method or self._is_unchanged:
            return False
        now = self._present[present[0]].version
        if self._key(now) != self._key(row.method) or self._one_each or (NAME in now and len(present) == 1):
            return False
        return self._text.has_apart(row.user, now) and len(self._text.places_of_all(now)) >= len(present)

    def _name_candidates(self) -> None:
        index, candidates = self._index_of_spare(), self._matches.candidates
        for at, row in enumerate(self._earlier):
            if at not in self._matches.sure:
                close = self._close_to(row, index)
                likely = [
                    own for own in close if not self._text.has_apart(row.user, self._present[own].version)
                ]
                likely.sort(key=lambda own: -close[own].lead)
                candidates[at] = tuple(dict.fromkeys([*candidates.get(at, ()), *likely]))[:_CANDIDATES]
