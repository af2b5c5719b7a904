"""A table's earlier and present rows in groups: those alike in every cell, joined by their near readings."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from harness.corrections.sameness import Comparison, Text, are_akin, compare, folded
from harness.corrections.shapes import NAME, PARENT, Version

_COMMON = 50
"""A value that more unmatched rows have finds no candidates, so that time stays linear."""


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


@dataclass(eq=False)
class Group:
    earlier: list[int] = field(default_factory=list)
    present: list[int] = field(default_factory=list)
    has_surplus: bool = False
    """Whether it has more present rows than earlier ones."""


class Grouping:
    """`columns` are those that both tables have. With `one_each`, a name and a parent make the row."""

    def __init__(
        self,
        earlier: Sequence[Earlier],
        present: Sequence[Present],
        columns: Sequence[str],
        text: Text,
        one_each: bool,
    ) -> None:
        self.earlier, self.present, self.columns = earlier, present, columns
        self.text, self.one_each = text, one_each
        self.groups: defaultdict[Hashable, Group] = defaultdict(Group)
        self.spare: dict[int, None] = {}
        """The present rows that no earlier one accounts for."""
        self.torn: dict[int, list[int]] = {}
        """Corrected rows that are there both as they were and as the user has them."""
        self.is_unchanged = [self.key(row.method) for row in earlier if row.method is not None] == [
            self.key(row.version) for row in present
        ]
        self._group_the_same()
        self._join_by_name()
        self._join_the_close()

    def key(self, version: Version) -> Hashable:
        return tuple(folded(column, version.get(column, ())) for column in self.columns)

    def _group_the_same(self) -> None:
        for at, present in enumerate(self.present):
            self.groups[self.key(present.version)].present.append(at)
        keys = [None if row.method is None else self.key(row.method) for row in self.earlier]
        room = Counter({key: len(group.present) for key, group in self.groups.items()})
        room.subtract(keys)
        freed = Counter(key for key, row in zip(keys, self.earlier, strict=True) if row.is_removed)
        for at, (row, key) in enumerate(zip(self.earlier, keys, strict=True)):
            corrected = self.key(row.user)
            if corrected != key and not row.is_removed and room[corrected] + freed[corrected] > 0:
                if key is None or room[key] < 0:  # the method now reads it as the user does
                    room[key] += 1
                    room[corrected] -= 1
                    key = corrected
                elif room[corrected] > 0:
                    self.torn[at] = self.groups[corrected].present
            self.groups[("added", corrected) if key is None else key].earlier.append(at)
        for group in self.groups.values():
            self.spare.update(dict.fromkeys(group.present[len(group.earlier) :]))
            group.has_surplus = 0 < len(group.earlier) < len(group.present)

    def _lacking(self) -> list[Group]:
        return [group for group in self.groups.values() if len(group.earlier) > len(group.present)]

    def _join_by_name(self) -> None:
        def name(version: Version) -> Hashable:
            return folded(NAME, version.get(NAME, ())), version.get(PARENT)

        uses = Counter(own for row in self.earlier for own in {name(row.method or row.user), name(row.user)})
        named = defaultdict(list)
        for at, present in enumerate(self.present):
            named[name(present.version)].append(at)
        for group in self._lacking():
            row = self.earlier[group.earlier[0]]
            versions = [own for own in (row.user, row.method) if own and (NAME in own or self.one_each)]
            found = {at for own in versions if uses[name(own)] == 1 for at in named[name(own)]}
            if len(found) != 1 or (at := found.pop()) not in self.spare:
                continue
            now = self.present[at].version
            user = row.user | {NAME: now.get(NAME, ())}
            if self.one_each or not (
                self._compare(row, at).differing and self.text.may_list_twice(user, now)
            ):
                group.present.append(at)
                del self.spare[at]

    def _compare(self, row: Earlier, at: int) -> Comparison:
        return compare(row.method or {}, row.user, self.present[at].version)

    def sharing(self, row: Earlier, index: dict[Hashable, list[int]]) -> dict[int, Comparison]:
        cells = (cell for version in (row.user, row.method or {}) for cell in version.items())
        sharing = (index.get((column, folded(column, values)), ()) for column, values in cells)
        found = sorted({at for rows in sharing if len(rows) <= _COMMON for at in rows})
        return {at: self._compare(row, at) for at in found}

    def index(self, rows: Iterable[int]) -> dict[Hashable, list[int]]:
        index = defaultdict[Hashable, list[int]](list)
        for at in rows:
            for column, values in self.present[at].version.items():
                index[column, folded(column, values)].append(at)
        return index

    def _join_the_close(self) -> None:
        """Rows that were reworded or read a little differently, where only one group can be meant."""
        index, claims = self.index(self.spare), defaultdict[int, dict[Group, int]](dict)
        surplus = {at for group in self.groups.values() if group.has_surplus for at in group.present}
        copies = Counter(self.key(row.user) for row in self.earlier if not row.is_removed)
        borne_out = defaultdict[Group, list[int]](list)
        # What the user took out has no claim to a row that one which stayed may be.
        for group in sorted(self._lacking(), key=self._is_removed):
            row = self._as_one(group)
            count = max(1, copies[self.key(row.user)], len(self._staying(group)))
            for at, comparison in self.sharing(row, index).items():
                now, is_free = self.present[at].version, all(map(self._is_removed, claims[at]))
                if self.text.may_be(row.user, now, comparison) and (is_free or not self._is_removed(group)):
                    claims[at][group] = comparison.lead
                    # A record's value under another attribute is another statement.
                    is_renamed = self.one_each and not are_akin(row.user.get(NAME, ()), now.get(NAME, ()))
                    if not is_renamed and self.text.bears_out(row.user, now, comparison, count):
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
                    del self.spare[at]

    def _as_one(self, group: Group) -> Earlier:
        """With the corrections only if all its rows have them."""
        first, *others = (self.earlier[at] for at in group.earlier)
        is_shared = all(self.key(row.user) == self.key(first.user) for row in others)
        return first if is_shared else Earlier(first.method, first.method or first.user)

    def _staying(self, group: Group) -> list[int]:
        return [at for at in group.earlier if not self.earlier[at].is_removed]

    def _is_removed(self, group: Group) -> bool:
        return not self._staying(group)
