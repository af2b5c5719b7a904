"""Counting a document's wrong and missed cells, by comparing the method's tables with the checked ones.

Each member of a list is a cell, and so is a row's name. A row under another's name or parent is another row:
its cells are wrong, and those of the right one are missed.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.runs.records import Prediction
from metrics.table import distinct_names, name_key
from strategies.scorers.normalized import normal_form
from strategies.tables.links import link_column
from strategies.tables.names import name_of
from strategies.tables.rows import WHOLE_DOCUMENT, Rows

ROW_NAME = "(row name)"
"""The column of rows' names, whatever a table calls it."""
_CANDIDATES = 50  # rows looked at for each value, so that time stays linear


class Place(NamedTuple):
    table: str
    column: str

    @property
    def key(self) -> "Place":
        """Without a schema, documents differ in how they write it."""
        return Place(name_key(self.table), self.column.casefold())


@dataclass(slots=True)
class Counts:
    filled: int = 0
    wrong: int = 0
    due: int = 0
    """The cells that the check has."""
    missed: int = 0
    respelt: int = 0
    """Those taken as right, though they are written otherwise than in the check."""

    def add(self, given: Sequence[str], true: Sequence[str]) -> None:
        """For one cell. A wrong value stands in for a true one, which so is not missed as well."""
        exact = (Counter(given) & Counter(true)).total()
        right = (Counter(map(normal_form, given)) & Counter(map(normal_form, true))).total()
        self.filled += len(given)
        self.wrong += len(given) - right
        self.due += len(true)
        self.missed += max(0, len(true) - len(given))
        self.respelt += right - exact


class _Row(NamedTuple):
    name: str
    cells: dict[str, list[str]]
    """By column, without letter case."""
    parent: int | None

    def values(self) -> list[tuple[str, tuple[str, ...]]]:
        return [(column, normal_form(value)) for column, own in self.cells.items() for value in own]


class _Table(NamedTuple):
    name: str
    headers: dict[str, str]
    rows: list[_Row]
    parent: str | None = None


_ABSENT = _Table("", {}, [])


def rows_of(prediction: Prediction) -> list[Rows]:
    return [replace(table.as_rows(), parents=table.parents) for table in prediction.tables]


def filled_cells(answer: Sequence[Rows]) -> Counter[Place]:
    return Counter(place for place, _ in _cells(answer))


def filled_values(answer: Sequence[Rows]) -> Counter[Hashable]:
    return Counter((place.key, normal_form(value)) for place, value in _cells(answer))


def _cells(answer: Sequence[Rows]) -> Iterator[tuple[Place, str]]:
    for table in _tables(answer, None).values():
        places = {column: Place(table.name, header) for column, header in table.headers.items()}
        for row in table.rows:
            yield from ((places[column], value) for column, own in row.cells.items() for value in own)


def count_cells(
    answer: Sequence[Rows], checked: Sequence[Rows], only: Container[Place] | None = None
) -> dict[Place, Counts]:
    """`only` has the keys of the columns to compare."""
    given, true = _tables(answer, only), _tables(checked, only)
    counts: defaultdict[Place, Counts] = defaultdict(Counts)
    pairs: dict[str | None, dict[int, int]] = {}

    def paired(key: str | None) -> dict[int, int]:
        if key is not None and key not in pairs:
            ours, theirs = given.get(key, _ABSENT), true.get(key, _ABSENT)
            pairs[key] = _pair(ours.rows, theirs.rows, paired(ours.parent))
        return pairs.get(key, {})

    for key in true | given:
        ours, theirs = given.get(key, _ABSENT), true.get(key, _ABSENT)
        headers = ours.headers | theirs.headers
        for own, right in _side_by_side(ours.rows, theirs.rows, paired(key)):
            for column in right | own:
                place = Place(theirs.name or ours.name, headers[column])
                counts[place].add(own.get(column, ()), right.get(column, ()))
    return dict(counts)


def _tables(tables: Sequence[Rows], only: Container[Place] | None) -> dict[str, _Table]:
    titles = distinct_names([table.name or "Table" for table in tables])
    found: dict[str, _Table] = {}
    for title, table in zip(titles, tables, strict=True):
        links = table.table.columns[:1] if table.parents else ()
        parent = next((other for other in titles if link_column(other) in links), None)
        found[name_key(title)] = _table(title, table, parent, only)
    return found


def _table(title: str, table: Rows, parent: str | None, only: Container[Place] | None) -> _Table:
    headers: dict[str, str] = {}
    lines = table.rows
    if table.kind == "record":  # as in its sheet, it lies across one row
        across = tuple(("", attribute, value) for _, cells in lines for attribute, _, value in cells)
        lines = ((WHOLE_DOCUMENT, across),)
    link, rows = parent and link_column(parent), []
    for at, (name, cells) in enumerate(lines):
        row = _Row(name, {}, table.parents[at] if parent else None)
        for _, column, value in (("", ROW_NAME, "" if name == WHOLE_DOCUMENT else name), *cells):
            if value and column != link and (only is None or Place(title, column).key in only):
                headers.setdefault(column.casefold(), column)
                row.cells.setdefault(column.casefold(), []).append(value)
        rows.append(row)
    return _Table(title, headers, rows, parent and name_key(parent))


def _side_by_side(
    given: list[_Row], true: list[_Row], pairs: dict[int, int]
) -> Iterator[tuple[dict[str, list[str]], dict[str, list[str]]]]:
    found = set(pairs.values())
    yield from ((row.cells, true[pairs[at]].cells if at in pairs else {}) for at, row in enumerate(given))
    yield from (({}, row.cells) for at, row in enumerate(true) if at not in found)


def _pair(given: list[_Row], true: list[_Row], parents: dict[int, int]) -> dict[int, int]:
    """For each given row that stands for a true one, that one's position. The most alike go first."""
    homes = [None if row.parent is None else parents.get(row.parent, -1) for row in given]
    ours, theirs = ([Counter(row.values()) for row in rows] for rows in (given, true))
    pairs: dict[int, int] = {}
    equal: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at in reversed(range(len(true))):
        equal[true[at].parent, frozenset(theirs[at].items())].append(at)
    for at, values in enumerate(ours):
        if twins := equal.get((homes[at], frozenset(values.items()))):
            pairs[at] = twins.pop()
    taken = set(pairs.values())
    having: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at, row in enumerate(true):
        for feature in () if at in taken else (row.name, *theirs[at]):
            having[row.parent, feature].append(at)
    offers = []
    for at, row in enumerate(given):
        features = () if at in pairs else (row.name, *ours[at])
        for other in {other for own in features for other in having[homes[at], own][:_CANDIDATES]}:
            shared = (ours[at] & theirs[other]).total()
            if _has_its_name(row, true[other]) or _may_be(row, true[other], shared):
                offers.append((not _has_its_name(row, true[other]), -shared, abs(at - other), at, other))
    for *_, at, other in sorted(offers):
        if at not in pairs and other not in taken:
            pairs[at] = other
            taken.add(other)
    return pairs


def _has_its_name(given: _Row, true: _Row) -> bool:
    return bool(given.name) and normal_form(given.name) == normal_form(true.name)


def _may_be(given: _Row, true: _Row, shared: int) -> bool:
    """Half its values are the true row's, and it has no name or, like "Roe" for "Ann Roe", a part of it."""
    values = sum(len(own) for column, own in given.cells.items() if column != ROW_NAME)
    if not shared or 2 * shared < values:
        return False
    if not (given.name and true.name):
        return True
    ours, theirs = name_of(given.name), name_of(true.name)
    return ours.numbers == theirs.numbers and (ours.nests_with(theirs) or ours == theirs)
