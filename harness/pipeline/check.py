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


CHECK = Stage(check)
