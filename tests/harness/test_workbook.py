import csv
import json
from datetime import datetime
from functools import partial
from pathlib import Path

import openpyxl
import pytest

import harness
from harness.pipeline.workers import in_workers
from harness.views.workbook import export, layout, xlsx
from strategies.tables.schema_file import load_schema
from tests.support.helpers import cli, recorded, sheet_rows, write_lines

SCHEMA = "tables: {Items: {key: Item, columns: {Price: number, Due: date, Note: text, Size: integer}}}"
TEXT = "Hello. The Bolt has a price of 1,200 and is due on 3 March 2024. The Nut is due 01/02/2024."


def answer(body, seed):
    text = body["messages"][-1]["content"].removeprefix("†1 ")
    if text != TEXT:
        return '{"Items": []}' if text == "Nothing." else "Sorry."
    bolt = {
        "Item": "Bolt",
        "Price": ["1,200", 1200][seed % 2],
        "Due": "3 March 2024",
        "Note": "=1+1",
        "Size": seed if 0 < seed < 4 else None,
    }
    return json.dumps({"Items": [bolt, {"Item": "Nut", "Due": "01/02/2024", "Note": "None"}]})


def rows(sheet):
    header, *body = sheet.iter_rows(values_only=True)
    return [dict(zip(header, line, strict=True)) for line in body]


@pytest.fixture
def analyst(provider):
    provider.answer = answer
    Path("columns.yaml").write_text(SCHEMA)
    Path("reports").mkdir()
    for name, text in {
        "007.txt": TEXT,
        "b.md": "Nothing.",
        "c.txt": "Hard.",
        "d.txt": "",
        "e.odt": "x",
    }.items():
        Path("reports", name).write_text(text)
    files = [
        "dataset=files",
        "dataset.path=reports",
        "generator=fixed_schema",
        "generator.schema=columns.yaml",
    ]
    return [*files, *provider.overrides("store"), "selector=consensus", "n=8", "logger=none"]


def test_documents_become_a_workbook(analyst, provider):
    assert "Agreement" in cli(*analyst, "hydra.run.dir=out").stdout
    assert provider.requests[0]["response_format"]["type"] == "json_schema" and len(provider.requests) == 3
    book = openpyxl.load_workbook("out/tables.xlsx")
    items = book["Items"]
    assert (
        book.sheetnames == ["Items", "Review", "Status", "Accuracy", "Legend", "Baseline"]
        and items.freeze_panes == "B2"
    )
    assert [line[:6] for line in items.values][1:] == [
        ("007.txt", "Bolt", 1200, datetime(2024, 3, 3), "=1+1", None),
        ("007.txt", "Nut", None, "01/02/2024", "None", None),
    ]
    assert items["E2"].data_type == "s"
    assert [bool(items[cell].fill.fill_type) for cell in ("C2", "D2", "E2", "F2", "D3", "C3")] == [
        0,
        0,
        1,
        1,
        1,
        0,
    ]
    review = rows(book["Review"])
    assert [line["risk"] for line in review] == sorted((line["risk"] for line in review), reverse=True)
    by_place = {(line["row"], line["column"]): line for line in review}
    assert by_place["Nut", "Due"]["flags"] == "not a clear date"
    assert by_place["Bolt", "Note"]["passage"] == "not found in the text"
    assert by_place["Bolt", "Price"]["support"] == 1 and by_place["Bolt", "Price"]["passage"].startswith(
        "The Bolt"
    )
    assert by_place["Bolt", "Size"]["rivals"].startswith("1 (12%)")
    status = rows(book["Status"])
    assert [line["status"] for line in status] == ["disputed", "not stated", "failed", "failed", "skipped"]
    assert status[0]["disputed"] == "Items: Bolt: Size" and "Items: Nut: Price" in status[0]["not stated"]
    with Path("out/tables/Items.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1] == ["007.txt", "Bolt", "1200", "2024-03-03", "'=1+1", ""]


@pytest.mark.parametrize("gold", ["out/tables.xlsx", "out/tables"])
def test_the_export_serves_as_gold(analyst, gold):
    harness.run(analyst, output="out")
    run = harness.run([*analyst, f"dataset.gold={gold}"])
    assert run.summary.scored == 1 and run.scores["items/cell/em/f1"] == 100
    with pytest.raises(harness.InputError, match=r"would write over dataset\.gold"):
        harness.run([*analyst, f"dataset.gold={gold}"], output="out")


def test_an_incomplete_export_says_so_and_is_replaced(analyst):
    harness.run([*analyst, "n=1"])
    with pytest.warns(match="incomplete"):
        harness.run([*analyst, "budget=0", "model.input_price=1", "model.output_price=1"], output="out")
    assert "incomplete" in openpyxl.load_workbook("out/tables.xlsx")["Items"]["A1"].value
    assert [path.name for path in Path("out/tables").iterdir()] == ["Items.incomplete.csv"]
    harness.run(analyst, output="out")
    assert [path.name for path in Path("out/tables").iterdir()] == ["Items.csv"]


def exported(*responses):
    write_lines("d.jsonl", ({"id": number, "text": "x"} for number in range(len(responses))))
    write_lines(
        "r.jsonl",
        ({"id": number, "response": json.dumps(response)} for number, response in enumerate(responses)),
    )
    run = harness.run(
        ["dataset=files", "dataset.path=d.jsonl", "generator=replay", "generator.path=r.jsonl"], output="out"
    )
    return openpyxl.load_workbook(run.folder / "tables.xlsx")


def test_without_a_schema_the_agreed_one_is_written():
    usual = {"Ship": [{"Ship": "Tern", "Tonnes": 5, "Code": "007"}]}
    book = exported(*[usual] * 4, {"ship": [{"Ship": "Lark", "tonnes": 6, "Rare": "x"}]})
    (table,) = load_schema("out/schema.yaml").tables
    assert [(c.name, c.type) for c in table.fields] == [
        ("Ship", "text"),
        ("Tonnes", "integer"),
        ("Code", "text"),
    ]
    assert list(book["Ship"].values)[-1][:5] == ("4", "Lark", 6, None, "x")


def test_awkward_names_and_values_are_kept_and_nothing_is_cut_silently(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    monkeypatch.setattr(layout, "MAX_COLUMNS", 2)
    awkward = [
        {"k": f"r{n}", "Long": "é" * 40_000, "Id": "12345678901234567890", "Odd": "a\x01b"} for n in range(3)
    ]
    book = exported({"../up": awkward, "Review": [{"k": "#N/A", "v": "@x"}]})
    assert {"___up", "___up (2)", "Review (2)", "Other cells"} <= set(book.sheetnames)
    assert not list(Path().glob("**/up.csv")) and "é" * 40_000 in Path("out/tables/___up.csv").read_text()
    first = rows(book["___up"])[0]
    assert first["Long"].startswith("[CUT from 40,000") and first["Id"] == "12345678901234567890"
    assert rows(book["Other cells"])[0]["value"] == "a_x0001_b" and book["Review (2)"]["B2"].data_type == "s"


def test_drafts_from_other_processes_give_the_same_workbook(monkeypatch):
    """Each document has a currency that its process meets first, and so a format with a number of its own."""
    totals = ["$1.50", "EUR 2", "£3", "CHF 4", "=5", "0.125"]
    answers = [(total, [json.dumps({"Bill": [{"Total": total}]})]) for total in totals]
    run = harness.run(recorded(answers, "tables: {Bill: {columns: {Total: money}}}"), output="out")
    monkeypatch.setattr(export, "_STRETCH_BYTES", 1)
    Path("spread").mkdir()
    spread = partial(in_workers, workers=3)
    export.export_tables(run, load_schema("columns.yaml"), Path("spread"), spread=spread)

    def looks(folder):
        sheets = [own for own in openpyxl.load_workbook(f"{folder}/tables.xlsx") if own.title != "Baseline"]
        cells = (cell for sheet in sheets for row in sheet.iter_rows() for cell in row)
        return [(c.value, c.number_format, c.fill.fgColor.rgb, c.quotePrefix) for c in cells]

    assert looks("spread") == looks("out") and (4, '"CHF "#,##0.00', "00000000", False) in looks("out")
    assert Path("spread/tables/Bill.csv").read_bytes() == Path("out/tables/Bill.csv").read_bytes()


def test_a_large_workbook_links_only_its_coloured_cells(monkeypatch):
    monkeypatch.setattr(export, "ALL_LINKED", 1)
    answer = json.dumps({"Bill": [{"Total": "5"}]})
    answers = [("Head.\n\fTotal: 5", [answer]), ("Nothing.", [answer])]
    run = harness.run(recorded(answers, "tables: {Bill: {columns: {Total: number}}}"), output="out")
    sure, doubtful = rows(openpyxl.load_workbook("out/tables.xlsx", data_only=True)["Bill"])
    assert (sure["source page"], sure["review link"], doubtful["review link"]) == (2, None, "1 to check")
    linked = [(line["row ref"], bool(line["cell link"])) for line in sheet_rows(run, "Review")]
    assert linked == [(doubtful["row ref"], True), (sure["row ref"], False)]
