"""Without a schema a cell's column is a guess too. What the samples and the text make of that guess."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from strategies.tables.building import Selection
from strategies.tables.findings import Finding
from strategies.tables.names import name_of

_UNPROVEN = 0.05  # the trust that is lost in a column which no other row bears out
_WORTH_A_FLAG = 0.25  # of the samples


class _Header(NamedTuple):
    """With a bit for each sample, as on the ballot."""

    lacking: int
    respelt: int
    qualified: int
    """They have more words, as "Net price" has for "Price", and so may mean something else."""
    flags: tuple[str, ...]


class Headers:
    """For one matrix. `borne_out` has the column of each cell that the text states without a doubt."""

    def __init__(self, selection: Selection, borne_out: Iterable[str], samples: int) -> None:
        self._ballot, self._samples = selection.ballot, samples
        self._lines = dict(enumerate(selection.lines))
        self._proofs = {column: (rows - 1) / (rows + 1) for column, rows in Counter(borne_out).items()}
        self._headers: dict[str, _Header] = {}

    def weigh(self, finding: Finding, trust: float) -> float:
        """The more rows bear a column out, the less it matters that a sample lacks it or spells it otherwise.

        `trust` is the support, with half a vote from each sample that wrote the cell differently.
        """
        proof = self._proofs.get(finding.column, 0.0)
        if trust < 1 and finding.at is not None and (line := self._lines.get(finding.at)):
            header, voters, samples = self._header(finding.column), line.draft.voters, self._samples
            if finding.as_written is not None:
                lined_up = finding.support - finding.as_written
                qualified = min(lined_up, (voters & header.qualified).bit_count() / samples)
                respelt = min(lined_up - qualified, (voters & header.respelt).bit_count() / samples)
                trust += (proof * respelt - qualified) / 2
                if qualified >= _WORTH_A_FLAG:
                    finding.flags += header.flags
            if abstaining := (voters & header.lacking).bit_count() / samples:
                trust /= 1 - proof * abstaining
        return min(trust, 1 - _UNPROVEN * (1 - proof))

    def _header(self, column: str) -> _Header:
        if column not in self._headers:
            self._headers[column] = self._compared(column)
        return self._headers[column]

    def _compared(self, column: str) -> _Header:
        ballot = self._ballot
        if column not in ballot.columns:  # a plug-in's own
            return _Header(0, 0, 0, ())
        own, respelt, qualified, longer = ballot.column_voters[column], 0, 0, []
        words = name_of(column).words
        for other in self._spellings[ballot.columns[column]]:
            if words < name_of(other).words:
                qualified |= ballot.column_voters[other] & ~own
                longer.append(other)
            else:
                respelt |= ballot.column_voters[other] & ~own
        flags = (f"its column is also called {longer[0]}",) if longer else ()
        return _Header(~(own | respelt | qualified), respelt, qualified, flags)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for written, column in self._ballot.columns.items():
            spellings[column].append(written)
        return spellings
