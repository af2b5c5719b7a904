"""Where a text states a value."""

import random
import unicodedata

import pytest

from strategies.evidence.grounding import Grounding
from strategies.tables.schema import Column
from tests.support.helpers import cases

MENTIONS = {name: case for name, case in cases("values").items() if "mention" in case}


def stated(value, text, column=None):
    mention = Grounding(text).find(("", "", value), column=column)
    return mention and text[mention.start : mention.end]


@pytest.mark.parametrize("case", MENTIONS.values(), ids=MENTIONS)
def test_the_labelled_mentions(case):
    column = Column("", **case["column"])
    for found in (
        stated(column.canonical(case["written"]), case["text"], column),
        stated(column.canonical(case["written"]), case["text"]),
    ):
        assert found == case["mention"]


@pytest.mark.parametrize(
    ("value", "text", "mention"),
    [
        ("חיפה", "הסניף נפתח ובחיפה אתמול", "חיפה"),
        ("שלום", "אמר שָׁלוֹם", "שָׁלוֹם"),
        ("الشركة", "تم الدفع للشركة", "للشركة"),
        ("احمد", "قال أَحْمَد", "أَحْمَد"),
        ("दिल्ली", "वह दिल्ली में है।", "दिल्ली"),
        ("दिल", "वह दिल्ली में है।", None),
        ("산", "부산에서", None),
        ("ไม", "ไม้สัก", None),
        ("ガス", "都市ｶﾞｽ料金", "ｶﾞｽ"),
        ("ABC", "ＡＢＣ商事", "ＡＢＣ"),
        ("İzmir", "IZMIR", "IZMIR"),
        ("office", "the oﬃce", "oﬃce"),
        ("inspection report", "an inspec-\ntion\nreport", "inspec-\ntion\nreport"),
        ("inspection", "an inspec\u00adtion", "inspec\u00adtion"),
        ("Saint-Denis", "in Saint-\nDenis", "Saint-\nDenis"),
        ("1200", "some 1\n200 crates", "1\n200"),
        ("2500000", "some 2.5\nmillion", "2.5\nmillion"),
        ("2500", "some 2.5 million", None),
        ("54910", "54,910 l zu 1,70", None),
        ("12", "12,000 l zu 1,70", "12,000"),
        ("1", "1.000 l zu 1,70", None),
        ("4 March 2021", "on March 4, 2021", "March 4, 2021"),
        ("$2,500,000", "for $2.5 million", "2.5 million"),
        ("54,910", "54,910 l zu 1,70", "54,910"),
        ("2024-01-02", "01/02/2024 to 13/02/2024", None),
        ("2021-03-04", "4 ships in 2021", None),
    ],
)
def test_a_value_in_any_script_and_spelling(value, text, mention):
    assert stated(value, text) == mention


@pytest.mark.parametrize("word", ["Đà Nẵng", "부산", "ガス", "Αθήνα", "Йошкар"])
def test_composed_and_decomposed_letters_are_one(word):
    parted = unicodedata.normalize("NFD", word)
    assert stated(word, f"at {parted}.") == parted and stated(parted, f"at {word}.") == word


@pytest.mark.parametrize("number", ["9", "900"])
@pytest.mark.parametrize(
    ("text", "signs"),
    [
        *(
            (text, "+")
            for text in ["7-9", "K-9", "7 - 9 FT", "7–9", "$7-$9", "5%-9%", "a:\n- 9 bolts", "+/-9"]
        ),
        *((text, "-") for text in ["1 -9.00", "at −9", "-$9", "a $-9", "a: -EUR 9", "a 9.00-", "気温は-9度"]),
        *(
            (text, "-")
            for text in ["Credit (9.00)", "$(9)", "a\n-9\nb", "a=-9", "a –9 °C", "EUR -9", "a -kr 9"]
        ),
        *((text, "+-") for text in ["nine (9) days", "($9.00)", "Discount - 9", "minus 9", "a:\n-9 bolts"]),
    ],
)
def test_a_sign_counts_and_a_hyphen_does_not(text, signs, number):
    grounding = Grounding(text.replace("9", number))
    assert (grounding.states(number), grounding.states(f"-{number}")) == ("+" in signs, "-" in signs)


def test_a_sign_counts_before_a_unit_and_a_currency_counts_too():
    assert not stated("-5 °C", "at 5 °C") and not stated("5 °C", "at -5 °C") and stated("-5 °C", "at -5 °C")
    money = Column("", "money")
    assert not stated("EUR 50", "It is $50.", money) and stated("CAD 50", "It is $50.", money)


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ("Lift 2", "Lift 1 has 2 doors and cost 500. Lift 2 cost 500."),
        ("Lift 2", "Lift no 1 cost 500. Lift no 2 cost 500."),
        ("2号機", "1号機は500円。2号機は500円。"),
        ("ขอนแก่น", "ขอนสัก 500\nขอนแก่น 500"),
    ],
)
def test_the_whole_name_of_a_row_counts(row, text):
    mention = Grounding(text).find((row, "Cost", "500"))
    assert mention.with_row and mention.start == text.rindex("500")
    assert not Grounding(text[: mention.start]).find((row, "Cost", "500")).with_row


def test_a_rows_own_number_is_not_its_value():
    text = "Lift 1 has 1 fault."
    assert Grounding(text).find(("Lift 1", "Faults", "1")).start == text.rindex("1")


def test_a_mention_lies_within_any_text():
    rng = random.Random(0)
    pieces = [
        *"1290.,-−() \n%$€'年月日٣²½ั\u0301\u00ad\u200f",
        "000",
        "2021",
        "May",
        " million",
        "ب",
        "부",
        "e",
    ]
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=12))
        start = rng.randrange(len(text))
        for value in (text[start : start + rng.randint(1, 6)], "2021-05-01", "1000000", "-1"):
            mention = Grounding(text).find(("", "", value), column=Column("", rng.choice(["money", "text"])))
            assert mention is None or 0 <= mention.start < mention.end <= len(text)
