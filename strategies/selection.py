"""From one example's samples to its prediction, each cell with its evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from metrics.alignment import empty_table, group_tables, pair_with_gold
from metrics.memo import SWEEP_MEMO
from metrics.table import Cell, Kind, Table
from strategies.generators.base import Generator
from strategies.model import PENDING, Failure, Sample
from strategies.selectors.base import Pool, Selection, Selector, Traits, first_best

Output = tuple[Table, ...]


@dataclass(frozen=True)
class Candidates:
    """The readable samples of one example with their tables, and a count of the others."""

    kind: Kind
    samples: list[Sample]
    outputs: list[Output]
    failures: Counter[Failure]
    fixed_names: bool = False
    """The tables' names come from a schema."""

    @classmethod
    def of(cls, outputs: Sequence[Output], kind: Kind) -> "Candidates":
        """For tables that come without their samples."""
        return cls(kind, [Sample("")] * len(outputs), list(outputs), Counter())

    @classmethod
    def read(cls, samples: Sequence[Sample], generator: Generator, kind: Kind) -> "Candidates":
        candidates = cls(kind, [], [], Counter(), generator.table_schema is not None)
        own_reader = type(generator).read is not Generator.read
        reader = repr((generator if own_reader else generator.missing, generator.table_schema, kind))
        seen: dict[str, Output | None] = {}
        for sample in samples:
            if sample.finish_reason == PENDING:
                continue
            text, failure = sample.response, sample.failure
            if not failure and text not in seen:
                seen[text] = SWEEP_MEMO.get((reader, text))
                if seen[text] is None:
                    seen[text] = generator.read(text, kind)
                    SWEEP_MEMO.put((reader, text), seen[text], 6 * len(text) + 500)
            output = None if failure else seen[text]
            if output is None:
                candidates.failures[failure or "unreadable"] += 1
            else:
                candidates.samples.append(sample)
                candidates.outputs.append(output)
        return candidates

    def pools(self, text: str = "", gold: Sequence[Table] | None = None) -> list[Pool]:
        """A pool per table. With `gold`, each holds the gold table that its candidates stand for."""
        groups = group_tables(self.outputs, self.kind, self.fixed_names)
        pools = [Pool(group, self.samples, text) for group in groups]
        if gold is None:
            return pools
        merged = [pool.model_table.with_cells(pool.votes) for pool in pools]
        paired = dict(zip(pair_with_gold(merged, gold, "chrf"), gold, strict=True))
        return [
            Pool(group, self.samples, text, paired.get(position, empty_table(self.kind)))
            for position, group in enumerate(groups)
        ]


@dataclass(frozen=True)
class Choice:
    """A selected table, and what the samples say about its cells."""

    table: Table
    votes: Mapping[Cell, int] = field(repr=False)
    pool: Pool = field(repr=False)
    probabilities: Mapping[Cell, float]

    @property
    def samples(self) -> int:
        return len(self.pool.tables)

    def support(self, cell: Cell) -> float:
        return self.votes.get(cell, 0) / self.samples

    def others(self, most: int) -> dict[tuple[str, str], dict[str, float]]:
        """By row and column, the support of the strongest values that were not selected."""
        selected = set(self.table.cells)
        others: dict[tuple[str, str], dict[str, float]] = {}
        for cell in sorted(self.votes, key=self.votes.__getitem__, reverse=True):
            if cell not in selected and len(rivals := others.setdefault(cell[:2], {})) < most:
                rivals[cell[2]] = self.votes[cell] / self.samples
        return others


def choose(selector: Selector, pools: Sequence[Pool]) -> list[Choice]:
    """One choice per pool. A table that the selector does without is there, but empty."""
    traits = Traits.of(selector)
    results: list[Table | Selection]
    if traits.whole_output and traits.merits and pools:
        best = first_best(np.sum([traits.merits(pool) for pool in pools], axis=0))
        results = [pool.tables[best] for pool in pools]
    else:
        results = [selector(pool) for pool in pools]
    choices = []
    for pool, result in zip(pools, results, strict=True):
        table, votes, probabilities = Selection(result) if isinstance(result, Table) else result
        if table.is_empty:
            table = pool.model_table.with_cells(())
        choices.append(Choice(table, votes or pool.votes, pool, probabilities or {}))
    return choices
