"""Which of a table's present rows each row of an earlier answer is. Where that is not sure, it is none.

Rows that are alike in every cell are matched only if there are as many as there were.
"""

from dataclasses import dataclass, field

from harness.corrections.grouping import Group, Grouping, Present
from harness.corrections.shapes import NAME

_CANDIDATES = 5
_MOST_FAMILIES = 50


@dataclass
class Matches:
    """Each from a position among the earlier rows to present ones."""

    sure: dict[int, int] = field(default_factory=dict)
    alike: dict[int, int] = field(default_factory=dict)
    """A row with the same values, which may be another copy."""
    candidates: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For a row that is not sure: those that it may be."""


def match(rows: Grouping) -> Matches:
    return _Matcher(rows).run()


class _Matcher:
    def __init__(self, rows: Grouping) -> None:
        self._rows, self._matches = rows, Matches()

    def run(self) -> Matches:
        for group in self._rows.groups.values():
            self._pair(group)
        self._doubt_removals()
        self._name_candidates()
        return self._matches

    def _pair(self, group: Group) -> None:
        earlier, present = group.earlier, group.present
        # Copies that the user removed are the first to be taken for gone, and then those that were added.
        users = [
            at
            for at in reversed(earlier)
            if self._rows.earlier[at].is_removed or self._rows.earlier[at].is_added
        ]
        users.sort(key=lambda at: not self._rows.earlier[at].is_removed)
        gone = set(users[: max(0, len(earlier) - len(present))])
        earlier = [at for at in earlier if at not in gone]
        ordered = self._in_order(earlier, present) if len(earlier) == len(present) else None
        for at, position in zip(earlier, ordered or present, strict=False):
            is_sure = ordered and at not in self._rows.torn and not self._may_be_missing(at, present)
            (self._matches.sure if is_sure else self._matches.alike)[at] = position
        for at in earlier:
            if at not in self._matches.sure:
                self._matches.candidates[at] = (
                    *present[:_CANDIDATES],
                    *self._rows.torn.get(at, ())[:_CANDIDATES],
                )

    def _in_order(self, earlier: list[int], present: list[int]) -> list[int] | None:
        """Copies may differ in what belongs to them, or in a new column."""
        rows = {at: self._rows.present[at] for at in present}
        if len({row.family for row in rows.values()}) > 1:
            return self._by_family(earlier, rows)
        new = [
            {c: own for c, own in row.version.items() if c not in self._rows.columns} for row in rows.values()
        ]
        if all(cells == new[0] for cells in new):
            return present
        # A user is shown the first copy beside the first line that states it.
        places = {at: min(self._rows.text.places(row.version) or [-1]) for at, row in rows.items()}
        if -1 not in places.values() and len(set(places.values())) == len(places):
            return sorted(present, key=places.__getitem__)
        return present if self._rows.is_unchanged else None

    def _by_family(self, earlier: list[int], rows: dict[int, Present]) -> list[int] | None:
        if [self._rows.earlier[at].family for at in earlier] == [row.family for row in rows.values()]:
            return list(rows)
        if len(rows) > _MOST_FAMILIES:
            return None
        ordered: list[int] = []
        for family in (self._rows.earlier[at].family for at in earlier):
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
        row = self._rows.earlier[at]
        if row.method is None or row.user == row.method or self._rows.is_unchanged:
            return False
        now = self._rows.present[present[0]].version
        if (
            self._rows.key(now) != self._rows.key(row.method)
            or self._rows.one_each
            or (NAME in now and len(present) == 1)
        ):
            return False
        return self._rows.text.has_apart(row.user, now) and len(self._rows.text.places_of_all(now)) >= len(
            present
        )

    def _doubt_removals(self) -> None:
        """A row is not taken out if it may be one that the user kept, and that has no other match.

        One that the user added is there in any case, so its misreading may go.
        """
        sure = self._matches.sure
        removing = {position: at for at, position in sure.items() if self._rows.earlier[at].is_removed}
        index = self._rows.index(removing)
        for at, row in enumerate(self._rows.earlier if removing else ()):
            if at in sure or row.is_removed or row.is_added:
                continue
            for position, own in self._rows.sharing(row, index).items():
                if self._rows.text.may_be_misread(row.user, self._rows.present[position].version, own):
                    sure.pop(removing[position], None)
                    self._matches.candidates[removing[position]] = (position,)
                    self._rows.spare[position] = None

    def _name_candidates(self) -> None:
        rows, candidates = self._rows, self._matches.candidates
        index = rows.index(rows.spare)
        for at, row in enumerate(rows.earlier):
            if at not in self._matches.sure:
                sharing = sorted(rows.sharing(row, index).items(), key=lambda pair: -pair[1].lead)
                likely = [
                    to for to, own in sharing if rows.text.may_be(row.user, rows.present[to].version, own)
                ]
                candidates[at] = tuple(dict.fromkeys([*candidates.get(at, ()), *likely]))[:_CANDIDATES]
