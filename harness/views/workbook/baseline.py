"""What a workbook showed when it was written.

An edit is a difference from this, and never from the run's tables, which may have moved on. It is a file of
compressed JSON lines: one per document, then the `Header`. The workbook holds only its name, so that a value
deleted from a copy is gone from that copy.
"""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.runs.folder import BASELINES, BESIDE
from harness.runs.records import Prediction
from harness.spreadsheet_text import BASELINE
from harness.views.workbook.xlsx import Book, Sheet
from metrics.errors import InputError, require
from strategies.tables.schema import TableSchema

FORMAT = 1
TITLE = "Names the record of what table-harness wrote here. Without this sheet, edits are not taken up."
_NAME = re.compile(r"[0-9a-f]{32}\.jsonl\.gz")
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


class BaselineWriter:
    def __init__(self, book: Book, folder: Path) -> None:
        self._sheet = Sheet(book, book.names.take(BASELINE), [TITLE], [100], is_list=False, is_hidden=True)
        self._draft, self._digest = folder / BASELINES / "draft", hashlib.sha256()
        self._draft.parent.mkdir(exist_ok=True)
        self._file = book.enter_context(self._draft.open("wb"))

    def add(self, content: bytes) -> None:
        self._file.write(content)
        self._digest.update(content)

    def finish(self, header: Header) -> None:
        """It is named by its content, so none replaces that of an earlier workbook."""
        self.add(gzip.compress(_encode(header), mtime=0))
        self._file.close()
        name = f"{self._digest.hexdigest()[:32]}.jsonl.gz"
        self._draft.replace(self._draft.with_name(name))
        self._sheet.append([name])


def read_baseline(name: str, folder: Path) -> Baseline:
    """`name` is the cell below the title, and `folder` the workbook's."""
    require(_NAME.fullmatch(name), f"its sheet {BASELINE} was changed")
    places = (own / BASELINES / name for own in (folder, folder / BESIDE))
    if (path := next(filter(Path.is_file, places), None)) is None:
        raise InputError(f"it was written for another folder, or {folder / BASELINES / name} was deleted")
    try:
        documents, _, header = gzip.decompress(path.read_bytes()).rpartition(b"\n")
        version = msgspec.json.decode(header, type=_Version).format
        require(version == FORMAT, f"it is in format {version}; a later release may read it")
        return Baseline(
            msgspec.json.decode(header, type=Header), msgspec.json.Decoder(Shown).decode_lines(documents)
        )
    except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error
