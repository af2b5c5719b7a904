"""Select a document's tables anew by what was learnt, and take them through the run's other stages."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from harness.pipeline.assess import assess
from harness.pipeline.case import Case
from harness.pipeline.check import check
from harness.pipeline.cite import cite
from harness.pipeline.job import Job
from harness.pipeline.link import link
from harness.pipeline.teaching.respelling import ROWS, Respelt, respelt, within
from metrics.table import Row
from strategies.selectors.base import Pool, Traits
from strategies.selectors.calibrated import Calibrated
from strategies.selectors.calibration.calibration import Calibration, TableModel
from strategies.selectors.calibration.spelling import AS_WRITTEN, Spelling
from strategies.selectors.choosing import choose
from strategies.tables.ballot import Line
from strategies.tables.building import Selection, with_lines
from strategies.tables.schema import Schema, TableSchema

AFTER_SELECTING = (cite, check, assess, link)


class Taught(NamedTuple):
    case: Case
    pools: list[Respelt]
    """One for each of its choices."""


@dataclass(frozen=True)
class Lessons:
    """A calibration, and where it applies."""

    calibration: Calibration
    columns: Mapping[str, Collection[str]]
    """By table, those that it may change, and perhaps `ROWS`. Without a schema a table is taught whole."""
    schema: Schema | None
    beta: float

    def model_for(self, pool: Pool) -> TableModel | None:
        table = pool.ballot.model.table
        if self.schema:
            model = next((own for own in self.calibration.tables if own.name == table.name), None)
        else:
            model = self.calibration.model_for(table)
        return model if model and model.name in self.columns and pool.votes else None

    def in_words(self, table: str) -> list[str]:
        model = next(own for own in self.calibration.tables if own.name == table)
        applies = {None, *self.columns[table]}
        return [own.sentence for own in model.lessons if not self.schema or own.column in applies]

    def taught(self, own: Case, job: Job) -> Taught | None:
        """Of a case that the run's own selector has answered. None if they select the same."""
        models = list(map(self.model_for, own.pools))
        if not any(models):
            return None
        pools = respelt(own.pools, [self._spellings[model.name] if model else AS_WRITTEN for model in models])
        selections = {
            pool.new.ballot: self._selected(pool, model, choice.selection)
            for pool, model, choice in zip(pools, models, own.choices, strict=True)
        }
        if all(
            new.rows.rows == old.selection.rows.rows
            for new, old in zip(selections.values(), own.choices, strict=True)
        ):
            return None
        case = Case(own.example, own.samples, own.error, own.spares, pools=own.pools)
        case.reader, case.candidates, case.grounding = own.reader, own.candidates, own.grounding
        anew = [pool.new for pool in pools]
        case.choices = choose(lambda pool: selections[pool.ballot], anew, own.candidates.drawn, Traits())
        for step in AFTER_SELECTING:
            case = step(case, job)
        return Taught(case, pools)

    @cached_property
    def _spellings(self) -> dict[str, Spelling]:
        return {
            model.name: within(model.spelling, self.columns[model.name]) if self.schema else model.spelling
            for model in self.calibration.tables
            if model.name in self.columns
        }

    def _selected(self, pool: Respelt, model: TableModel | None, own: Selection) -> Selection:
        """Without probabilities: cross-validation has tried the values, and not the risks that those give."""
        own = Selection(own.rows, pool.new.ballot, [pool.lines.get(line) for line in own.lines])
        if model is None:
            return own
        taught = self._selectors[model.name](pool.new)._replace(probabilities={})
        if self.schema is None:
            return taught
        return _combined(own, taught, self.schema.named[model.name], self.columns[model.name])

    @cached_property
    def _selectors(self) -> dict[str, Calibrated]:
        """For pools that are respelt already."""
        return {
            model.name: Calibrated(
                replace(self.calibration, tables=[replace(model, spelling=AS_WRITTEN)]), self.beta
            )
            for model in self.calibration.tables
        }


def _combined(own: Selection, taught: Selection, table: TableSchema, columns: Collection[str]) -> Selection:
    """The taught values in these columns, and the run's own in the others."""
    theirs: dict[Line | None, Row] = dict(zip(taught.lines, taught.rows.rows, strict=False))
    decides_rows = ROWS in columns and not table.has_one_row
    whole = with_lines(own, set(filter(None, theirs))) if decides_rows or table.has_one_row else own
    had = set(own.lines)
    rows: list[tuple[Line | None, Row]] = []
    for line, (name, cells) in zip(whole.lines, whole.rows.rows, strict=False):
        if decides_rows and line not in theirs:
            continue
        new_name, new_cells = theirs.pop(line, (name, () if table.has_one_row else cells))
        if table.has_one_row and line not in had:
            cells = ()
        name = new_name if decides_rows else name
        cells = tuple(
            (name, column.name, value)
            for column in table.columns
            for _, header, value in (new_cells if column.name in columns else cells)
            if header == column.name
        )
        if cells or not table.has_one_row:
            rows.append((line, (name, cells)))
    headers = tuple(column.name for column in table.columns) if rows else ()
    built = own.ballot.model.with_rows(headers, tuple(row for _, row in rows))
    return Selection(built, own.ballot, [line for line, _ in rows])
