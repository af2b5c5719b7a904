"""From the values that a selector chose on a ballot to a table."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from metrics.table import Row
from strategies.tables.ballot import Ballot, Line, Option, Seat
from strategies.tables.merging import earliest
from strategies.tables.order import agreed_order, all_follow, merged_order, own_lines
from strategies.tables.rows import Rows

_ASKED_FOR_ORDER = 8


class Selection(NamedTuple):
    """A selected table, tied to the ballot that says how far to trust it."""

    rows: Rows
    ballot: Ballot
    lines: list[Line | None]
    """For each row; None for one that no sample has."""
    probabilities: Mapping[Option, float] = {}


def standing_lines(ballot: Ballot) -> set[Line]:
    """The rows that stay whatever their cells: those that most samples list.

    Less will do for a row with a line of its own in the text: half, or a quarter for a copy, since a sample
    votes for the last copy only if it skips none.
    """
    n = len(ballot.samples)
    standing = {line for line in ballot.lines if 2 * line.votes > n}
    doubtful = [line for line in ballot.lines if line not in standing and 4 * line.votes >= n]
    if doubtful and ballot.text.has_lines and ballot.model.kind == "matrix":
        sure = [line for line in ballot.lines if line in standing]
        copied = {line.draft.place for line in sure}
        own = own_lines([line.draft.place for line in sure + doubtful])[len(sure) :]
        for line, found in zip(doubtful, own, strict=True):
            if found is not None and (2 * line.votes == n or (line.votes > 1 and line.draft.place in copied)):
                standing.add(line)
    return standing


def build(ballot: Ballot, chosen: Mapping[Seat, Option], standing: set[Line]) -> Selection:
    """A table of these values. It also keeps the `standing` rows, and the columns that most samples list."""
    lines = _in_order(ballot, standing | {seat.line for seat in chosen})
    columns = _columns(ballot, {seat.column for seat in chosen}, bool(lines))
    position = {column: at for at, column in enumerate(columns)}

    def row(line: Line, name: str) -> Row:
        cells = [(name, seat.column, chosen[seat].value) for seat in ballot.seats_of[line] if seat in chosen]
        if len(cells) > 1:
            cells.sort(key=lambda cell: position.get(cell[1], 0))
        return name, tuple(cells)

    names = [line.name for line in lines]
    if ballot.line_up.counted and len(set(names)) < len(names) and all(map(str.isdigit, names)):
        names = [str(number) for number in range(1, len(names) + 1)]
    rows = ballot.model.with_rows(columns, tuple(map(row, lines, names)))
    return Selection(rows, ballot, list(lines))


def due_seats(ballot: Ballot, line: Line) -> list[Seat]:
    """Those that at least half of the row's samples filled."""
    return [seat for seat in ballot.seats_of[line] if 2 * seat.voters.bit_count() >= line.votes]


def with_lines(selection: Selection, wanted: set[Line]) -> Selection:
    """With these rows too, each after its neighbour in the samples and with the values that most give it."""
    ballot, rows = selection.ballot, selection.rows
    if not (missing := wanted.difference(selection.lines)):
        return selection
    due = (seat for line in missing for seat in due_seats(ballot, line))
    added = build(ballot, {seat: ballot.leader(seat) for seat in due}, missing)
    present = list(zip(selection.lines, rows.rows, strict=False))
    new = dict(zip(added.lines, added.rows.rows, strict=True))
    following: dict[Line | None, list[tuple[Line | None, Row]]] = {}
    before = None
    for line in _in_order(ballot, missing.union(filter(None, selection.lines))):
        if line in missing:
            following.setdefault(before, []).append((line, new[line]))
        else:
            before = line
    merged = following.pop(None, [])
    for entry in present:
        merged += [entry, *following.pop(entry[0], ())]
    columns = tuple(dict.fromkeys((*rows.columns, *added.rows.columns)))
    whole = ballot.model.with_rows(columns, tuple(row for _, row in merged))
    return selection._replace(rows=whole, lines=[line for line, _ in merged])


def _in_order(ballot: Ballot, kept: set[Line]) -> list[Line]:
    """The samples' order or, where they differ or none has all rows, the text's."""
    heard = _heard(ballot, [line.draft.voters for line in kept])
    sequences = [tuple(filter(kept.__contains__, ballot.lines_of(at))) for at in heard]
    order = (agreed_order if ballot.model.kind == "matrix" else merged_order)(sequences)
    if not ballot.text.has_lines or (len(order) in map(len, sequences) and all_follow(order, sequences)):
        return order
    found = own_lines([line.draft.place for line in order])
    in_text = {line: at for line, at in zip(order, found, strict=True) if at is not None}
    return sorted(order, key=in_text.__getitem__) if len(in_text) == len(order) else order


def _heard(ballot: Ballot, voters: Iterable[int]) -> list[int]:
    """The samples that have a say in the order: the first few, and one of each of these sets of voters."""
    first_few = range(min(_ASKED_FOR_ORDER, len(ballot.samples)))
    return sorted({*first_few, *map(earliest, filter(None, voters))})


def _columns(ballot: Ballot, used: set[str], has_rows: bool) -> tuple[str, ...]:
    if ballot.model.kind == "record" or not has_rows:
        return ()
    voters = dict.fromkeys(ballot.columns.values(), 0)
    for name, own in ballot.column_voters.items():
        voters[ballot.columns[name]] |= own
    heard = _heard(ballot, voters.values())
    order = merged_order([map(ballot.columns.__getitem__, ballot.samples[at].columns) for at in heard])
    kept = [name for name in order if name in used or 2 * voters[name].bit_count() > len(ballot.samples)]
    return tuple(kept) or ballot.model.columns
