"""What five labels teach about a user's documents, and what they must not."""

import json
import random
from pathlib import Path

import pytest
import yaml

from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.generators.base import Generator
from strategies.model import Sample
from strategies.reader import Reader
from strategies.selectors.calibrated import Calibrated, from_file
from strategies.selectors.calibration.calibration import FORMAT, Calibration, TableModel
from strategies.selectors.calibration.fitting import Labelled, fit, graded, paired_tables
from strategies.selectors.calibration.offers import teaching_order, topics
from strategies.selectors.calibration.regression import Regression
from strategies.selectors.calibration.schema_tables import PRIOR, SchemaModel
from strategies.selectors.calibration.spelling import Spelling
from strategies.selectors.choosing import choose
from strategies.selectors.consensus import Consensus
from strategies.tables.schema_file import parse_schema
from strategies.task import Task

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/documents.jsonl").open(encoding="utf-8")
]
BILL = "tables: {Bill: {columns: {Vendor: text, Total: integer, Day: date, Note: text}}}"
LINES = "tables: {Lines: {rows: many, columns: {Item: text, Amount: integer}}}"
ORDERS = """
tables:
  Orders: {key: Buyer, columns: {Tags: {type: text, many: true}}}
  Items: {parent: Orders, rows: many, columns: {Item: text}}
"""


def read(answers, schema=None, text="", kind="matrix"):
    """Each answer is by a model of its own: A, B and so on."""
    task = Task(kind, schema=schema and parse_schema(yaml.safe_load(schema)))
    responses = [answer if isinstance(answer, str) else json.dumps(answer) for answer in answers]
    return Reader(Generator(), task, text=text).add(Sample(r, chr(65 + at)) for at, r in enumerate(responses))


def labelled(answers, truth, schema=None, kind="matrix"):
    text = json.dumps([answers, truth])
    return Labelled(
        text,
        read(answers, schema, text, kind),
        [rows.table for rows in read([truth], schema, text, kind).outputs[0]],
    )


def chosen(examples, answers, schema=None, kind="matrix"):
    """Through the file, as a user's calibration goes."""
    fit(examples).save(Path("c.json"))
    text = json.dumps(answers)
    return choose(from_file("c.json"), read(answers, schema, text, kind).pools(Grounding(text)))


def values(choice):
    return [[cell[2] for cell in cells] for _, cells in choice.selection.rows.rows]


def bill(**fields):
    return {"Bill": [fields]}


NIGHTS = {
    "name": "a copy that few samples have, but the text too",
    "schema": LINES,
    "text": "Night 120\nNight 120\nTaxi 40",
    "samples": [{"response": {"Lines": [{"Item": "Night", "Amount": 120}] * n}} for n in (2, 2, *[1] * 6)],
}


@pytest.mark.parametrize("case", [*CASES, NIGHTS], ids=lambda case: case["name"])
@pytest.mark.parametrize("n", [1, 2, 3, 8])
def test_without_labels_a_schemas_tables_are_those_of_consensus(case, n):
    candidates = read([sample["response"] for sample in case["samples"][-n:]], case["schema"], case["text"])
    pools = candidates.pools(Grounding(case["text"]))
    names = [pool.ballot.model.table for pool in pools]
    untaught = [
        TableModel(t.name, [t.key], [], Spelling(), SchemaModel(Regression(PRIOR), []), 0) for t in names
    ]
    ours = choose(Calibrated(Calibration(FORMAT, "matrix", untaught, [], n)), pools)
    assert [c.selection.rows for c in ours] == [c.selection.rows for c in choose(Consensus(), pools)]


def test_each_model_is_trusted_in_the_column_that_it_reads_well():
    def answers(at):
        return [bill(Vendor=f"V{at}", Total=at + 500), bill(Vendor=f"W{at}", Total=at)]

    examples = [labelled(answers(at), bill(Vendor=f"V{at}", Total=at), BILL) for at in range(5)]
    assert values(chosen(examples, answers(77), BILL)[0]) == [["V77", "77"]]
    assert ("Total", "Total: trust B (5 of 5 right) over A (0 of 5 right)") in fit(examples).tables[0].lessons


def test_without_a_schema_one_model_can_outvote_two_in_one_column():
    def table(at, goals):
        return str(Table.matrix([["", "Goals", "Fouls"], [f"P{at}", str(goals), "2"]]))

    def answers(at):
        return [table(at, at + 50), table(at, at + 50), table(at, at)]

    examples = [labelled(answers(at), table(at, at)) for at in range(5)]
    assert values(chosen(examples, answers(9))[0]) == [["9", "2"]]


def test_a_name_is_filled_out_only_where_the_text_has_the_longer_one():
    def table(name):
        return str(Table.matrix([["", "Goals"], [name, "2"]]))

    examples = [labelled([table("Smith")] * 2, table("John Smith")) for _ in range(5)]
    for first, expected in (("John", "John Smith"), ("Mary", "Smith")):
        answers = [f"{first} Smith scored.\n\n{table('Smith')}"] * 2
        assert chosen(examples, answers)[0].table.rows == (expected,)


def test_a_column_that_the_labels_never_fill_keeps_its_value_and_spelling():
    examples = [labelled([bill(Vendor=f"Firm {at}")] * 3, bill(Vendor=f"FIRM {at}"), BILL) for at in range(5)]
    new = [bill(Vendor="Acme", Note="Paid late", Day="4 May 2020")] * 3
    assert values(chosen(examples, new, BILL)[0]) == [["ACME", "2020-05-04", "Paid late"]]


def test_without_a_schema_an_agreed_and_stated_attribute_stays_though_no_label_has_it():
    def answer(at, rest=""):
        return f"| name | N{at} |\n| town | T{at} |\n{rest}"

    examples = [labelled([answer(at)] * 3, answer(at), kind="record") for at in range(5)]
    (choice,) = chosen(examples, [answer(9, "| cause of the delay | snow on the line |")] * 3, kind="record")
    assert ("cause of the delay", "", "snow on the line") in choice.table.cells


def test_without_a_schema_an_agreed_and_stated_value_stays_though_no_label_looks_like_it():
    def table(at, goals):
        return str(Table.matrix([["", "Goals", "Fouls"], [f"P{at}", str(goals), "2"]]))

    examples = [labelled([table(at, at)] * 3, table(at, at)) for at in range(10)]
    assert values(chosen(examples, [table(99, "3 (1 own)")] * 3)[0]) == [["3 (1 own)", "2"]]


def test_what_the_labels_always_blank_is_dropped_but_stays_disputed():
    examples = [labelled([bill(Total=at, Note="Thank you")] * 3, bill(Total=at), BILL) for at in range(5)]
    (choice,) = chosen(examples, [bill(Total=9, Note="Thank you")] * 3, BILL)
    assert values(choice) == [["9"]] and [blank.value for blank in choice.disputed] == ["Thank you"]
    assert values(chosen(examples, [bill(Total=9, Note="Due on 4 May")] * 3, BILL)[0])[0][0] == "9"


def test_one_blanked_value_drops_no_other():
    examples = [
        labelled([bill(Total=at, Note=None if at else "Hi")] * 3, bill(Total=at), BILL) for at in range(5)
    ]
    assert values(chosen(examples, [bill(Total=9, Note="Urgent")] * 3, BILL)[0]) == [["9", "Urgent"]]


def test_keyless_rows_keep_their_copies_and_lose_the_row_that_the_labels_remove():
    def lines(at, *more):
        rows = [(f"Part {at}", at), ("Night", 100 + at), ("Night", 100 + at), *more]
        return {"Lines": [{"Item": item, "Amount": amount} for item, amount in rows]}

    examples = [labelled([lines(at, ("Subtotal", 300 + at))] * 3, lines(at), LINES) for at in range(5)]
    (choice,) = chosen(examples, [lines(9, ("Taxi", 4), ("Subtotal", 231))] * 3, LINES)
    assert values(choice) == [["Part 9", "9"], ["Night", "109"], ["Night", "109"], ["Taxi", "4"]]
    assert [blank.value for blank in choice.disputed] == ["Subtotal", "231"]
    assert ("", 'Rows: doubt "Subtotal" (0 of 5 right)') in fit(examples).tables[0].lessons


def test_a_copy_too_many_is_wrong():
    def order(*tags):
        return {"Orders": [{"Buyer": "Ann", "Tags": tags}]}

    pairs = paired_tables([labelled([order("red", "red")] * 2, order("red"), ORDERS)])["Orders"]
    (case,) = graded(pairs, Spelling(merges_copies=False), SchemaModel.contest)
    assert case.right.tolist() == [True, True, False]  # the row, and each copy


def test_a_typed_value_is_never_respelt():
    schema = "tables: {Bill: {columns: {State: {choices: [Paid, Paid late]}}}}"
    examples = [labelled([bill(State="Paid late")] * 2, bill(State="Paid"), schema) for _ in range(5)]
    assert examples[0].candidates.outputs[0][0].table.cells != examples[0].gold[0].cells
    assert fit(examples).tables[0].spelling.values_under == {}


def test_a_long_keyless_table_teaches_spelling_and_whom_to_trust():
    def lines(at, ending="", error=0):
        return {"Lines": [{"Item": f"Part {at}{row}{ending}", "Amount": row + error} for row in range(40)]}

    def answers(at):
        return [lines(at, " (new)", 100), lines(at, " (new)", 100), lines(at, " (new)")]

    examples = [labelled(answers(at), lines(at), LINES) for at in range(1, 6)]
    assert values(chosen(examples, answers(7), LINES)[0]) == [[f"Part 7{row}", str(row)] for row in range(40)]
    assert [column for column, words in fit(examples).tables[0].lessons if "trust" in words] == ["Amount"]


def test_respelt_children_stay_under_their_parents_and_lists_keep_their_length():
    def orders(at, spelt=str):
        return {
            "Orders": [
                {
                    "Buyer": spelt(f"{buyer} {at}"),
                    "Tags": [*map(spelt, ("red", "red", buyer))],
                    "Items": [{"Item": spelt(item)}] * 2,
                }
                for buyer, item in (("ann", "nut"), ("bob", "bolt"))
            ]
        }

    def checked(at):
        text = json.dumps(orders(at))
        (truth,) = [read([orders(at, str.upper)], ORDERS, text)]
        return Labelled(text, read([orders(at)] * 3, ORDERS, text), [rows.table for rows in truth.outputs[0]])

    parents, children = chosen(list(map(checked, range(5))), [orders(9)] * 3, ORDERS)
    assert parents.found.rows == ("ANN 9", "BOB 9")
    assert values(parents) == [["RED", "RED", "ANN"], ["RED", "RED", "BOB"]]
    assert values(children) == [["NUT"], ["NUT"], ["BOLT"], ["BOLT"]] and children.found.parents == (
        0,
        0,
        1,
        1,
    )


def spelling_from(pairs, schema=None):
    """How a column is spelt after seeing what was written and what the labels have."""

    def answer(value):
        return (
            bill(Vendor=value, Total=1) if schema else f"| | Vendor | Total |\n|-|-|-|\n| r | {value} | 1 |"
        )

    spelling = (
        fit([labelled([answer(old)] * 2, answer(new), schema) for old, new in pairs]).tables[0].spelling
    )
    return spelling.values_under.get("Vendor", spelling.values).apply


@pytest.mark.parametrize("schema", [None, BILL])
@pytest.mark.parametrize(
    ("old", "new", "other"),
    [
        ("12", "13", "12"),
        ("-{}", "{}", "-7"),
        ("{}.5", "{}", "7.5"),
        ("{} million", "{}", "7 million"),
        ("{}", "{}k", "7"),
        ("<{}", "{}", "<7"),
        ("not paid{}", "paid{}", "not paid"),
        ("3 June 2020", "3 July 2020", "3 June 2020"),
        ("Mark Jones", "Mary Jones", "Mark Jones"),
        ("Acme Inc", "Acme Ltd", "Acme Inc"),
        ("for", "four", "for"),
        ("York", "New York", "York"),
        ("Town{}, Kent", "Town{}", "May 3, 2020"),
    ],
)
def test_spelling_never_makes_a_value_another(old, new, other, schema):
    assert spelling_from([(old.format(at), new.format(at)) for at in range(1, 7)], schema)(other) == other


@pytest.mark.parametrize("schema", [None, BILL])
@pytest.mark.parametrize(
    ("old", "new", "other", "expected"),
    [
        ("May 3, 2020", "3 May 2020", "June 1, 1999", "1 June 1999"),
        ("4%", "4", "17%", "17"),
        ("$5 - $8", "$5-8", "€10 to €25", "€10-25"),
        ("$5 - $8", "$5-8", "$10 - €25", "$10 - €25"),
        ("Harbor theater", "Harbour theatre", "Harbor theater", "Harbour theatre"),
        ("J.J. Roe", "JJ Roe", "T.S. Poe", "TS Poe"),
    ],
)
def test_one_case_teaches_a_rule_that_keeps_every_word(old, new, other, expected, schema):
    assert spelling_from([(old, new), *(("same", "same"),) * 4], schema)(other) == expected


def test_dropping_words_takes_two_cases_and_under_a_schema_none_against():
    same, dropped = [("same", "same")] * 4, [(f"{name} Trading", name) for name in ("Oak", "Elm", "Fir")]
    assert spelling_from([*same, *dropped[:1]], BILL)("Yew Trading") == "Yew Trading"
    assert spelling_from([*same, *dropped[:2]], BILL)("Yew Trading") == "Yew"
    assert spelling_from([*same, *dropped, ("Ash Trading",) * 2], BILL)("Yew Trading") == "Yew Trading"


@pytest.mark.parametrize("schema", [None, BILL])
def test_one_value_seen_twice_teaches_no_affix(schema):
    spelt = spelling_from([("The Oak", "Oak"), ("The oak", "Oak"), *[("same", "same")] * 3], schema)
    assert (spelt("The Oak"), spelt("The Mill")) == ("Oak", "The Mill")


def columns_after(written, truth, header):
    """What five labels make of a header. Each table has one row, given as a dictionary."""

    def table(row):
        return f"| | {' | '.join(row)} |\n| r | {' | '.join(row.values())} |"

    (model,) = fit([labelled([table(written)] * 2, table(truth))] * 5).tables
    return model.spelling.columns.apply(header)


def test_a_column_is_not_renamed_to_its_neighbour_whose_values_it_happens_to_share():
    assert columns_after({"Rooms": "2", "Beds": "2"}, {"Beds": "2"}, "Rooms") == "Rooms"
    assert columns_after({"Rooms": "2"}, {"Beds": "2"}, "Rooms") == "Beds"


@pytest.mark.parametrize(
    ("header", "expected"),
    [("Beds", "Total beds"), ("Number of rooms", "Rooms"), ("Total order", "Total order"), ("Tax", "Tax")],
)
def test_a_header_needs_no_case_to_gain_or_lose_a_word_of_counting(header, expected):
    row = {"Total beds": "1", "Rooms": "2", "Order number": "3", "Total tax": "4", "Tax": "5"}
    assert columns_after(row, row, header) == expected


def test_names_are_shortened_unless_the_sample_wrote_them_short_or_two_would_be_one():
    def table(*names):
        return str(Table.matrix([["", "Wins"], *([name, str(at)] for at, name in enumerate(names))]))

    examples = [labelled([table(f"East {a}s", f"West {a}x")] * 2, table(f"{a}s", f"{a}x")) for a in "ABCDE"]
    for written, expected in (
        (("North Owls", "South Elks"), ("Owls", "Elks")),
        (("Red Kites", "Elks"), ("Red Kites", "Elks")),
        (("North Owls", "South Owls"), ("Owls", "South Owls")),
    ):
        assert chosen(examples, [table(*written)] * 2)[0].table.rows == expected


def test_a_document_whose_samples_disagree_is_offered_first():
    def covered(*totals):
        (choice,) = choose(Consensus(), read([bill(Total=own) for own in totals], BILL).pools(Grounding("")))
        return topics([choice.found], [])

    assert teaching_order({"plain": covered(1, 1, 1), "split": covered(1, 1, 2)}) == ["split", "plain"]


def test_the_order_of_offers_is_greedy_coverage():
    rng = random.Random(0)
    unchecked = {at: {("t", rng.choice("abcdefg")) for _ in range(3)} for at in range(40)}
    order, seen = teaching_order(unchecked, [{("t", "a")}], most=6), [("t", "a")]

    def worth(at):
        return sum(sum(t in own for own in unchecked.values()) / 2 ** seen.count(t) for t in unchecked[at])

    for number, at in enumerate(order):
        assert worth(at) == max(map(worth, unchecked.keys() - order[:number]))
        seen += unchecked[at]
    assert len(set(order)) == 6
