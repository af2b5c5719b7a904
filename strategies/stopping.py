"""Adaptive sampling: stop once more samples are unlikely to change the table."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from metrics.errors import require
from strategies.evidence.grounding import Grounding
from strategies.selectors.candidates import Candidates

_GROWTH = 12


@dataclass(frozen=True)
class Stopping:
    """Looks at the votes alone, so it serves every selector and they share one pool."""

    first: int = 6
    step: int = 2
    tolerance: float = 0.17
    """Stop when the expected number of cells with the wrong leader is below this share of a table's size."""

    def __post_init__(self) -> None:
        require(self.first >= 2, "first must be at least 2")
        require(self.step >= 1, "step must be at least 1")
        require(self.tolerance >= 0, "tolerance must not be negative")

    def sizes(self, cap: int) -> list[int]:
        """The size of the pool after each round. Each counts all votes, so large pools take larger steps."""
        sizes, size = [], self.first
        while size < cap:
            sizes.append(size)
            size += max(self.step, size // _GROWTH)
        return [*sizes, cap]

    def settled(self, candidates: Candidates, grounding: Grounding) -> bool:
        n = len(candidates.samples)
        if 2 * n < self.first:  # too few were readable to tell
            return False
        upsets = cells = 0.0
        for ballot in candidates.ballots(grounding):
            for seat in ballot.seats:
                filled = seat.voters.bit_count()
                absent = n - filled
                leader, second = sorted(
                    [absent, *(option.votes for option in seat.options[:2])], reverse=True
                )[:2]
                upsets += _chance_of_upset(leader, second, n)
                cells += filled / n
        return upsets < self.tolerance * max(1, cells)


def _chance_of_upset(leader: int, second: int, n: int) -> float:
    """That the runner-up is really the likelier: a normal approximation of the Dirichlet posterior."""
    lead = (leader - second) / (n + 2)
    variance = ((leader + second + 2) / (n + 2) - lead**2) / (n + 3)
    return NormalDist().cdf(-lead / sqrt(variance))
