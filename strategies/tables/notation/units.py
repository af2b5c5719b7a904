"""The words and signs beside a number: currencies, magnitudes and percent."""

import re

from strategies.tables.notation import languages
from strategies.tables.notation.languages import word_key

SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP", "BRL"),
    "¥": ("JPY", "CNY"),
    "元": ("CNY", "TWD", "HKD"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    "Rs": ("INR", "PKR", "LKR", "NPR"),
    "Fr": ("CHF", "XOF", "XAF"),
    "lei": ("RON", "MDL"),
    "pesos": ("MXN", "ARS", "CLP", "COP", "PHP"),
    "ريال": ("SAR", "QAR", "OMR", "YER"),
    "درهم": ("AED", "MAD"),
}
"""Each stands for several currencies, so it is kept unless the document says which."""
_OWN_SIGNS = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "₽": "RUB",
    "₺": "TRY",
    "₪": "ILS",
    "₫": "VND",
    "₴": "UAH",
    "₦": "NGN",
    "₱": "PHP",
    "฿": "THB",
    "zł": "PLN",
    "Kč": "CZK",
    "US$": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "S$": "SGD",
    "HK$": "HKD",
    "R$": "BRL",
}
_EVERYDAY_NAMES = {
    "dollar": "$",
    "dollars": "$",
    "euro": "EUR",
    "euros": "EUR",
    "pound": "GBP",
    "pounds": "GBP",
    "yen": "JPY",
    "yuan": "CNY",
    "rmb": "CNY",
    "rupees": "Rs",
    "złotych": "PLN",
    "tl": "TRY",
    "руб": "RUB",
    "грн": "UAH",
    "円": "JPY",
    "원": "KRW",
    "บาท": "THB",
}
_COMMON_CODES = {"CHF", "HUF", "ZAR", "AED", *_OWN_SIGNS.values()}.union(*SHARED_SIGNS.values())
CODES_LIKE_WORDS = {"ALL", "BAM", "BOB", "COP", "CUP", "GEL", "MAD", "MOP", "PEN", "PHP", "SOS", "TOP", "TRY"}
"""Currencies in an amount of money only: "TOP 10" is no number."""
_COMMON_CODES -= CODES_LIKE_WORDS
_SIGNS_LIKE_WORDS = {"元", "Fr", "lei", "درهم", "ريال"}
_SIGNS = {sign: sign for sign in (*SHARED_SIGNS, *_COMMON_CODES)} | _OWN_SIGNS
_ANY_SIGN = re.compile(
    "|".join(
        rf"(?<![A-Za-z]){re.escape(sign)}(?![A-Za-z])" if sign[0].isalpha() else re.escape(sign)
        for sign in sorted(_SIGNS.keys() - _SIGNS_LIKE_WORDS, key=len, reverse=True)
    )
)
_US_DOLLAR = re.compile(r"\b(?:U\.?S\.?|United States) ?(?:\$|[Dd]ollars?)")
_MAGNITUDES = {"thousand": 3, "lakh": 5, "lakhs": 5, "million": 6, "mn": 6, "crore": 7, "crores": 7}
_MAGNITUDES |= {"billion": 9, "bn": 9, "trillion": 12}
INITIALS = {"k": 3, "m": 6, "mm": 6, "b": 9}
"""Magnitudes in an amount of money only: "5 m" is as likely metres."""
PERCENT = re.compile(
    r"%|(?:per\s?cent[o]?|pct|pro[cz]ent|pour\s?cent|por\s?ci?ento|процент(?:а|ов)?)(?!\w)", re.IGNORECASE
)


class Vocabulary:
    """The commonest signs and English words. It needs no library."""

    def currency(self, word: str) -> str | None:
        """An ISO 4217 code, or one of the shared signs."""
        return _SIGNS.get(word.replace(".", "").replace(" ", "")) or _EVERYDAY_NAMES.get(word_key(word))

    def magnitude(self, word: str) -> int | None:
        return _MAGNITUDES.get(word_key(word))


class _WorldVocabulary(Vocabulary):
    def currency(self, word: str) -> str | None:
        if common := super().currency(word):
            return common
        if word in languages.currency_codes():
            return word
        if word.upper() in _COMMON_CODES:
            return word.upper()
        known = languages.currencies()
        return known.get(word.rstrip(".")) or known.get(word_key(word))

    def magnitude(self, word: str) -> int | None:
        return super().magnitude(word) or languages.magnitudes().get(word_key(word))


COMMON, WORLD = Vocabulary(), _WorldVocabulary()


def may_be_same(one: str, other: str) -> bool:
    """True for "$" and "CAD", and false for "USD" and "CAD"."""
    return not {one, *SHARED_SIGNS.get(one, ())}.isdisjoint({other, *SHARED_SIGNS.get(other, ())})


def without_vaguer(currencies: set[str]) -> set[str]:
    """Drops "$" where "CAD" says more."""
    return {one for one in currencies if currencies.isdisjoint(SHARED_SIGNS.get(one, ()))}


def currencies_named(text: str) -> set[str]:
    """By a common sign or code anywhere, as in "All amounts in CAD"."""
    return without_vaguer({_SIGNS[sign] for sign in set(_ANY_SIGN.findall(_US_DOLLAR.sub("US$", text)))})
