from collections.abc import Mapping

from harness.models.base import Backend
from metrics.errors import require


class Ensemble:
    """One pool from several models, which take turns. Each shares its samples with runs of its own."""

    def __init__(self, members: Mapping[str, Backend | None]) -> None:
        self.members = tuple(member for member in members.values() if member)
        require(self.members, "an ensemble needs a member")
        identities = [member.identity() for member in self.members]
        require(
            all(identities.count(identity) == 1 for identity in identities),
            "two members are the same model with the same settings, and would repeat each other's samples",
        )
