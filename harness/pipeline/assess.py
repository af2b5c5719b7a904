"""How far to trust each value, and the document as a whole. This makes its prediction."""

from collections.abc import Sequence

from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.stage import Stage
from harness.runs.records import Prediction, Status
from metrics.table import name_key
from strategies.evidence.risk import assess_table
from strategies.model import PENDING
from strategies.selectors.candidates import Candidates
from strategies.selectors.choosing import Choice
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.rows import Rows

_ENOUGH = 0.25  # of the samples: to be believed when readable, or to raise doubt when cut off


def assess(case: Case, job: Job) -> Case:
    schema, candidates = job.experiment.task.schema, case.candidates
    for choice in case.choices:
        columns = schema.table(choice.found.name) if schema else None
        assess_table(choice.found, choice.disputed, case.grounding, columns, case.pool_size, choice.selection)
        for name in choice.found.doubtful_names:
            name.support = _support_of_row(choice, name.at or 0, case.pool_size)
    tables = [choice.found for choice in case.choices if not choice.table.is_empty]
    supports = [finding.support for table in tables for finding in table.cells]
    failures = {str(failure): count for failure, count in candidates.failures.items()}
    if pending := sum(sample.finish_reason == PENDING for sample in case.samples):
        failures["pending"] = pending
    doubts = case.example.problem, *case.doubts, None if case.parts else doubt_about(candidates, tables)
    doubt = "; ".join(filter(None, doubts)) or None
    case.prediction = Prediction(
        id=case.example.id,
        status=_status(case, bool(pending), bool(doubt), tables),
        reason=case.error or doubt,
        agreement=100 * sum(supports) / len(supports) if supports and case.pool_size > 1 else None,
        tables=tables,
        samples=candidates.drawn,
        parts=len(case.parts) or 1,
        failures=failures,
        disputed=[(choice.found.name, finding) for choice in case.choices for finding in choice.disputed],
    )
    if schema and schema.checks:
        _mark_failed_checks(case.prediction, case.lacking)
    return case


def _mark_failed_checks(prediction: Prediction, lacking: list[tuple[str, Finding]]) -> None:
    from strategies.selectors.checks.marking import raise_risks

    prediction.disputed += lacking
    cells = [finding for table in prediction.tables for finding in table.cells]
    raise_risks([*cells, *(blank for _, blank in prediction.disputed)])


def _support_of_row(choice: Choice, at: int, samples: int) -> float:
    line = next(iter(choice.selection.lines[at : at + 1]), None)
    if line:
        return line.votes / samples
    return max((finding.support for finding in choice.found.cells if finding.at == at), default=1 / samples)


def _status(case: Case, pending: bool, in_doubt: bool, tables: list[FoundTable]) -> Status:
    if pending:
        return "pending"
    if case.error or not case.candidates.samples:
        return "failed"
    if in_doubt:
        return "unsure"
    return "ok" if any(table.cells or table.kind == "matrix" for table in tables) else "empty"


def doubt_about(candidates: Candidates, tables: list[FoundTable]) -> str | None:
    """What could not vote may say more than what could."""
    readable, drawn = len(candidates.samples), candidates.drawn
    problems = [
        next((rows.problem for rows in output if rows.problem), sample.problem)
        for sample, output in zip(candidates.samples, candidates.outputs, strict=True)
    ]
    if (troubled := list(filter(None, problems))) and 2 * len(troubled) >= readable:
        return f"{len(troubled)} of {drawn} samples have {troubled[0]}"
    if readable in (0, drawn):
        return None
    # All tables together, and then each, since one that is whole can make up for another.
    for name in (None, *(table.name for table in tables if len(tables) > 1)):
        rows = _rows_in(tables, name)
        longer = [count for output in candidates.unfinished if (count := _rows_in(output, name)) > rows]
        if len(longer) >= _ENOUGH * drawn:
            shown = f"{max(longer)} rows of {name}" if name else f"{max(longer)} rows"
            return f"{len(longer)} cut-off samples show up to {shown}, and the answer has {rows}"
    return f"only {readable} of {drawn} samples could be used" if readable < _ENOUGH * drawn else None


def _rows_in(tables: Sequence[FoundTable | Rows], name: str | None) -> int:
    return sum(len(table.rows) for table in tables if name is None or name_key(table.name) == name_key(name))


ASSESS = Stage(assess)
