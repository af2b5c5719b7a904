"""The cells in which a taught table differs from the run's own, and their flags."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from harness.pipeline.teaching.respelling import Respelt
from harness.runs.records import Prediction
from strategies.evidence.risk import DOUBTFUL, LEFT_EMPTY, LEFT_OUT
from strategies.selectors.checks.marking import has_failed
from strategies.selectors.choosing import Choice
from strategies.tables.ballot import Line
from strategies.tables.findings import Finding
from strategies.tables.rows import WHOLE_DOCUMENT

TAUGHT = "taught: "
"""What the flag of a cell that teaching changed starts with."""


class Pair(NamedTuple):
    """One cell as the run's own selector has it, and as it was taught."""

    old: list[Finding]
    new: list[Finding]
    at: int | None
    """Of its row in the taught table."""
    row: str
    """That row's name there or, if it was left out, on the respelt ballot."""
    is_in_both: bool
    """False if its row was added or removed."""

    @property
    def differs(self) -> bool:
        return Counter(own.cell for own in self.old) != Counter(own.cell for own in self.new)


def pairs(own: Choice, taught: Choice, pool: Respelt, link: str | None) -> Iterator[Pair]:
    """Rows go by the samples that wrote them, so that neither a name nor a value need stay the same."""
    before = _positions(own, [pool.lines.get(line) for line in own.selection.lines])
    after = _positions(taught, taught.selection.lines)
    old_rows, new_rows = own.found.by_row(), taught.found.by_row()
    for key in before | after:
        was, at = before.get(key), after.get(key)
        cells = defaultdict[str, tuple[list[Finding], list[Finding]]](lambda: ([], []))
        for finding in () if was is None else old_rows[was]:
            cells[pool.columns.get(finding.column, finding.column)][0].append(finding)
        for finding in () if at is None else new_rows[at]:
            cells[finding.column][1].append(finding)
        is_in_both = None not in (was, at) or key[0] == WHOLE_DOCUMENT
        left_out = key[0].name if isinstance(key[0], Line) else key[0]
        row = left_out if at is None else taught.found.rows[at]
        yield from (Pair(*sides, at, row, is_in_both) for column, sides in cells.items() if column != link)


def _positions(choice: Choice, lines: list[Line | None]) -> dict[tuple[Line | str, int], int]:
    """By its line, or its name for a row that has none, and by the number of its copy."""
    positions = {}
    copies = Counter[Hashable]()
    for at, name in enumerate(choice.found.rows):
        line = lines[at] if at < len(lines) and name != WHOLE_DOCUMENT else None
        positions[line or name, copies[line or name]] = at
        copies[line or name] += 1
    return positions


def mark(prediction: Prediction, own: Choice, taught: Choice, pool: Respelt, link: str | None) -> int:
    """Flags each cell that differs with what it was, and counts them."""
    changed, blanks = 0, defaultdict[Hashable, list[Finding]](list)
    for blank in taught.disputed:
        blanks[blank.at, blank.row, blank.column].append(blank)
    for pair in pairs(own, taught, pool, link):
        if not pair.differs:
            continue
        changed += 1
        for old in _flag_values(pair, pool):
            column = pool.columns.get(old.column, old.column)
            # A value that is removed becomes a disputed blank, unless the votes have made it one.
            gone = _take(blanks[pair.at, pair.row, column], {old.value, *pool.values[old.value]})
            if gone is None:
                gone = replace(old, row=pair.row, column=column, at=pair.at, risk=max(DOUBTFUL, old.support))
                prediction.disputed.append((taught.found.name, gone))
            others = (flag for flag in gone.flags if flag not in (LEFT_EMPTY, LEFT_OUT))
            gone.flags = (f"{TAUGHT}{old.value} was removed", *others)
    return changed


def _flag_values(pair: Pair, pool: Respelt) -> list[Finding]:
    """Returns the old values that no new one stands for."""
    added, removed = list(pair.new), []
    for old in pair.old:
        new = _take(added, {old.value}, False) or _take(added, pool.values[old.value], False)
        if new is None:
            removed.append(old)
        elif new.cell != old.cell:
            _keep_evidence(old, new)
            new.flags += (TAUGHT + _respelling(old, new),)
    for new in added:
        new.flags += (f"{TAUGHT}it was {removed.pop(0).value if removed else 'left out'}",)
    return removed


def _take(findings: list[Finding], values: set[str], or_as_a_rival: bool = True) -> Finding | None:
    """Takes out the first that has one of these values."""
    for at, finding in enumerate(findings):
        if finding.value in values or (or_as_a_rival and not values.isdisjoint(finding.rivals)):
            return findings.pop(at)
    return None


def _respelling(old: Finding, new: Finding) -> str:
    phrases = "its row was", "its column was", "it was"
    sides = zip(phrases, old.cell, new.cell, strict=True)
    return ", ".join(f"{phrase} {was}" for phrase, was, now in sides if was != now)


def _keep_evidence(old: Finding, new: Finding) -> None:
    """The text, and the samples' citations, have the old spelling."""
    if old.passage:
        new.mention, new.passage, new.page, new.citation = old.mention, old.passage, old.page, old.citation
    if not has_failed(new) and (old.risk or 0) < (new.risk or 0):
        new.risk, new.flags = old.risk, old.flags
