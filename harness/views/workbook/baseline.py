"""What a workbook showed when it was written, in a hidden sheet of its own.

An edit is a difference from this, and never from the run's folder, which may have moved on. The sheet holds
compressed JSON lines in Base64, which no spreadsheet program rewrites: one per document, then the `Header`.
"""

import base64
import gzip
import io
import zlib
from collections.abc import Iterable
from functools import partial
from itertools import islice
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
_MAX_MEGABYTES = 2_000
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


def packed(documents: Iterable[Shown]) -> bytes:
    lines = (_encode((digest, _without_gold(prediction))) + b"\n" for digest, prediction in documents)
    return gzip.compress(b"".join(lines), 1, mtime=0)


def _without_gold(prediction: Prediction) -> Prediction:
    is_scored = prediction.scores or prediction.gradings
    return replace(prediction, scores={}, missed=[], gradings=[]) if is_scored else prediction


class BaselineSheet:
    def __init__(self, book: Book) -> None:
        self._sheet = Sheet(book, book.names.take(BASELINE), [TITLE], [100], is_list=False, is_hidden=True)
        self._waiting = b""

    def add(self, content: bytes, least: int = _CELL_BYTES) -> None:
        """Cells are filled, so that one that is lost cannot be just some documents."""
        self._waiting += content
        while len(self._waiting) >= least:
            piece, self._waiting = self._waiting[:_CELL_BYTES], self._waiting[_CELL_BYTES:]
            self._sheet.append([base64.b64encode(piece).decode()])

    def finish(self, header: Header) -> None:
        self.add(gzip.compress(_encode(header), mtime=0), 1)


def read_baseline(cells: Iterable[str]) -> Baseline:
    """From the cells below the title. Raises ValueError if they were changed."""
    try:
        with gzip.open(io.BytesIO(b"".join(map(base64.b64decode, cells)))) as file:
            content = b"".join(islice(iter(partial(file.read, 1_000_000), b""), _MAX_MEGABYTES))
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(error) from error
    documents, _, header = content.rpartition(b"\n")
    version = msgspec.json.decode(header, type=_Version).format
    require(version == FORMAT, f"it is in format {version}; a later release may read it")
    return Baseline(
        msgspec.json.decode(header, type=Header), msgspec.json.Decoder(Shown).decode_lines(documents)
    )
