"""Where a text has which date."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from strategies.tables.notation.dates import (
    BUDDHIST_ERA,
    ORDINAL,
    DateOrder,
    date_readings,
    dates_under,
    in_digits,
)

_NUMBER = re.compile(rf"(?=[0-9efnst])(?:[0-9]+|{ORDINAL.pattern})", ORDINAL.flags)  # quick to pass a letter
_WORD_BEFORE = re.compile(r"[^\s\d.,:;(\"“*|/-]+[.,/-]?\s*(?:the\s+)?\Z")
_WORD_AFTER = re.compile(r"\.?\s[^\s\d.,;:)]+")
_GOES_ON = re.compile(r"\d[./]\Z")
_DAY_SIGN = re.compile(r" ?[日일号號]")
_GAP = 40  # characters between two numbers of one date
_Stretch = tuple[int, int]


class DateSpot(NamedTuple):
    start: int
    end: int
    is_ambiguous: bool


class StatedDates:
    """Stretches of two or three numbers are filed by day for a year that is sought, and then parsed."""

    def __init__(self, text: str) -> None:
        """`text` must be folded."""
        self._text = text
        self._by_day: dict[int, dict[int, list[_Stretch]]] = {}

    def spots(self, iso: str, order: DateOrder | None) -> list[DateSpot]:
        """Without an order, 01/02/2024 is both of its dates."""
        year, day, found = int(iso[:4]), int(iso[8:]), []
        for written_year in (year, year % 100, year + BUDDHIST_ERA):
            for numbers in self._stretches(written_year).get(day, ()):
                for start, end in self._with_words(*numbers):
                    readings = date_readings(" ".join(self._text[start:end].split()))
                    # A date that the order does not allow still has its one meaning.
                    dates = dates_under(readings, order) or dates_under(readings, None)
                    if iso in dates:
                        found.append(DateSpot(start, end, len(dates) > 1))
                        break
        return found

    def _with_words(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The month may stand between the numbers, before them or after them."""
        day_sign = _DAY_SIGN.match(self._text, end)
        yield start, day_sign.end() if day_sign else end
        if len(_NUMBER.findall(self._text, start, end)) == 2:
            if before := _WORD_BEFORE.search(self._text, max(0, start - _GAP), start):
                yield before.start(), end
            if after := _WORD_AFTER.match(self._text, end):
                yield start, after.end()

    def _stretches(self, year: int) -> dict[int, list[_Stretch]]:
        """By day, those that start or end with the year, in the order of their ends."""
        if year not in self._by_day:
            by_day = self._by_day[year] = defaultdict[int, list[_Stretch]](list)
            ends = {last for at in self._years.get(year, ()) for last in range(at, at + 3)}
            for last in sorted(ends):
                run = self._run_to(last)
                for first, number in enumerate(run[:-1]):
                    if not _GOES_ON.search(self._text, max(0, number.start() - 2), number.start()):
                        for day in _days_beside(year, [_digits(own[0]) for own in run[first:]]):
                            by_day[day].append((number.start(), run[-1].end()))
        return self._by_day[year]

    def _run_to(self, last: int) -> list[re.Match[str]]:
        """Up to three numbers that stand close together."""
        numbers, first = self._numbers, last
        while (
            max(0, last - 2) < first < len(numbers)
            and numbers[first].start() - numbers[first - 1].end() <= _GAP
        ):
            first -= 1
        return numbers[first : last + 1]

    @cached_property
    def _numbers(self) -> list[re.Match[str]]:
        return list(_NUMBER.finditer(self._text))

    @cached_property
    def _years(self) -> dict[int, list[int]]:
        """The positions of the numbers that may be years."""
        years = defaultdict(list)
        for at, number in enumerate(self._numbers):
            if len(digits := _digits(number[0])) in (2, 4):
                years[int(digits)].append(at)
        return years


def _digits(number: str) -> str:
    return number if number.isdigit() else in_digits(number)


def _days_beside(year: int, numbers: list[str]) -> set[int]:
    pairs = [(numbers[0], numbers[-1]), (numbers[-1], numbers[0]), (numbers[-1], numbers[-2])]
    return {int(day) for own, day in pairs if len(own) in (2, 4) and len(day) <= 2 and int(own) == year}
