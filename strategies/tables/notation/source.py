"""The document that a value comes from, as far as it settles how to read the value."""

import re
from functools import cached_property

from strategies.tables.notation import conventions
from strategies.tables.notation.characters import folded, visible
from strategies.tables.notation.dates import DateOrder
from strategies.tables.notation.numerals import NUMERAL, DecimalMark
from strategies.tables.notation.stated_dates import StatedDates
from strategies.tables.notation.stated_numbers import StatedNumbers
from strategies.tables.notation.units import PERCENT, currencies_named

_CODE_BESIDE_AMOUNT = re.compile(r"\b[A-Z]{3} ?\$?(?=\d)|(?<=\d) ?[A-Z]{3}\b")
_WORD_AFTER = re.compile(r" [^\W\d]{2}")
_MOST_SPOTS = 20


class Source:
    """Nothing is searched until a value needs it, and then once."""

    def __init__(self, text: str = "") -> None:
        self.folded = folded(text)
        self._units: dict[tuple[str, DecimalMark | None], set[str]] = {}
        self._percentages: dict[tuple[str, DecimalMark | None], set[bool]] = {}

    @cached_property
    def numbers(self) -> StatedNumbers:
        return StatedNumbers(self.folded)

    @cached_property
    def dates(self) -> StatedDates:
        return StatedDates(self.folded)

    @cached_property
    def decimal(self) -> conventions.DecimalEvidence:
        return conventions.decimal_evidence(self.folded)

    @cached_property
    def date_order(self) -> DateOrder | None:
        return conventions.date_order(visible(self.folded))

    @cached_property
    def currencies(self) -> set[str]:
        return currencies_named(self.folded)

    @cached_property
    def general_currencies(self) -> set[str]:
        """Those named for all amounts, as in "Prices in CAD", and not beside one."""
        return currencies_named(_CODE_BESIDE_AMOUNT.sub(" ", self.folded))

    @cached_property
    def numerals(self) -> frozenset[str]:
        return frozenset(NUMERAL.findall(self.folded))

    def states(self, size: str, mark: DecimalMark | None) -> bool:
        return bool(self.numbers.spots(size, mark))

    def has_percentage(self, size: str, mark: DecimalMark | None) -> bool:
        return True in self._as_percentage(size, mark)

    def has_only_as_percentage(self, size: str, mark: DecimalMark | None) -> bool:
        return self._as_percentage(size, mark) == {True}

    def currencies_beside(self, size: str, mark: DecimalMark | None) -> set[str]:
        if (size, mark) not in self._units:
            beside = map(self.numbers.currencies, self.numbers.spots(size, mark))
            self._units[size, mark] = set().union(*beside)
        return self._units[size, mark]

    def has_word_after(self, size: str, mark: DecimalMark | None) -> bool:
        spots = self.numbers.spots(size, mark)[:_MOST_SPOTS]
        return bool(spots) and all(_WORD_AFTER.match(self.folded, spot.end) for spot in spots)

    def _as_percentage(self, size: str, mark: DecimalMark | None) -> set[bool]:
        if not self._has_percentages:
            return set()
        if (size, mark) not in self._percentages:
            spots = self.numbers.spots(size, mark)
            self._percentages[size, mark] = set(map(self.numbers.is_percentage, spots))
        return self._percentages[size, mark]

    @cached_property
    def _has_percentages(self) -> bool:
        return bool(PERCENT.search(self.folded))


NO_SOURCE = Source()
