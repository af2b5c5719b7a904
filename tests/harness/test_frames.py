"""A run as typed DataFrames."""

import json
from datetime import date

import openpyxl
import pandas
import pytest

import harness
from harness.corrections.edits import Check, SetCell
from harness.corrections.ledger import Ledger, corrected
from tests.support.helpers import ROOT, csv_lines, recorded, sheet_rows

SCHEMA = """
tables:
  Invoice:
    columns:
      Issued: date
      Paid: boolean
      State: [open, closed]
      Total: money
      Tax: percent
      Weight: number
      Sizes: {type: integer, many: true}
      Note: text
  Orders: {key: Number, columns: {Pieces: integer}}
  Lines: {rows: many, parent: Orders, columns: {Item: text}}
"""
CLEAN = {
    "Invoice": [
        {"Issued": "3 March 1888", "Paid": "yes", "State": "Open", "Total": "EUR 70.13", "Tax": "7.5%"}
        | {"Weight": "2.5", "Sizes": ["3", "3"], "Note": "007"}
    ],
    "Orders": [
        {"Number": "A1", "Pieces": "9007199254740993", "Lines": [{"Item": "bolt"}, {"Item": "nut"}]},
        {"Number": "B2", "Pieces": None, "Lines": [{"Item": "bolt"}]},
    ],
}
ODD = {
    "Invoice": [
        {"Issued": "01/02/2024", "State": "lost", "Total": "$5", "Weight": "1" * 20, "Sizes": ["3", "big"]}
    ],
    "Orders": [{"Number": "A1", "Pieces": "9" * 30, "Lines": [{"Item": "gear"}]}],
}


def run_of(*answers, schema=SCHEMA):
    texts = [f"Invoice {number}.\fThe total is EUR 70.13." for number in range(len(answers))]
    responses = [[own if isinstance(own, str) else json.dumps(own)] * 2 for own in answers]
    return harness.run([*recorded(list(zip(texts, responses, strict=True)), schema), "selector=consensus"])


def test_each_column_has_its_type_and_children_join_their_parents():
    run = run_of(CLEAN, "no table")
    frames = harness.to_frames(run)
    invoice = frames["Invoice"].iloc[0, :10]
    assert list(frames) == ["Invoice", "Orders", "Lines"]
    assert list(invoice) == [
        "0",
        pandas.Timestamp(date(1888, 3, 3)),
        True,
        "open",
        70.13,
        "EUR",
        0.075,
        2.5,
        [3, 3],
        "007",
    ]
    assert " ".join(map(str, frames["Invoice"].dtypes[:10])) == (
        "string datetime64[s] boolean category Float64 string Float64 Float64 object string"
    )
    joined = frames["Lines"].merge(frames["Orders"], on=["id", "Orders row"])
    assert joined[["Item", "Number"]].to_numpy().tolist() == [["bolt", "A1"], ["nut", "A1"], ["bolt", "B2"]]
    assert joined["Pieces"].tolist() == [9007199254740993, 9007199254740993, pandas.NA]
    assert frames.documents["status"].tolist() == [line["status"] for line in sheet_rows(run, "Status")]
    assert frames.documents["status"][1] == "failed"
    total = frames.cells.query("column == 'Total'").iloc[0]
    assert (total.value, total.support, total.page, total.passage) == (
        "EUR 70.13",
        1,
        2,
        "The total is EUR 70.13.",
    )
    for cell in frames.cells.query("table == 'Lines'").itertuples():
        assert frames[cell.table].loc[cell.line, cell.column] == cell.value


def test_a_value_that_does_not_fit_is_kept_as_written_with_a_warning():
    with pytest.warns(UserWarning, match=r"Invoice.Issued \(1\), Invoice.State \(1\)"):
        frames = harness.to_frames(run_of(CLEAN, ODD))
    odd = frames["Invoice"].iloc[1]
    assert [odd[f"{name} as written"] for name in ("Issued", "State", "Weight")] == [
        "01/02/2024",
        "lost",
        "1" * 20,
    ]
    assert odd[["Issued", "State", "Weight"]].isna().all() and odd["Sizes"] == [3, "big"]
    assert (odd["Total"], odd["Total currency"]) == (5, "$")
    assert frames["Orders"]["Pieces as written"].tolist() == [pandas.NA, pandas.NA, "9" * 30]


def test_corrections_are_there_at_once_and_marked():
    run = run_of(CLEAN, CLEAN)
    (first, shown), (second, other) = corrected(run)
    Ledger.of(run).record(
        first, shown, [SetCell("Invoice", 0, "Total", ("EUR 80",)), SetCell("Invoice", 0, "Note", ())]
    )
    Ledger.of(run).record(second, other, [Check()])
    frames = harness.to_frames(str(run.folder))
    invoices = frames["Invoice"]
    assert invoices["Total"].tolist() == [80, 70.13] and invoices["checked"].tolist() == [False, True]
    assert invoices["corrected cells"].tolist() == ["Total; Note", pandas.NA]
    marked = frames.cells.query("origin == 'corrected'")[["column", "value", "was"]]
    assert marked.to_numpy().tolist() == [["Total", "EUR 80", "EUR 70.13"], ["Note", pandas.NA, "007"]]
    assert frames.documents["status"][1] == "checked" and harness.accuracy(run).drawn == 0


def test_an_edit_in_the_workbook_is_there_without_another_run():
    run = run_of(CLEAN)
    book = openpyxl.load_workbook(run.folder / "tables.xlsx")
    book["Orders"]["C3"] = 4
    book.save(run.folder / "tables.xlsx")
    with pytest.warns(UserWarning) as told:
        orders = harness.to_frames(run)["Orders"]
    assert orders["Pieces"].tolist() == [9007199254740993, 4] and "Taken up" in str(told[0].message)


def test_without_a_schema_the_frames_are_the_sheets():
    run = run_of("### Team\n| | Wins | id |\n|-|-|-|\n| Hawks | 46 | x |\n| Hawks | 12 | y |", schema=None)
    frame = harness.to_frames(run)["Team"]
    assert frame.iloc[:, :4].astype(str).to_numpy().tolist() == csv_lines(run, "Team")
    assert frame["Wins"].dtype == "Int64" and frame["id"].tolist() == ["0", "0"]


@pytest.mark.parametrize("name", ["run", "documents_run"])
def test_a_folder_of_the_released_version_gives_frames(name):
    run = harness.Run(ROOT / "tests" / "stored" / "format_1" / name)
    frames, tables = harness.to_frames(run), [table for own in run.tables.values() for table in own]
    assert sum(map(len, frames.values())) == sum(len(table.all_rows()) for table in tables)
    assert frames.cells["value"].count() == sum(len(table.cells) for table in tables)
    assert len(frames.documents) == run.summary.examples
