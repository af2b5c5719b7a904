"""Gather the things that different samples wrote for one thing: tables, columns or rows.

Samples are the bits of a number, called `voters`. Two things that one sample has are never one. Each thing is
compared with a bounded number of groups, so the time is linear.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, islice
from typing import Generic, Protocol, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

_FEW = 48  # groups; up to this many, all are looked at
_MOST_VISITED = 256
_MOST_COMPARED = 16


class Thing(Protocol):
    @property
    def voters(self) -> int: ...

    def marks(self) -> Iterable[Hashable]:
        """What it is likely to share with the things that are like it."""


T = TypeVar("T", bound=Thing)


class Group(Struct, Generic[T], eq=False, gc=False):
    founder: T
    members: list[tuple[T, int]]
    """The founder, which is the commonest, and the others, each with those of its voters that count here."""
    voters: int


def merge(things: Sequence[T], likeness: Callable[[T, T], float], repeats: bool = False) -> list[Group[T]]:
    """Each thing joins the likest group of commoner ones, or starts its own. A likeness of 0 is none.

    With `repeats`, groups may be copies of one another, and a thing's voters may be spread over them.
    """
    place = _spread if repeats else _all_in_one
    groups: list[Group[T]] = []
    by_mark: defaultdict[Hashable, list[Group[T]]] = defaultdict(list)
    for thing in sorted(things, key=lambda thing: -thing.voters.bit_count()):
        voters = thing.voters
        near = groups if len(groups) <= _FEW else _sharing_a_mark(thing, by_mark)
        if repeats:
            free = [group for group in near if voters & ~group.voters]
        else:
            free = [group for group in near if not voters & group.voters]
        if near is not groups:
            free = free[:_MOST_COMPARED]
        shares = place(voters, _ranked(thing, free, likeness)) if free else []
        for group, share in shares:
            group.members.append((thing, share))
            group.voters |= share
        if not shares:
            groups.append(Group(thing, [(thing, voters)], voters))
            if len(groups) > _FEW:
                for group in groups[-1:] if by_mark else groups:
                    for mark in group.founder.marks():
                        by_mark[mark].append(group)
    return groups


def _sharing_a_mark(thing: T, by_mark: dict[Hashable, list[Group[T]]]) -> list[Group[T]]:
    """By the rarest mark first; and the latest groups first, as those lack the most samples."""
    holders = sorted((by_mark[mark] for mark in thing.marks() if mark in by_mark), key=len)
    return list(dict.fromkeys(islice(chain.from_iterable(map(reversed, holders)), _MOST_VISITED)))


def _ranked(
    thing: T, free: list[Group[T]], likeness: Callable[[T, T], float]
) -> list[tuple[float, Group[T]]]:
    rated = [(merit, group) for group in free if (merit := likeness(thing, group.founder)) > 0]
    if len(rated) > 1:
        rated.sort(key=lambda pair: (-pair[0], -pair[1].voters.bit_count()))
    return rated


def _all_in_one(voters: int, ranked: list[tuple[float, Group[T]]]) -> list[tuple[Group[T], int]]:
    """Between two that are equally like it, as "Morris" between two brothers, a thing stays apart."""
    if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
        return []
    return [(ranked[0][1], voters)]


def _spread(voters: int, ranked: list[tuple[float, Group[T]]]) -> list[tuple[Group[T], int]]:
    """Each voter goes to the likest group that lacks it, if there is one for all."""
    shares = []
    for _, group in ranked:
        if share := voters & ~group.voters:
            shares.append((group, share))
            voters &= ~share
    return [] if voters else shares


def voters_of(written: Iterable[Iterable[str]]) -> dict[str, int]:
    """From the names that each sample has, the samples that have each name."""
    by_names: defaultdict[tuple[str, ...], int] = defaultdict(int)
    for sample, names in enumerate(written):
        by_names[tuple(names)] |= 1 << sample
    voters: defaultdict[str, int] = defaultdict(int)
    for names, samples in by_names.items():
        for name in names:
            voters[name] |= samples
    return dict(voters)


def incidence(voters: Sequence[int], samples: int) -> NDArray[np.uint8]:
    """A row per sample and a column per set of voters, with 1 where the sample is among them."""
    width = (samples + 7) // 8
    packed = np.frombuffer(b"".join([own.to_bytes(width, "little") for own in voters]), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=samples, bitorder="little").T


def earliest(voters: int) -> int:
    return (voters & -voters).bit_length() - 1
