"""What a selector gets and gives."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from metrics.similarity import Array
from metrics.table import Cell, Table
from strategies.model import Sample


@dataclass(frozen=True)
class Pool:
    """The candidates for one table: one per readable sample, empty where the sample has none."""

    tables: Sequence[Table]
    samples: Sequence[Sample]
    text: str = ""
    gold: Table | None = None
    """Only for a selector that declares `uses_gold`."""

    @cached_property
    def votes(self) -> Counter[Cell]:
        """How many candidates have each cell, in order of first appearance."""
        return Counter(chain.from_iterable(table.cells for table in self.tables))

    @cached_property
    def model_table(self) -> Table:
        """The first candidate with the commonest name, to lend a built table its name and kind."""
        present = [table for table in self.tables if not table.is_empty] or self.tables
        name = Counter(table.name for table in present).most_common(1)[0][0]
        return next(table for table in present if table.name == name)

    def build(self, cells: Iterable[Cell], row_votes: Mapping[str, int]) -> Table:
        """A table of these cells. A matrix also keeps the rows that most samples list without values."""
        table = self.model_table.with_cells(cells)
        if table.kind == "record":
            return table
        filled = set(table.rows)
        rows = [row for row, votes in row_votes.items() if row in filled or 2 * votes > len(self.tables)]
        return replace(
            table, rows=tuple(rows), columns=table.columns or self.model_table.columns * bool(rows)
        )


class Selection(NamedTuple):
    """A table, with what the selector knows beyond the plain votes."""

    table: Table
    votes: Mapping[Cell, int] | None = None
    """Votes after lining up headers and spelling."""
    probabilities: Mapping[Cell, float] | None = None


Selector = Callable[[Pool], Table | Selection]


@dataclass(frozen=True)
class Traits:
    """The optional attributes of a selector, with their defaults."""

    uses_gold: bool = False
    uses_labels: bool = False
    needs_logprobs: bool = False
    max_samples: int | None = None
    merits: Callable[[Pool], Array] | None = None
    whole_output: bool = False
    """Take all tables from the one sample whose `merits`, summed over the tables, are highest."""

    @classmethod
    def of(cls, selector: Selector) -> "Traits":
        return cls(
            **{name: getattr(selector, name) for name in cls.__annotations__ if hasattr(selector, name)}
        )


def first_best(merits: Array) -> int:
    """Ties, within 1e-9, go to the earliest."""
    return int((merits >= merits.max() - 1e-9).argmax())
