"""What looks like many edits and is none: a sort that left columns behind, or a sheet cut to a sample."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from harness.spreadsheet_text import REF
from harness.views.workbook.pairing import SORTED_APART, Pair, SheetPairs, values_now
from harness.views.workbook.xlsx_cells import Value
from metrics.errors import InputError

_TELLING = 20  # a value that more rows have does not say where a row came from
_MOVED = 0.75  # of a column's changes
_FEW = 3
_EMPTIED, _SEVERAL, _MANY = 0.2, 5, 50  # documents: a share, of at least several; or many in any case
_Row = tuple[Value, ...]


def require_rows_whole(sheet: SheetPairs) -> None:
    saved = sorted((pair.row.number, at, pair) for at, pair in enumerate(sheet.pairs.values()) if pair.row)
    changed = {
        pair: (pair.before(), values_now(pair.row, sheet.plan))
        for *_, pair in saved
        if pair.changed and pair.row
    }
    if len(swapped := _like_another(changed)) > 1:
        raise InputError(
            f"{_place(swapped[0])} and {_place(swapped[1])} hold what other rows held, but not their {REF}. "
            f"{SORTED_APART}; or, if it is meant, empty their {REF}"
        )
    for at, column in enumerate(sheet.plan.fields):
        own = {pair: (before[at], now[at]) for pair, (before, now) in changed.items() if at in pair.changed}
        moved = Counter(before for before, _ in own.values()) & Counter(now for _, now in own.values())
        if len(own) < _FEW or moved.total() < _MOVED * len(own):
            continue
        crosses_documents = len(moved) >= _FEW and len({pair.document for pair in own}) > 1
        if crosses_documents or _is_sorted([own[p][1] if p in own else p.before()[at] for *_, p in saved]):
            raise InputError(
                f"{len(own):,} values of {column.name} have moved to other rows, from "
                f"{_place(next(iter(own)))} on. {SORTED_APART}; "
                "or, if it is meant, make those changes in the review page"
            )


def _place(pair: Pair) -> str:
    return pair.row.place if pair.row else ""


def _like_another(changed: dict[Pair, tuple[_Row, _Row]]) -> list[Pair]:
    """Rows that are more like another changed line than like their own, by two or more new values."""
    holders = defaultdict(list)
    for pair, (before, _) in changed.items():
        for cell in enumerate(before):
            holders[cell].append(pair)
    found = []
    for pair, (_, now) in changed.items():
        votes = Counter(
            other
            for at in pair.changed
            if now[at] != "" and len(holders[at, now[at]]) <= _TELLING
            for other in holders[at, now[at]]
        )
        for other in (other for other, count in votes.items() if count > 1):
            if sum(one != two for one, two in zip(changed[other][0], now, strict=True)) < len(pair.changed):
                found.append(pair)
                break
    return found


def _is_sorted(values: Sequence[Value]) -> bool:
    """Rising or falling, with numbers before text and blanks anywhere."""
    keys = [
        (0, float(value), "") if isinstance(value, int | float) else (1, 0.0, str(value).casefold())
        for value in values
        if value != ""
    ]
    return all(one <= two for one, two in pairwise(keys)) or all(one >= two for one, two in pairwise(keys))


def not_meant(sheet: SheetPairs, vouched: Collection[int]) -> list[Pair]:
    """Deleted rows that say nothing against their values, since too many went.

    That is half of the rows, from several documents, or all rows of many documents. The documents that keep
    some rows are then judged on their own. What went from a `vouched` document is always meant.
    """
    pairs = list(sheet.pairs.values())
    kept = sheet.documents_left()
    emptied = {pair.document for pair in pairs} - kept
    is_thinned = len(emptied) >= min(_MANY, max(_SEVERAL, _EMPTIED * (len(emptied) + len(kept))))
    if not (is_thinned or _lost_half(pairs, len(sheet.added))):
        return []
    others_too = _lost_half([pair for pair in pairs if pair.document in kept], len(sheet.added))
    gone = (pair for pair in pairs if pair.row is None and pair.document not in vouched)
    return [pair for pair in gone if others_too or pair.document in emptied]


def _lost_half(pairs: list[Pair], added: int) -> bool:
    gone = [pair.document for pair in pairs if pair.row is None]
    return 2 * (len(gone) - added) >= len(pairs) and len(set(gone)) > 1
