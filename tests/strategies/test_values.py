"""What is read as a number, an amount, a percentage or a date, and what is left as text."""

import random
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal

import pytest
from babel import dates, numbers

from strategies.evidence.grounding import Grounding
from strategies.tables.notation.languages import LOCALES
from strategies.tables.notation.source import Source
from strategies.tables.schema import Column
from strategies.tables.values import NUMERIC_TYPES, Numeral
from tests.support.helpers import ROOT, cases

TYPED = {name: case for name, case in cases("values").items() if "value" in case}


def read(kind, written, text=None, **conventions):
    """By default the document is the value itself."""
    column, source = Column("", kind, **conventions), Source(written if text is None else text)
    value = column.canonical(written, source)
    if value is not None:
        assert column.canonical(value, source) == column.canonical(value) == value
    return value


def is_found(value, text, kind, **conventions):
    return Grounding(text).find(("", "", value), column=Column("", kind, **conventions)) is not None


@pytest.mark.parametrize("case", TYPED.values(), ids=TYPED)
def test_the_labelled_values(case):
    conventions = dict(case["column"])
    kind = conventions.pop("type")
    assert read(kind, case["written"], case["text"], **conventions) == case["value"]
    assert is_found(case["value"], case["text"], kind, **conventions)


SPELLINGS = {
    "number": {
        "1200.5": ["€1.200,50", "1 200,50 zł", "CHF 1'200.50", "１，２００．５", "١٬٢٠٠٫٥", "USD $1,200.50"],
        "-30": ["−30", "–30", "-$30", "$-30", "($30)", "$(30.00)", "30.00-", "30,00- EUR", "-EUR 30", "- 30"],
        "2500000": ["2.5 million", "$2.5M", "2,5 Mio. €", "25 lakh", "250万円", "2,5 millions de dollars"],
        "19": ["19,- €", "Rs.19/-", "19 Euro", "१९", "๑๙"],
        "7.5%": ["7.5%", "7,5 %", "%7,5", "7.5 per cent"],
        "0.5": [".5", "$.50", "0,500"],
    },
    "money": {
        "EUR 70.13": ["70,13 €", "EUR70.13", "70.13 euros", "70,13 eur"],
        "$1250": ["$1,250.00", "1,250 dollars", "$1.25k"],
        "USD -200": ["(US$200)", "-200 US dollars", "$-200 USD"],
        "PLN 5": ["5 zł", "5 złotych"],
        "KES 5": ["KES 5", "5 Kenyan shillings"],
        "KRW 50000": ["50,000원", "5만원", "₩50,000"],
        "USD 5000000": ["U.S. $5 MM"],
        "kr 5": ["5 kr.", "kr 5"],
        "5": ["5.00"],
    },
    "percent": {"7.5%": ["7.5", "7.50 %", "7,5 Prozent"], "-2%": ["(2%)", "(2)%"], "0.5%": ["0.5%"]},
    "integer": {"1200": ["$1,200", "1.2 thousand"]},
    "date": {
        "2021-03-04": [
            *("2021-03-04 23:30:00-05:00", "March 4, 2021 at 5:00 PM EST", "the 4th of March 2021"),
            *("04-Mar-21", "04MAR2021", "4 de marzo de 2021", "4 marca 2021 r.", "2021. március 4."),
            *("2021년 3월 4일", "２０２１年３月４日（木）", "4 มีนาคม พ.ศ. 2564", "ngày 4 tháng 3 năm 2021"),
            *("٤ مارس ٢٠٢١", "4 марта 2021 года", "2021.03.04", "4 MÄRZ 2021", "4 Ma\u0308rz 2021"),
        ],
        "2021-02-21": ["twenty-first day of February, 2021", "21 fevrier 2021", "21 February 2021 10am"],
        "2021-10-04": ["4 EKİM 2021", "4 ΟΚΤΩΒΡΙΟΥ 2021"],
        "2021-11-01": ["1 listopada 2021", "1er novembre 2021"],
    },
}


@pytest.mark.parametrize(
    ("kind", "value", "written"),
    [(k, value, written) for k, found in SPELLINGS.items() for value in found for written in found[value]],
)
def test_each_spelling_is_read_and_found(kind, value, written):
    text = f"Entry: {written}; no more."
    assert read(kind, written, text) == value
    assert is_found(value, text, kind)


@pytest.mark.parametrize("kind", NUMERIC_TYPES)
@pytest.mark.parametrize(
    "written",
    [
        *("about 5", "~5", "<5", "5+", "±5", "5-", "5-7", "$5 to $7", "5 or 6", "1/2", "5 m2", "5 kg", "5 L"),
        *("$5 each", "up to $5", "€5 USD", "$5%", "--5", "(5", "1,200 300", "1.2.3", "K-17", "5 mil", "5²"),
    ],
)
def test_what_is_more_or_less_than_a_number_is_not_read(kind, written):
    assert read(kind, written) is None


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        *(
            ("money", "5%"),
            ("percent", "$5"),
            ("percent", "0.075"),
            ("integer", "5%"),
            ("number", "5 m"),
            ("number", "TOP 10"),
        ),
        *(
            ("date", written)
            for written in (
                *("March 2024", "4 March", "2024", "2024-03", "2024年3月", "yesterday", "in 2 days"),
                *("4-6 March 2024", "March 4-21", "before 4 March 2024", "4 March 2024 -", "~4 March 2024"),
                *("4 March or April 2024", "21.05.24", "4. listopada 2021", "4/3/2564", "令和3年3月4日"),
                *(
                    "<2024-03-04",
                    "4 March 2024?",
                    "13/13/2024",
                    "Q1 2024",
                    "March 2021 (4)",
                    "first quarter 2024",
                ),
            )
        ),
    ],
)
def test_nothing_is_guessed(kind, written):
    assert read(kind, written) is None


@pytest.mark.parametrize(
    ("rest", "value"),
    [
        ("", "54910"),
        ("Total 70.13", "54910"),
        ("\nBolt,3,40", "54910"),
        ("of 1,000,000", "54910"),
        ("Razem 70,13", "54.91"),
        ("1,5 kg", "54.91"),
        ("1.000.000", "54.91"),
        ("am 21.05.2024 um 14.30 Uhr\n1.1 Diesel 70,13", "54.91"),
        ("70,13 and 2.25", None),
        ("see pages 10,11", None),
        ("in the rooms 2,5", None),
        ("for the items 5,12", None),
        ("at the price of 6,29 PLN", "54.91"),
        ("at 4.500", None),
        ("Olej napędowy", None),
    ],
)
def test_the_document_decides_the_decimal_mark(rest, value):
    assert read("number", "54,910", f"54,910 l {rest}") == value


@pytest.mark.parametrize("written", ["41,250", "41.25", "41.250", "41,25", Numeral("41.25")])
@pytest.mark.parametrize(("decimal", "value"), [(None, "41.25"), (",", "41,25")])
def test_a_number_in_the_models_own_notation_comes_out_the_same(written, decimal, value):
    assert read("number", written, "41,250 l zu 1,70", decimal=decimal) == value


def test_the_schema_goes_before_the_document_and_a_copy_before_a_rewriting():
    assert read("number", "1,200", "1,200 zu 1,70", decimal=".") == "1200"
    assert read("number", "1.200", "1.200 zu 1,70") == read("number", "1,200", "1.200 zu 1,70") == "1200"
    assert read("number", Numeral("1.125"), "1.125 zu 1,70") == "1.1250"
    assert read("date", "01/02/2024", "13/02/2024", date_order="month_first") == "2024-01-02"


@pytest.mark.parametrize(
    ("written", "rest", "value"),
    [
        ("01/02/2024", "13.02.2024", "2024-02-01"),
        ("01/02/2024", "2/13/24", "2024-01-02"),
        ("21.05.24", "13.02.2024", "2024-05-21"),
        ("21.05.55", "13.02.2024", None),
        ("01/02/2024", "13/02/2024 and 02/13/2024", None),
        ("01/02/2024", "order 113/02/2024, part 7-13/02/2024", None),
        ("01/02/2024", "13 February 2024 or 2024-02-13, release 1.13.24", None),
    ],
)
def test_the_document_decides_the_date_order(written, rest, value):
    assert read("date", written, f"{written} or {rest}") == value


@pytest.mark.parametrize(
    ("kind", "spellings", "text", "value"),
    [
        ("money", ["$5", "5", "USD 5"], "It is $5, or €4.", "$5"),
        ("money", ["$5", "5", "CAD 5"], "It is $5. All amounts are in CAD.", "CAD 5"),
        ("money", ["5", "€5"], "Item, EUR\nBolt 5", "EUR 5"),
        ("money", ["5"], "Prices in EUR or GBP\nBolt 5", "5"),
        ("money", ["$300"], "Total $300. Card billed USD 220.", "$300"),
        ("money", ["3000"], "Total 3000 korun. The limit is EUR 150.", "3000"),
        ("money", ["CAD 5"], "It is $5.", "CAD 5"),
        ("money", ["2500000"], "Up to £2.5 million, or €3m.", "GBP 2500000"),
        ("percent", ["7.5", "0.075", "7.5%"], "At 7.5%.", "7.5%"),
        ("number", ["7.5", "7.5%"], "At 7.5%.", "7.5%"),
        ("number", ["5"], "5 bolts at 5%.", "5"),
    ],
)
def test_the_document_gives_the_unit(kind, spellings, text, value):
    assert {read(kind, written, text) for written in spellings} == {value}


@pytest.mark.parametrize("kind", NUMERIC_TYPES)
def test_a_written_form_is_stable_in_any_document(kind):
    rng = random.Random(0)
    pieces = ["1", "25", "125", "0", ",", ".", ",", ".", " ", "-", "%", "$", "€", " USD", " CAD", " million"]
    for _ in range(1500):
        parts = ["".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(4)]
        read(kind, parts[0], "; ".join(parts[rng.randrange(2) :]), decimal=rng.choice([None, None, ".", ","]))


@pytest.mark.parametrize("locale", LOCALES)
def test_what_a_locale_writes_is_read_back_and_found(locale):
    rng = random.Random(locale)
    for _ in range(8):
        amount = Decimal(rng.randint(-(10**9), 10**9) // 10 ** rng.randrange(7)).scaleb(-rng.randrange(3))
        code, day = rng.choice(["EUR", "GBP", "CHF"]), date(1990, 1, 1) + timedelta(rng.randrange(15000))
        plain = format(amount.normalize(), "f")
        spellings = [
            ("number", numbers.format_decimal(amount, locale=locale), plain),
            ("money", numbers.format_currency(amount, code, locale=locale), f"{code} {plain}"),
            ("percent", numbers.format_percent(amount / 100, None, locale, False), f"{plain}%"),
            *(("date", dates.format_date(day, f, locale), str(day)) for f in ("medium", "long", "full")),
        ]
        hints = (
            numbers.format_decimal(1234.56, locale=locale),
            dates.format_date(date(2020, 12, 25), "medium", locale),
        )
        for kind, written, value in spellings:
            text = f"Entry: {written}; compare {hints[0]} on {hints[1]}"
            if "listopad" in written or (locale in ("hr_HR", "cs_CZ") and day.month in (6, 7, 8, 10)):
                assert read(kind, written, text) in (value, None)  # Slavic names for different months
                continue
            assert read(kind, written, text) == value, written
            assert is_found(value, text, kind), written


def test_plain_values_load_no_library():
    code = """
import sys
from strategies.evidence.grounding import Grounding
from strategies.tables.schema import Column
text = Grounding("On 4 March 2021, 12 boxes cost $1,200.50, or 7.5% of $2.5 million.")
values = {"12": "integer", "$1,200.50": "number", "7.5%": "percent", "4 March 2021": "date"}
for written, kind in (values | {"$2.5 million": "number"}).items():
    column = Column("", kind)
    assert text.find(("", "", column.canonical(written, text.source)), column)
assert not text.states("less than £20") and "babel" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
