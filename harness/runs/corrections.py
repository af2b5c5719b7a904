"""corrections.jsonl: a line for each thing that a user did. Lines are only ever added."""

import codecs
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec
from filelock import FileLock
from msgspec import Struct

from harness.runs.folder import corrections_path
from metrics.errors import InputError
from metrics.table import Kind

FORMAT = 1
_LOCK = ".corrections.lock"
_TORN = b" [torn]"
"""Ends a line whose writer was killed. Nobody was told that it was saved."""
Values = tuple[str, ...]
"""All that a cell holds: none for a blank, several in a list."""
Source = Literal["review", "workbook"]


class StoredRow(Struct, omit_defaults=True, gc=False):
    name: str = ""
    cells: dict[str, Values] = {}
    parent: int | None = None
    handle: str = ""


class StoredTable(Struct, omit_defaults=True):
    name: str
    columns: tuple[str, ...]
    rows: list[StoredRow]
    kind: Kind = "matrix"
    corner: str = ""
    parent: str | None = None
    single: bool = False
    """Whether the schema gives it one row, in a document or under a parent."""
    planned: bool = False
    """Whether a schema laid it out."""


class Change(Struct, omit_defaults=True, gc=False):
    id: str
    kind: Literal[
        "set", "confirm", "rename", "move", "add_row", "remove_row", "leave_out", "check", "uncheck", "settle"
    ]
    table: str = ""
    handle: str = ""
    """The lasting name of its row."""
    row: str = ""
    """That row in a few words, for people."""
    column: str = ""
    old: Values = ()
    new: Values = ()
    """For `move`, the new parent's handle."""
    offered: StoredRow | None = None
    """The row that some samples had, which was taken up or left out."""
    tables: list[StoredTable] = []
    """Of a check: all that it vouches for."""
    settles: str = ""


class Draw(Struct):
    """Documents that were drawn for the audit."""

    seed: int
    documents: list[str]
    among: list[str]
    """Those that the audit covers from now on, and did not before."""


class Action(Struct, omit_defaults=True, kw_only=True, gc=False):
    format: int
    id: str
    time: str
    document: str = ""
    source: Source = "review"
    changes: list[Change] = []
    text: str = ""
    """A hash of the document's text."""
    answer: str = ""
    """A hash of the method's tables, as they were then."""
    rows: dict[str, tuple[str, int | None]] = {}
    """By handle, a row's table and position in that answer; None if it is not there."""
    tables: list[StoredTable] | None = None
    """That answer, on the first line that refers to it."""
    batch: str = ""
    undoes: str = ""
    draw: Draw | None = None


class _Version(Struct):
    format: int


class CorrectionsFile:
    def __init__(self, folder: Path) -> None:
        self.path = corrections_path(folder)
        self._read = self._lines = 0
        self._last = b""
        """The line that was read last."""
        self._state: tuple[int, int] | None = None

    def has_changed(self) -> bool:
        return self._state != self._present_state()

    def _present_state(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_size, status.st_mtime_ns

    def read_on(self) -> tuple[list[Action], bool]:
        """The lines that are new, and whether they start anew because someone replaced the file."""
        state = self._present_state()
        if state is None:
            was_there, self._state, self._read, self._lines, self._last = bool(self._read), None, 0, 0, b""
            return [], was_there
        with self.path.open("rb") as file:
            file.seek(self._read - len(self._last))
            is_replaced = file.read(len(self._last)) != self._last
            read, lines, last = (0, 0, b"") if is_replaced else (self._read, self._lines, self._last)
            file.seek(read)
            actions = []
            for line in file:
                if (found := self._decode(line, lines + 1)) is None:
                    break
                actions += found
                read, lines, last = read + len(line), lines + line.endswith(b"\n"), line
        self._state, self._read, self._lines, self._last = state, read, lines, last
        return actions, is_replaced

    def _decode(self, line: bytes, number: int) -> list[Action] | None:
        """None for a last line that is being written, or was torn."""
        content = line.removeprefix(codecs.BOM_UTF8).strip()
        if not content or content.endswith(_TORN.strip()):
            return []
        try:
            if _version(content).format == FORMAT:
                return [_action(content)]
        except (ValueError, RecursionError) as error:
            if not line.endswith(b"\n") and b"\r" not in content:  # that would be several lines
                return None
            raise InputError(
                f"{self.path}, line {number} is damaged: {error}. Mend it or take it out; nothing was changed"
            ) from error
        raise InputError(f"{self.path}, line {number} is not in format {FORMAT}; a later release may read it")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Not re-entrant. The system frees it when its process dies."""
        with FileLock(self.path.with_name(_LOCK)):
            yield

    def append(self, actions: Sequence[Action]) -> None:
        """Under the lock, and after `read_on`. They are on disk when it returns."""
        lines = b"".join(msgspec.json.encode(action) + b"\n" for action in actions)
        is_new = not self.path.exists()
        with self.path.open("ab") as file:
            file.write(self._end_of_last_line(file) + lines)
            file.flush()
            os.fsync(file.fileno())
        if is_new and os.name == "posix":
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _end_of_last_line(self, file: BinaryIO) -> bytes:
        if file.tell() > self._read:
            return _TORN + b"\n"
        return b"\n" if self._last and not self._last.endswith(b"\n") else b""


_version, _action = msgspec.json.Decoder(_Version).decode, msgspec.json.Decoder(Action).decode
