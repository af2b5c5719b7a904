"""Makes the accuracy statement out of a sample and its checks."""

from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from harness.corrections.audit_cells import ROW_NAME, Counts, Place, count_cells, filled_cells, rows_of
from harness.corrections.audit_figures import Figures, Population
from harness.corrections.audit_remaining import Remaining, remaining
from harness.corrections.audit_sample import Sample, unseen_columns
from harness.corrections.audit_statement import FEWEST, MARGINS, Line, Share, Statement
from harness.corrections.audit_wording import Circumstances, headline, notes
from harness.corrections.labels import Label
from harness.corrections.ledger import Ledger


class Assessor:
    def __init__(self, sample: Sample, ledger: Ledger) -> None:
        self._sample, self._ledger = sample, ledger
        self._planned = {
            Place(table.name, ROW_NAME if own is table.key else own.name).key: Place(table.name, own.name)
            for table in (ledger.schema.tables if ledger.schema else ())
            for own in table.fields
        }
        """The schema's columns by their keys, if there is one."""
        self._read = dict(sample.documents)
        """Kept, since finding a document takes a pass over the run."""

    def statement(self, margin: float | None) -> Statement:
        sample = self._sample
        checks = sample.checks(self._ledger.labels())
        # Only those up to the first gap are a random sample: a skipped one may be the hard one.
        counted = {key: checks[key] for key in takewhile(checks.__contains__, sample.documents)}
        gained = {name for label in counted.values() for name in unseen_columns(self._ledger.schema, label)}
        unseen = {key: name for key, name in self._planned.items() if name in gained}
        counts = {key: self._counts(key, label, unseen) for key, label in counted.items()}
        statement = Statement(
            state="provisional",
            headline="",
            documents=len(sample.covered),
            drawn=len(sample.documents),
            checked=len(checks),
            counted=len(counted),
            seed=sample.draws[0].seed,
        )
        unseen_size = 0.0
        if counted and len(counted) >= min(FEWEST, len(sample.covered)):
            figures = Figures(list(counts.values()), self._population)
            statement = self._with_figures(statement, figures, unseen, margin)
            unseen_size = figures.unseen_size((self._planned or figures.columns).keys() - unseen)
        wrong = statement.overall and statement.overall.wrong
        left = self._remaining(wrong) if wrong and not unseen else None
        failed = (key for key in counts if sample.documents[key][1].status in ("failed", "pending"))
        facts = Circumstances(
            unchecked=[key for key in sample.documents if key not in checks],
            added=sample.added,
            gone=sample.gone,
            unseen_columns=[": ".join(name) for name in unseen.values()],
            left_empty=[key for key in failed if not counts[key]],
            respelt=sum(own.respelt for found in counts.values() for own in found.values()),
            is_complete=sample.run.summary.complete,
            remaining=left,
            unseen_size=unseen_size,
        )
        return replace(
            statement,
            state="finished" if statement.overall and not facts.unchecked else "provisional",
            headline=headline(statement, facts),
            notes=list(notes(statement, facts)),
            still_wrong=left and left.at_most,
        )

    def _counts(self, key: str, label: Label, unseen: Mapping[Place, Place]) -> dict[Place, Counts]:
        only = self._planned.keys() - unseen if self._planned else None
        return count_cells(rows_of(self._sample.documents[key][1]), label.tables, only)

    def _with_figures(
        self, statement: Statement, figures: Figures, unseen: Mapping[Place, Place], margin: float | None
    ) -> Statement:
        names = self._planned or figures.columns
        keys = names.keys() - unseen
        columns = [
            figures.line(name, [key]) if key in keys else Line(*name, None, None, "added since the checks")
            for key, name in names.items()
        ]
        margins = sorted({*MARGINS, *([margin] if margin else [])}, reverse=True)
        overall, forecasts = figures.line(Place("", ""), keys), figures.forecasts(keys, margins)
        return replace(statement, overall=overall, columns=columns, forecasts=forecasts)

    def _remaining(self, wrong: Share) -> Remaining:
        filled = int(self._population.sizes(self._planned or self._population.names).cells)
        sample, ledger = self._sample, self._ledger
        keys = sample.covered.intersection(ledger.documents())
        if unread := keys - self._read.keys():
            self._read |= {str(own[0].id): own for own in sample.read(unread)}
        worked_on = (ledger.applied(*self._read[key]) for key in keys)
        untaught = ledger.labels().keys() - sample.documents.keys() if sample.run.summary.uses_labels else ()
        return remaining(round(wrong.high * filled), filled, worked_on, untaught)

    @cached_property
    def _population(self) -> Population:
        documents = self._sample.read(self._sample.covered)
        return Population(filled_cells(rows_of(prediction.own)) for _, prediction in documents)
