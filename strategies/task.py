"""What a generator is asked to do."""

import hashlib
from dataclasses import dataclass, replace

from metrics.errors import InputError
from metrics.table import Kind, Table
from strategies.tables.schema import Schema


@dataclass(frozen=True, slots=True)
class Example:
    id: int | str
    text: str
    gold: tuple[Table, ...] | None = None
    error: str | None = None
    """Why its text could not be had. It then fails alone."""
    problem: str | None = None
    """What is missing from its text, such as a page that could not be read. It is then never `ok`."""
    carried: dict[str, str] | None = None
    """The other columns of its row in the user's sheet. They go to the output, and never to a model."""
    same_as: str | None = None
    """The id of an earlier document with the same text."""

    def conformed(self, schema: Schema) -> "Example":
        """With its gold in the schema's tables, columns and types."""
        gold = schema.conform_gold(self.gold or (), self.text)
        if gold is None:
            raise InputError(f"the gold of example {self.id} has none of the schema's columns")
        return replace(self, gold=tuple(rows.table for rows in gold))


@dataclass(frozen=True)
class Tally:
    """One table with fixed headers, whose cells count events."""

    name: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Outline:
    """All that TableMBR's prompts say of a dataset. The full prompts have it in place of the description."""

    tables: tuple[str, ...]
    source: str = "text"


@dataclass(frozen=True)
class Task:
    """What all examples of a dataset have in common."""

    kind: Kind = "matrix"
    description: str = ""
    tally: Tally | None = None
    schema: Schema | None = None
    """The user's, if the tables follow one."""
    outline: Outline | None = None
    merges_columns: bool = True
    """Those with one name are one, as the benchmarks' scorer has it."""


@dataclass(frozen=True)
class Brief:
    example: Example
    """Without its gold, unless the generator declares `uses_gold`."""
    task: Task
    shots: tuple[Example, ...] = ()
    """Worked examples, from another split."""


def fingerprint(text: str) -> str:
    """Spaces and line ends make no other text. Stored files hold these."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]
