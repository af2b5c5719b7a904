import random
import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

import harness
from harness.corrections.edits import SetCell
from harness.corrections.ledger import Ledger, corrected
from harness.pipeline.refresh import refresh
from harness.views.workbook import taking_up, xlsx
from harness.views.workbook.taking_up import take_up
from harness.views.workbook.xlsx_cells import CONFIRMED_FILL, CORRECTED_FILL
from tests.support.helpers import csv_lines, sheet_rows, write_line_dataset, write_lines
from tests.support.workbooks import BOOK, Grid, Job, changes, edited, in_libreoffice, invoice

OUT = BOOK.parent
AWKWARD = {
    "Number": [
        "007",
        "12345678901234567890",
        "=1+1",
        "a\nb",
        " x  y",
        "_x0041_ \x01<&>",
        "é" * 40_000,
        "1E5",
    ],
    "Date": ["2024-02-29", "1900-01-15", "01/02/2024", "soon"],
    "Total": ["EUR 1234.5", "-$0.10", "£5", "12", "0.125", "CHF 1234567890123.45", "¥1234567890123456789"],
    "Rate": ["0.07%", "33.333333%", "-5%", "110%", "n/a"],
    "Paid": ["no", "yes", "maybe"],
    "Tags": [["1"], ["a", "a"], []],
}


def awkward():
    heads = [{name: values[at % len(values)] for name, values in AWKWARD.items()} for at in range(8)]
    lines = [{"Item": "007", "Quantity": "1,5", "Amount": "1.234"}, {"Item": "007", "Amount": "0.1"}]
    return [("1.5 or 1,5", {"Invoice": [head], "Lines": lines}) for head in heads]


def in_the_page(job, document, *edits):
    example, shown = list(corrected(job.result))[document]
    return Ledger.of(job.result).record(example, shown, edits)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("job"))
        return folder, Job()


@pytest.fixture
def job(made):
    shutil.copytree(made[0], ".", dirs_exist_ok=True)
    made[1].documents, made[1].result = [invoice(number) for number in range(4)], harness.Run("out")
    return made[1]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_round_trip_through_libreoffice():
    job = Job([*map(invoice, range(3)), *awkward()])
    in_libreoffice(
        BOOK,
        """
        Cell(book, "Invoice", "D2").Value = 99.25
        Cell(book, "Invoice", "C3").FormulaLocal = "2025-01-31"
        Cell(book, "Invoice", "B4").FormulaLocal = "0042"
        Cell(book, "Lines", "D3").Formula = "=20+6"
        Cell(book, "Status", "J3").String = "x"
        book.Sheets.getByName("Lines").Rows.removeByIndex(7, 1)
        SortFalling(book, "Lines", 3)
        SortFalling(book, "Invoice", 2)
        SortFalling(book, "Review", 4)
        book.Sheets.getByName("Lines").Columns.insertByIndex(1, 1)
        For Each place In Array(Array("Review", 12), Array("Lines", 6))
          sheet = book.Sheets.getByName(place(0))
          For row = 1 To 200
            link = sheet.getCellByPosition(place(1), row)
            If link.Formula <> "" Then link.Formula = Replace(link.Formula, "HYPERLINK", "CONCATENATE")
          Next
        Next
        """,
    )
    book = openpyxl.load_workbook(BOOK, data_only=True)
    assert book["Lines"]["A2"].value != "0" and book["Lines"]["B1"].value is None

    def target(link, label):
        sheet, address = link.removeprefix("#").removesuffix(label).replace("!", ".").split(".")
        cell = book[sheet.lstrip("$")][address]
        return book[sheet.lstrip("$")].cell(1, cell.column).value, [
            own.value for own in cell.parent[cell.row]
        ]

    review = [line for line in book["Review"].values if line[13] and line[0] != "id"]
    assert sum(not line[12] for line in review) == 2  # those of the deleted row lead nowhere
    for line in (own for own in review if own[12]):
        column, row = target(line[12], "go to cell")
        assert (column, row[0], row[-1]) == (line[3], line[0], line[13])
    for line in (own for own in list(book["Lines"].values)[1:] if own[0] in "012"):
        assert target(line[6], "passages")[1][-1] == line[-1]

    assert "cells changed: 4, rows removed: 1, documents checked: 1" in job.run()
    assert len(changes()) == 6
    heads = [job.lines("Invoice", document)[0] for document in range(3)]
    assert (heads[0][2], heads[1][1], heads[2][0]) == ("$99.25", "2025-01-31", "0042")
    assert job.lines("Lines", 0)[1] == ["Desk", "2", "26"]
    assert [line[0] for line in job.lines("Lines", 2)] == ["Chair", "Lunch"]
    assert sheet_rows(job.result, "Status")[1]["status"] == "checked"


@pytest.mark.parametrize("schema", [{}, {"schema": None}])
def test_saving_alone_is_no_edit(schema):
    Job(awkward(), **schema)
    for _ in range(2):
        with edited():
            pass
        assert len(take_up(OUT)) == 1 and not changes()


def test_an_unchanged_file_is_not_read_and_a_changed_one_once(job, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(taking_up, "open_xlsx")
        assert take_up(OUT) == []
    with edited() as book:
        book["Lines"].set(0, Amount=1)
        book["Lines"].add(Item="Sum", Amount=5)
    first = take_up(OUT)
    monkeypatch.delattr(taking_up, "open_xlsx")
    assert take_up(OUT) == first[1:] and "sheet Lines, row 14" in first[1]


def test_each_kind_of_edit_is_taken_up_and_marked(job):
    with edited() as book:
        head, lines = book["Invoice"], book["Lines"]
        head.set(0, Total=12, Rate=0.2, Paid=False, Tags="north\nsouth", Date=None, checked="number")
        head.set(1, Total="EUR 71.50", Date=datetime(2020, 1, 2))
        head.cell(3, "Total").number_format = '"€"#,##0.00'
        for name in ("Rate", "Date"):
            head.cell(3, name).number_format = "General"
        head.set(2, Rate="0,075", Total="41.5")
        head.cell(1, "Date").number_format = "dd/mm/yy"
        lines.set(0, Item="Cab")
        lines.set(0, 1, checked="x")
        lines.copy(1, 0, Amount=2.125)
        lines.copy(1, 1, id="2")
        lines.add(id=3, Item="Tip", Amount=4)
        lines.remove(0, 2)
        lines.sort("Amount")
        lines.sheet.move_range("C1:C30", cols=8)
        lines.sheet["M1"], lines.sheet["M3"] = "Mine", "ask Jo"
        lines.sheet.row_dimensions[3].hidden = True
        head.sheet["A1"], head.sheet["C1"] = "ID", "DATE "
        book["book"].create_sheet("Notes")["A1"] = "mine"
    saved, told = BOOK.read_bytes(), job.run()
    assert "EUR 12.50: sheet Invoice, row 5." in told
    assert "Mine in Lines" in told and "own sheets are not taken up: Notes" in told
    assert Path("out/kept/tables.xlsx").read_bytes() == saved
    assert [line[1:] for line in csv_lines(job.result, "Invoice")] == [
        ["000", "", "$12", "20%", "false", "north\nsouth", "yes", "Date; Total; Rate; Paid; Tags", "Number"],
        ["001", "2020-01-02", "EUR 71.5", "7.5%", "true", "urgent\nnorth", "", "Date; Total", ""],
        ["002", "2024-03-18", "$41.5", "7.5%", "true", "urgent\nnorth", "", "", ""],
        ["003", "2024-03-17", "$11.5", "7.5%", "true", "urgent\nnorth", "", "", ""],
    ]
    assert job.lines("Lines", 0, 6) == [
        ["Cab", "1", "15", "", "Item", ""],
        ["Desk", "2", "25", "yes", "", "Item; Quantity; Amount"],
    ]
    added = [job.lines("Lines", document)[3:] for document in (1, 2, 3)]
    assert added == [[["Desk", "1", "2.1250"]], [["Lamp", "2", "125"]], [["Tip", "", "4"]]]
    head = Grid(openpyxl.load_workbook(BOOK)["Invoice"])
    fills = [head.cell(0, name).fill.fgColor.rgb[2:] for name in ("Number", "Date", "Total")]
    assert fills == [CONFIRMED_FILL, CORRECTED_FILL, CORRECTED_FILL]
    flags = {line["flags"] for line in sheet_rows(job.result, "Review")}
    assert {"corrected from 2024-03-20", "corrected from a blank", "confirmed", "row removed"} <= flags
    recorded = changes()
    with edited():
        pass
    assert len(take_up(OUT)) == 1 and changes() == recorded


def test_a_document_is_checked_in_status_or_by_all_its_rows(job):
    with edited() as book:
        book["Status"].set(0, checked="Yes")
        book["Status"].set(3, checked="perhaps")
        book["Lines"].set(0, Amount=1)
        for document, rows in ((1, 3), (2, 2)):
            book["Invoice"].set(document, checked=True)
            for at in range(rows):
                book["Lines"].set(document, at, checked="✓")
    assert "sheet Status, row 5" in job.run()
    labels = Ledger.of(job.result).labels()
    assert set(labels) == {"0", "1"} and ("Taxi", "Amount", "1") in labels["0"].tables[1].table.cells
    with edited() as book:
        book["Status"].sort("id", only=["id", "status"])
    with pytest.raises(harness.InputError, match="but not their marks"):
        take_up(OUT)
    with edited() as book:
        book["Status"].sort("id", only=["id", "status"], reverse=False)
        book["Status"].set(0, checked=None)
    take_up(OUT)
    assert set(Ledger.of(job.result).labels()) == {"1"}


def test_a_stale_workbook_gives_only_its_own_edits(job):
    shutil.copy(BOOK, "open.xlsx")
    in_the_page(job, 0, SetCell("Lines", 0, "Amount", ("16",)))
    job.documents[1][1]["Lines"].reverse()
    job.documents[1][1]["Invoice"][0]["Paid"] = "no"
    job.documents[2] = ("Another text.", job.documents[2][1])
    del job.documents[3]
    job.run()
    with edited("open.xlsx") as book:
        book["Lines"].set(0, checked="x")
        for document in (1, 2, 3):
            book["Lines"].set(document, Quantity=9)
    job.run()
    assert job.lines("Lines", 0, 6)[0] == ["Taxi", "1", "16", "yes", "Amount", "Item; Quantity"]
    assert job.lines("Lines", 1) == [["Chair", "3", "135"], ["Lamp", "2", "125"], ["Desk", "9", "115"]]
    assert job.lines("Invoice", 1, 5)[0][4] == "false" and job.lines("Lines", 2)[0][1] == "1"
    conflicts = sheet_rows(job.result, "Review")[:2]
    assert [(line["id"], line["value"], line["flags"][:8]) for line in conflicts] == [
        ("2", "9", "conflict"),
        ("3", "9", "conflict"),
    ]
    assert sheet_rows(job.result, "Status")[2]["status"] == "conflict"


def test_a_workbook_that_stays_open_and_is_saved_again_and_again(job):
    def save(document, **values):
        with edited("open.xlsx", "open.xlsx") as book:
            book["Lines"].set(document, **values)
        shutil.copy("open.xlsx", BOOK)
        return "\n".join(take_up(OUT))

    with edited(save_as="open.xlsx") as book:
        book["Lines"].add(id="0", Item="Tip")
    save(0, Amount=1)
    in_the_page(job, 0, SetCell("Lines", 0, "Amount", ("2",)))
    for amount in (5, 6, 5):
        save(1, Amount=amount)
    save(2, Amount=7)
    assert "stay, though it now lacks them, in: 2" in save(2, Amount=215)
    job.run()
    assert [line[2] for line in job.lines("Lines", 0)] == ["2", "25", "35", ""]
    assert job.lines("Lines", 1)[0][2] == "5"


def another_workbooks_row(book):
    book["Lines"].set(0, **{"row ref": "#00000-0-1"})


def a_column_twice(book):
    book["Lines"].sheet["J1"] = "Amount"


@pytest.mark.parametrize(
    ("accident", "message"),
    [
        (
            lambda book: book["Lines"].sort("Amount", ["id", "Item", "Quantity", "Amount"]),
            "but its row ref is",
        ),
        (lambda book: book["Lines"].sort("Amount", ["Item", "Quantity", "Amount"]), "what other rows held"),
        (lambda book: book["Invoice"].sort("Total", ["Total"], reverse=False), "values of Total have moved"),
        (lambda book: book["Lines"].sort("Quantity", ["Quantity"]), "values of Quantity have moved"),
        (lambda book: book["Lines"].set(1, id="2"), "row 5 has the id '2'"),
        (lambda book: book["Lines"].set(1, Amount="=1+1"), "D5 has no stored value"),
        (lambda book: book["Invoice"].copy(1, Total=3), "row 6 is a second row for 1"),
        (lambda book: book["Lines"].sheet.delete_cols(1), "no header with the column id"),
        (another_workbooks_row, "another workbook"),
        (a_column_twice, "2 columns called Amount"),
    ],
)
def test_what_is_ambiguous_is_refused_and_nothing_is_lost(job, accident, message):
    with edited() as book:
        book["Invoice"].set(0, Paid=False)
        accident(book)
    saved = BOOK.read_bytes()
    with pytest.raises(harness.InputError, match=message):
        take_up(OUT)
    assert not changes() and BOOK.read_bytes() == saved


def test_a_sort_within_one_document_that_leaves_the_refs_behind():
    Job([invoice(1)])
    with edited() as book:
        book["Lines"].set(0, Quantity=8)
        book["Lines"].sort("Amount", ["id", "Item", "Quantity", "Amount"])
    with pytest.raises(harness.InputError, match="what other rows held"):
        take_up(OUT)


def test_deleted_columns_and_sheets_blank_nothing(job):
    with edited() as book:
        lines = book["Lines"]
        lines.set(1, 1, Amount=3)
        lines.sort("Item")
        for name in ("row ref", "Quantity"):
            lines.sheet.delete_cols(lines.column(name))
        del book["book"]["Invoice"], book["book"]["Review"]
    told = "\n".join(take_up(OUT))
    assert (
        changes() == [("1", "set", "Amount", "3")] and "Quantity in Lines" in told and "read: Invoice" in told
    )


def test_a_sheet_cut_down_to_some_documents_removes_no_others(job):
    with edited() as book:
        for document, count in ((0, 1), (1, 3), (2, 3), (3, 3)):
            for _ in range(count):
                book["Lines"].remove(document)
        book["Status"].set(3, checked="x")
        book["Invoice"].remove(1)
    assert "So many rows were deleted" in job.run()
    assert [len(job.lines("Lines", document)) for document in range(4)] == [2, 3, 3, 0]
    assert job.lines("Invoice", 1)[0][0] == "001"


def test_a_workbook_without_a_sound_baseline_is_kept_and_named(job):
    for damage in (
        lambda book: book["Baseline"].sheet.cell(2, 1, "AAAA"),
        lambda book: book["Baseline"].sheet.cell(2, 1, "0" * 32 + ".jsonl.gz"),
        lambda b: b["book"].remove(b["Baseline"].sheet),
    ):
        with edited() as book:
            book["Lines"].set(0, Amount=1)
            damage(book)
        assert "No edits can be taken up" in take_up(OUT)[0] and not changes()


def test_the_hidden_sheet_holds_only_the_name_of_a_file(job):
    _, *rest = openpyxl.load_workbook(BOOK)["Baseline"].values
    assert rest == [(path.name,) for path in (OUT / "baselines").iterdir()]


def test_without_a_schema_and_over_several_sheets(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    ships = [{"Ship": name, "Tonnes": "1,200"} for name in ("Tern", "Lark", "Skua")]
    job = Job([("Ships.", {"Ships": ships}), ("More.", {"ships": [{"Ship": "Auk", "Flag": "red"}]})], None)
    with edited() as book:
        book["Ships (2)"].set(0, Tonnes=7, Flag="blue")
        book["Ships (2)"].add(id="1", Ship="Gull", Tonnes=2)
    job.run()
    assert job.lines("Ships", 0)[1:] == [["Lark", "1,200", ""], ["Skua", "7", "blue"]]
    assert job.lines("Ships", 1) == [["Auk", "", "red"], ["Gull", "2", ""]]


def test_child_rows_keep_their_parents():
    schema = "tables: {Orders: {key: Order, columns: [Buyer]}, "
    schema += "Parts: {parent: Orders, key: Part, columns: [Size]}}"
    orders = [{"Order": own, "Buyer": "Jo", "Parts": [{"Part": f"{own}-bolt", "Size": "5"}]} for own in "AB"]
    job = Job([("A Jo A-bolt 5\nB Jo B-bolt 5", {"Orders": orders})], schema)
    with edited() as book:
        book["Orders"].remove(0)
    with pytest.raises(harness.InputError, match="belongs to the row A of Orders"):
        take_up(OUT)
    with edited() as book:
        book["Parts"].set(0, **{"Orders row": "B"})
        book["Orders"].add(id="0", Order="C")
        book["Parts"].add(id="0", Part="nut", **{"Orders row": "C"})
    job.run()
    assert [line[:2] for line in job.lines("Parts", 0)] == [["A-bolt", "B"], ["B-bolt", "B"], ["nut", "C"]]


@pytest.mark.parametrize("has_schema", [True, False])
def test_users_names_come_first_and_a_copy_is_gold(has_schema):
    names = ("Legend", "Accuracy", "Baseline")
    schema = {name: {"key": "Name", "columns": ["checked", "row ref", "page"]} for name in names}
    answer = {name: [{"Name": name, "checked": "twice", "row ref": "r", "page": "ii"}] for name in names}
    job = Job([("A.\fB.", answer)], str({"tables": schema}) if has_schema else None)
    with edited() as book:
        book["Baseline"].set(0, **{"checked": "once", "checked (review)": "page"})
    shutil.copy(BOOK, "gold.xlsx")
    job.run()
    assert job.lines("Baseline", 0, 7) == [["Baseline", "once", "r", "ii", "", "checked", "page"]]
    shutil.copytree("out/tables", "gold")
    for gold in ("gold.xlsx", "gold"):
        job.run(f"dataset.gold={gold}")
        scores = [job.result.scores[f"{name.lower()}/cell/em/f1"] for name in names]
        assert scores == [100, 100, pytest.approx(200 / 3)] and not job.result.summary.notes


def random_job(rng, kind):
    """Few words, so that rows are often alike."""

    def row():
        return {name: rng.choice(["ash", "elm", "oak", "fir", "yew", "bay"]) for name in ("Name", "A", "B")}

    schemas = {"keyed": "{key: Name, columns: [A, B]}", "listed": "{rows: many, columns: [Name, A, B]}"}
    answers = [{"T": [row() for _ in range(rng.randint(3, 5))]} for _ in range(3)]
    return Job(
        [(f"Text {at}.", own) for at, own in enumerate(answers)], kind and f"tables: {{T: {schemas[kind]}}}"
    )


@pytest.mark.parametrize("kind", ["keyed", "listed", None])
def test_after_any_edits_the_tables_are_what_the_sheet_showed(kind, rounds=5):
    rng = random.Random(str(kind))
    job = random_job(rng, kind)
    for turn in range(rounds):
        with edited() as book:
            grid = book["T"]
            for step in range(3):
                document, word = rng.randrange(3), f"new {turn} {step}"
                count = sum(line[0] == str(document) for line in grid.sheet.values)
                at, action = (
                    rng.randrange(count),
                    rng.choice(["set", "set", "blank", "tick", "copy", "add", "remove"]),
                )
                if action == "remove" and count > 2:
                    grid.remove(document, at)
                elif action == "copy":
                    grid.copy(document, at, **rng.choice([{}, {"A": word}, {"id": str(rng.randrange(3))}]))
                elif action == "add":
                    grid.add(id=str(document), Name=word, B="oak")
                else:
                    values = {"set": {rng.choice(["Name", "A", "B"]): word}, "blank": {"A": None}}
                    grid.set(document, at, **values.get(action, {"checked": "x"}))
                    if action == "tick":
                        book["Status"].set(document, checked=rng.choice(["x", None]))
            grid.sort("Name", reverse=rng.random() < 0.5)
            shown = sorted([cell or "" for cell in line[:4]] for line in list(grid.sheet.values)[1:])
        refresh(OUT)
        assert sorted(line[:4] for line in csv_lines(job.result, "T")) == shown


def test_a_record_lies_across_one_row():
    write_line_dataset("data", "record", 4)
    answers = [
        "| Name | Mill |\n| Price | low |",
        "| name | Eagle |\n| Area | Soho |",
        "Sorry.",
        "| Name | Y |",
    ]
    write_lines("answers.jsonl", ({"id": at, "response": own} for at, own in enumerate(answers)))
    overrides = ["dataset=e2e", "dataset.path=data", "generator=replay", "generator.path=answers.jsonl"]
    run = harness.run([*overrides, "export=true"], output="out")
    with edited() as book:
        book["Table"].set(0, Price="high", Area="Bow", checked="Name")
        book["Table"].set(1, Name=None)
        book["Table"].add(id="2", Name="Z", Price="5")
        book["Table"].remove(3)
    refresh(OUT)
    cells = [{(name, value) for own in run.tables[at] for name, _, value in own.cells} for at in range(4)]
    assert cells[0] == {("Name", "Mill"), ("Price", "high"), ("Area", "Bow")}
    assert cells[1:] == [{("Area", "Soho")}, {("Name", "Z"), ("Price", "5")}, set()]
