"""How far a line's cells can be trusted: their colours, and what a user has vouched for."""

from collections.abc import Sequence

from harness.views.workbook.lines import Line
from harness.views.workbook.xlsx_cells import CONFIRMED_FILL, CORRECTED_FILL, DISPUTED_FILL, DOUBTFUL_FILL
from strategies.evidence.risk import DOUBTFUL
from strategies.tables.findings import Finding

YES = "yes"
ORIGIN_FILLS = {"corrected": CORRECTED_FILL, "confirmed": CONFIRMED_FILL}


def fill_of(shown: Sequence[Finding], blank: Finding | None = None) -> str | None:
    """A list is as doubtful as its most doubtful member, or as one that it may lack."""
    if blank and blank.origin:
        return ORIGIN_FILLS[blank.origin]
    fill = None
    for finding in shown:
        if finding.origin == "corrected":
            return CORRECTED_FILL
        if finding.origin:
            fill = fill or CONFIRMED_FILL
        elif finding.risk and finding.risk >= DOUBTFUL:
            fill = DOUBTFUL_FILL
    if blank:
        return DOUBTFUL_FILL if shown else DISPUTED_FILL
    return fill


def fills_of(line: Line) -> list[str | None]:
    fills = list(map(fill_of, line.cells))
    for position, blank in line.blanks.items():
        shown = line.cells[position]
        if not shown or line.plan.fields[position].many:
            fills[position] = fill_of(shown, blank)
    if line.plan.table.key and any(name is line.cells[0][0] for name in line.found.doubtful_names):
        fills[0] = DOUBTFUL_FILL
    return fills


def is_vouched_for(line: Line, fills: Sequence[str | None]) -> bool:
    """Whether a user has corrected or confirmed each of its cells."""
    start = bool(line.plan.table.key) + bool(line.plan.table.link)
    return any(fills) and all(fill in (CORRECTED_FILL, CONFIRMED_FILL) for fill in fills[start:])


def marks_of(line: Line, fills: Sequence[str | None], is_checked: bool) -> list[str]:
    """Whether it is checked, and the names of its corrected and of its confirmed columns."""
    named = list(zip(line.plan.fields, fills, strict=True))
    corrected, confirmed = (
        "; ".join(field.name for field, fill in named if fill == wanted)
        for wanted in (CORRECTED_FILL, CONFIRMED_FILL)
    )
    return [YES if is_checked or is_vouched_for(line, fills) else "", corrected, confirmed]
