"""Of all the places where a text has a value, the one that is about its cell."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from metrics.table import Cell
from strategies.evidence.grounding import Grounding
from strategies.evidence.labelling import BESIDE, JOINING, MISLABELLED, NEAR, UNLABELLED, labelling
from strategies.evidence.row_names import row_name
from strategies.evidence.subjects import NAMED, OTHER, OWN, UNTIED, Subjects
from strategies.evidence.topics import Topic, labels_of, labels_of_all
from strategies.evidence.word_index import Place
from strategies.evidence.wording import (
    asks_for_numbering,
    is_a_bound,
    is_numbering,
    may_be_restated,
    restated,
)
from strategies.tables.findings import FoundTable, Span
from strategies.tables.rows import WHOLE_DOCUMENT
from strategies.tables.schema import Column

Doubt = Literal["numbering", "other row", "other column", "bound", "weak"]
_MOST_PLACES = 200  # that are weighed for a cell of a row
_MOST_FOR_TOPIC = 2000  # and for one of the whole document
_TOPIC = 6.0  # the weight of the topic, against those of a row's tie and a label
_SHORT_TEXT = 2000  # characters
_NEAR_NAME = 80  # tokens


class Evidence(Struct, frozen=True, gc=False):
    mention: Span | None = None
    passage: Span | None = None
    with_row: bool = False
    with_column: bool = False
    doubt: Doubt | None = None
    is_inferred: bool = False
    """The passage is about the cell, but does not have the value."""


class _Weighed(Struct, order=True, gc=False):
    merit: float
    earliness: int
    place: Place
    tie: int
    label: float
    is_about_column: bool


class Locator:
    """For one table. `names` are its rows', where they are things that a text may name."""

    def __init__(self, grounding: Grounding, names: Collection[str], columns: Collection[str]) -> None:
        self._grounding, self.names, self._columns = grounding, frozenset(names), frozenset(columns)
        self._known = grounding.located.setdefault((self.names, self._columns), {})
        self._is_short = len(grounding.text) <= _SHORT_TEXT
        self._restated: dict[tuple[str, str, Column | None], list[Place]] = {}
        self._topics: dict[str, Topic] = {}

    def locate(
        self, cell: Cell, column: Column | None, line: int | None = None, first_in: Span | None = None
    ) -> Evidence:
        """It looks first in the span, and on the row's own line."""
        if not cell[2]:
            return Evidence()
        key = cell, column, line, first_in
        found: Evidence | None = self._known.get(key)
        if found is None:
            if column is None and line is None and first_in is None:
                found = self._at_a_glance(cell)
            found = self._known[key] = found or self._locate(cell, column, line, first_in)
        return found

    def within(self, cell: Cell, column: Column | None, line: int | None, stretch: Span) -> Evidence:
        """As `locate`, for a stretch that nobody has cited: a yes is not there for lack of a better place."""
        found = self.locate(cell, column, line, stretch)
        if column and found.is_inferred and found.doubt:
            topic = self._topic(cell[1], column)
            if not _among(topic.places, self._grounding.index.tokens_in(stretch)):
                return self.locate(cell, column, line)
        return found

    def _at_a_glance(self, cell: Cell) -> Evidence | None:
        """Most cells leave nothing to weigh: the text lacks the words, has them once, or has "9 assists"."""
        grounding, (row, header, value) = self._grounding, cell
        places = grounding.places(value)
        if not places and not may_be_restated(value, grounding):
            return Evidence()
        index, labels = grounding.index, labels_of(header or row)
        if row in self.names and not row_name(row).numbers:
            words, starts, sentences = index.words, index.starts, grounding.passages.sentences
            for place in places[:_MOST_PLACES]:
                first, following = place[0], place[1] + 1
                if following < len(words) and words[following] in labels:
                    start, gap = starts[first], grounding.text[index.ends[place[1]] : starts[following]]
                    is_plain = gap in JOINING and not is_a_bound(grounding.text, start)
                    if is_plain and self._subjects.tie(row, first, bisect_right(sentences, start)) == OWN:
                        return self._plain(value, place, True, True)
        elif len(places) == 1 and not self.names and not value[0].isdigit():
            place = places[0]
            is_near = index.is_near(labels, place[0]) or index.is_near(labels, place[1])
            return self._plain(value, place, False, is_near) if is_near or self._is_short else None
        return None

    def _plain(self, value: str, place: Place, with_row: bool, with_column: bool) -> Evidence:
        grounding = self._grounding
        start, end = mention = grounding.span(value, place)
        return Evidence(mention, grounding.passages.around(start, end), with_row, with_column)

    def _mentions(self, header: str, value: str, column: Column | None) -> list[Place]:
        grounding = self._grounding
        places = grounding.places(value, column)
        if not may_be_restated(value, grounding):
            return places
        key = header, value, column  # many rows may have it
        if key not in self._restated:
            labels = labels_of(f"{header} {column.description}" if column else header)
            found = sorted({*places, *restated(value, labels, grounding)}, reverse=True)
            longest = {place[1]: place for place in found}  # "two (2) years", and not its end as well
            self._restated[key] = sorted(longest.values())
        return self._restated[key]

    def _locate(self, cell: Cell, column: Column | None, line: int | None, first_in: Span | None) -> Evidence:
        grounding, (row, header, value) = self._grounding, cell
        on_line = None if line is None else grounding.tokens_of_line(line)
        if column and column.type == "boolean":  # the "true" of "a true copy" is not it, but a row's "yes" is
            words = grounding.index.words
            places = [
                (at, at)
                for at in on_line or ()
                if words[at].isalpha() and column.canonical(words[at]) == value
            ]
        else:
            places = self._mentions(header or row, value, column)
        is_inferred = not places
        if is_inferred:
            if not column or column.type not in ("boolean", "choice"):
                return Evidence()
            places = self._topic(header, column).places if row not in self.names or line is None else []
        if first_in or on_line or is_inferred or len(places) > _MOST_PLACES:
            places = self._narrowed(places, row, on_line, first_in, is_inferred)
        if not places:
            return Evidence()
        is_on_line = on_line is not None and places[0][0] in on_line and places[-1][0] in on_line
        weighed = self._weighed(places, cell, column, is_on_line, is_inferred)
        best = weighed.pop()
        if value[0].isdigit() and not is_inferred:
            while is_numbering(best.place, grounding) and not asks_for_numbering(header or row):
                if not weighed:
                    return self._locate(cell, column, None, None) if first_in else Evidence(doubt="numbering")
                best = weighed.pop()
        doubt = self._doubt(best, cell, is_inferred, len(places) == 1, is_on_line)
        if doubt == "weak" and is_on_line and column and column.type == "choice":
            doubt = None  # a row is classed by its own line, which need have no word of the class
        if doubt == "other row" and best.label < NEAR and not grounding.has_lines:
            return Evidence(doubt=doubt)
        start, end = mention = grounding.span("" if is_inferred else value, best.place)
        passage = grounding.passages.around(start, end, is_on_line)
        return Evidence(mention, passage, best.tie > UNTIED, best.is_about_column, doubt, is_inferred)

    def _narrowed(
        self, places: list[Place], row: str, on_line: range | None, first_in: Span | None, is_inferred: bool
    ) -> list[Place]:
        for tokens in (first_in and self._grounding.index.tokens_in(first_in), on_line):
            if tokens:
                places = _among(places, tokens) or ([(tokens[0], tokens[0])] if is_inferred else places)
        if row not in self.names:
            return places[: _MOST_PLACES if self.names or on_line else _MOST_FOR_TOPIC]
        if len(places) <= _MOST_PLACES and (first_in or on_line or not is_inferred):
            return places
        named = self._subjects.positions_of(row)[:20]
        near = {place for at in named for place in _among(places, range(at - 10, at + _NEAR_NAME))}
        if is_inferred:
            near.update((at, at) for at in named)
        return sorted(near) or places[:_MOST_PLACES]

    def _weighed(
        self, places: Sequence[Place], cell: Cell, column: Column | None, is_on_line: bool, is_inferred: bool
    ) -> list[_Weighed]:
        """The best last, and of equals the earliest."""
        grounding, (row, header, value) = self._grounding, cell
        starts, sentences = grounding.index.starts, grounding.passages.sentences
        is_named, labels = row in self.names, labels_of(header or row)
        by_topic = is_inferred or (not is_on_line and (column or (not is_named and len(places) > 1)))
        topic = self._topic(header or row, column) if by_topic else None
        is_in_name = is_named and value in row_name(row).numbers
        weighed, tie, label, about = [], OWN if is_on_line else UNTIED, 0.0, 0.0
        lead = MISLABELLED  # without a topic, a place that no label could bring above this is passed over
        for place in places:
            if lead == OWN + BESIDE and not column:
                break
            sentence = bisect_right(sentences, starts[place[0]])
            if is_named and not is_on_line:
                tie = self._subjects.tie(row, place[0], sentence)
            if tie + BESIDE <= lead and not column:
                continue
            if not is_inferred:
                label = labelling(place, labels, self._labels, grounding)
            if topic:
                about = topic.at(place, sentence)
            merit = (tie + label if is_named else label / BESIDE) + _TOPIC * about
            if is_in_name and grounding.is_in(row, place[0]):
                merit -= 2 * _TOPIC  # the 1 of "Lift 1" is not its number of faults
            is_about_column = label >= NEAR or (topic is not None and about >= topic.enough)
            weighed.append(_Weighed(merit, -place[0], place, tie, label, is_about_column))
            lead = merit if is_named and merit > lead else lead
        weighed.sort()
        return weighed

    def _doubt(
        self, best: _Weighed, cell: Cell, is_inferred: bool, is_only: bool, is_on_line: bool
    ) -> Doubt | None:
        (row, _, value), grounding = cell, self._grounding
        is_named = row in self.names
        if value[0].isdigit() and is_a_bound(grounding.text, grounding.index.starts[best.place[0]]):
            return "bound"
        if best.tie == OTHER:
            return "other row"
        if is_named and best.label == MISLABELLED:
            return "other column"
        if is_inferred:
            return None if best.is_about_column else "weak"
        # A sentence about a row has many a small number that is about something else.
        is_stray = len(value) == 1 and best.label <= UNLABELLED and not is_on_line
        if (best.tie >= NAMED and not is_stray) or (best.is_about_column and (best.tie or not is_named)):
            return None
        # Where a short text has a name or a long number once, that is the place.
        return None if is_only and self._is_short and (len(value) > 2 or not value.isdigit()) else "weak"

    def _topic(self, header: str, column: Column | None) -> Topic:
        if header not in self._topics:
            described = " ".join((column.description, *column.choices)) if column else ""
            self._topics[header] = Topic(self._grounding, header, described)
        return self._topics[header]

    @cached_property
    def _subjects(self) -> Subjects:
        return Subjects(self._grounding, sorted(self.names))

    @cached_property
    def _labels(self) -> frozenset[str]:
        return labels_of_all(self._columns)


def locator_for(table: FoundTable, grounding: Grounding) -> Locator:
    if table.kind == "record":
        return Locator(grounding, (), ())
    names = [name for name in table.rows if name and name != WHOLE_DOCUMENT and not name.isdigit()]
    return Locator(grounding, names, table.columns)


def _among(places: list[Place], tokens: range) -> list[Place]:
    first = bisect_left(places, (tokens.start, 0))
    if first and places[first - 1][1] >= tokens.start:
        first -= 1
    return places[first : bisect_left(places, (tokens.stop, 0))]
