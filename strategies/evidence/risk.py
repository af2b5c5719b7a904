"""Which values a person should check, and where the text states them."""

from collections import Counter
from collections.abc import Sequence

from strategies.evidence.grounding import Grounding
from strategies.evidence.headers import Headers
from strategies.evidence.locating import Evidence, locator_for
from strategies.evidence.row_names import row_name
from strategies.evidence.tokens import stem
from strategies.evidence.topics import telling_words
from strategies.tables.ballot import DISCOUNT
from strategies.tables.building import Selection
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
PARTLY_KNOWN_ROW = "only a part of its row's name is in the text"
OTHER_ROW = "the text has it on another row's line"
OTHER_COLUMN = "the text gives it for another column"
NUMBERING = "the text has it only as the number of a clause or page"
REWORDED = "the cited lines have it in other words, if at all"
WEAK = "weak match: the passage may be about something else"
CITED_APART = "the samples cite different places"
MISCITED = "the lines that the samples cite do not have it"
BOUND = "the text has it only as a bound, with < or >"
AMBIGUOUS = "the text can be read in two ways"
_READ_TYPES = (*NUMERIC_TYPES, "date")
_FLAGS = {"numbering": NUMBERING, "other row": OTHER_ROW, "other column": OTHER_COLUMN, "bound": BOUND}
_DOUBTED = 0.6  # the share of its trust that a value keeps with such a flag
_UNSUPPORTED = 0.69  # the most trust in what the text does not bear out
_ELSEWHERE = 0.2  # the trust that is lost if no sample cites the passage
_MANY_ELSEWHERE = 0.25
_BY_ASSOCIATION = 0.1  # the trust that is lost if the text bears out none of the row's other values


def not_clear(column: Column) -> str:
    return f"not a clear {'amount of money' if column.type == 'money' else column.type}"


def assess_table(
    table: FoundTable,
    disputed: Sequence[Finding],
    grounding: Grounding,
    schema: TableSchema | None,
    samples: int,
    selection: Selection | None = None,
) -> None:
    """Gives each finding its risk, flags and passage. Without a calibration, risk is only a ranking.

    `selection` is the table's, and tells how the samples differ on its columns.
    """
    lines, surplus = _lines_in_text(table, grounding)
    assessor = _Assessor(grounding, schema, table)
    located = [(finding, assessor.locate(finding, lines)) for finding in table.cells]
    headers = None
    if selection and not schema and table.kind == "matrix" and not selection.probabilities:
        borne_out = [finding.column for finding, found in located if found.mention and not found.doubt]
        headers = Headers(selection, borne_out, samples)
    strays = _strays_by_row(located) if table.kind == "matrix" else {}
    for finding, evidence in located:
        # Votes that had to be lined up count half: those samples wrote something else.
        as_written = finding.support if finding.as_written is None else finding.as_written
        trust = (finding.support + as_written) / 2
        if headers:
            trust = headers.weigh(finding, trust)
        if finding.at in strays and not _is_stray(evidence):
            trust *= 1 - _BY_ASSOCIATION * strays[finding.at]
        if finding.at in surplus:
            finding.flags += (TOO_OFTEN,)
            trust /= 2
        assessor.assess(finding, evidence, trust * assessor.worth(evidence, finding))
    table.doubtful_names = [
        Finding(name, "", name, 0.0, at, risk=1 - _DOUBTED, flags=(assessor.doubts_of_names[name],))
        for at, name in enumerate(table.rows)
        if name in assessor.doubts_of_names
    ]
    for finding in disputed:
        evidence = assessor.locate(finding, lines)
        assessor.assess(finding, evidence, finding.support)
        # The mistake would be to have left it out, and few votes are worth less than their share.
        votes = min(1.0, finding.support + sum(finding.rivals.values())) * samples
        finding.risk = (votes - DISCOUNT) / (samples - DISCOUNT) * assessor.worth(evidence, finding)
        finding.flags = (LEFT_OUT if finding.at is None else LEFT_EMPTY, *finding.flags)


def _is_stray(evidence: Evidence) -> bool:
    return evidence.doubt in _FLAGS or not evidence.mention


def _strays_by_row(located: Sequence[tuple[Finding, Evidence]]) -> dict[int | None, float]:
    """For a value that the text bears out, the share of its row's other values that it does not."""
    strays = Counter(finding.at for finding, evidence in located if _is_stray(evidence))
    sizes = Counter(finding.at for finding, _ in located if finding.at in strays) if strays else strays
    return {at: count / (sizes[at] - 1) for at, count in strays.items() if count < sizes[at]}


def _lines_in_text(table: FoundTable, grounding: Grounding) -> tuple[list[int | None], set[int]]:
    """Each row's own line, if it has one; and the copies of a row for which the text has none left."""
    if not grounding.has_lines or table.kind == "record" or table.rows == (WHOLE_DOCUMENT,):
        return [None] * len(table.rows), set()
    rows = table.as_rows().rows
    places = [  # a row's number may be the model's own count
        grounding.lines_with((name, cells)) or grounding.lines_with(("" if name.isdigit() else name, cells))
        for name, cells in rows
    ]
    lines, copies = own_lines(places), Counter(rows)
    return lines, {at for at, row in enumerate(rows) if places[at] and lines[at] is None and copies[row] > 1}


class _Assessor:
    def __init__(self, grounding: Grounding, schema: TableSchema | None, table: FoundTable) -> None:
        self._grounding = grounding
        self._columns = {column.name: column for column in schema.columns} if schema else {}
        self._key = schema.key if schema else None
        self._rows_have_names = bool(self._key) or schema is None
        self._locator = locator_for(table, grounding)
        self.doubts_of_names = {
            name: doubt for name in self._locator.names if (doubt := _doubt_about_name(name, grounding))
        }
        self._doubted_rows = {"", *self.doubts_of_names}

    def locate(self, finding: Finding, lines: Sequence[int | None]) -> Evidence:
        column, line = self._columns.get(finding.column), None if finding.at is None else lines[finding.at]
        if finding.citation or not finding.within:
            evidence = self._locator.locate(finding.cell, column, line, finding.citation)
        else:
            evidence = self._locator.within(finding.cell, column, line, finding.within)
        return Evidence(passage=finding.citation) if finding.citation and not evidence.passage else evidence

    def assess(self, finding: Finding, evidence: Evidence, trust: float) -> None:
        column, key = self._columns.get(finding.column), self._key
        is_borne_out = evidence.mention and not evidence.doubt and finding.row not in self._doubted_rows
        flags = [] if is_borne_out else self._against(evidence, finding)
        if finding.probability is not None:
            trust = finding.probability
        if flags:
            trust = min(trust, _UNSUPPORTED)
        if evidence.passage:
            finding.mention, finding.passage = evidence.mention, evidence.passage
            finding.page = self._grounding.passages.page_of((evidence.mention or evidence.passage)[0])
        if evidence.doubt == "weak":
            flags.append(WEAK)
        if finding.cited_elsewhere >= _MANY_ELSEWHERE:
            flags.append(CITED_APART if finding.citation else MISCITED)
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

    def worth(self, evidence: Evidence, finding: Finding) -> float:
        """The share of its trust that a value keeps."""
        worth = 1 - _ELSEWHERE * finding.cited_elsewhere
        if finding.row in self.doubts_of_names:
            worth *= _DOUBTED
        if self._rows_have_names and not finding.row:
            worth *= 0.5
        if not evidence.mention:
            return worth * 0.5
        if evidence.doubt in _FLAGS:
            worth *= _DOUBTED
        elif evidence.doubt:
            worth *= 0.9
        if evidence.is_inferred:
            worth *= 0.9
        if finding.column and self._rows_have_names and not evidence.with_row:
            worth *= 0.8
        return worth if evidence.with_column else worth * 0.95

    def _against(self, evidence: Evidence, finding: Finding) -> list[str]:
        """Why the text does not bear it out."""
        flags = [] if evidence.mention else [REWORDED if evidence.passage else NOT_FOUND]
        if evidence.doubt in _FLAGS:
            flags.append(_FLAGS[evidence.doubt])
        if finding.row in self.doubts_of_names:
            flags.append(self.doubts_of_names[finding.row])
        if self._rows_have_names and not finding.row:
            flags.append("its row has no name")
        return flags

    def _fits(self, column: Column, value: str) -> bool:
        return column.canonical(value, self._grounding.source) is not None


def _doubt_about_name(row: str, grounding: Grounding) -> str | None:
    name, index = row_name(row), grounding.index
    if (not name.is_a_phrase and all(map(index.positions.__contains__, name.words))) or grounding.states(row):
        return None
    if name.is_a_phrase and not grounding.places_of_name(row):
        return UNKNOWN_ROW
    present = [word in index.positions or bool(index.forms_of(stem(word))) for word in telling_words(row)]
    return UNKNOWN_ROW if not any(present) else None if all(present) else PARTLY_KNOWN_ROW
