import tempfile
import weakref
from typing import Any, Generic, TypeVar

import msgspec

T = TypeVar("T")
IN_MEMORY = 1 << 22


class Spool(Generic[T]):
    """Values put in any order and read back by position. They wait on disk, so memory stays flat."""

    def __init__(self, shape: Any) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._places: dict[int, tuple[int, int]] = {}
        self._decoder = msgspec.msgpack.Decoder(shape)
        self.close = weakref.finalize(self, self._file.close)

    def __setitem__(self, position: int, value: T) -> None:
        self._places[position] = self._file.seek(0, 2), self._file.write(msgspec.msgpack.encode(value))

    def __getitem__(self, position: int) -> T:
        start, size = self._places[position]
        self._file.seek(start)
        value: T = self._decoder.decode(self._file.read(size))
        return value
