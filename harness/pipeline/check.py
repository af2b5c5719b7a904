"""A schema's checks, on the document's final tables."""

from harness.pipeline.case import Case
from harness.pipeline.job import Job
from harness.pipeline.stage import Stage


def check(case: Case, job: Job) -> Case:
    schema = job.experiment.task.schema
    if not (schema and schema.checks and case.candidates.samples):
        return case
    from strategies.selectors.checks import checked
    from strategies.selectors.checks.marking import doubts_about

    tables = checked(case.choices, schema, case.grounding, case.pool_size)
    case.choices, case.lacking = tables.choices(), tables.lacking
    case.doubts += doubts_about(tables.failures)
    return case


def mark_failures(case: Case, job: Job) -> Case:
    """After `assess`, which gives each value its risk."""
    schema, prediction = job.experiment.task.schema, case.prediction
    if not (schema and schema.checks):
        return case
    from strategies.selectors.checks.marking import raise_risks

    prediction.disputed += case.lacking
    cells = [finding for table in prediction.tables for finding in table.cells]
    raise_risks([*cells, *(blank for _, blank in prediction.disputed)])
    return case


CHECK, MARK_FAILURES = Stage(check), Stage(mark_failures)
