"""What every dataset is."""

import hashlib
import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from harness.documents.document import Conversion, Original
from metrics.errors import InputError, require
from metrics.table import Kind, Table
from strategies.tables.schema import Schema
from strategies.task import Example, Outline, Tally, Task


@dataclass(kw_only=True)
class Dataset:
    """Subclass this and write `read`."""

    kind: Kind = "matrix"
    description: str = ""
    """Tells the model what the texts are and what to take from them."""
    tally: Tally | None = None
    outline: Outline | None = None
    split: str = "test"
    fraction: float = 1.0
    fraction_seed: int = 0
    public: ClassVar[bool] = False
    """Whether texts and cells may go to W&B."""
    skipped: list[str] = field(default_factory=list, init=False, repr=False)
    """Files that were passed over."""
    notes: dict[str, None] = field(default_factory=dict, init=False, repr=False)
    """What the user should hear about, each thing once."""
    schema: Schema | None = field(default=None, init=False, repr=False)
    """The user's, which the run hands over."""
    conversion: Conversion = field(default_factory=Conversion, init=False, repr=False)
    """The run hands this over too."""
    originals: dict[str, Original] = field(default_factory=dict, init=False, repr=False)
    """By id, of the documents that were converted from files."""

    def __post_init__(self) -> None:
        require(0 < self.fraction <= 1, "fraction must be above 0 and at most 1")

    @property
    def task(self) -> Task:
        return Task(self.kind, self.description, self.tally, self.schema, self.outline)

    def read(self, split: str) -> Iterator[Example]:
        """The same examples on each call. They are streamed, so that memory stays flat."""
        raise NotImplementedError

    def has_split(self, split: str) -> bool:
        return split == self.split

    def identity(self, example: Example) -> Example:
        """What stands for an example that was just read in the hash of the data."""
        return example

    def for_scoring(
        self, predicted: Sequence[Table], gold: Sequence[Table]
    ) -> tuple[Sequence[Table], Sequence[Table]]:
        """Both sides as they are compared. A changed prediction has a cell for each in its `all_rows`."""
        return predicted, gold

    def shots(self, count: int, seed: int) -> tuple[Example, ...]:
        """Seeded worked examples, none with the text of an example in the scored split."""
        if not count:
            return ()
        split = next(
            (name for name in ("valid", "train") if name != self.split and self.has_split(name)), None
        )
        if split is None:
            raise InputError(
                f"generator.shots={count} needs a valid or train split besides the one being scored, "
                "and this dataset has none. Add one, or set generator.shots=0"
            )
        scored = {hash(example.text) for example in self.read(self.split)}
        usable = (
            example
            for example in self.read(split)
            if hash(example.text) not in scored and any(table.cells for table in example.gold or ())
        )
        shots = heapq.nsmallest(count, usable, key=lambda example: lot(seed, example.id))
        require(
            len(shots) == count,
            f"generator.shots={count}, but the {split} split has only {len(shots)} to offer",
        )
        return tuple(shots)


def lot(seed: int, example_id: int | str) -> bytes:
    """A random rank that is the same on every machine and Python."""
    return hashlib.sha256(f"{seed} {example_id}".encode()).digest()[:8]
