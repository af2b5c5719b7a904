"""Corrections in a run's folder: in every output, in no score, and safe from the run itself."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import harness
from harness.commands import bundle, extract, rebuild
from harness.corrections.audit import Audit
from harness.corrections.edits import AddRow, Check, SetCell
from harness.corrections.ledger import Ledger, corrected
from harness.loggers.weights_and_biases import _own_files
from harness.pipeline import delivery
from harness.pipeline.refresh import refresh
from harness.saving import Staging
from harness.training.material import from_run
from harness.training.settings import Training
from tests.support.correcting import LINES, Folder, answer, lines
from tests.support.helpers import cli, csv_lines, recorded

PRIVATE = SetCell("Lines", 0, "Item", ("Zanzibar cab",))
LUNCH = ("Lunch 9", [answer([("Lunch", "9")])])


def test_corrections_show_in_the_outputs_and_count_towards_no_score():
    folder = Folder(answer(LINES), overrides=["export=true"])
    folder.rerun(answer(LINES), others=[("Lunch 9", ["Sorry."])])
    shutil.copy("out/tables.xlsx", "gold.xlsx")
    settings = {"others": [("Lunch 9", ["Sorry."])], "overrides": ["dataset.gold=gold.xlsx"]}
    folder.rerun(answer(LINES), **settings)
    before, outcomes = folder.run.summary, list(folder.run.outcomes())
    folder.edit(PRIVATE)
    example, failed = list(corrected(folder.run))[1]
    folder.ledger.record(example, failed, [AddRow("Lines", cells={"Item": ("Zanzibar lunch",)}), Check()])
    assert refresh(folder.path) == [] and csv_lines(folder.run, "Lines")[0][1] == "Zanzibar cab"
    assert not Path("out/kept").exists() and "corrections" not in Path("out/.written.json").read_text()
    folder.rerun(answer(LINES), **settings)
    run = folder.run
    assert run.scores == before.scores and run.scores["lines/cell/em/f1"] == 100
    assert run.summary.statuses == before.statuses and list(run.outcomes()) == outcomes
    assert run.tables["0"][0].cells[0][2] == "Zanzibar cab" and "Corrected: Lines: Item" in run._repr_html_()
    ((table, cell),) = run.corrections["0"]
    assert (table, cell.origin, cell.was, cell.verdict) == ("Lines", "corrected", "Taxi", None)
    material = from_run(run.folder, Training(validation=0), None)
    assert [own.gold[0].cells[0][2] for own in material.train] == ["Zanzibar cab", "Zanzibar lunch"]
    assert not any(b"Zanzibar" in path.read_bytes() for path in _own_files(run, Path()))
    bundle.main(["out", "--output", "out.zip"])
    with zipfile.ZipFile("out.zip") as packed:
        assert not any(b"Zanzibar" in packed.read(name) for name in packed.namelist())
    rebuild.main(["out.zip", "--output", "rebuilt"])
    shutil.copy("out/tables.xlsx", "gold.xlsx")
    folder.rerun(answer(LINES), **settings)
    assert 0 < folder.run.scores["lines/cell/em/recall"] < 50  # a corrected copy is gold for the method


def test_extract_counts_them_and_a_pilot_keeps_those_of_the_other_documents(capsys):
    folder = Folder(answer(LINES))
    folder.rerun(answer(LINES), others=[LUNCH])
    folder.edit(PRIVATE)
    folder.ledger.record(*list(corrected(folder.run))[1], [Check()])
    replay = ["generator=replay", "generator.path=responses.jsonl"]
    words = ["documents.jsonl", "--schema", "columns.yaml", "--output", "out", "n=1", *replay]
    extract.main([*words, "limit=1"])
    done = capsys.readouterr()
    assert "By hand    cells corrected: 1\n" in done.out and "does not cover: 1 (1)" in done.err
    extract.main(words)
    assert "documents checked: 1" in capsys.readouterr().out
    with pytest.warns(UserWarning, match="gone or renamed: 1"):
        folder.rerun(answer(LINES))
    Audit(folder.run, folder.ledger).draw()
    extract.main(words)
    said = capsys.readouterr().out
    assert "conflicts to settle: 1" in said and "Accuracy   No figures yet" in said


def test_a_sweeps_jobs_keep_their_own():
    settings = recorded([("Taxi 30", ["Lines:\n| | Item |\n| 1 | Taxi |"] * 2)])
    run = harness.run([*settings, "export=false"], output="out/1")
    Ledger.of(run).record(*next(corrected(run)), [PRIVATE])
    cli("-m", *settings, "selector=first,consensus", "export=false", "logger=none", "hydra.sweep.dir=out")
    assert [list(harness.Run(f"out/{job}").corrections) for job in (0, 1)] == [[], ["0"]]


def test_a_run_that_is_put_beside_the_earlier_one_shares_its_corrections():
    folder = Folder(answer(LINES))
    folder.edit(PRIVATE, Check())
    with pytest.warns(UserWarning):
        shown = folder.rerun("Sorry.")
    assert folder.run.folder == Path("out/incomplete") and lines(shown)[0] == ("Zanzibar cab*", "30*")
    folder.edit(SetCell("Lines", 0, "Amount", ("31",)))
    assert lines(folder.rerun(answer(LINES)))[0] == ("Zanzibar cab*", "31*")
    assert not Path("out/incomplete").exists()


def test_what_is_corrected_and_refreshed_while_a_run_writes_is_in_that_runs_files(monkeypatch):
    folder, write_views = Folder(answer(LINES)), delivery.write_views

    def meanwhile(*arguments):
        folder.edit(PRIVATE)
        refresh(folder.path)
        write_views(*arguments)

    monkeypatch.setattr(delivery, "write_views", meanwhile)
    assert lines(folder.rerun(answer(LINES[::-1])))[3] == ("Zanzibar cab*", "30")
    with Staging(folder.path) as first, Staging(folder.path):
        assert first.path.is_dir()


def test_a_schema_that_was_edited_for_the_next_run_does_not_widen_a_check():
    folder = Folder(answer(LINES))
    Path("out/schema.yaml").write_text(json.dumps({"tables": {"Lines": {"columns": {"Day": "text"}}}}))
    folder.ledger = Ledger.of(folder.run)
    folder.edit(Check())
    assert folder.ledger.labels()["0"].tables[1].columns == ("Item", "Amount")
