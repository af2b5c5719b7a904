"""Typed values, from the responses to the workbook and back as gold."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

import harness
from harness.number_formats import shown_number
from metrics.reuse import Reuse
from strategies.generators.fixed_schema import FixedSchema
from strategies.model import Sample
from strategies.reader import Reader
from strategies.task import Brief, Example, Task
from tests.support.helpers import cases, csv_lines, recorded, sheet_rows

CASES = cases("documents")
SCHEMA = "tables: {Bill: {columns: {Litres: number, Total: money, Tax: percent, Due: date}}}"


def run_case(name):
    case = CASES[name]
    return harness.run([*recorded([(case["text"], case["samples"])], case["schema"]), "selector=consensus"])


def bill(**fields):
    return json.dumps({"Bill": [fields]})


def review(run):
    return {line["column"]: line for line in sheet_rows(run, "Review")}


def test_a_decimal_comma_is_taken_from_the_document():
    run = run_case("decimal_comma")
    (line,) = sheet_rows(run, "Lines")
    assert line.items() > {"id": "0", "Item": "Diesel", "Quantity": 41.25, "Amount": 70.13}.items()
    assert all(line["risk"] < 0.3 and not line["flags"] for line in review(run).values())


def test_samples_vote_on_the_value_and_an_ambiguous_date_is_flagged():
    run = run_case("money")
    assert csv_lines(run, "Invoice") == [
        ["0", "77", "1250", "7.5%", "-200", "2500000", "2024-05-05", "21.05.24"]
    ]
    lines = review(run)
    assert lines.pop("Due")["flags"] == "not a clear date"
    assert all(line["support"] == 1 and line["risk"] < 0.3 for line in lines.values())


def test_a_dropped_sign_is_doubtful():
    doubtful = [line for line in sheet_rows(run_case("dropped_sign"), "Review") if line["risk"] >= 0.3]
    assert [(line["row"], line["column"]) for line in doubtful] == [("Discount", "Amount")]


def test_amounts_can_be_summed_and_keep_their_currency():
    responses = [bill(Total=total, Tax="7,5 %") for total in ("€1.200,50", "1200.5 EUR", "£1,200.50")]
    run = harness.run([*recorded([("€1.200,50 mit 7,5 %", responses)], SCHEMA), "selector=consensus"])
    cells = openpyxl.load_workbook(run.folder / "tables.xlsx")["Bill"][2][2:4]
    assert [(c.value, c.number_format) for c in cells] == [(1200.5, '"EUR "#,##0.00'), (0.075, "0.0%")]
    assert csv_lines(run, "Bill") == [["0", "", "EUR 1200.5", "7.5%", ""]]
    assert review(run)["Total"]["rivals"] == "GBP 1200.5 (33%)"


def test_what_the_document_leaves_open_stays_text_and_a_models_guess_is_flagged():
    text = "54,910 l at 1,70 or 1.65, total 1.200, due 01/02/2024"
    run = harness.run(recorded([(text, [bill(Litres="54,910", Total="1200", Due="2024-01-02")])], SCHEMA))
    assert sheet_rows(run, "Bill")[0]["Litres"] == "54,910"
    assert {column: line["flags"] for column, line in review(run).items()} == {
        "Litres": "not a clear number",
        "Total": "the text can be read in two ways",
        "Due": "the text can be read in two ways",
    }


def test_without_a_schema_no_unit_is_lost_and_no_comma_misread():
    fields = {"Name": "Fuel", "Litres": "54,910", "Total": "$5", "Tax": "8%", "Note": "(3)"}
    run = harness.run(recorded([("54,910 l po 1,70", [bill(**fields)])]))
    cells = openpyxl.load_workbook(run.folder / "tables.xlsx")["Bill"][2][2:]
    assert [cell.value for cell in cells[:4]] == ["54,910", 5, 0.08, "(3)"] and "$" in cells[1].number_format


DOCUMENTS = [
    ("41,125 l, 70,13 EUR, 19 %, 01.02.2024, 13.02.2024", ("41,125", "70,13 EUR", "19 %", "01.02.2024")),
    ("1.200 l, -2,125 zł, 0,125 %", ("1.200", "-2,125 zł", "0,125 %", "4 marca 2021")),
    ("2.125 l, ($1,250.50), 7.125%, 4%", ("4", "($1,250.50)", "7.125%", "May 4, 2021")),
    ("54,910 or 1,70 or 1.65", ("54,910", "1.200", "0.5", "01/02/2024")),
    ("-7.5% of 12 kr", ("-7.5%", "12", "-7.5", "")),
    ("x", ("1,200", "¥1234567890123456789", "100", "")),
]


@pytest.mark.parametrize("gold", ["tables.xlsx", "tables"])
@pytest.mark.parametrize("schema", [SCHEMA, "decimal: ','\n" + SCHEMA, None], ids=["plain", "comma", "none"])
@pytest.mark.parametrize("documents", [DOCUMENTS, DOCUMENTS[2:3]], ids=["mixed", "one"])
def test_an_untouched_export_of_typed_values_scores_100(documents, schema, gold):
    names = ("Litres", "Total", "Tax", "Due")
    overrides = recorded(
        [(text, [bill(Name="x", **dict(zip(names, row, strict=True)))]) for text, row in documents], schema
    )
    shutil.move(harness.run(overrides, output="first").folder / gold, gold)
    run = harness.run([*overrides, f"dataset.gold={gold}"])
    assert run.summary.scored == len(documents)
    assert run.scores == pytest.approx(dict.fromkeys(run.scores, 100))


def test_typed_gold_is_read_with_its_document():
    overrides = recorded([("41,250 l zu 1,70 €", [bill(Litres="41.25", Total="1.7")])], SCHEMA)
    Path("Bill.csv").write_text("id;Litres;Total\n0;41,250;1,70 €\n", "utf-8")
    assert harness.run([*overrides, "dataset.gold=Bill.csv"]).scores["bill/cell/em/f1"] == 100


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.12, "0%", "12%"),
        (0.07, "0.00%;[Red]-0.00%", "7%"),
        (12, '0"%"', "12%"),
        (-5.5, "#,##0.00\\ [$€-407]", "€-5.5"),
        (5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$5"),
        (5, '#,##0.00\\ "zł"', "zł 5"),
        (5, '0" kg"', "5"),
        (7, "000", "007"),
    ],
)
def test_a_cell_has_the_unit_that_its_format_shows(value, number_format, shown):
    assert shown_number(value, number_format) == shown


def generator(schema):
    Path("columns.yaml").write_text(schema)
    made = FixedSchema(schema="columns.yaml")
    return made, Task("matrix", schema=made.table_schema)


def test_one_response_is_read_anew_for_each_document_of_a_sweep():
    reuse, samples = Reuse(10**6), [Sample(bill(Litres="1,250"))]
    readers = [Reader(*generator(SCHEMA), reuse, text) for text in ("1,250 at 1.70", "1,250 zu 1,70")]
    assert [reader.add(samples).outputs[0][0].table.cells[0][2] for reader in readers] == ["1250", "1.25"]


def test_the_prompt_asks_for_values_as_written():
    made, task = generator(SCHEMA)
    instructions = made.prompt(Brief(Example(0, "x"), task, ())).messages[0]["content"]
    assert "digits only" not in instructions and "with its sign and currency" in instructions
