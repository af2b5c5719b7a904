"""Users' documents, gold, commands and Python calls, as they really come."""

import json
from pathlib import Path

import openpyxl
import pandas
import pytest

import harness
from harness.datasets.files import Files
from harness.documents import folders
from tests.support.helpers import cli, matrix, recorded, sheet_rows, write_lines
from tests.support.provider import ship_table

TABLE = "### Ship\n| | Cargo | Tonnes |\n|-|-|-|\n| Kestrel | timber | 420 |"
SCHEMA = "tables: {Ship: {key: Name, columns: {Cargo: text, Tonnes: number}}}"


def folder(**texts):
    Path("reports").mkdir(exist_ok=True)
    for name, text in texts.items():
        Path("reports", f"{name}.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path("reports")


def asked(provider):
    return sorted(request["messages"][-1]["content"] for request in provider.requests)


@pytest.mark.parametrize("text", ["£5", "Müller zahlte 5 € – „gut“", "½ ¾ ± §"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_reads_the_same_however_it_was_saved(text, encoding):
    dataset = Files(path=str(folder(a=text.encode(encoding))))
    assert next(dataset.read("test")).text == text and bool(dataset.notes) == (encoding == "cp1252")


def test_another_encoding_can_be_named():
    path = str(folder(a="Счёт".encode("cp1251")))
    assert next(Files(path=path, encoding="cp1251").read("test")).text == "Счёт"
    with pytest.raises(harness.InputError, match=r"a\.txt, line 1: not UTF-8"):
        next(Files(path=path, encoding="utf-8").read("test"))
    with pytest.raises(harness.InputError, match=r"dataset\.encoding klingon is unknown"):
        harness.run(["dataset=files", f"dataset.path={path}", "dataset.encoding=klingon"])


def test_in_a_folder_an_unreadable_file_fails_alone(provider):
    folder(good="The Kestrel.", binary=b"PK\x03\x04\x00\x00")
    Path("reports/gone.txt").symlink_to("nowhere")
    run = harness.extract(Path("reports"), overrides=provider.overrides("store"))
    status = {line["id"]: (line["status"], line["detail"]) for line in sheet_rows(run, "Status")}
    assert asked(provider) == ["The Kestrel."] and status["gone.txt"][0] == "failed"
    assert status["binary.txt"][0] == "failed" and "line 1: not UTF-8 text" in status["binary.txt"][1]


def test_the_harness_never_takes_its_own_outputs_for_documents(provider):
    Path("log.txt").write_text("The Kestrel.")
    Path("notes").mkdir()
    Path("notes/comparison.md").write_text("The Tern.")
    overrides = ["dataset=files", "dataset.path=.", "generator=direct", *provider.overrides("store"), "n=2"]
    cli("-m", *overrides, "selector=mbr,first", "hydra.sweep.dir=sweep")
    cli("compare", "sweep", "--output", ".")
    run = harness.run(overrides, output=".")
    assert asked(provider) == ["The Kestrel.", "The Tern."]
    assert [example.id for example in harness.run(overrides, output=".").examples()] == [
        "log.txt",
        "notes/comparison.md",
    ]
    assert not [name for name in run.summary.skipped if not name.startswith("wandb_")]


def gold_workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("gold.xlsx")
    return "dataset.gold=gold.xlsx"


LABELS = [["id", "Name", "Cargo", "Tonnes"], [0, "Kestrel", "timber", 420]]


@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_a_notes_sheet_is_passed_over_and_named(schema):
    gold = gold_workbook(Notes=[["Checked on Monday"], ["Cargo", "=1+1"]], Ship=LABELS)
    run = harness.run([*recorded([("x", [TABLE])], schema), gold])
    assert set(run.scores.values()) == {100} and any(
        "Notes was passed over" in note for note in run.summary.notes
    )


def test_a_table_of_labels_without_its_id_column_is_no_notes_sheet():
    gold = gold_workbook(Ship=LABELS, More=[["file", *LABELS[0][1:]], LABELS[1]])
    with pytest.raises(
        harness.InputError, match="sheet More, row 1: gold needs a header with a column called id"
    ):
        harness.run([*recorded([("x", [TABLE])], SCHEMA), gold])


def test_a_copy_of_a_sheet_does_not_double_the_gold():
    with pytest.raises(harness.InputError, match="two of Ship, Backup hold one table of example 0"):
        harness.run([*recorded([("x", [TABLE])], SCHEMA), gold_workbook(Ship=LABELS, Backup=LABELS)])


def test_a_formula_without_a_stored_value_is_an_error():
    gold = gold_workbook(Ship=[LABELS[0], [0, "Kestrel", "timber", "=400+20"]])
    with pytest.raises(harness.InputError, match="sheet Ship, row 2: the formula in D2 has no stored value"):
        harness.run([*recorded([("x", [TABLE])]), gold])
    gold_workbook(Texts=[["id", "text", "size"], ["a", "Fine.", "=LEN(B2)"], ["b", "=B2"]])
    with pytest.raises(harness.InputError, match="row 3: the formula in B3"):
        list(Files(path="gold.xlsx").read("test"))


@pytest.mark.parametrize(
    "text",
    ["Invoices, one per supplier", "[draft] bills", "${total} is due", "{a: b}", "2024", "it's (a)", "a,b"],
)
def test_descriptions_and_paths_are_taken_as_typed(text):
    Path(text).mkdir()
    Path(text, "a.txt").write_text("x")
    write_lines(f"{text}.jsonl", [{"id": "a.txt", "response": TABLE}])
    replay = ["generator=replay", f"generator.path={text}.jsonl", "logger=none"]
    overrides = ["dataset=files", f"dataset.path={text}", f"dataset.description={text}", *replay]
    assert harness.run(overrides).summary.settings["dataset.description"] == text
    if "," in text or "$" in text:
        cli(*overrides, "hydra.run.dir=out, [1]")
        assert harness.Run("out, [1]").summary.settings["dataset.path"] == text


def test_in_a_sweep_a_comma_parts_values_unless_it_is_a_sentences():
    overrides = [*recorded([("x", [TABLE])]), "logger=none"]
    for name, description, jobs in (("a", "Bills, one per firm", 1), ("b", "bills,receipts", 2)):
        cli("-m", *overrides, f"dataset.description={description}", f"hydra.sweep.dir={name}")
        assert len(list(Path(name).glob("*/scores.json"))) == jobs


@pytest.mark.parametrize(
    ("texts", "ids"),
    [
        (Path("reports"), ["a.txt", "b.txt"]),
        ("reports", ["a.txt", "b.txt"]),
        ("reports/*.txt", ["a.txt", "b.txt"]),
        ([Path("reports/a.txt"), "Two."], ["reports/a.txt", 1]),
        ({"x": Path("reports/a.txt"), "y": Path("reports/b.txt")}, ["x", "y"]),
    ],
)
def test_extract_takes_paths_as_documents(provider, texts, ids):
    folder(a="One.", b="Two.")
    assert list(harness.extract(texts, overrides=provider.overrides("store")).tables) == ids
    assert asked(provider) == ["One.", "Two."]


@pytest.mark.parametrize("texts", ["reprots/a.txt", "reprots/", Path("reprots"), ["reports/a.txt"]])
def test_extract_never_sends_a_paths_name_as_the_text(provider, texts):
    folder(a="One.")
    with pytest.raises(harness.InputError, match=r"no files at|give Path"):
        harness.extract(texts, overrides=provider.overrides("store"))
    assert not provider.requests


@pytest.mark.parametrize("text", [".", "See the notes in a.txt", "https://example.org/a.pdf"])
def test_a_text_that_only_looks_like_a_path_is_a_text(provider, text):
    harness.extract(text, overrides=provider.overrides("store"))
    assert asked(provider) == [text]


def test_extract_honours_gold_and_the_size_limit(provider, monkeypatch):
    monkeypatch.setattr("harness.datasets.files.MAX_TEXT", 20)
    monkeypatch.setattr(folders, "MAX_TEXT", 20)
    provider.answer = lambda body, seed: TABLE
    texts = ["The Kestrel.", "x" * 21, folder(long="x" * 99) / "long.txt"]
    run = harness.extract(texts, overrides=[*provider.overrides("store"), gold_workbook(Ship=LABELS)])
    assert run.scores["ship/cell/em/f1"] == 100 and run.summary.statuses == {"ok": 1, "failed": 2}


def test_a_lone_surrogate_costs_no_other_document(provider):
    provider.answer = lambda body, seed: ship_table(body, seed).replace("timber", "tim\ud83d")
    texts = pandas.Series({"a\udc80": "Half an emoji \ud83d.", "b": "The Kestrel."}, dtype=object)
    run = harness.extract(texts, description="Logs \ud83d", overrides=provider.overrides("store"))
    assert run.summary.statuses == {"ok": 2}
    assert harness.run(recorded([("x", [TABLE.replace("timber", "\ud83d")]), ("y", [TABLE])])).tables["1"]
    assert harness.score([TABLE.replace("timber", "\ud83d")], [TABLE])["ship/cell/em/f1"] == 50


def test_score_takes_the_markers_for_an_empty_cell():
    response, gold = "| | A | B |\n| x | 1 | n/a |", matrix(",A,B; x,1,")
    assert harness.score([response], [gold])["table/cell/em/precision"] == 50
    assert harness.score([response], [gold], missing=["N/A"])["table/cell/em/precision"] == 100


def test_ids_from_python_keep_their_type_in_the_run_folder(provider):
    run = harness.extract(["One.", "Two."], overrides=provider.overrides("store"))
    assert [json.loads(line)["id"] for line in (run.folder / "predictions.jsonl").open()] == [0, 1]
