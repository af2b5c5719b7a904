"""What a workbook showed when it was written, in a hidden sheet of its own.

An edit is a difference from this, and never from the run's folder, which may have moved on. The sheet holds
compressed JSON lines in Base64, which no spreadsheet program rewrites: one per document, then the `Header`.
"""

import base64
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.runs.records import Prediction
from harness.spreadsheet_text import BASELINE
from harness.views.workbook.xlsx import Book, Sheet
from metrics.errors import require
from strategies.tables.schema import TableSchema

FORMAT = 1
TITLE = "The values as table-harness wrote them. Without this sheet, edits are not taken up."
_CELL_BYTES = 24_000
_MAX_BYTES = 2_000_000_000
_encode = msgspec.json.Encoder().encode


class SheetColumns(Struct):
    names: list[str]
    """Of the sheet, and of those that it goes on in."""
    header: list[str]
    """With the two below among them."""
    checked: str
    ref: str = ""


class Header(Struct, kw_only=True):
    format: int = FORMAT
    id: str
    """Workbooks that share it were written alike."""
    layout: tuple[TableSchema, ...]
    is_planned: bool
    """Whether the layout is the user's schema."""
    tables: list[SheetColumns]
    """In the order of the layout."""
    status: SheetColumns
    sheets: list[str]
    """All that were written."""


class Shown(NamedTuple):
    digest: str
    """Of the document's text."""
    prediction: Prediction


class Baseline(NamedTuple):
    header: Header
    documents: list[Shown]


class _Version(Struct):
    format: int


def line_ref(baseline: str, document: int, line: int) -> str:
    """By their positions. It starts with a sign, so that no program takes it for a number or date."""
    return f"{ref_start(baseline)}{document}-{line}"


def ref_start(baseline: str) -> str:
    return f"#{baseline[:5]}-"


class BaselineWriter:
    def __init__(self, book: Book) -> None:
        self._sheet = Sheet(book, book.names.take(BASELINE), [TITLE], [100], is_list=False, is_hidden=True)
        self._packer, self._packed = zlib.compressobj(level=1), b""

    def add(self, digest: str, prediction: Prediction) -> None:
        if prediction.scores or prediction.gradings:  # they tell of the gold
            prediction = replace(prediction, scores={}, missed=[], gradings=[])
        self._write(self._packer.compress(_encode(Shown(digest, prediction)) + b"\n"), _CELL_BYTES)

    def finish(self, header: Header) -> None:
        self._write(self._packer.compress(_encode(header)) + self._packer.flush(), 1)

    def _write(self, packed: bytes, least: int) -> None:
        self._packed += packed
        while len(self._packed) >= least:
            piece, self._packed = self._packed[:_CELL_BYTES], self._packed[_CELL_BYTES:]
            self._sheet.append([base64.b64encode(piece).decode()])


def read_baseline(cells: Iterable[str]) -> Baseline:
    """From the cells below the title. Raises ValueError if they were changed."""
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(b"".join(map(base64.b64decode, cells)), _MAX_BYTES)
    except zlib.error as error:
        raise ValueError(error) from error
    if not unpacker.eof:
        raise ValueError("it ends early")
    documents, _, header = content.rpartition(b"\n")
    version = msgspec.json.decode(header, type=_Version).format
    require(version == FORMAT, f"it is in format {version}; a later release may read it")
    return Baseline(
        msgspec.json.decode(header, type=Header), msgspec.json.Decoder(Shown).decode_lines(documents)
    )
