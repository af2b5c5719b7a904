"""Line up the rows and columns of different samples, by all that they hold and by where the text has them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from metrics.table import Row
from strategies.tables.likeness import (
    ColumnDraft,
    Draft,
    Text,
    attributes_likeness,
    columns_likeness,
    keys_likeness,
    rows_likeness,
)
from strategies.tables.merging import Group, earliest, merge
from strategies.tables.names import name_of
from strategies.tables.rows import Rows


@dataclass(frozen=True)
class LineUp:
    drafts: list[Draft]
    """One for each row that the samples mean."""
    _numbers: list[list[int]]
    _homes: dict[int, list[tuple[int, int]]]
    counted: bool
    """The rows' names are only their numbers, from 1."""

    def positions(self, sample: int) -> list[int]:
        """Where each of a sample's rows went, in `drafts`."""
        homes = map(self._homes.__getitem__, self._numbers[sample])
        return [
            found[0][0] if len(found) == 1 else next(at for at, voters in found if voters >> sample & 1)
            for found in homes
        ]


def line_up(samples: Sequence[Rows], text: Text) -> LineUp:
    numbers, written = _distinct_rows(samples)
    repeated = _usually_repeated(samples)
    counted = _names_only_count(samples, text)
    if samples[0].kind == "record":
        drafts = _joined(merge(_by_name(written, text), attributes_likeness))
    elif any(rows.table.listed for rows in samples) or counted or _text_repeats_a_name(written, text):
        # Strong ties first, so that a name cannot take a row from the one that holds the same.
        singles = [
            Draft(row[0], voters, [(n, row, voters)], text, bool(row[0]) and not counted)
            for n, row, voters in written
        ]
        drafts = _joined(merge(singles, rows_likeness, repeats=True))
        drafts = _joined(
            merge(drafts, lambda one, other: 0 if one.name in repeated else keys_likeness(one, other))
        )
        _find_copies(drafts, written, len(samples))
    else:
        # Each name stands for one row everywhere, so the two steps above would end by gathering them anyway.
        by_name = _by_name(written, text)
        drafts = _joined(
            merge(by_name, lambda one, other: keys_likeness(one, other) or rows_likeness(one, other))
        )
    homes: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for position, draft in enumerate(drafts):
        for number, _, voters in draft.written:
            homes[number].append((position, voters))
    return LineUp(drafts, numbers, homes, counted)


def _distinct_rows(samples: Sequence[Rows]) -> tuple[list[list[int]], list[tuple[int, Row, int]]]:
    """Each sample's rows as numbers, and each number's row and voters. A second copy has its own number."""
    known: dict[Row | tuple[Row, int], int] = {}
    rows: list[Row] = []
    voters: list[int] = []
    numbers = []
    for sample, table in enumerate(samples):
        own, bit = [], 1 << sample
        copies: dict[int, int] = {}
        for row in table.rows:
            number = known.setdefault(row, len(rows))
            if number < len(rows) and voters[number] & bit:
                copies[number] = copies.get(number, 0) + 1
                number = known.setdefault((row, copies[number]), len(rows))
            if number == len(rows):
                rows.append(row)
                voters.append(bit)
            else:
                voters[number] |= bit
            own.append(number)
        numbers.append(own)
    return numbers, list(zip(range(len(rows)), rows, voters, strict=True))


def _find_copies(drafts: list[Draft], written: list[tuple[int, Row, int]], samples: int) -> None:
    """Exact copies are lined up first, so a repeated row's odd wordings all gather in its last copy."""
    votes: dict[Row, int] = {}
    for _, row, voters in written:
        votes.setdefault(row, voters.bit_count())
    common = {draft.written[0][1] for draft in drafts if 2 * votes[draft.written[0][1]] > samples}
    for draft in drafts:
        if draft.written[0][1] not in common:
            draft.copy_of = next((row for _, row, _ in draft.written if row in common), None)


def _usually_repeated(samples: Sequence[Rows]) -> set[str]:
    """The names that are no key: at least a third of the samples that have one have it more than once."""
    if not any(rows.table.listed for rows in samples):
        return set()
    having, repeating = Counter[str](), Counter[str]()
    for rows in samples:
        uses = Counter(name for name, _ in rows.rows)
        having.update(uses.keys())
        repeating.update(name for name, count in uses.items() if count > 1)
    return {name for name, count in repeating.items() if 3 * count >= having[name]}


def _names_only_count(samples: Sequence[Rows], text: Text) -> bool:
    """Whether most samples number their rows themselves, so that a skipped row renames all after it."""

    def counts(rows: Rows) -> bool:
        return bool(rows.rows) and all(
            name_of(name).numbers == (str(number),)
            and (name.isdigit() or (text.has_lines and not text.states(name)))
            for number, (name, _) in enumerate(rows.rows, 1)
        )

    starting_at_1 = [rows for rows in samples if rows.rows and "1" in rows.rows[0][0]]
    return samples[0].kind == "matrix" and 2 * sum(map(counts, starting_at_1)) > len(samples)


def _text_repeats_a_name(written: list[tuple[int, Row, int]], text: Text) -> bool:
    names = {row[0] for _, row, _ in written}
    return text.has_lines and any(not name or len(text.lines_with((name, ()))) > 1 for name in names)


def _by_name(written: list[tuple[int, Row, int]], text: Text) -> list[Draft]:
    drafts: dict[str, Draft] = {}
    for entry in sorted(written, key=lambda entry: -entry[2].bit_count()):
        _, (name, _), voters = entry
        if name in drafts:
            drafts[name].written.append(entry)
            drafts[name].voters |= voters
        else:
            drafts[name] = Draft(name, voters, [entry], text)
    return sorted(drafts.values(), key=lambda draft: min(draft.written)[0])


def _joined(groups: list[Group[Draft]]) -> list[Draft]:
    def joined(group: Group[Draft]) -> Draft:
        written = [
            (number, row, voters & share)
            for draft, share in group.members
            for number, row, voters in draft.written
            if voters & share
        ]
        founder = group.founder
        return Draft(founder.name, group.voters, written, founder.text, founder.is_named)

    return [group.founder if len(group.members) == 1 else joined(group) for group in groups]


def line_up_columns(samples: Sequence[Rows], voters: dict[str, int], rows: list[Draft]) -> dict[str, str]:
    """For each column that a sample has, the one that it counts as."""
    names = {"": ""} | {name: name for name in voters}
    if len(set(voters.values())) < 2:
        return names
    filling: defaultdict[str, list[tuple[int, Draft]]] = defaultdict(list)
    for entry in enumerate(rows):
        for column in entry[1].values:
            filling[column].append(entry)
    columns = [ColumnDraft(name, own, filling[name]) for name, own in voters.items()]
    if len(samples) > 2:  # of equally common names, take that from the sample with the most usual headers
        votes = {name: own.bit_count() for name, own in voters.items()}
        headers = {rows.columns for rows in samples if rows.columns}
        usual = {header: sum(map(votes.__getitem__, header)) / len(header) for header in headers}
        columns.sort(key=lambda column: -usual[samples[earliest(column.voters)].columns])
    for group in merge(columns, columns_likeness):
        names.update((column.name, group.founder.name) for column, _ in group.members)
    return names
