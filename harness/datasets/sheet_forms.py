"""Comparing tables with gold that went through a spreadsheet."""

from collections.abc import Sequence

from metrics.table import Row, Table
from strategies.tables.values import plain_form


def as_in_sheets(predicted: Sequence[Table], gold: Sequence[Table]) -> tuple[list[Table], list[Table]]:
    """Both sides with their repeats counted, and without what a sheet loses where there is no schema.

    All documents share its columns, in one letter case, and a typed value has lost its written form.
    """
    spelling = {name.casefold(): name for table in gold for name in (*table.rows, *table.columns)}

    def header(name: str) -> str:
        return spelling.get(name.casefold(), name) or "(no name)"  # chrF gives a blank 0, even against itself

    def plain(table: Table) -> Table:
        rows: list[Row] = []
        for name, cells in table.all_rows():
            if table.kind == "matrix":
                rows.append((name, tuple((name, header(column), plain_form(v)) for _, column, v in cells)))
            elif cells:
                rows.append((header(name), tuple((header(name), "", plain_form(v)) for _, _, v in cells)))
        columns = tuple(dict.fromkeys(cell[1] for _, cells in rows for cell in cells if cell[1]))
        return Table(table.name, columns=columns, kind=table.kind, listed=tuple(rows)).counting_repeats()

    return list(map(plain, predicted)), list(map(plain, gold))
