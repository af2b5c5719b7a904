"""Tables to and from pandas."""

from typing import Any

import pandas

from metrics.errors import require
from metrics.table import Table


def to_pandas(table: Table) -> Any:
    """A DataFrame for a matrix and a Series for a record. Values are strings; empty cells are missing."""
    header, *body = table.lines() if table.kind == "matrix" else [["", ""], *table.lines()]
    index = pandas.Index([line[0] for line in body], name=header[0] or None)
    values = [[value or None for value in line[1:]] for line in body]
    frame = pandas.DataFrame(values, index=index, columns=header[1:], dtype="string")
    frame.attrs["name"] = table.name
    return frame if table.kind == "matrix" else frame[""].rename(None)


def from_pandas(data: Any, name: str | None = None) -> Table:
    """The index holds the row headers; a DataFrame with the default index has them in its first column."""
    require(isinstance(data, pandas.DataFrame | pandas.Series), "from_pandas takes a DataFrame or a Series")
    if isinstance(data, pandas.Series):
        return Table.record((_text(attribute), _text(value)) for attribute, value in data.items())
    lines = [[data.index.name, *data.columns], *data.itertuples(name=None)]
    start = data.index.name is None and pandas.api.types.is_integer_dtype(data.index)
    return Table.matrix(
        [list(map(_text, line[start:])) for line in lines], name or data.attrs.get("name", "")
    )


def _text(value: Any) -> str:
    if pandas.api.types.is_scalar(value) and pandas.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # a gap turns a column of integers into floats
    if pandas.api.types.is_bool(value):
        return str(value).lower()
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pandas.Timestamp) else str(value).strip()
