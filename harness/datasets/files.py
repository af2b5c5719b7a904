"""The user's own documents."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from harness.datasets.base import Dataset
from harness.datasets.gold import GoldFiles
from harness.datasets.sheet_forms import as_in_sheets
from harness.documents.document import MAX_TEXT, Document, Original
from harness.documents.folders import DOCUMENT_FILES, DocumentFiles, folder_of, from_files, name_below
from harness.documents.given import Given, documents
from harness.documents.listings import LISTING_FILES, Listing
from harness.documents.text_cache import content_digest
from metrics.errors import InputError, require
from metrics.table import Table
from strategies.task import Example, Task
from strategies.text_files import UTF_8, encoding_of

_DUPLICATES = "Some documents have the same text as an earlier one; the Status sheet names them."


@dataclass(kw_only=True)
class Files(Dataset):
    """Files, folders or globs of documents, or files with a row per document."""

    path: str | list[str]
    text_column: str = "text"
    id_column: str | None = None
    """None takes a column called id if there is one, else the line or row number."""
    sheet: str | None = None
    gold: str | None = None
    examples: str | None = None
    """Other documents, labelled in `gold`, to draw worked examples from."""
    encoding: str | None = None
    """Of the documents and of gold in CSV. None takes UTF-8, UTF-16 or Windows-1252, whichever a file is."""
    given: list[tuple[int | str, Given]] | None = field(default=None, init=False, repr=False)
    """From the Python API, in place of `path`."""
    output: Path | None = field(default=None, init=False, repr=False)
    """The run's folder. If it lies within the documents' folder, nothing in it is a document."""
    _converted: dict[str, Path] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "".encode(self.encoding or UTF_8)
        except LookupError:
            raise InputError(f"encoding {self.encoding} is unknown; try one such as cp1250") from None

    @property
    def task(self) -> Task:
        return replace(super().task, merges_columns=False)

    def has_split(self, split: str) -> bool:
        return split == self.split or (split == "train" and self.examples is not None)

    def read(self, split: str) -> Iterator[Example]:
        gold, seen, first_with = self._labels, dict[str, str](), dict[bytes, str]()
        path = self.examples if self.examples and split != self.split else self.path
        with closing(self._documents(path)) as found:
            for document in found:
                key, place, text, error = str(document.id), document.place, document.text, document.error
                require(key, f"{place}: the id is empty")
                require(key not in seen, f"{place}: the id {key!r} is already used at {seen.get(key)}")
                seen[key] = place.rsplit(", ", 1)[-1]
                if len(text) > MAX_TEXT:
                    text, error = "", f"the text is longer than {MAX_TEXT:,} characters"
                if document.converted_from:
                    self._converted[key] = document.converted_from
                first = (
                    first_with.setdefault(sha256(text.encode(errors="replace")).digest(), key)
                    if text
                    else key
                )
                if first != key:
                    self.notes[_DUPLICATES] = None
                same_as = None if first == key else first
                yield Example(
                    document.id, text, gold.get(key), error, document.problem, document.carried, same_as
                )
        require(seen, f"{path or 'the list'} holds no documents")
        if not self.examples:
            unknown = next((name for name in gold if name not in seen), None)
            require(
                unknown is None,
                f"{self.gold}: no document has the id {unknown!r}; the first is {next(iter(seen))!r}",
            )

    def identity(self, example: Example) -> Example:
        """A converted file goes by its content, so that a pilot need not convert what it leaves out."""
        if file := self._converted.get(str(example.id)):
            with suppress(OSError):
                digest = content_digest(file) if file.is_file() else ""
                self.originals[str(example.id)] = Original(file, digest)
                return replace(example, text=digest)
        return example

    def for_scoring(
        self, predicted: Sequence[Table], gold: Sequence[Table]
    ) -> tuple[Sequence[Table], Sequence[Table]]:
        if self.schema is None:
            return as_in_sheets(predicted, gold)
        return [table.counting_repeats() for table in predicted], [table.counting_repeats() for table in gold]

    @property
    def _labels(self) -> dict[str, tuple[Table, ...]]:
        if not self.gold:
            return {}
        gold = GoldFiles(Path(self.gold).expanduser(), self.kind, self.schema, self._encoding_of)
        labels = gold.read()
        self.notes |= dict.fromkeys(gold.passed_over)
        return labels

    def _documents(self, place: str | list[str]) -> Generator[Document, None, None]:
        is_main = place == self.path
        # Gold is read with its text, and worked examples are compared with every text.
        conversion = replace(self.conversion, limit=None) if self.gold else self.conversion
        if self.given is not None and is_main:
            yield from documents(self.given, self._encoding_of, conversion)
            return
        paths = [
            Path(each).expanduser() for each in dict.fromkeys([place] if isinstance(place, str) else place)
        ]
        require(paths, "dataset.path is an empty list")
        top = Path(os.path.commonpath([os.path.abspath(folder_of(path)) for path in paths]))
        listings = [path for path in paths if path.suffix.lower() in LISTING_FILES and path.is_file()]
        found = DocumentFiles([path for path in paths if path not in listings], top, self.output)
        require(
            found.files or listings,
            f"{place} has no documents, only such as {found.skipped[:1]}: use {' '.join(DOCUMENT_FILES)}, "
            f"or name one of {' '.join(LISTING_FILES)} itself",
        )
        if is_main:
            self.skipped = found.skipped
        with closing(from_files(list(found.files.items()), self._encoding_of, conversion)) as read:
            for document in read:
                require(not document.error or len(found.files) + len(listings) > 1, document.error or "")
                yield document
        for path in listings:
            encoding = UTF_8 if path.suffix.lower() == ".xlsx" else self._encoding_of(path)
            for row in Listing(self.text_column, self.id_column, self.sheet, encoding).documents(path):
                yield row._replace(id=f"{name_below(top, path)}/{row.id}") if listings[1:] and row.id else row

    def _encoding_of(self, path: Path) -> str:
        found = self.encoding or encoding_of(path)
        if not self.encoding and not found.startswith("utf"):
            # Any bytes pass for Windows-1252, so another code page would be misread without an error.
            self.notes[f"A file that is not UTF-8 was read as {found}; dataset.encoding names another."] = (
                None
            )
        return found
