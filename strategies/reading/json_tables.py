"""The shapes in which models write matrices as JSON or YAML."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from strategies.reading.grid import Grid, Unreadable
from strategies.reading.json_forms import cell_text, spelt_out, unwrapped
from strategies.reading.json_rows import row_grids
from strategies.reading.json_spans import Repeated
from strategies.reading.strings import ReadString
from strategies.reading.text_tables import matrix_lines
from strategies.reading.wanted import Wanted
from strategies.reading.words import is_number


def without_reasoning(value: Any) -> Any:
    """In JSON mode, step-by-step reasoning has to go inside the object."""
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if key.casefold() != "reasoning"}
    return value


@dataclass(frozen=True)
class Matrices:
    wanted: Wanted
    read_string: ReadString

    def grids(self, value: Any, name: str = "") -> Iterator[Grid]:
        if isinstance(value, Repeated) and all(isinstance(item, list) for item in value):
            for item in value:
                yield from self.grids(item, name)
        elif isinstance(value, dict):
            yield from self._from_object(value, name)
        elif isinstance(value, list):
            yield from self._from_list([item for item in value if item not in (None, "...")], name)

    def _from_list(self, items: list[Any], name: str) -> Iterator[Grid]:
        fields = self.wanted.schema.get(self.wanted.table(name) or "", ())
        if all(isinstance(item, dict) for item in items):
            if items and not fields and all(map(self._holds_only_tables, items)):
                for item in items:
                    yield from self._from_object(item, "")
            elif len(items) > 1 and not self.wanted.schema and (merged := _one_key_each(items)):
                yield from self._from_object(merged, name)
            elif items or name:
                yield from row_grids(items, name, self.wanted)
        elif all(isinstance(item, list) for item in items):
            lines = [[cell_text(cell) for cell in line] for line in items if line]
            if lines and len(lines[0]) == len(fields) and not any(map(self.wanted.has_field, lines[0])):
                lines.insert(0, list(fields))
            if lines:
                yield Grid(name, matrix_lines(lines, 0, self.wanted.for_json()))
        elif any(isinstance(item, dict | list) for item in items):
            raise Unreadable
        elif len(fields) == 1:
            yield Grid(name, [fields, *([cell_text(item)] for item in items)])
        elif fields:
            raise Unreadable

    def _holds_only_tables(self, value: dict[str, Any]) -> bool:
        if not any(isinstance(item, list) for item in value.values()):
            return False
        if spelt_out(value, self.wanted):
            return True
        return all(
            item and isinstance(item, list) and self._is_table(key, item) for key, item in value.items()
        )

    def _from_object(self, value: dict[str, Any], name: str) -> Iterator[Grid]:
        if table := spelt_out(value, self.wanted):
            yield from self._beside_tables(table.others, "")
            yield from self.grids(table.rows, table.name or name)
            return
        value = {key: self._plain(key, item, name) for key, item in value.items()}
        if self._is_keyed_rows(value, name):
            rows = [{"": key} | cells for key, item in value.items() for cells in _each(item)]
            yield from row_grids(rows, name, self.wanted)
        elif any(self._is_table(key, item) or self._inside(key, item) for key, item in value.items()):
            yield from self._beside_tables(value, name)
        elif value and not name and not any(value.values()) and not any(map(self.wanted.has_field, value)):
            yield from (
                Grid(key, [[]]) for key, item in value.items() if item == [] or self.wanted.table(key)
            )
        elif columns := self._columns(value):
            yield from self._beside_tables({key: value[key] for key in value if key not in columns}, "")
            rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
            yield from row_grids(rows, name, self.wanted)
        elif not name and not self.wanted.schema and all(isinstance(item, dict) for item in value.values()):
            yield from self._beside_tables(value, name)
        elif value:
            yield from row_grids([value], name, self.wanted)

    def _plain(self, key: str, item: Any, table: str) -> Any:
        if not isinstance(item, dict):
            return item
        if item and list(item) == [str(number) for number in range(len(item))] and not self.wanted.table(key):
            return list(item.values())  # a column as pandas writes it
        holds_field = self.wanted.has_field("value") and not self.wanted.has_field(key)
        is_table = self.wanted.table(key) and not (table and self.wanted.has_field(key))
        return item if holds_field or is_table else unwrapped(item)

    def _beside_tables(self, value: dict[str, Any], name: str) -> Iterator[Grid]:
        """The tables in an object, after a grid of its plain fields."""
        tables: list[tuple[str, Grid]] = []
        fields = {}
        for key, item in value.items():
            is_row = isinstance(item, dict) and not self.wanted.schema
            if self._is_table(key, item) or is_row or (item == [] and not self.wanted.has_field(key)):
                tables += [(key, grid) for grid in self.grids(item, key)]
            elif inside := self._inside(key, item):
                tables += [(key, grid) for grid in inside]
            else:
                fields[key] = item
        if any(map(cell_text, fields.values())):
            # No field names this row, and as a row's header its value would be no cell.
            corner = {} if self.wanted.schema else {"": ""}
            yield from row_grids([corner | fields], name, self.wanted)
        # The "players" of both "home" and "away" are two tables.
        owners = Counter(inner for _, inner in {(key, grid.name) for key, grid in tables})
        for key, grid in tables:
            is_ambiguous = owners[grid.name] > 1 and grid.name != key and not self.wanted.schema
            yield Grid(f"{key} {grid.name}".strip(), grid.lines) if is_ambiguous else grid

    def _inside(self, key: str, item: Any) -> list[Grid]:
        if not isinstance(item, str) or (self.wanted.has_field(key) and not self.wanted.table(key)):
            return []
        if key.casefold() in ("csv", "tsv") and not item.startswith("```"):
            item = f"```csv\n{item}\n```"
        grids = self.read_string(item)
        if not grids and self.wanted.table(key) and not self.wanted.has_field(key) and "{" in item:
            raise Unreadable
        return [grid if grid.name else Grid(key, grid.lines) for grid in grids]

    def _is_table(self, key: str, item: Any) -> bool:
        if not isinstance(item, list | dict):
            return False
        if self.wanted.table(key):
            is_values = (
                isinstance(item, list) and item and not any(isinstance(row, dict | list) for row in item)
            )
            return not (is_values and self.wanted.has_field(key))
        if self.wanted.has_field(key):
            return False
        if isinstance(item, list):
            return any(isinstance(row, dict | list) for row in item)
        inner = [unwrapped(cell) for cell in item.values()]
        if inner and all(isinstance(cell, dict | list) for cell in inner):
            return True
        return any(self._is_table(*entry) for entry in zip(item, inner, strict=True))

    def _is_keyed_rows(self, value: dict[str, Any], name: str) -> bool:
        """For {"Hawks": {"Wins": 46}, "Magic": {"Wins": 19}}."""
        if not value or not all(isinstance(row, dict) for item in value.values() for row in _each(item)):
            return False
        value = {key: _each(item)[0] for key, item in value.items()}
        if any(self._is_table(*entry) or self.wanted.has_field(entry[0]) for entry in value.items()):
            return False
        paths = [(key, field) for key, row in value.items() for field in row]
        if self.wanted.schema:
            are_groups = len(value) > 1 and not name and len({field for _, field in paths}) == len(paths)
            return not are_groups and not any(self.wanted.has_field(" ".join(path)) for path in paths)
        return bool(name) or not all(key.casefold() in map(str.casefold, row) for key, row in value.items())

    def _columns(self, value: dict[str, Any]) -> dict[str, list[Any]]:
        """The lists that are a table's columns, and not the several values of one cell."""
        lists = {key: item for key, item in value.items() if isinstance(item, list)}
        lengths = set(map(len, lists.values()))
        if len(lengths) != 1 or lengths == {0}:
            return {}
        if len(lists) == len(value):
            return lists
        if len(lists) < 2 or lengths == {1}:
            return {}
        if self.wanted.schema:
            is_table = self.wanted.tables_with(lists) and not self.wanted.tables_with(value)
            return lists if is_table else {}
        has_figures = any(all(is_number(cell_text(cell)) for cell in column) for column in lists.values())
        return lists if has_figures else {}


def _each(item: Any) -> list[Any]:
    """The values of a key, which an object may have more than once."""
    return item if isinstance(item, Repeated) else [item]


def _one_key_each(items: list[dict[str, Any]]) -> dict[str, Any]:
    """[{"a": 1}, {"b": 2}] as one object; nothing if the list is of another shape."""
    merged = {key: cell for item in items for key, cell in item.items()}
    return merged if len(merged) == len(items) and all(len(item) == 1 for item in items) else {}
