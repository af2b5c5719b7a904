"""Comparing tables with gold that went through a spreadsheet."""

from collections.abc import Sequence

from metrics.table import Table
from strategies.tables import values


def as_in_sheets(predicted: Sequence[Table], gold: Sequence[Table]) -> tuple[list[Table], list[Table]]:
    """Both sides without what a sheet does not keep where no schema lays it out.

    All documents share its columns, in one letter case, and a typed value has lost its written form.
    """
    spelling = {name.casefold(): name for table in gold for name in (*table.rows, *table.columns)}

    def header(name: str) -> str:
        return spelling.get(name.casefold(), name) or "(no name)"  # chrF gives a blank 0, even against itself

    def plain(table: Table) -> Table:
        rows = []
        for name, cells in table.all_rows():
            name = header(name) if table.kind == "record" else name
            if cells or table.kind == "matrix":
                rows.append(
                    (
                        name,
                        tuple(
                            (name, header(column) if table.kind == "matrix" else "", _typed_form(value))
                            for _, column, value in cells
                        ),
                    )
                )
        columns = tuple(
            dict.fromkeys(cell[1] for _, cells in rows for cell in cells if table.kind == "matrix")
        )
        return Table(table.name, tuple(name for name, _ in rows), columns, (), table.kind, listed=tuple(rows))

    return list(map(plain, predicted)), list(map(plain, gold))


def _typed_form(text: str) -> str:
    return values.number(text, ".") or values.iso_date(text) or values.boolean(text) or text
