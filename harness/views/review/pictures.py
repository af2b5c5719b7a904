"""Pictures of a document's pages, and where a passage stands on them."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from harness.documents import formats
from harness.documents.document import Original
from harness.documents.formats.contents import Letters, Picture
from harness.documents.worker import Request, Wanted
from harness.documents.workers import Workers
from harness.runs.originals import Originals
from harness.views.review.refusals import Absent
from metrics.errors import InputError

T = TypeVar("T")
IsAbandoned = Callable[[], Awaitable[bool]]
_WITH_PICTURES = ("pdf", "image")
_PAGES_KEPT = 32


def may_have_pictures(name: str) -> bool:
    return formats.READERS.get(Path(name).suffix.lower()) in _WITH_PICTURES


class _Reader:
    """One process that reads pages in turn, and what it read last."""

    def __init__(self, wanted: Wanted) -> None:
        self._wanted, self._workers, self._turn = wanted, Workers(1), asyncio.Lock()
        self._recent: dict[tuple[str, int], object] = {}
        self._is_closed = False

    async def read(self, original: Original, page: int, shape: type[T], is_abandoned: IsAbandoned) -> T:
        key = original.digest, page
        if key not in self._recent:
            async with self._turn:
                if await is_abandoned() or self._is_closed:
                    raise Absent("The page has moved on.")
                if key not in self._recent:
                    self._recent[key] = await self._ask(original.file, page, shape)
                if len(self._recent) > _PAGES_KEPT:
                    del self._recent[next(iter(self._recent))]
        found = self._recent[key]
        assert isinstance(found, shape)
        return found

    async def _ask(self, file: Path, page: int, shape: type[T]) -> T:
        request = Request(formats.module_for(file), os.fsencode(file), page - 1, self._wanted)
        try:
            return await asyncio.wrap_future(self._workers.ask_for(shape, request))
        except InputError as error:
            raise Absent(f"Page {page} of {file.name} cannot be shown: {error}.") from None

    def close(self) -> None:
        self._is_closed = True
        self._workers.close()


class Pages:
    """OCR takes seconds, so it has a process apart from those that a key waits for."""

    def __init__(self) -> None:
        self._pictures, self._printed, self._scanned = (
            _Reader("picture"),
            _Reader("printed"),
            _Reader("scanned"),
        )

    def close(self) -> None:
        for reader in (self._pictures, self._printed, self._scanned):
            reader.close()

    async def picture(self, original: Original, page: int, is_abandoned: IsAbandoned) -> Picture:
        return await self._pictures.read(original, page, Picture, is_abandoned)

    async def letters(
        self, original: Original, page: int, by_ocr: bool, is_abandoned: IsAbandoned
    ) -> Letters:
        return await (self._scanned if by_ocr else self._printed).read(original, page, Letters, is_abandoned)


def original_of(key: str, originals: Originals) -> Original:
    """Only a file that the run read, and only while it has the content that was read."""
    name = originals.name(key)
    if name is None or not may_have_pictures(name):
        raise Absent("This document has no pictures of its pages.")
    original = originals.find(key)
    if original is None:
        raise Absent(f"{name} has moved or changed since the run, so this is the text that was read.")
    if formats.reader_of(original.file) not in _WITH_PICTURES:
        raise Absent(f"{name} is no PDF and no image.")
    return original
