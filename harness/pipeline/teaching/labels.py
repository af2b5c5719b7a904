"""Which checked documents a run can learn from, each with the run's own answer beside it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from harness.corrections.labels import Label
from harness.pipeline.case import Case
from harness.pipeline.draw import DRAW
from harness.pipeline.job import Job
from harness.pipeline.read import READ
from harness.pipeline.select import SELECT
from harness.pipeline.stage import Stage, apply
from harness.pipeline.survey import Survey
from harness.pipeline.teaching.selecting import AFTER_SELECTING
from harness.sampling.spool import Spool
from metrics.table import Table
from strategies.model import PENDING
from strategies.selectors.calibration.fitting import Labelled
from strategies.selectors.candidates import Candidates, gold_for
from strategies.tables.rows import WHOLE_DOCUMENT, Rows
from strategies.tables.schema import Schema, TableSchema
from strategies.task import Example, fingerprint

MOST = 100
_FEWEST_OF_LONG_ONES = 20
_CHARACTERS = 500_000  # of texts and responses, past which fitting takes longer than it is worth


@dataclass
class Checked:
    case: Case
    """With the run's own answer."""
    tables: Sequence[Rows]
    """As they were checked. Under a schema: just its tables and columns of today, without links."""

    @cached_property
    def truths(self) -> list[Rows | None]:
        """One for each pool; None for a table that was added to the schema since."""
        if self.case.candidates.task.schema is None:
            return list(map(Rows.of, gold_for(self.case.pools, [rows.table for rows in self.tables])))
        named = {rows.name: rows for rows in self.tables}
        return [named.get(pool.ballot.model.name) for pool in self.case.pools]

    def labelled(self, columns: Mapping[str, Collection[str]]) -> Labelled:
        """Under a schema, of these `columns` by table. One that was not checked is left out, not blank."""
        text, candidates = self.case.example.text, self.case.candidates
        if (schema := candidates.task.schema) is None:
            return Labelled(text, candidates, [rows.table for rows in self.tables])
        known = {
            rows.name: set(rows.columns).intersection(columns.get(rows.name, ())) for rows in self.tables
        }
        outputs = [
            tuple(_within(rows, known[rows.name]) for rows in output if known.get(rows.name))
            for output in candidates.outputs
        ]
        flat = Schema(tuple(replace(table, parent=None) for table in schema.tables))
        gold: list[Table] = [_within(rows, known[rows.name]).table for rows in self.tables]
        return Labelled(
            text, Candidates(replace(candidates.task, schema=flat), candidates.samples, outputs), gold
        )


@dataclass
class Material:
    checked: list[Checked] = field(default_factory=list)
    """The latest checks first, since those know the newest columns."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """How many others there are, by the reason."""


def gather(
    labels: Mapping[str, Label],
    job: Job,
    covered: Survey,
    examples: Spool[Example],
    drawn: Callable[[int], Case],
) -> Material:
    """`labels` are by id, in the order of checking. `job` must buy nothing."""
    material, texts, size = Material(), set[str](), 0
    ids = (str(examples[at].id) for at in range(covered.dataset_size))
    positions, in_the_run = {key: at for at, key in enumerate(ids) if key in labels}, set(covered.positions)

    def usable() -> Iterator[Checked | str]:
        for key, label in reversed(list(labels.items())):
            if (at := positions.get(key)) is None:
                yield "no longer among the documents"
            elif not (example := examples[at]).text:
                yield "not read in this run"
            elif not label.is_for(example):
                yield "changed since the check"
            elif label.has_schema != (job.experiment.task.schema is not None):
                yield "checked with a schema" if label.has_schema else "checked without a schema"
            elif fingerprint(example.text) in texts:
                yield "with the same text as another"
            elif len(texts) >= MOST or (len(texts) >= _FEWEST_OF_LONG_ONES and size >= _CHARACTERS):
                yield "older than those that are enough"
            else:
                yield _checked(drawn(at) if at in in_the_run else _from_the_store(example, job), label, job)

    for found in usable():
        if isinstance(found, str):
            material.passed_over[found] += 1
            continue
        material.checked.append(found)
        texts.add(fingerprint(found.case.example.text))
        size += len(found.case.example.text) + sum(len(sample.response) for sample in found.case.samples)
    return material


def _from_the_store(example: Example, job: Job) -> Case:
    has_samples = job.experiment.generator.available(example.id) != 0
    return apply(DRAW, [Case(example)], job)[0] if has_samples else Case(example)


def _checked(case: Case, label: Label, job: Job) -> Checked | str:
    """Or why it is of no use."""
    if any(sample.part for sample in case.samples):
        return "read in parts"  # a check does not say which part has a value
    if not case.samples or any(sample.finish_reason == PENDING for sample in case.samples):
        return "without all samples"
    for stage in (READ, SELECT, *map(Stage, AFTER_SELECTING)):
        (case,) = apply(stage, [case], job)
    if case.error or not case.candidates.samples:
        return "without a usable sample"
    if (schema := job.experiment.task.schema) is None:
        return Checked(case, label.tables)
    planned = ((rows, schema.named.get(rows.name)) for rows in label.tables)
    same = ((rows, table) for rows, table in planned if table and _has_such_rows(rows, table))
    return Checked(case, [_within(rows, [own.name for own in table.columns]) for rows, table in same])


def _has_such_rows(rows: Rows, table: TableSchema) -> bool:
    """Not if the table has got another key since, or more rows than one."""
    has_same_key = rows.corner == (table.key.name if table.key else "")
    return has_same_key and all((name == WHOLE_DOCUMENT) == table.has_one_row for name, _ in rows.rows)


def _within(rows: Rows, columns: Collection[str]) -> Rows:
    kept = tuple((name, tuple(cell for cell in cells if cell[1] in columns)) for name, cells in rows.rows)
    return rows.with_rows(tuple(name for name in rows.columns if name in columns), kept)
