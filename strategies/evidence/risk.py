"""Which values a person should check, and where the text states them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from strategies.evidence.grounding import Grounding, Mention
from strategies.tables.ballot import DISCOUNT
from strategies.tables.findings import Finding, FoundTable
from strategies.tables.order import own_lines
from strategies.tables.rows import WHOLE_DOCUMENT
from strategies.tables.schema import Column, TableSchema
from strategies.tables.values import NUMERIC_TYPES

DOUBTFUL = 0.3
"""Values with at least this risk are shaded."""
NOT_FOUND = "not found in the text"
LEFT_EMPTY = "left empty: the samples disagree"
LEFT_OUT = "its row was left out: the samples disagree"
TOO_OFTEN = "the text has this row fewer times"
UNKNOWN_ROW = "its row's name is not in the text"
OTHER_ROW = "the text has it on another row's line"
BOUND = "the text has it only as a bound, with < or >"
AMBIGUOUS = "the text can be read in two ways"
_READ_TYPES = (*NUMERIC_TYPES, "date")


def not_clear(column: Column) -> str:
    return f"not a clear {'amount of money' if column.type == 'money' else column.type}"


def assess_table(
    table: FoundTable,
    disputed: Sequence[Finding],
    grounding: Grounding,
    schema: TableSchema | None,
    samples: int,
) -> None:
    """Gives each finding its risk, flags and passage. Without a calibration, risk is only a ranking."""
    lines, surplus = _lines_in_text(table, grounding)
    assessor = _Assessor(grounding, schema, table)
    for finding in table.cells:
        assert finding.at is not None
        # Votes that had to be lined up count half: those samples wrote something else.
        as_written = finding.support if finding.as_written is None else finding.as_written
        trust = (finding.support + as_written) / 2
        if finding.at in surplus:
            finding.flags += (TOO_OFTEN,)
            trust /= 2
        assessor.assess(finding, trust, lines[finding.at])
    for finding in disputed:
        assessor.assess(finding, finding.support, None if finding.at is None else lines[finding.at])
        # The mistake would be to have left it out, and few votes are worth less than their share.
        votes = min(1.0, finding.support + sum(finding.rivals.values())) * samples
        finding.risk = (votes - DISCOUNT) / (samples - DISCOUNT)
        finding.flags = (LEFT_OUT if finding.at is None else LEFT_EMPTY, *finding.flags)


def _lines_in_text(table: FoundTable, grounding: Grounding) -> tuple[list[int | None], set[int]]:
    """Each row's own line, if it has one; and the copies of a row for which the text has none left."""
    if not grounding.has_lines or table.kind == "record" or table.rows == (WHOLE_DOCUMENT,):
        return [None] * len(table.rows), set()
    rows = table.as_rows().rows
    places = list(map(grounding.lines_with, rows))
    lines, copies = own_lines(places), Counter(rows)
    return lines, {at for at, row in enumerate(rows) if places[at] and lines[at] is None and copies[row] > 1}


class _Assessor:
    def __init__(self, grounding: Grounding, schema: TableSchema | None, table: FoundTable) -> None:
        self._grounding = grounding
        self._names = set(table.rows) - {"", WHOLE_DOCUMENT} if table.kind == "matrix" else set()
        self._columns = {column.name: column for column in schema.columns} if schema else {}
        self._key = schema.key if schema else None
        self._rows_have_names = bool(self._key) or schema is None

    def assess(self, finding: Finding, trust: float, line: int | None) -> None:
        column, key, flags = self._columns.get(finding.column), self._key, []
        if mention := self._grounding.find(finding.cell, line, column):
            finding.mention, finding.passage = (mention.start, mention.end), self._grounding.passage(mention)
            if finding.column and self._rows_have_names and not mention.with_row:
                trust *= 0.85
            if not mention.with_column:
                trust *= 0.95
            if doubt := self._doubt_about(mention, finding):
                flags.append(doubt)
                trust *= 0.6
        else:
            flags.append(NOT_FOUND)
            often_inferred = column and column.type in ("boolean", "choice")
            trust *= 0.8 if often_inferred else 0.5
        if self._rows_have_names and not finding.row:
            flags.append("its row has no name")
            trust *= 0.5
        if finding.probability is not None:
            trust = finding.probability
        if column and not self._fits(column, finding.value):
            flags.append(not_clear(column))
            trust = min(trust, 0.1)
        elif column and column.type in _READ_TYPES and self._grounding.is_ambiguous(finding.value, column):
            flags.append(AMBIGUOUS)  # so the model has guessed
            trust = min(trust, 0.5)
        if key and finding.row and not self._fits(key, finding.row):
            flags.append(f"its row is {not_clear(key)}")
            trust = min(trust, 0.5)
        finding.risk = 1 - trust
        if flags:
            finding.flags += tuple(flags)

    def _doubt_about(self, mention: Mention, finding: Finding) -> str | None:
        """The text has the value, but perhaps not for this cell."""
        grounding = self._grounding
        if finding.value[0].isdigit() and grounding.is_a_bound(mention):
            return BOUND
        if finding.row not in self._names or finding.row.isdigit():
            return None
        if finding.row in self._unknown_names:
            return UNKNOWN_ROW
        own = (
            grounding.lines_with((finding.row, ())) if grounding.has_lines and not mention.with_row else None
        )
        line = grounding.line_of(mention) if own else None
        return OTHER_ROW if own and line not in own and line in self._lines_of_rows else None

    @cached_property
    def _unknown_names(self) -> set[str]:
        text = self._grounding
        return {name for name in self._names if not (text.share_present(name) or text.states(name))}

    @cached_property
    def _lines_of_rows(self) -> set[int]:
        return set().union(*(self._grounding.lines_with((name, ())) for name in self._names))

    def _fits(self, column: Column, value: str) -> bool:
        return column.canonical(value, self._grounding.source) is not None
