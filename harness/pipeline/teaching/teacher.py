"""What a run has learnt from its folder's checked documents."""

from collections.abc import Sequence


class Teacher:
    is_applied = False

    def account(self, changed: Sequence[int]) -> list[str]:
        """`changed` counts the cells of each document that teaching changed."""
        return []
