"""Which of a table's present rows each row of an earlier answer is. Where that is not sure, it is none.

Rows that are alike in every cell are matched as a group, and only if it has as many as it had.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from harness.corrections.sameness import Comparison, Text, are_akin, compare, folded
from harness.corrections.shapes import NAME, PARENT, Version

_COMMON = 50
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
    is_added: bool = False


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
        self._doubt_removals()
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
        freed = Counter(key for key, row in zip(keys, self._earlier, strict=True) if row.is_removed)
        for at, (row, key) in enumerate(zip(self._earlier, keys, strict=True)):
            corrected = self._key(row.user)
            if corrected != key and not row.is_removed and room[corrected] + freed[corrected] > 0:
                if key is None or room[key] < 0:  # the method now reads it as the user does
                    room[key] += 1
                    room[corrected] -= 1
                    key = corrected
                elif room[corrected] > 0:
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

    def _sharing(self, row: Earlier, index: dict[Hashable, list[int]]) -> dict[int, Comparison]:
        cells = (cell for version in (row.user, row.method or {}) for cell in version.items())
        sharing = (index.get((column, folded(column, values)), ()) for column, values in cells)
        found = sorted({at for rows in sharing if len(rows) <= _COMMON for at in rows})
        return {at: self._compare(row, at) for at in found}

    def _index(self, rows: Iterable[int]) -> dict[Hashable, list[int]]:
        index = defaultdict[Hashable, list[int]](list)
        for at in rows:
            for column, values in self._present[at].version.items():
                index[column, folded(column, values)].append(at)
        return index

    def _join_the_close(self) -> None:
        """Rows that were reworded or read a little differently, where only one group can be meant."""
        index, claims = self._index(self._spare), defaultdict[int, dict[_Group, int]](dict)
        surplus = {at for group in self._groups.values() if group.has_surplus for at in group.present}
        copies = Counter(self._key(row.user) for row in self._earlier if not row.is_removed)
        borne_out = defaultdict[_Group, list[int]](list)
        # What the user took out has no claim to a row that one which stayed may be.
        for group in sorted(self._lacking(), key=self._is_removed):
            row = self._as_one(group)
            count = max(1, copies[self._key(row.user)], len(self._staying(group)))
            for at, comparison in self._sharing(row, index).items():
                now, is_free = self._present[at].version, all(map(self._is_removed, claims[at]))
                if self._text.may_be(row.user, now, comparison) and (is_free or not self._is_removed(group)):
                    claims[at][group] = comparison.lead
                    # A record's value under another attribute is another statement.
                    is_renamed = self._one_each and not are_akin(row.user.get(NAME, ()), now.get(NAME, ()))
                    if not is_renamed and self._text.bears_out(row.user, now, comparison, count):
                        borne_out[group].append(at)
        for group, rows in borne_out.items():
            rivals = (
                lead - claims[at][group]
                for at in rows
                for own, lead in claims[at].items()
                if own is not group
            )
            is_clear = max(rivals, default=-1) < 0 and surplus.isdisjoint(rows)
            if is_clear and len(group.present) + len(rows) <= len(group.earlier):
                group.present = sorted([*group.present, *rows])
                for at in rows:
                    del self._spare[at]

    def _as_one(self, group: _Group) -> Earlier:
        """With the corrections only if all its rows have them."""
        first, *others = (self._earlier[at] for at in group.earlier)
        is_shared = all(self._key(row.user) == self._key(first.user) for row in others)
        return first if is_shared else Earlier(first.method, first.method or first.user)

    def _staying(self, group: _Group) -> list[int]:
        return [at for at in group.earlier if not self._earlier[at].is_removed]

    def _is_removed(self, group: _Group) -> bool:
        return not self._staying(group)

    def _pair(self, group: _Group) -> None:
        earlier, present = group.earlier, group.present
        # Copies that the user removed are the first to be taken for gone, and then those that were added.
        users = [at for at in reversed(earlier) if self._earlier[at].is_removed or self._earlier[at].is_added]
        users.sort(key=lambda at: not self._earlier[at].is_removed)
        gone = set(users[: max(0, len(earlier) - len(present))])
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

    def _doubt_removals(self) -> None:
        """A row is not taken out if it may be one that the user kept, and that has no other match."""
        sure = self._matches.sure
        removing = {position: at for at, position in sure.items() if self._earlier[at].is_removed}
        index = self._index(removing)
        for at, row in enumerate(self._earlier if removing else ()):
            for position, own in ({} if at in sure or row.is_removed else self._sharing(row, index)).items():
                if self._text.may_be_misread(row.user, self._present[position].version, own):
                    sure.pop(removing[position], None)
                    self._matches.candidates[removing[position]] = (position,)
                    self._spare[position] = None

    def _likely(self, row: Earlier, index: dict[Hashable, list[int]]) -> list[int]:
        sharing = self._sharing(row, index)
        likely = [
            at for at, own in sharing.items() if self._text.may_be(row.user, self._present[at].version, own)
        ]
        return sorted(likely, key=lambda at: -sharing[at].lead)

    def _name_candidates(self) -> None:
        index, candidates = self._index(self._spare), self._matches.candidates
        for at, row in enumerate(self._earlier):
            if at not in self._matches.sure:
                likely = self._likely(row, index)
                candidates[at] = tuple(dict.fromkeys([*candidates.get(at, ()), *likely]))[:_CANDIDATES]
