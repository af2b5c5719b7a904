"""Results that the jobs of one sweep share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Shelf:
    room: int
    entries: dict[Hashable, tuple[Any, int]] = field(default_factory=dict)


class Reuse:
    """Keeps results until about `room` bytes are used; by default, none.

    A key holds all that its result depends on.
    Nothing is evicted: each job of a sweep walks the examples in the same order, so dropping the
    oldest entry would always drop the one needed next.
    """

    def __init__(self, room: int = 0) -> None:
        self._shelf = _Shelf(room)
        self._scope: Hashable = ()

    def within(self, *settings: Hashable) -> "Reuse":
        """The same room, for results that also depend on these settings."""
        narrower = Reuse()
        narrower._shelf, narrower._scope = self._shelf, repr((self._scope, settings))
        return narrower

    @property
    def is_idle(self) -> bool:
        """It holds nothing and has no room, as outside a sweep."""
        return not (self._shelf.room or self._shelf.entries)

    def keep_no_more(self) -> None:
        self._shelf.room = 0

    def get(self, key: Hashable) -> Any:
        entries = self._shelf.entries
        entry = entries.get((self._scope, key)) if entries else None
        return entry and entry[0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        shelf = self._shelf
        if size <= shelf.room:
            shelf.room += shelf.entries.get((self._scope, key), (None, 0))[1] - size
            shelf.entries[self._scope, key] = value, size

    def fetch(self, key: Hashable, compute: Callable[[], T], size: int) -> T:
        value: T | None = self.get(key)
        if value is None:
            value = compute()
            self.put(key, value, size)
        return value
