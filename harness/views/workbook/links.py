"""Links between Review and the tables.

A link looks its row up by `row ref`, so it survives sorting. A stored hyperlink would keep pointing at one
address, and Excel allows only 65,530 of those on a sheet.
"""

from html import escape

from harness.spreadsheet_text import LINK_START, column_letters
from harness.views.workbook.xlsx_cells import Link

ALL_LINKED = 1_000
"""With more documents only coloured cells have links, since LibreOffice scans a column for each on saving."""
_START = escape(f"{LINK_START}MATCH(", quote=False)


class Target:
    """A column of a sheet. The references follow it and the `row ref` column when they are moved."""

    def __init__(self, sheet: str, column: int, ref_column: int) -> None:
        refs, own = (f"'{sheet}'!${at}:${at}" for at in map(column_letters, (ref_column, column)))
        self._lookup = escape(f'{refs},0),COLUMN({own}),1,1,"{sheet}")', quote=False)

    def link(self, ref: str, label: str) -> Link:
        """It is blank once the row is gone."""
        return Link(f'{_START}"{ref}",{self._lookup},"{label}"),"")', label)
