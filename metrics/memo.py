"""Results that the jobs of one sweep share."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Keeps results until its room is used up.

    Nothing is evicted: each job of a sweep walks the examples in the same order, so dropping the
    oldest entry would always drop the one needed next.
    """

    def __init__(self) -> None:
        self._room = 0
        self._entries: dict[Hashable, tuple[Any, int]] = {}
        self._owner: Hashable = None

    def open(self, owner: Hashable, room: int) -> None:
        """Allow about `room` bytes. A new owner starts from nothing."""
        if owner != self._owner:
            self._owner, self._room, self._entries = owner, room, {}

    def get(self, key: Hashable) -> Any:
        entry = self._entries.get(key) if self._entries else None
        return entry and entry[0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        if size <= self._room:
            self._room += self._entries.get(key, (None, 0))[1] - size
            self._entries[key] = value, size

    def fetch(self, key: Hashable, compute: Callable[[], T], size: int) -> T:
        if self._entries and (entry := self._entries.get(key)):
            known: T = entry[0]
            return known
        value = compute()
        self.put(key, value, size)
        return value


SWEEP_MEMO = Memo()
"""Closed, and so free, outside a sweep."""
