"""JSON objects that are not what they seem: errors, schemas, wrapped values and spelt-out tables."""

from typing import Any, NamedTuple

from strategies.reading.grid import Unreadable
from strategies.reading.json_spans import valid_text
from strategies.reading.wanted import Wanted, loose

_ERROR_KEYS = {"error", "errors", "errormessage", "errorcode", "errortype", "detail", "message"}
_BESIDE_ERROR = {"type", "object", "code", "status", "statuscode", "param", "id", "requestid", "success"}
_BESIDE_ERROR |= {"details", "reason", "userid", "errordescription"}
_ABOUT_VALUE = {"confidence", "evidence", "source", "quote", "citation", "citations", "page", "span"}
_ABOUT_VALUE |= {"reasoning", "explanation", "sourcetext"}
_UNITS = ("unit", "units", "currency")
_NAMES = ("name", "title", "tablename", "table", "tabletitle", "caption", "tableid")
_HEADERS = ("columns", "headers", "header", "columnheaders", "columnnames", "cols", "fields")
_ROW_NAMES = ("index", "rowheaders", "rownames")
_BODIES = ("rows", "data", "values", "cells", "body", "records")
_ABOUT_TABLE = {
    "description",
    "note",
    "notes",
    "source",
    "type",
    "format",
    "schema",
    "dtypes",
    "metadata",
    "id",
}
_ABOUT_TABLE |= {"rowcount", "columncount", "numrows", "numcolumns", "totalrows", "shape", "confidence"}
_COLUMN_NAMES = ("name", "label", "title", "header", "key", "field", "id")


class SpeltOut(NamedTuple):
    """A table as an object with a name, columns and rows."""

    name: str
    rows: list[Any]
    """Objects, or lists of which the first is the header."""
    others: dict[str, Any]


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return valid_text(value)
    if value is None:
        return ""
    value = unwrapped(value)
    if isinstance(value, list):
        return ", ".join(filter(None, map(cell_text, value)))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text}" for key, item in value.items() if (text := cell_text(item)))
    if isinstance(value, str):
        return valid_text(value)
    return "" if value is None else str(value).lower()


def unwrapped(value: Any) -> Any:
    """The 5 in {"value": 5, "confidence": 0.9}. A unit stays with it."""
    if not isinstance(value, dict) or not ("value" in value or "Value" in value):
        return value
    fields = {loose(key): item for key, item in value.items()}
    if fields.get("type") in ("string", "text", "number", "integer", "boolean", "date"):
        del fields["type"]
    if not _ABOUT_VALUE.issuperset(fields.keys() - {"value", *_UNITS}):
        return value
    units = [cell_text(fields[key]) for key in _UNITS if fields.get(key)]
    if units and isinstance(fields["value"], str):
        return " ".join([fields["value"], *units])
    return unwrapped(fields["value"])


def is_error(value: Any, wanted: Wanted) -> bool:
    """Whether a provider or a proxy wrote this in place of an answer."""
    if isinstance(value, list) and len(value) == 1:
        return (
            isinstance(value[0], dict)
            and isinstance(value[0].get("error"), dict)
            and is_error(value[0], wanted)
        )
    if not isinstance(value, dict) or len(value) > 8:
        return False
    keys = {loose(key) for key, item in value.items() if item}
    if not keys & _ERROR_KEYS or not keys <= _ERROR_KEYS | _BESIDE_ERROR:
        return False
    if isinstance(error := value.get("error"), dict) and "message" in error:
        return wanted.table("error") is None or not wanted.tables_with(error)
    if any(map(wanted.has_name, keys & _ERROR_KEYS)):
        return False
    return keys.isdisjoint({"id", "type", "details"}) or "error" in (
        *keys,
        value.get("type"),
        value.get("object"),
    )


def is_schema(value: Any, wanted: Wanted) -> bool:
    if isinstance(value, list):
        return bool(value) and all(is_schema(item, wanted) for item in value)
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("properties"), dict) and value.get("type") == "object":
        return True
    if headers := [key for key in ("row_headers", "column_headers") if key in value]:
        return not any(key in value for key in _BODIES) and not any(map(wanted.has_name, headers))
    return bool(value) and all(is_schema(item, wanted) for item in value.values())


def spelt_out(value: dict[str, Any], wanted: Wanted) -> SpeltOut | None:
    keys = {loose(key): key for key in value}
    bodies = [keys[key] for key in _BODIES if key in keys and _is_body(value[keys[key]])]
    if not bodies:
        return None
    headers = [keys[key] for key in _HEADERS if key in keys and _column_names(value[keys[key]])]
    header_key = next((key for key in headers if not wanted.has_name(key)), None)
    body = value[bodies[0]]
    if header_key and _is_table_itself(value[header_key], body):
        header_key = None
    if header_key is None:
        is_furniture = all(key in (*_NAMES, *_HEADERS, *_BODIES, "description", "schema") for key in keys)
        if not is_furniture or wanted.has_name(bodies[0]) or isinstance(body, dict):
            return None
    others = {key: item for key, item in value.items() if key not in (header_key, bodies[0])}
    names = [keys[key] for key in _NAMES if key in keys and isinstance(value[keys[key]], str)]
    names = [key for key in names if wanted.table(value[key]) or not wanted.has_field(key)]
    name = cell_text(value[names[0]]) if names else ""
    if header_key is not None:
        index = next((keys[key] for key in (*_ROW_NAMES, "rows") if keys.get(key) in others), "")
        row_names = others.pop(index) if isinstance(others.get(index), list) else None
        body = _under_header(_column_names(value[header_key]), body, row_names)
    kept = [key for key in others if wanted.has_name(key) or loose(key) not in _ABOUT_TABLE]
    return SpeltOut(name, body, {key: others[key] for key in kept if key not in names})


def _is_body(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(isinstance(row, list) for row in value.values())
    return isinstance(value, list) and all(isinstance(row, list | dict) for row in value)


def _is_table_itself(header: list[Any], body: Any) -> bool:
    """For an invoice's "header": [{"name": ...}], which names no column of its "rows"."""
    if not isinstance(header[0], dict) or not isinstance(body, list):
        return False
    keys = {key for row in body if isinstance(row, dict) for key in row}
    return bool(keys) and len(header) == 1 and keys.isdisjoint(_column_names(header))


def _column_names(header: Any) -> list[str]:
    """Nothing unless this is a list of names, or of objects that describe a column each."""
    if not isinstance(header, list):
        return []
    names = []
    for column in header:
        if isinstance(column, dict):
            if not set(column) <= {*_COLUMN_NAMES, "type", "description", "unit"}:
                return []
            column = next((column[key] for key in _COLUMN_NAMES if key in column), None)
        if isinstance(column, list):
            return []
        names.append(cell_text(column))
    return names


def _under_header(header: list[str], body: Any, row_names: list[Any] | None) -> list[Any]:
    if isinstance(body, dict):
        if set(body) <= set(header):
            row_names, body = None, _transposed([body.get(name, []) for name in header])
        else:
            row_names, body = list(body), list(body.values())
    rows = [_as_list(row, header) for row in body]
    if rows and all(isinstance(row, dict) for row in rows):
        if row_names and len(row_names) == len(rows):
            return [{"": name} | row for name, row in zip(row_names, rows, strict=True)]
        return rows
    if any(isinstance(row, dict) for row in rows) or (row_names and len(row_names) != len(rows)):
        raise Unreadable
    is_numbering = row_names == [str(number) for number in range(len(rows))]
    if row_names and not is_numbering and row_names != [row[0] for row in rows if row]:
        rows = [[name, *row] for name, row in zip(row_names, rows, strict=True)]
    if rows and all(len(row) == len(header) + 1 for row in rows):
        header = ["", *header]
    return [header, *(rows[1:] if rows[:1] == [header] else rows)]


def _transposed(columns: list[list[Any]]) -> list[list[Any]]:
    if len(set(map(len, columns))) > 1:
        raise Unreadable
    return [list(row) for row in zip(*columns, strict=True)]


def _as_list(row: Any, header: list[str]) -> Any:
    """For a row such as {"name": "Hawks", "values": [46, 12]}."""
    if isinstance(row, dict) and 0 < len(row) <= 2:
        *names, (key, cells) = row.items()
        if isinstance(cells, list) and key not in header and len(cells) + len(names) >= len(header):
            return [*(name for _, name in names), *cells]
    return row
