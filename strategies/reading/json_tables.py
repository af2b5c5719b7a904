"""The shapes in which models write tables as JSON."""

from collections.abc import Iterator
from typing import Any

from metrics.table import Kind, name_key
from strategies.reading.grid import ATTRIBUTE_WORDS, VALUE_WORDS, Grid
from strategies.reading.json_spans import Repeated, valid_text

_NAMES = ("name", "title", "table_name", "table")
_HEADERS = ("columns", "headers", "header")
_BODIES = ("rows", "data")
_MAX_SLOTS = 1_000_000


def json_grids(value: Any, kind: Kind) -> list[Grid]:
    """The tables in a JSON value; none if it is something else, such as a schema."""
    value = without_reasoning(value)
    if _is_schema(value):
        return []
    if kind == "record":
        pairs = list(_pairs(value, ""))
        return [Grid("", pairs)] if pairs else []
    return list(_matrices(value, ""))


def without_reasoning(value: Any) -> Any:
    """In JSON mode, step-by-step reasoning has to go inside the object."""
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if key.casefold() != "reasoning"}
    return value


def _is_schema(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(map(_is_schema, value))
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("properties"), dict) and value.get("type") == "object":
        return True
    if "row_headers" in value or "column_headers" in value:
        return True
    return bool(value) and all(map(_is_schema, value.values()))


def _text(value: Any) -> str:
    if isinstance(value, str):
        return valid_text(value)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text}" for key, item in value.items() if (text := _text(item)))
    return "" if value is None else str(value).lower()


def _pairs(value: Any, attribute: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        keys = [key.casefold() for key in value]
        if len(keys) == 2 and keys[0] in ATTRIBUTE_WORDS | {"name"} and keys[1] in VALUE_WORDS:
            name, item = value.values()
            yield from _pairs(item, _text(name))
        else:
            for key, item in value.items():
                yield from _pairs(item, key)
    elif isinstance(value, list):
        for item in value or [None]:
            if isinstance(item, list) and len(item) == 2:
                yield _text(item[0]), _text(item[1])
            else:
                yield from _pairs(item, attribute)
    elif attribute:
        yield attribute, _text(value)


def _matrices(value: Any, name: str) -> Iterator[Grid]:
    if isinstance(value, Repeated):
        yield from _matrices(value[-1], name)
    elif isinstance(value, dict):
        yield from _from_object(value, name)
    elif isinstance(value, list):
        if all(isinstance(item, dict) for item in value):
            if value and all(_body(item) is not None or _holds_only_tables(item) for item in value):
                for item in value:
                    yield from _from_object(item, "")
            elif value or name:
                yield _from_rows(value, name)
        elif all(isinstance(item, list) for item in value):
            yield Grid(name, [[_text(cell) for cell in line] for line in value])


def _body(table: dict[str, Any]) -> list[Any] | None:
    """The rows of an object that spells a table out as name, columns and rows."""
    if all(key in _NAMES + _HEADERS + _BODIES + ("description",) for key in table):
        return next((table[key] for key in _BODIES if isinstance(table.get(key), list)), None)
    return None


def _holds_only_tables(value: dict[str, Any]) -> bool:
    return bool(value) and all(
        isinstance(item, list) and item and isinstance(item[0], dict) for item in value.values()
    )


def _from_object(value: dict[str, Any], name: str) -> Iterator[Grid]:
    if (body := _body(value)) is not None:
        name = next((_text(value[key]) for key in _NAMES if key in value), name)
        header = next((value[key] for key in _HEADERS if isinstance(value.get(key), list)), None)
        if header and all(isinstance(line, list) for line in body):
            body = [["", *header] if body and len(body[0]) == len(header) + 1 else header, *body]
        yield from _matrices(body, name)
    elif any(map(_has_objects, value.values())) or (value and not name and not any(value.values())):
        for key, item in value.items():
            yield from _matrices(item, key)
    elif value and all(isinstance(item, dict) for item in value.values()):
        if not name and all(_names_itself(item, key) for key, item in value.items()):
            yield from (_from_rows([item], key) for key, item in value.items())
        else:
            yield _from_rows([{"": row} | cells for row, cells in value.items()], name)
    elif any(isinstance(item, str) for item in value.values()):
        yield _from_rows([value], name)


def _has_objects(value: Any) -> bool:
    if isinstance(value, dict):
        return any(isinstance(item, dict) for item in value.values()) or any(
            map(_has_objects, value.values())
        )
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _names_itself(row: dict[str, Any], name: str) -> bool:
    return any(key.casefold() == name.casefold() for key in row)


def _from_rows(rows: list[dict[str, Any]], name: str) -> Grid:
    """The row header is the field named like the table, else the first."""
    fields = list(dict.fromkeys(key for row in rows for key in row))
    if len(fields) * len(rows) > _MAX_SLOTS:
        return Grid(name, [fields] * len(rows))  # its size alone gets it refused
    table = name_key(name)
    own = [key for key in fields if key.casefold() in ("", table, table.removesuffix("s"))]
    fields = own[:1] + [key for key in fields if key not in own[:1]]
    return Grid(name, [fields, *([_text(row.get(key)) for key in fields] for row in rows)])
