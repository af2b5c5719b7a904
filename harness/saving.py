"""Putting files in a user's folder: all or none, and never at the cost of bytes that are not ours.

A file is replaced or deleted only if the folder's list says that we wrote it, and it is unchanged since.
Any other file in the way moves to `kept/`.
"""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Self

import msgspec
from filelock import FileLock

from metrics.errors import InputError

FORMAT = 1
WRITTEN, KEPT = ".written.json", "kept"
_PREFIX = ".table-harness-writing-"
_IN_USE = "in use"


class _Written(msgspec.Struct):
    format: int
    files: dict[str, str | None]
    """The SHA-256 of each, by its path below the folder."""


def require_writable(folder: Path) -> None:
    """Creates nothing that stays."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
            probe.write(b" ")
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error


def save_file(path: Path, write: Callable[[Path], object]) -> list[str]:
    """One file, without leaving a list beside it: an earlier one is kept unless it is the same."""
    with Staging(path.parent, listed=False) as staging:
        write(staging.path / path.name)
        return staging.move_in()


class Staging:
    """Write in `path`, then call `move_in`. Unless that succeeds, the folder stays as it was."""

    def __init__(self, folder: Path, listed: bool = True) -> None:
        self._folder, self._listed = folder, listed

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        for other in self._folder.glob(f"{_PREFIX}*") if self._listed else ():
            if _is_abandoned(other):
                shutil.rmtree(other, ignore_errors=True)
        self._scratch = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=self._folder))
        self._in_use = FileLock(self._scratch / _IN_USE, thread_local=False)
        self._in_use.acquire()
        self.path = self._scratch / "new"
        self.path.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        self._in_use.release()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def move_in(self, below: str = "", last: str = "", outdated: Collection[str] = ()) -> list[str]:
        """Returns what the user must be told.

        The file `last` goes first and comes last, as the sign that the rest is whole. What we wrote earlier
        at or under the `outdated` names goes too.
        """
        folder = self._folder / below
        written = _read_list(folder) if self._listed else {}
        new = {p.relative_to(self.path).as_posix(): _digest(p) for p in self.path.rglob("*") if p.is_file()}
        stale = [name for name in written if name.split("/")[0] in outdated and name not in new]
        leaving = sorted([*new, *stale], key=lambda name: name != last)
        # A file may also stand where a folder is needed.
        leaving += {
            parent for name in new if (folder / (parent := str(PurePosixPath(name).parent))).is_file()
        }
        moves, notices = _Moves(), []
        try:
            for number, name in enumerate(leaving):
                old = folder / name
                if not (old.exists() or old.is_symlink()):
                    continue
                if (digest := _digest(old)) and digest in (written.get(name), new.get(name)):
                    moves.move(old, self._scratch / str(number))
                else:
                    place = _free_place(folder / KEPT / name)
                    moves.move(old, place)
                    notices.append(f"{old} was changed, or is not ours. It is kept as {place}")
            if self._listed:
                files = {name: digest for name, digest in written.items() if name not in stale} | new
                (self.path / WRITTEN).write_bytes(msgspec.json.encode(_Written(FORMAT, files)))
                if (folder / WRITTEN).exists():
                    moves.move(folder / WRITTEN, self._scratch / WRITTEN)
                moves.move(self.path / WRITTEN, folder / WRITTEN)
            for name in sorted(new, key=lambda name: name == last):
                moves.move(self.path / name, folder / name)
        except BaseException:
            moves.undo()
            raise
        for name in stale:
            with suppress(OSError):
                (folder / name).parent.rmdir()  # only if it is empty now
        return notices


def _is_abandoned(scratch: Path) -> bool:
    """By a process that was killed, which frees its lock."""
    try:
        with FileLock(scratch / _IN_USE, blocking=False):
            return True
    except OSError:
        return False


def is_unchanged(folder: Path, name: str) -> bool:
    """Whether a file is as we wrote it."""
    digest = _digest(folder / name)
    return digest is not None and digest == _read_list(folder).get(name)


def remove_unchanged(folder: Path) -> None:
    """Delete what we wrote in a folder and nobody has changed; then the folder, if that is all."""
    written = _read_list(folder)
    for name, digest in written.items():
        if digest and _digest(folder / name) == digest:
            (folder / name).unlink()
    if written:
        (folder / WRITTEN).unlink()
        for emptied in sorted({(folder / name).parent for name in written}, reverse=True):
            with suppress(OSError):
                emptied.rmdir()


class _Moves:
    def __init__(self) -> None:
        self._done: list[tuple[Path, Path]] = []
        self._made: list[Path] = []

    def move(self, source: Path, target: Path) -> None:
        self._made += [parent for parent in reversed(target.parents) if not parent.exists()]
        target.parent.mkdir(parents=True, exist_ok=True)
        self._done.append((source, target))  # first, since Ctrl-C may come at any point
        source.rename(target)

    def undo(self) -> None:
        for source, target in reversed(self._done):
            with suppress(OSError):
                if not source.exists():
                    target.rename(source)
        for folder in reversed(self._made):
            with suppress(OSError):
                folder.rmdir()


def _read_list(folder: Path) -> dict[str, str | None]:
    """Without a list that we can read, no file counts as ours."""
    try:
        written = msgspec.json.decode((folder / WRITTEN).read_bytes(), type=_Written)
    except (OSError, ValueError):
        return {}
    inside = {name: digest for name, digest in written.files.items() if _is_inside(folder, name)}
    return inside if written.format == FORMAT else {}


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).resolve().is_relative_to(folder.resolve())


def _digest(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _free_place(wanted: Path) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2))
    return next(place for place in numbered if not place.exists()) if wanted.exists() else wanted
