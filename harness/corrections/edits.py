"""What a user does to a document, by position in its tables as they were shown.

A cell is addressed as its finding is: by table name, `at` and column. In a record, then, `at` is the
attribute's position and the column is empty. `at` is None for the row of a one-row table that has none yet.
"""

from msgspec import Struct

from harness.runs.corrections import Values as Values


class _Edit(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    pass


class SetCell(_Edit, frozen=True, tag="set"):
    """Changes, blanks or fills a cell. The key's column (the table's `corner`) renames the row.

    In a child table's link column, the label of another parent moves the row there.
    """

    table: str
    at: int | None
    column: str
    new: Values
    old: Values | None = None
    """If given, the edit is refused unless the cell holds these."""
    row: str = ""
    """With `at=None`: the name of the row that was left out, as its disputed finding has it."""
    offered: str = ""
    """That finding's value, which tells rows without names apart."""


class Confirm(_Edit, frozen=True, tag="confirm"):
    """The cell is right as it is, be it a blank. With `at=None`, a row that was left out stays out."""

    table: str
    at: int | None
    column: str
    old: Values | None = None
    row: str = ""
    offered: str = ""


class RenameRow(_Edit, frozen=True, tag="rename"):
    """The name that it has already confirms it."""

    table: str
    at: int
    name: str


class AddRow(_Edit, frozen=True, tag="add_row"):
    """At the end of a table, which need not be there yet."""

    table: str
    name: str = ""
    cells: dict[str, Values] = {}
    parent: int | str | None = None
    """In a child table, its parent's position, or the `handle` that it was added with.

    Rows added earlier in the same action follow those shown.
    """
    handle: str = ""
    """A lasting name of the caller's choice, for `ReworkRow`."""


class ReworkRow(_Edit, frozen=True, tag="rework_row"):
    """Changes a row that was added with this `handle`, and that what was shown is too old to have."""

    table: str
    handle: str
    cells: dict[str, Values] = {}
    name: str | None = None
    parent: int | str | None = None


class RemoveRow(_Edit, frozen=True, tag="remove_row"):
    """With the rows that belong to it."""

    table: str
    at: int


class Check(_Edit, frozen=True, tag="check"):
    """The whole document is right, as it is after the other edits of the same action."""


class Uncheck(_Edit, frozen=True, tag="uncheck"):
    pass


class Settle(_Edit, frozen=True, tag="settle"):
    """Drops a conflict's correction or, with `keep`, makes it anew: on the row `at`, where it needs one."""

    conflict: str
    keep: bool = False
    at: int | None = None
    column: str = ""
    """In place of one that is gone."""
    parent: int | None = None
    """For a child row that is added anew."""


Edit = SetCell | Confirm | RenameRow | AddRow | ReworkRow | RemoveRow | Check | Uncheck | Settle
