"""Rows keep their identity from the responses to the workbook, and back as gold."""

import json
import random
import shutil

import pytest

import harness
from strategies.evidence import risk
from tests.support import bills
from tests.support.helpers import cases, csv_lines, recorded, sheet_rows, write_line_dataset, write_lines

CASES = cases("documents")
KEYED = "tables: {Lines: {key: Item, columns: {Quantity: number, Amount: number}}}"
KEYLESS = "tables: {Lines: {rows: many, columns: {Item: text, Quantity: number, Amount: number}}}"
SELECTORS = ["first", "map", "majority", "mbr", "consensus"]


def run_case(name, selector="consensus", order=None):
    case = CASES[name]
    samples = case["samples"] if order is None else random.Random(order).sample(case["samples"], 8)
    return harness.run([*recorded([(case["text"], samples)], case["schema"]), f"selector={selector}"])


@pytest.mark.parametrize("order", [None, 1, 2, 3])
@pytest.mark.parametrize(
    ("name", "column", "right"),
    [
        ("identical_rows", -1, ["40", "120", "120", "120"]),
        ("reworded_rows", -1, ["30", "140", "55"]),
        ("repeated_key", -1, ["200", "500", "300", "800"]),
        ("line_number_as_key", 1, ["1", "2", "3", "4"]),
        ("line_number_as_key", 2, ["Freight", "Desk", "Chair", "Lamp"]),
        ("one_row_four_names", 1, ["Desk", "Chair", "Shipping"]),
        ("one_row_four_names", -1, ["300", "140", "25"]),
    ],
)
def test_a_bill_has_its_lines_in_any_order_of_samples(name, column, right, order):
    assert [line[column] for line in csv_lines(run_case(name, order=order), "Lines")] == right


@pytest.mark.parametrize("order", [None, 1, 2, 3])
def test_spellings_of_a_value_support_one_another(order):
    supplier = next(run_case("three_spellings", order=order).predictions()).tables[0].cells[0]
    assert (supplier.value, supplier.support, supplier.rivals) == ("Acme Tools, Inc.", 1, {})
    assert supplier.spellings == {"Acme Tools Inc.": 3 / 8, "Acme Tools": 2 / 8}


@pytest.mark.parametrize("selector", ["mbr", "consensus"])
def test_a_short_answer_is_not_ok_when_cut_off_ones_show_more(selector):
    run = run_case("cut_off_survivor", selector)
    (status,) = sheet_rows(run, "Status")
    assert status["status"] == "unsure" and "show up to 8 rows, and the answer has 3" in status["detail"]
    assert {line["support"] for line in sheet_rows(run, "Review")} == {1 / 8}


def test_cut_off_markdown_counts_too_and_a_cut_off_that_shows_no_more_does_not():
    table = "| | Amount |\n|-|-|\n| a | 1 |\n| b | 2 |\n| c | 3 |\n"
    longer, same = (
        {"response": response, "finish_reason": "length"}
        for response in (table + "| d | 4 |\n| e", table + "| d")
    )
    documents = [
        ("x", [table, table, longer, longer]),
        ("y", [table, table, same, same]),
        ("z", [table, *["No."] * 7]),
    ]
    assert [p.status for p in harness.run(recorded(documents)).predictions()] == ["unsure", "ok", "unsure"]


@pytest.mark.parametrize("schema", [KEYED, KEYLESS, None], ids=["key", "no key", "no schema"])
def test_synthetic_bills_have_exactly_their_lines(schema):
    made = list(bills.bills(300, seed=11))
    overrides = recorded([(bills.text_of(lines), responses) for lines, responses in made], schema)
    tables = harness.run([*overrides, "selector=consensus", "export=false"]).tables
    exact = [
        [tuple(line[-3:]) for line in tables[str(at)][0].lines()[1:]] == lines
        for at, (lines, _) in enumerate(made)
    ]
    assert sum(exact) >= 0.98 * len(made)


def random_lines(rng):
    names, values = (
        ["Bolt", "bolt", "Bolt 2", "Nut", "1", "2", ""],
        ["7", "10", "Red", "red", "Acme", "Acme Inc.", ""],
    )
    lines = [[rng.choice(names), rng.choice(values), rng.choice(values)] for _ in range(rng.randint(1, 6))]
    lines += rng.choices(lines, k=rng.randrange(3))
    return [line for line in rng.sample(lines, len(lines)) if any(line)] or [["Nut", "", ""]]


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("schema", [KEYED, KEYLESS, None], ids=["key", "no key", "no schema"])
def test_a_table_on_which_all_samples_agree_comes_out_unchanged(schema, selector):
    rng = random.Random(0)
    tables = [random_lines(rng) for _ in range(60)]
    documents = [
        (
            rng.choice(["\n", " "]).join(" ".join(line) for line in rng.sample(lines, len(lines))),
            [{"response": bills.response(lines), "logprob": -1}] * rng.choice([1, 2, 3, 8]),
        )
        for lines in tables
    ]
    schema = schema and schema.replace("number", "text")
    run = harness.run([*recorded(documents, schema), f"selector={selector}"])
    assert csv_lines(run, "Lines") == [[str(at), *line] for at, lines in enumerate(tables) for line in lines]
    assert all(cell.support == 1 for p in run.predictions() for cell in p.tables[0].cells)
    assert not any(p.disputed for p in run.predictions())


def test_a_plug_in_that_returns_a_candidate_keeps_its_rows_and_one_that_builds_gets_support():
    nights = harness.Table.matrix([["", "Amount"], ["Night", "120"], ["Night", "120"]])
    (picked,) = harness.select([nights] * 3, lambda pool: pool.tables[-1])
    (built,) = harness.select(
        [nights] * 3, lambda pool: nights.with_cells([*pool.votes, ("New", "Amount", "1")])
    )
    assert picked.table.lines() == nights.lines() and len(harness.to_pandas(picked.table)) == 2
    assert [built.support(cell) for cell in built.table.cells] == [1, 0]


def test_mbr_takes_the_commonest_number_of_copies_and_a_rare_copy_is_not_sure():
    night = ("Hotel night", "1", "120")
    responses = [bills.response([night] * copies) for copies in (3, 2, 2, 2)]
    overrides = recorded([("Expenses\nHotel night 1 120\nHotel night 1 120", responses)], KEYED)
    assert len(csv_lines(harness.run(overrides), "Lines")) == 2
    run = harness.run([*overrides, "selector=mbr", "n=1"])
    assert (
        "fewer times" in sheet_rows(run, "Review")[0]["flags"]
        and sheet_rows(run, "Review")[0]["row number"] == 3
    )


@pytest.mark.parametrize(("in_text", "kept"), [(3, 3), (2, 2)])
def test_a_copy_that_few_samples_reach_stays_if_the_text_has_a_line_for_it(in_text, kept):
    night = ("Hotel night", "1", "120")
    responses = [bills.response([night] * copies) for copies in (2, 2, 2, 2, 2, 3, 3, 3)]
    run = harness.run(
        [*recorded([(bills.text_of([night] * in_text), responses)], KEYED), "selector=consensus"]
    )
    assert len(csv_lines(run, "Lines")) == kept


def test_each_copy_has_its_own_passage():
    (table,) = next(run_case("identical_rows").predictions()).tables
    assert len({cell.passage for cell in table.cells if cell.column == "Amount"}) == 4


def test_a_row_that_some_samples_list_is_disputed_and_not_lost():
    lines = [("Desk", "1", "300"), ("Chair", "2", "140")]
    responses = [bills.response(lines)] * 3 + [bills.response(lines[:1])] * 5
    run = harness.run([*recorded([(bills.text_of(lines), responses)], KEYED), "selector=consensus"])
    assert sheet_rows(run, "Status")[0]["disputed"] == "Lines: Chair: Quantity\nLines: Chair: Amount"


def test_a_row_with_only_its_name_is_disputed_too():
    responses = [bills.response([("Desk", "1", "300"), ("Chair", "", "")][:rows]) for rows in (2, 1, 1)]
    run = harness.run([*recorded([("A desk for 300, and a chair.", responses)], KEYED), "selector=consensus"])
    assert sheet_rows(run, "Status")[0]["disputed"] == "Lines: Chair"


def test_without_a_schema_a_cell_that_all_samples_filled_is_not_left_blank():
    (choice,) = harness.select([f"| | A | B |\n| x | 1 | {value} |" for value in "abc"], "consensus")
    assert choice.table.cells == (("x", "A", "1"), ("x", "B", "a"))


def test_under_a_schema_a_cell_that_most_samples_filled_is_not_left_blank():
    responses = [
        bills.response([("Desk", "1", amount)]) for amount in ("301", "302", "300", "303", "304", "", "", "")
    ]
    run = harness.run([*recorded([("Desk 1 300", responses)], KEYED), "selector=consensus"])
    assert csv_lines(run, "Lines") == [["0", "Desk", "1", "300"]]
    assert sheet_rows(run, "Review")[0]["risk"] > 0.8


def test_gold_is_read_into_the_same_rows_and_repeats_count():
    right = [("Bolt", "", "10"), ("Bolt", "7", "20"), ("Bolt", "7", "20")]
    overrides = recorded([("a", [bills.response(right)]), ("b", [bills.response(right[:2])])], KEYED)
    with open("Lines.csv", "w") as gold:
        gold.write(
            "id,Item,Quantity,Amount\n" + "".join(f"{at},{','.join(line)}\n" for at in "01" for line in right)
        )
    run = harness.run([*overrides, "dataset.gold=Lines.csv"])
    assert next(run.examples()).gold[0].lines()[1:] == [list(line) for line in right]
    assert [p.scores["lines/cell/em/recall"] for p in run.predictions()] == [100, 60]


MESSY = [
    {"Lines": [{"Item": "Bolt", "Amount": "1,200"}, {"Item": "Bolt", "Quantity": "7", "Amount": "19.50"}]},
    {
        "Lines": [{"Item": "Nut", "amount": "3.000", "Quantity": None}] * 2
        + [{"Item": "", "amount": "0.1250"}]
    },
    {
        "Lines": [{"Item": "Cog", "Due": "3 March 2024", "Paid": "Yes", "Amount": "2.125"}],
        "a/b": [{"k": "x", "v": "=1"}],
    },
    {"Review": [{"k": "x", "v": "007"}], "Lines": [{"Item": "Pin", "Quantity": "1,5", "Amount": "1.234,5"}]},
]


@pytest.mark.parametrize("gold", ["tables.xlsx", "tables"])
@pytest.mark.parametrize("selector", ["mbr", "consensus"])
@pytest.mark.parametrize(
    "schema", [KEYED, KEYLESS, "decimal: ','\n" + KEYED, None], ids=["key", "no key", "comma", "none"]
)
def test_an_untouched_export_scores_100_on_every_score(schema, selector, gold):
    responses = [*map(json.dumps, MESSY), "| | A | |\n| x | 1 | 2 |\n\nAlso:\n\n| | B |\n| y | 3 |"]
    overrides = [*recorded([("x", [response] * 3) for response in responses], schema), f"selector={selector}"]
    shutil.move(harness.run(overrides, output="first").folder / gold, gold)
    run = harness.run([*overrides, f"dataset.gold={gold}"])
    assert run.summary.scored == (4 if schema else 5)
    assert run.scores == pytest.approx(dict.fromkeys(run.scores, 100))
    assert set(run.summary.errors) == {"right"}


def test_a_record_with_several_values_goes_to_the_workbook_and_back():
    response = json.dumps({"company": ["La Mode", "Vintage Vogue"], "town": "Lyon"})
    overrides = [*recorded([("x", [response] * 3)]), "+dataset.kind=record", "selector=consensus"]
    run = harness.run(overrides)
    assert csv_lines(run, "Table") == [["0", "La Mode", "Lyon"], ["0", "Vintage Vogue", ""]]
    assert set(harness.run([*overrides, f"dataset.gold={run.folder / 'tables.xlsx'}"]).scores.values()) == {
        100
    }


def outcome(text, responses, schema=KEYED):
    """The exported lines, the document's Status line and its cells' flags."""
    run = harness.run([*recorded([(text, responses)], schema), "selector=consensus"])
    flags = {(line["row"], line["flags"]) for line in sheet_rows(run, "Review") if line["risk"] >= 0.3}
    return [tuple(line[1:]) for line in csv_lines(run, "Lines")], sheet_rows(run, "Status")[0], flags


def markdown(lines, header=bills.HEADER):
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, *lines])


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n\n---\n\n"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            [("Taxi", "1", "20"), ("Lunch", "1", "12"), ("Hotel", "1", "90")],
            [("Taxi", "1", "25"), ("Lunch", "1", "14")],
        ),
        ([("Taxi", "1", "20"), ("Lunch", "1", "12")], [("Taxi", "1", "25"), ("Lunch", "1", "14")]),
        ([("Hotel", "1", "90")] * 2, [("Hotel", "1", "90")] * 2),
    ],
)
def test_a_second_page_with_the_same_names_is_no_redraft(first, second, gap):
    response = markdown(first) + gap + markdown(second)
    assert outcome(bills.text_of(first + second), [response])[0] == first + second


@pytest.mark.parametrize("schema", [KEYED, KEYLESS, None])
def test_json_rows_by_name_keep_their_names_and_repeats(schema):
    rows = '"Taxi": {"Quantity": 1, "Amount": 20}, "Taxi": {"Quantity": 1, "Amount": 25}'
    rows += ', "Hotel": {"Amount": 90}'
    lines = outcome("x", [f'{{"Lines": {{{rows}}}}}'], schema)[0]
    assert lines == [("Taxi", "1", "20"), ("Taxi", "1", "25"), ("Hotel", "", "90")]


@pytest.mark.parametrize(
    ("header", "line", "amount", "detail"),
    [
        (["Item", "Quantity", "Amount (EUR)"], ("Taxi", "1", "20"), "20", None),
        (["Item", "Quantity", "amount_eur"], ("Taxi", "1", "20"), "20", None),
        (["Item", "Quantity", "Amount", "Remark"], ("Taxi", "1", "20", "late"), "20", None),
        (["Item", "Quantity", "Amount due"], ("Taxi", "1", "20"), "", "values under 'Amount due'"),
        (["Item", "Quantity", "Amount"], ("Taxi", "20"), "", "fewer cells than its header"),
    ],
)
def test_a_value_without_a_sure_place_in_the_schema_makes_the_document_unsure(header, line, amount, detail):
    lines, status, _ = outcome("Taxi 1 20", [markdown([line], header)] * 3)
    assert lines[0][-1] == amount and status["status"] == ("unsure" if detail else "ok")
    assert (detail or "") in (status["detail"] or "")


@pytest.mark.parametrize(
    "lines",
    [[("Taxi", "1", "20"), ("Taxi", "1", "35")], [("John Smith", "1", "20"), ("John Smith Jr", "1", "20")]],
)
def test_two_rows_that_no_sample_has_together_stay_two_if_the_text_has_both(lines):
    one, other = (bills.response([line]) for line in lines)
    assert outcome(bills.text_of(lines), [one, other] * 4)[0] == lines
    assert outcome(bills.text_of(lines), [one] * 6 + [other] * 2)[1]["status"] == "disputed"


def test_a_table_with_one_row_is_never_split_by_the_text():
    responses = [json.dumps({"Quantity": q, "Amount": a}) for q, a in (("1", "20"), ("2", "35"))]
    schema = "tables: {Lines: {columns: {Quantity: number, Amount: number}}}"
    assert outcome("Taxi 1 20\nTaxi 2 35", responses * 4, schema)[0] == [("1", "20")]


@pytest.mark.parametrize(
    ("text", "lines", "doubtful"),
    [
        (
            "Ann Lee 20\nBob Ray 12",
            [("Ann Lee", "", "20"), ("Zoe Quinn", "", "12")],
            {("Zoe Quinn", risk.UNKNOWN_ROW)},
        ),
        (
            "Ann Lee 20\nBob Ray 12",
            [("Ann Lee", "", "12"), ("Bob Ray", "", "12")],
            {("Ann Lee", risk.OTHER_ROW)},
        ),
        (
            "CRP <5\nESR > 100\n<b>Na</b>140",
            [("CRP", "", "5"), ("ESR", "", "100"), ("Na", "", "140")],
            {("CRP", risk.BOUND), ("ESR", risk.BOUND)},
        ),
    ],
)
def test_what_all_samples_agree_on_is_doubtful_if_the_text_says_otherwise(text, lines, doubtful):
    assert outcome(text, [bills.response(lines)] * 8)[2] == doubtful


@pytest.mark.parametrize("selector", ["first", "majority", "mbr", "consensus"])
def test_columns_with_one_name_stay_apart(selector):
    header = ["Name", "T", "W", "T", "T (2)", "T"]
    lines = [["Ann", "8", "8", "8", "1", "8"], ["Cy", "", "8", "7", "2", "6"]]
    answer = "### Hours\n" + "\n".join(f"| {' | '.join(line)} |" for line in (header, *lines))
    replay = [*recorded([("Ann 8 8 8 1 8\nCy - 8 7 2 6", [answer] * 4)]), f"selector={selector}"]
    run = harness.run(replay)
    assert run.tables["0"][0].lines() == [["Name", "T", "W", "T (3)", "T (2)", "T (4)"], *lines]
    assert harness.run([*replay, f"dataset.gold={run.folder}/tables.xlsx"]).scores["hours/cell/em/f1"] == 100


def test_on_a_benchmark_they_are_one_as_its_scorer_has_it():
    write_lines("r.jsonl", [{"id": 0, "response": "| | T | T |\n| Ann | 8 | 8 |"}])
    data = [f"dataset.path={write_line_dataset('data', 'matrix', 1)}", "generator.path=r.jsonl"]
    assert harness.run(["dataset=rotowire", "generator=replay", *data]).tables[0][0].columns == ("T",)


def keyless(text, samples, schema=KEYLESS):
    (prediction,) = harness.run(
        [*recorded([(text, list(map(bills.response, samples)))], schema), "selector=consensus"]
    ).predictions()
    return prediction


BOLTS, NUTS, SAW = ("Bolts", "2", "10"), ("Nuts", "2", "10"), ("Saw", "1", "30")
IN_BLOCKS = "Bolts\n 2 x, 10.00\nNuts\n 2 x, 10.00\nSaw\n 1 x, 30.00"


@pytest.mark.parametrize("text", [IN_BLOCKS, IN_BLOCKS.replace("\n", " ")])
def test_keyless_rows_that_the_text_names_apart_do_not_support_one_another(text):
    prediction = keyless(text, [[BOLTS, SAW]] * 5 + [[NUTS, SAW]] * 3)
    assert [cell.support for cell in prediction.tables[0].cells[:3]] == [5 / 8] * 3
    assert "Nuts" in [cell.value for _, cell in prediction.disputed]


def test_a_misread_first_value_is_still_a_rival_where_the_row_has_its_line():
    prediction = keyless("Bolts 2 10.00\nSaw 1 30.00\nNo nuts", [[BOLTS, SAW]] * 5 + [[NUTS, SAW]] * 3)
    assert prediction.tables[0].cells[0].rivals == {"Nuts": 3 / 8}


def test_a_row_is_not_shared_out_among_rows_that_it_stands_beside():
    first, second, third = (("Ann", day, "8") for day in "345")
    samples = [[first, third]] * 3 + [[second, third]] * 3 + [[first, second]] * 3
    found = keyless("Ann worked 8 hours on each of the days 3, 4 and 5.", samples).tables[0]
    assert sorted(cell.value for cell in found.cells if cell.column == "Quantity") == ["3", "4", "5"]


@pytest.mark.parametrize(
    "samples",
    [
        [[BOLTS, SAW]] * 3 + [[NUTS, SAW]] * 3 + [[BOLTS, NUTS, SAW]] * 2,
        [[SAW, BOLTS, NUTS]] * 3 + [[BOLTS, NUTS, SAW]] * 2 + [[BOLTS, SAW], [NUTS, SAW]] * 2,
    ],
)
def test_rows_come_in_the_order_that_most_samples_agree_with(samples):
    assert keyless(IN_BLOCKS, samples, KEYED).tables[0].rows == ("Bolts", "Nuts", "Saw")


def test_without_a_schema_a_row_that_half_give_comes_whole_or_not_at_all():
    listed = ["ABCDE", "ACEF", "ABCEF", "ABCDF", "ABEF", "ABCDEF", "ABCD", "ABCE"]
    samples = [[(f"Part {name}", "2", "ten pounds") for name in names] for names in listed]
    found = keyless("Each part is 2 for ten pounds.", samples, None).tables[0]
    assert set(map(len, found.by_row())) == {2}


def test_a_whole_table_does_not_make_up_for_one_that_cut_off_samples_show_to_be_short():
    schema = "tables: {Lines: {rows: many, columns: {Item: text}}, Paid: {rows: many, columns: {By: text}}}"
    items, paid = [{"Item": item} for item in "abcd"], [{"By": way} for way in "wxyz"]
    cut = {"response": json.dumps({"Lines": items})[:-1] + ', "Pa', "finish_reason": "length"}
    short = json.dumps({"Lines": items[:2], "Paid": paid})
    (prediction,) = harness.run(
        recorded([("a b c d w x y z", [short] * 6 + [cut] * 2)], schema)
    ).predictions()
    assert prediction.status == "unsure" and "4 rows of Lines, and the answer has 2" in prediction.reason
