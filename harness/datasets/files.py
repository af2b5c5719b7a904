"""The user's own documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.datasets.base import Dataset
from harness.datasets.gold import as_in_sheets, read_gold
from harness.documents.document import MAX_TEXT, Document
from harness.documents.folders import TEXT_FILES, TextFiles
from harness.documents.listings import Listing
from metrics.errors import require
from metrics.table import Table
from strategies.task import Example


@dataclass(kw_only=True)
class Files(Dataset):
    """A folder or glob of text files, or one file with a row per document."""

    path: str
    text_column: str = "text"
    id_column: str | None = None
    """None takes a column called id if there is one, else the line or row number."""
    sheet: str | None = None
    gold: str | None = None
    examples: str | None = None
    """Other documents, labelled in `gold`, to draw worked examples from."""

    def has_split(self, split: str) -> bool:
        return split == "train" and self.examples is not None

    def read(self, split: str) -> Iterator[Example]:
        gold = read_gold(Path(self.gold).expanduser(), self.kind, self.schema) if self.gold else {}
        path = self.examples if self.examples and split != self.split else self.path
        seen: dict[str, str] = {}
        for place, name, text, error in self._documents(Path(path).expanduser()):
            require(name, f"{place}: the id is empty")
            require(name not in seen, f"{place}: the id {name!r} is already used at {seen.get(name)}")
            seen[name] = place.rsplit(", ", 1)[-1]
            if len(text) > MAX_TEXT:
                text, error = "", f"the text is longer than {MAX_TEXT:,} characters"
            yield Example(name, text, gold.get(name), error)
        require(seen, f"{path} holds no documents")
        if not self.examples:
            unknown = next((name for name in gold if name not in seen), None)
            require(
                unknown is None,
                f"{self.gold}: no document has the id {unknown!r}; the first is {next(iter(seen))!r}",
            )

    def for_scoring(
        self, predicted: Sequence[Table], gold: Sequence[Table]
    ) -> tuple[Sequence[Table], Sequence[Table]]:
        if self.schema is None:
            predicted, gold = as_in_sheets(predicted, gold)
        return [table.counting_repeats() for table in predicted], [table.counting_repeats() for table in gold]

    def _documents(self, path: Path) -> Iterator[Document]:
        if path.is_file() and path.suffix.lower() not in TEXT_FILES:
            return Listing(self.text_column, self.id_column, self.sheet).documents(path)
        files = TextFiles(path)
        if path == Path(self.path).expanduser():
            self.skipped = files.skipped
        return files.documents()
