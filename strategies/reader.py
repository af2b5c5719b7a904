"""From a generator's samples to candidates."""

from collections.abc import Iterable
from copy import copy

from metrics.reuse import Reuse
from strategies.evidence.numbering import without_marks
from strategies.generators.base import Generator
from strategies.model import PENDING, Sample
from strategies.reading.cut_off import finished_part
from strategies.selectors.candidates import Candidates, Output
from strategies.tables.notation.source import Source
from strategies.tables.responses import read_by_schema
from strategies.tables.rows import Rows
from strategies.task import Task


class Reader:
    """Reads one example's samples as they come, each distinct response once."""

    def __init__(
        self,
        generator: Generator,
        task: Task,
        reuse: Reuse | None = None,
        text: str = "",
        source: Source | None = None,
    ) -> None:
        """`reuse` must be for this generator and task alone. `text` is the document, as is any `source`."""
        self._generator, self._task, self._reuse = generator, task, reuse or Reuse()
        self._text = text if task.schema else ""  # only typed values depend on it
        self._source = source or Source(self._text)
        self._seen: dict[str, Output | None] = {}
        self._candidates = Candidates(task)

    def add(self, samples: Iterable[Sample]) -> Candidates:
        """Returns all that has been read so far."""
        candidates = self._candidates
        for sample in samples:
            if sample.finish_reason == PENDING:
                continue
            failure = sample.failure
            output = None if failure else self._read(sample.response)
            if output is not None:
                candidates.samples.append(sample)
                candidates.outputs.append(output)
                continue
            candidates.failures[failure or "unreadable"] += 1
            if failure == "cut_off":
                candidates.unfinished.append(self._read(finished_part(sample.response)) or ())
        return candidates

    def alone(self, samples: Iterable[Sample]) -> Candidates:
        """Just these, with the very tables that they had when they were last read."""
        other = copy(self)
        other._candidates = Candidates(self._task)
        return other.add(samples)

    def _read(self, response: str) -> Output | None:
        if response not in self._seen:
            self._seen[response] = self._reuse.fetch(
                (self._text, response), lambda: self._parse(response), 8 * len(response) + 500
            )
        return self._seen[response]

    def _parse(self, response: str) -> Output | None:
        if self._task.schema:
            response = without_marks(response, self._text)
            return read_by_schema(response, self._task.schema, self._generator.missing, self._source)
        tables = self._generator.read(response, self._task.kind)
        if tables is None:
            return None
        output = tuple(map(Rows.of, tables))
        return output if self._task.merges_columns else tuple(rows.columns_apart or rows for rows in output)
