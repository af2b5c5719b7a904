"""Which of a run's documents are in the audit's sample.

Each has a fixed random rank, from the seed and its id. The sample is those of the lowest ranks, whatever has
been done to them before, so it can grow but never be drawn anew.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import takewhile

from harness.corrections.labels import Label
from harness.runs.corrections import Draw
from harness.runs.folder import EXAMPLES, PREDICTIONS, Run
from harness.runs.records import Prediction
from strategies.tables.schema import Schema
from strategies.task import Example


def ranked(documents: Iterable[str], seed: int) -> list[str]:
    return sorted(documents, key=lambda document: sha256(f"audit {seed} {document}".encode()).digest())


class Sample:
    """What the draws so far make of one run. `positions` has all of its documents, by id."""

    def __init__(self, run: Run, positions: Mapping[str, int], draws: Sequence[Draw]) -> None:
        self.run, self.draws, self._positions = run, list(draws), positions
        drawn = {document for draw in draws for document in draw.documents}
        self.covered = {document for draw in draws for document in draw.among} & positions.keys()
        """Those that were there at a draw."""
        self.added, self.gone = len(positions) - len(self.covered), len(drawn - self.covered)
        # Once documents were added, some of those drawn earlier lie further down, and wait their turn.
        order = list(takewhile(drawn.__contains__, ranked(self.covered, draws[0].seed)))
        found = {str(example.id): (example, prediction.own) for example, prediction in self.read(order)}
        self.documents = {key: found[key] for key in order}
        """In order of rank, each with the method's own answer."""

    def read(self, documents: Iterable[str]) -> Iterator[tuple[Example, Prediction]]:
        only = {self._positions[key] for key in documents}
        examples = self.run.records(EXAMPLES, Example, only)
        return zip(examples, self.run.records(PREDICTIONS, Prediction, only), strict=True)

    def checks(self, labels: Mapping[str, Label]) -> dict[str, Label]:
        """Those of its documents, but for any from before a change of the text."""
        present = ((key, example) for key, (example, _) in self.documents.items() if key in labels)
        return {key: labels[key] for key, example in present if labels[key].is_for(example)}


def unseen_columns(schema: Schema | None, label: Label) -> set[tuple[str, str]]:
    """By table, the fields that the schema has gained since a check."""
    seen = {(table.name, column) for table in label.tables for column in (table.corner, *table.columns)}
    return {
        (table.name, own.name) for table in (schema.tables if schema else ()) for own in table.fields
    } - seen
