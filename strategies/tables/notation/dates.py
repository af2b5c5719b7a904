"""A value that is one whole date. Partial and relative dates and ranges are not read."""

import re
from datetime import date
from functools import lru_cache
from typing import Literal

from strategies.tables.notation import languages
from strategies.tables.notation.characters import tidied
from strategies.tables.notation.languages import date_words

DateOrder = Literal["day_first", "month_first"]
DateReadings = dict[DateOrder | Literal["year_first", "any"], str]
"""The ISO date under each order that allows it, or under "any" where the order plays no part."""

BUDDHIST_ERA = 543
_LONGEST = 80
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 9)} | {
    "sept": 9,
    "maerz": 3,
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLERS = {"the", "this", "day", "of", "st", "nd", "rd", "th", "er", "º", "°", "le", "den", "am", "el"}
_FILLERS |= {"r", "roku", "года", "року", "го", "พศ", "ngay", "日", "일", "号", "號"}
_FILLERS |= {name[:size] for name in _WEEKDAYS for size in (3, 4, 5, 9)} | set("月火水木金土월화수목금토")
_ORDINAL_NAMES = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINALS = {name: at for at, name in enumerate(_ORDINAL_NAMES.split(), 1)} | {"thirtieth": 30}
_TENS = {"twenty": 20, "thirty": 30}
ORDINAL = re.compile(rf"\b(?:(twenty|thirty)[-\s])?({'|'.join(_ORDINALS)})\b", re.IGNORECASE | re.ASCII)
_TIME = re.compile(
    r"(?:(?<=\d)T|,? (?:at |um |à |- )?)(?:[01]?\d|2[0-3])"
    r"(?::[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?|(?= ?[AaPp]\.?[Mm]))"
    r"(?: ?[AaPp]\.?[Mm]\.?)?(?: ?(?:Z|Uhr|[A-Z]{2,3}T|UTC))?(?: ?[-+]\d\d(?::?\d\d)?)?$"
)
_NUMERIC = re.compile(r"(\D*)(\d{1,4}) ?([./-]) ?(\d{1,2}) ?\3 ?(\d{1,4})(\D*)")
_COUNTED_MONTHS = (
    re.compile(
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号號]?(?P<rest>\D*)"
    ),
    re.compile(r"(?i)(?P<rest>\D*)(?P<day>\d\d?) (?:tháng|thg) (?P<month>\d\d?),? (?:năm )?(?P<year>\d{4})"),
)
_SHORT_YEAR = re.compile(r"\d\d?([-/ ])[^\d ]+\1['’]?\d\d")  # as in 04-Mar-21
_THAI = re.compile("[\u0e00-\u0e7f]")


@lru_cache(maxsize=16384)
def date_readings(value: str) -> DateReadings:
    """A timestamp gives the date as it is written, in its own time zone."""
    text = _TIME.sub("", " ".join(tidied(value).split())) if len(value) <= _LONGEST else ""
    if text.startswith("-") or text.endswith("-"):  # an open range
        return {}
    if numeric := _NUMERIC.fullmatch(text):
        before, first, _, second, third, after = numeric.groups()
        return _by_order(first, second, third) if _only_fillers(f"{before} {after}") else {}
    counted = next(filter(None, (form.fullmatch(text) for form in _COUNTED_MONTHS)), None)
    if counted and _only_fillers(counted["rest"]):
        day = _iso(counted["year"], counted["month"], counted["day"])
    else:
        day = _worded(in_digits(text))
    return {"any": day} if day else {}


def dates_under(readings: DateReadings, order: DateOrder | None) -> set[str]:
    if order is None or "any" in readings:
        return set(readings.values())
    return {readings[order]} if order in readings else set()


def _by_order(first: str, second: str, third: str) -> DateReadings:
    if len(first) == 4:
        day = _iso(first, second, third)
        return {"any": day} if day else {}
    readings: DateReadings = {
        "day_first": _iso(third, second, first),
        "month_first": _iso(third, first, second),
        "year_first": _iso(first, second, third),
    }
    return {order: day for order, day in readings.items() if day}


def in_digits(text: str) -> str:
    """With "twenty-first" as "21"."""
    return ORDINAL.sub(
        lambda found: str(_TENS.get((found[1] or "").lower(), 0) + _ORDINALS[found[2].lower()]), text
    )


def _worded(text: str) -> str:
    numbers = re.findall(r"\d+", text)
    if len(numbers) != 2:
        return ""
    day, year = sorted(numbers, key=len)
    if len(year) != 4 and not _SHORT_YEAR.fullmatch(text):
        return ""
    if len(year) != 4:
        day, year = numbers
    elif year == numbers[0] and not _only_fillers(text.partition(year)[0]):  # as in "March 2021 (4)"
        return ""
    elif _THAI.search(text) and int(year) > 2400:
        year = str(int(year) - BUDDHIST_ERA)
    month = _month([word for word in date_words(text) if word not in _FILLERS], f"{day}." in text)
    return _iso(year, str(month), day) if month else ""


def _month(words: list[str], day_is_dotted: bool) -> int | None:
    if not words or (len(words) == 1 and words[0] in _MONTHS):
        return _MONTHS[words[0]] if words else None
    named = [word for word in words if word not in languages.date_fillers()]
    names = languages.months().get(" ".join(named), set())
    if len({name.month for name in names}) > 1 and not day_is_dotted:
        # "listopada" is November in Polish, and October in Croatian, which writes "4. listopada".
        names = {name for name in names if not name.after_dotted_day}
    months = {name.month for name in names}
    return months.pop() if len(months) == 1 else None


def _only_fillers(text: str) -> bool:
    return all(word in _FILLERS or word in languages.date_fillers() for word in date_words(text))


def _iso(year: str, month: str, day: str) -> str:
    """Empty if there is no such date, or if its century or calendar is in doubt."""
    if len(year) == 2 and not "40" <= year < "70":
        year = f"20{year}" if year < "40" else f"19{year}"
    if len(year) != 4 or len(day) > 2 or "2400" < year < "2700":  # those are years of the Buddhist era
        return ""
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return ""
