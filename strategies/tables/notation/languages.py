"""Other languages' words for months, currencies and magnitudes, from the Unicode CLDR through Babel.

Only the words come from there: a lenient parser would also make sense of "March 2024" and "about 5".
Each table is built when a value first needs it.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_LOCALES = (
    "ar_EG ar_MA ar_SY bg_BG bn_BD ca_ES cs_CZ da_DK de_AT de_CH de_DE el_GR en_GB en_US es_ES es_MX "
    "et_EE fa_IR fi_FI fr_FR he_IL hi_IN hr_HR hu_HU id_ID is_IS it_IT ja_JP ko_KR lt_LT lv_LV ms_MY "
    "nb_NO nl_NL pl_PL pt_BR pt_PT ro_RO ru_RU sk_SK sl_SI sr_Cyrl_RS sr_Latn_RS sv_SE ta_IN th_TH "
    "tr_TR uk_UA ur_PK vi_VN zh_Hans_CN zh_Hant_TW"
)
LOCALES = tuple(_LOCALES.split())
_IN_USE_SINCE = 2020
_DATE_WORD = re.compile(r"[^\d\s.,،/()'’-]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_ALSO_ENGLISH = ("bin", "bill", "mill")
_THAI_STOP = re.compile("(?<=[\u0e00-\u0e7f])[.]")


class MonthName(NamedTuple):
    month: int
    after_dotted_day: bool
    """Its language writes the day as "4."."""


def word_key(word: str) -> str:
    """Without case and accents, which capitals and typists often drop."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold())).replace("ı", "i")
    return unicodedata.normalize("NFC", " ".join(bare.split()).rstrip("."))


def date_words(text: str) -> list[str]:
    return list(map(word_key, _DATE_WORD.findall(_THAI_STOP.sub("", text))))


@cache
def _locales() -> list[Any]:
    from babel import Locale

    return list(map(Locale.parse, LOCALES))


def _spellings(day: date, locale: Any) -> set[str]:
    from babel.dates import format_date

    written = (format_date(day, length, locale) for length in ("medium", "long", "full", "EEEE"))
    return {word for text in written for word in date_words(text)}


@cache
def months() -> Mapping[str, set[MonthName]]:
    from babel.dates import format_date

    names: dict[str, set[MonthName]] = defaultdict(set)
    for locale in _locales():
        dotted = "d." in locale.date_formats["long"].pattern
        for form in ("MMM", "MMMM", "LLL", "LLLL", "medium", "long"):
            spelt = [set(date_words(format_date(date(2021, at, 1), form, locale))) for at in range(1, 13)]
            for month, words in enumerate(spelt, 1):
                for word in words:
                    if sum(word in others for others in spelt) == 1:  # so not "de" in "de març"
                        names[word].add(MonthName(month, dotted))
        for month, name in locale.months["format"]["wide"].items():  # some have two words
            if not any(map(str.isdigit, name)):
                names[" ".join(date_words(name))].add(MonthName(month, dotted))
    return dict(names)


@cache
def date_fillers() -> frozenset[str]:
    """Weekdays, and the small words in "jueves, 4 de marzo de 2021"."""
    days = [date(2021, 3, day) for day in range(1, 8)]
    words = {word for locale in _locales() for day in days for word in _spellings(day, locale)}
    return frozenset(words - months().keys())


@cache
def magnitudes() -> Mapping[str, int]:
    """The power of ten that a word stands for."""
    powers: dict[str, set[int]] = defaultdict(set)
    for locale in _locales():
        for by_size in (form for forms in locale.compact_decimal_formats.values() for form in forms.values()):
            for size, form in by_size.items():
                word = word_key(re.sub("[0'\u200f]", "", form.pattern))
                is_initial = len(word) < 3 and word < "\u0590"  # as likely a unit
                if "0" in form.pattern and not is_initial and word not in _ALSO_ENGLISH:
                    powers[word].add(len(size) - form.pattern.count("0"))
    return _undisputed(powers)


@cache
def currency_codes() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(
        code
        for currencies in get_global("territory_currencies").values()
        for code, _, end, is_tender in currencies
        if is_tender and (end is None or end[0] >= _IN_USE_SINCE)
    )


@cache
def currencies() -> Mapping[str, str]:
    """The code for each sign as it is written, and for each name in lower case."""
    codes: dict[str, set[str]] = defaultdict(set)
    for locale in _locales():
        for word, code in _currency_words(locale):
            if len(word) > 1 or not (word.isalpha() and word < "\u0590"):  # "5 L" is as likely litres
                codes[word].add(code)
    return _undisputed(codes)


def _currency_words(locale: Any) -> Iterator[tuple[str, str]]:
    plurals = locale._data["currency_names_plural"]  # Babel's functions give one form at a time
    for code in currency_codes():
        yield locale.currency_symbols.get(code, code).strip("\u200e\u200f").rstrip("."), code
        for name in (locale.currencies.get(code, code), *plurals.get(code, {}).values()):
            if name != code:
                yield word_key(name), code


def _undisputed(meanings: Mapping[str, set[T]]) -> dict[str, T]:
    """A word that means different things in two languages is not read."""
    return {word: next(iter(found)) for word, found in meanings.items() if len(found) == 1}
