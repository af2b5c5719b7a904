"""Line up the rows and columns of different samples, by all that they hold and by where the text has them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from metrics.numbering import numbering
from metrics.table import Row
from strategies.tables.likeness import (
    ColumnDraft,
    Draft,
    Text,
    Written,
    attributes_likeness,
    columns_likeness,
    keys_likeness,
    rows_likeness,
)
from strategies.tables.merging import Group, earliest, merge
from strategies.tables.names import name_of
from strategies.tables.rows import WHOLE_DOCUMENT, Rows


@dataclass(frozen=True)
class LineUp:
    drafts: list[Draft]
    """One for each row that the samples mean."""
    _numbers: list[list[int]]
    _homes: dict[int, int]
    """Where each distinct row went."""
    _shared: dict[int, list[tuple[int, int]]]
    """For one that is spread over copies: its further places, each with its voters there."""
    counted: bool
    """The rows' names are only their numbers, from 1."""

    def positions(self, sample: int) -> list[int]:
        """Where each of a sample's rows went, in `drafts`."""
        numbers = self._numbers[sample]
        if not self._shared:
            return list(map(self._homes.__getitem__, numbers))
        return [
            next((at for at, voters in self._shared.get(n, ()) if voters >> sample & 1), self._homes[n])
            for n in numbers
        ]


def line_up(samples: Sequence[Rows], text: Text) -> LineUp:
    repeats = [rows.has_repeats for rows in samples]
    numbers, written = _distinct_rows(samples, repeats)
    is_record = samples[0].kind == "record"
    counted = not is_record and _names_only_count(samples, text)
    if is_record:
        drafts = _merged(_by_name(written, text), attributes_likeness)
    elif counted or any(repeats) or _text_repeats_a_name(written, text):
        drafts = _by_content(written, samples, text, counted)
    else:
        # Each name stands for one row everywhere, so going by content would end by gathering them anyway.
        drafts = _merged(_by_name(written, text), lambda a, b: keys_likeness(a, b) or rows_likeness(a, b))
    homes: dict[int, int] = {}
    shared: dict[int, list[tuple[int, int]]] = {}
    for position, draft in enumerate(drafts):
        for number, _, voters in draft.written:
            if homes.setdefault(number, position) != position:
                shared.setdefault(number, []).append((position, voters))
    return LineUp(drafts, numbers, homes, shared, counted)


def _by_content(written: list[Written], samples: Sequence[Rows], text: Text, counted: bool) -> list[Draft]:
    """Strong ties go first, so that a name cannot take a row from the one that holds the same."""
    singles = []
    for entry in written:
        name = entry[1][0]
        singles.append(Draft(name, [entry], text, is_named=bool(name) and not counted))
    repeated = _usually_repeated(samples)
    drafts = _merged(singles, rows_likeness, repeats=True)
    drafts = _merged(drafts, lambda one, other: 0 if one.name in repeated else keys_likeness(one, other))
    _find_copies(drafts, written, len(samples))
    return drafts


def _distinct_rows(samples: Sequence[Rows], repeats: list[bool]) -> tuple[list[list[int]], list[Written]]:
    """Each sample's rows as numbers, and each number's row and voters. A second copy has its own number."""
    known = numbering()
    number_of = known.__getitem__
    numbers = [
        list(map(number_of, _with_copy_numbers(rows.rows) if has_repeats else rows.rows))
        for rows, has_repeats in zip(samples, repeats, strict=True)
    ]
    voters = [0] * len(known)
    for sample, own in enumerate(numbers):
        bit = 1 << sample
        for number in own:
            voters[number] |= bit
    return numbers, [(number, key[:2], voters[number]) for key, number in known.items()]


def _with_copy_numbers(rows: Sequence[Row]) -> Iterator[Hashable]:
    copies = Counter[Row]()
    for row in rows:
        yield (*row, copies[row]) if row in copies else row
        copies[row] += 1


def _find_copies(drafts: list[Draft], written: list[Written], samples: int) -> None:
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
    if not any(rows.has_repeats for rows in samples):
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
    return 2 * sum(map(counts, starting_at_1)) > len(samples)


def _text_repeats_a_name(written: list[Written], text: Text) -> bool:
    names = {row[0] for _, row, _ in written} - {WHOLE_DOCUMENT}
    return text.has_lines and any(not name or len(text.lines_with((name, ()))) > 1 for name in names)


def _by_name(written: list[Written], text: Text) -> list[Draft]:
    by_name: dict[str, list[Written]] = {}
    for entry in written:
        _, (name, _), voters = entry
        if not (entries := by_name.get(name)):
            by_name[name] = [entry]
        elif voters.bit_count() > entries[0][2].bit_count():
            entries.insert(0, entry)
        else:
            entries.append(entry)
    return [Draft(name, entries, text) for name, entries in by_name.items()]


def _merged(
    drafts: list[Draft], likeness: Callable[[Draft, Draft], float], repeats: bool = False
) -> list[Draft]:
    def joined(group: Group[Draft]) -> Draft:
        written = [
            (number, row, voters & share)
            for draft, share in group.members
            for number, row, voters in draft.written
            if voters & share
        ]
        founder = group.founder
        return Draft(founder.name, written, founder.text, founder.is_named)

    groups = merge(drafts, likeness, repeats)
    return [group.founder if len(group.members) == 1 else joined(group) for group in groups]


def line_up_columns(samples: Sequence[Rows], voters: dict[str, int], rows: list[Draft]) -> dict[str, str]:
    """For each column that a sample has, the one that it counts as."""
    names = {"": ""} | {name: name for name in voters}
    if len(set(voters.values())) < 2:
        return names
    filling: defaultdict[str, dict[int, dict[str, int]]] = defaultdict(dict)
    for position, row in enumerate(rows):
        for column, values in row.values.items():
            filling[column][position] = values
    columns = [ColumnDraft(name, name_of(name), own, filling[name]) for name, own in voters.items()]
    if len(samples) > 2:
        columns = _usual_first(columns, samples)
    for group in merge(columns, columns_likeness):
        if len(group.members) == 1:
            continue
        name, merged = group.founder.name, [column.name for column, _ in group.members]
        # Between equally common spellings that differ in letter case alone, sentence case is the plainer.
        plain = name.capitalize()
        if len(samples) > 2 and plain in merged and voters[plain].bit_count() == voters[name].bit_count():
            name = plain
        names.update(dict.fromkeys(merged, name))
    return names


def _usual_first(columns: list[ColumnDraft], samples: Sequence[Rows]) -> list[ColumnDraft]:
    """Of equally common names, that from the sample with the most usual headers, and then the plainest."""
    votes = {column.name: column.voters.bit_count() for column in columns}
    usual: dict[int, float] = {}

    def rank(column: ColumnDraft) -> tuple[float, int]:
        sample = earliest(column.voters)
        if sample not in usual:
            header = samples[sample].columns
            usual[sample] = sum(map(votes.__getitem__, header)) / len(header)
        return -usual[sample], _capitals(column.name)

    return sorted(columns, key=rank)


@lru_cache(maxsize=4096)
def _capitals(name: str) -> int:
    return sum(map(str.isupper, name))
