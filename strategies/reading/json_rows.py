"""From a list of JSON objects to a grid, and to one more for each list of objects inside them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from metrics.table import name_key
from strategies.reading.grid import MAX_CELLS, Grid, Unreadable
from strategies.reading.json_forms import cell_text, unwrapped
from strategies.reading.wanted import Wanted

Path = tuple[str, ...]
_PLAIN = frozenset({str, bool, type(None)})


def row_grids(rows: list[dict[str, Any]], name: str, wanted: Wanted) -> Iterator[Grid]:
    """The row header is the field named like the table, else the first."""
    children: dict[str, list[dict[str, Any]]] = {}
    if all(_PLAIN.issuperset(map(type, row.values())) for row in rows):
        flat = rows
    else:
        flat = _flattened(rows, children, wanted)
    fields = list(dict.fromkeys(key for row in flat for key in row))
    if len(fields) * len(flat) > MAX_CELLS:
        raise Unreadable
    table = name_key(name)
    own = [key for key in fields if key.casefold() in ("", table, table.removesuffix("s"))]
    fields = own[:1] + [key for key in fields if key not in own[:1]]
    if fields or not children:
        yield Grid(name, [fields, *([cell_text(row.get(key)) for key in fields] for row in flat)])
    for key, child_rows in children.items():
        yield from row_grids(child_rows, key, wanted)


def path_names(paths: Iterable[Path], wanted: Wanted) -> dict[Path, str]:
    """The last key of each path, with as many before it as tell it from the others: "Seller Name"."""
    distinct = list(dict.fromkeys(paths))
    endings = Counter(path[start:] for path in distinct for start in range(len(path)))
    names = {}
    for path in distinct:
        unique = [path[start:] for start in range(len(path)) if endings[path[start:]] == 1] or [path]
        candidates = [" ".join(ending) for ending in unique]
        names[path] = next(filter(wanted.has_field, candidates), candidates[-1])
    return names


def _flattened(
    rows: list[dict[str, Any]], children: dict[str, list[dict[str, Any]]], wanted: Wanted
) -> list[dict[str, Any]]:
    leaves = [dict(_leaves(row, (), wanted)) for row in rows]
    nested = dict.fromkeys(
        path for row in leaves for path, item in row.items() if _is_table(path, item, wanted)
    )
    names = path_names((path for row in leaves for path in row), wanted)
    flat = []
    for row in leaves:
        inner = {path: item for path, item in row.items() if _is_table(path, item, wanted)}
        cells = {names[path]: item for path, item in row.items() if item or path not in nested}
        for path, items in inner.items():
            del cells[names[path]]
            children.setdefault(names[path], []).extend(_with_parent(items, cells if len(rows) > 1 else {}))
        flat.append(cells)
    return flat


def _with_parent(rows: list[dict[str, Any]] | dict[str, Any], parent: dict[str, Any]) -> list[dict[str, Any]]:
    """Inner rows get the first field of their outer row, which says whose they are."""
    rows = rows if isinstance(rows, list) else [rows]
    key = next((key for key, item in parent.items() if isinstance(item, str)), None)
    if key is None:
        return rows
    column = f"Parent {key}".strip() if not key or any(key in row for row in rows) else key
    return [row | {column: parent[key]} for row in rows]


def _leaves(row: dict[str, Any], path: Path, wanted: Wanted) -> Iterator[tuple[Path, Any]]:
    for key, written in row.items():
        item = written if wanted.table(key) and not wanted.has_field(key) else unwrapped(written)
        if isinstance(item, dict) and item and not wanted.has_name(key):
            yield from _leaves(item, (*path, key), wanted)
        else:
            yield (*path, key), item


def _is_table(path: Path, item: Any, wanted: Wanted) -> bool:
    if not item or not isinstance(item, list | dict) or wanted.has_field(path[-1]):
        return False
    if isinstance(item, dict):
        return True
    is_named = wanted.table(path[-1]) is not None
    return all(isinstance(row if is_named else unwrapped(row), dict) for row in item)
