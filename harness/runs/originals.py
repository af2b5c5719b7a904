"""Where the files are that a run's documents were converted from, so that `review` can show their pages."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from harness.documents.document import Original
from harness.documents.text_cache import content_digest
from strategies.reading.json_spans import valid_text

FORMAT = 1
ORIGINALS = ".originals.json"


class _Stored(msgspec.Struct):
    format: int
    folder: str
    """Where the run was written."""
    files: dict[str, tuple[str, str]]
    """By document id, the file's absolute path and its SHA-256."""


def write_originals(originals: Mapping[str, Original], folder: Path, aside: Path) -> None:
    """For a run that is being written `aside`, and will be in `folder`."""
    if originals:
        files = {key: (_absolute(file), digest) for key, (file, digest) in originals.items()}
        (aside / ORIGINALS).write_bytes(msgspec.json.encode(_Stored(FORMAT, _absolute(folder), files)))


def _absolute(path: Path) -> str:
    return valid_text(str(path.resolve()))


class Originals:
    """A list that is missing or damaged costs only the pictures."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._stored = folder.resolve(), _Stored(FORMAT, "", {})
        with suppress(OSError, ValueError):
            stored = msgspec.json.decode((folder / ORIGINALS).read_bytes(), type=_Stored)
            if stored.format == FORMAT:
                self._stored = stored

    def name(self, document: str) -> str | None:
        """Of its file, if it was converted from one."""
        return Path(self._stored.files[document][0]).name if document in self._stored.files else None

    def find(self, document: str) -> Original | None:
        """Its file with the content that was read: where it was, or moved along with the run's folder."""
        if document not in self._stored.files:
            return None
        path, digest = self._stored.files[document]
        places = [Path(path)]
        with suppress(ValueError):  # on another drive
            places.append(self._folder / os.path.relpath(path, self._stored.folder))
        for file in places:
            with suppress(OSError, ValueError):
                if file.is_file() and content_digest(file) == digest:
                    return Original(file, digest)
        return None
