"""A schema's checks on corrected tables. They flag, and change no value."""

from copy import copy

from msgspec.structs import replace

from harness.runs.records import Prediction
from strategies.evidence.grounding import Grounding
from strategies.selectors.checks import flagged
from strategies.selectors.checks.marking import doubts_about, forget_failures, has_failed, raise_risks
from strategies.tables.findings import Finding
from strategies.tables.schema import Schema


def recheck(prediction: Prediction, schema: Schema, grounding: Grounding) -> list[str]:
    """Changes its findings, which must be its own. Returns the doubts."""
    prediction.disputed = [one for one in prediction.disputed if one[1].value or not has_failed(one[1])]
    forget_failures(_findings(prediction))
    tables = flagged(prediction.tables, prediction.disputed, schema, grounding)
    settled = {(name, blank.at, blank.column) for name, blank in prediction.blanks}
    if not prediction.checked:
        prediction.disputed += [
            (name, blank) for name, blank in tables.lacking if (name, blank.at, blank.column) not in settled
        ]
    raise_risks(finding for finding in _findings(prediction) if not finding.origin)
    return doubts_about(tables.failures)


def without_failed_checks(own: Prediction, schema: Schema, grounding: Grounding) -> str | None:
    """The method's other reasons for doubt."""
    if not own.reason:
        return None
    tables = [replace(table, cells=list(map(copy, table.cells))) for table in own.tables]
    failed = "; ".join(doubts_about(flagged(tables, [], schema, grounding).failures))
    return f"; {own.reason}".replace(f"; {failed}", "", 1).removeprefix("; ") if failed else own.reason


def _findings(prediction: Prediction) -> list[Finding]:
    cells = [finding for table in prediction.tables for finding in table.cells]
    return [*cells, *(blank for _, blank in prediction.disputed)]
