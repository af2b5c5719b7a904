"""What every generator is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from metrics.errors import require
from metrics.table import Kind, Table
from strategies.model import Model, Sample
from strategies.reading import read_grids, read_tables
from strategies.tables.schema import Schema
from strategies.task import Brief


@dataclass(frozen=True, kw_only=True)
class Generator:
    """Subclass this and write `__call__`."""

    shots: int = 0
    """How many worked examples the brief holds."""
    missing: tuple[str, ...] = ()
    """What marks an empty cell in a text table. Prompts ask for the first."""
    uses_gold: ClassVar[bool] = False

    def __post_init__(self) -> None:
        require(0 <= self.shots <= 1000, "shots must be between 0 and 1000")

    async def __call__(self, brief: Brief, model: Model, indices: Sequence[int]) -> list[Sample]:
        """One sample for each index."""
        raise NotImplementedError

    @property
    def blank(self) -> str:
        return self.missing[0].capitalize() if self.missing else ""

    @property
    def needs_json_mode(self) -> bool:
        return False

    @cached_property
    def table_schema(self) -> Schema | None:
        """The user's schema, if the tables follow one."""
        return None

    def read(self, response: str, kind: Kind) -> tuple[Table, ...] | None:
        if self.table_schema is None:
            return read_tables(response, kind, self.missing)
        grids = read_grids(response, "matrix", self.missing)
        return None if grids is None else self.table_schema.conform(grids)
