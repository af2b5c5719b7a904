"""corrections.jsonl under kills, damage and rivals; and where corrections land when another model reads."""

import json
import multiprocessing
import shutil
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

import harness
from harness.corrections.edits import Check, Confirm, SetCell
from harness.corrections.ledger import Ledger, corrected
from harness.corrections.state import state_of
from tests.support import rereading
from tests.support.correcting import LINES, Folder, answer, lines
from tests.support.helpers import ROOT

FILE = Path("out/corrections.jsonl")


def amount(at, value):
    return SetCell("Lines", at, "Amount", (str(value),))


def test_a_line_that_was_torn_anywhere_costs_only_itself():
    folder = Folder(answer(LINES))
    folder.edit(amount(0, 31))
    whole = FILE.read_bytes()
    folder.edit(SetCell("Lines", 1, "Item", ("Hôtel",)))
    last = FILE.read_bytes().removeprefix(whole)
    for cut in (1, last.index("ô".encode()) + 1, len(last) - 2, len(last) - 1):
        FILE.write_bytes(whole + last[:cut])
        folder.edit(amount(3, 121))
        assert FILE.read_bytes().startswith(whole + last[:cut])
        ((_, shown),) = corrected(folder.run)
        item = "Hôtel*" if cut == len(last) - 1 else "Hotel night"  # only its line end was missing
        assert lines(shown) == [("Taxi", "31*"), (item, "120"), LINES[2], ("Hotel night", "121*")]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (b'{"format":1,"id', "line 2 is damaged"),
        (b'{"format":2}', "line 2 is not in format 1; a later release"),
    ],
)
def test_a_line_that_cannot_be_read_stops_a_run_and_loses_nothing(damage, message):
    folder = Folder(answer(LINES))
    folder.edit(amount(0, 31))
    shown = folder.edit(amount(1, 121))
    first, second = FILE.read_bytes().splitlines()
    FILE.write_bytes(b"\n".join([first, damage, second, b""]))
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    for work in (lambda: folder.rerun(answer([])), lambda: folder.edit(Check())):
        with pytest.raises(harness.InputError, match=f"corrections.jsonl, {message}"):
            work()
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    FILE.write_bytes(first + b"\r" + second)
    with pytest.raises(harness.InputError, match="line 1 is damaged"):
        Ledger(folder.path)
    FILE.write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join([first, second]))  # as an editor may save it
    assert folder.shown == shown


def _record_many(at):
    run = harness.Run("out")
    ledger, ((example, shown),) = Ledger.of(run), corrected(run)
    for value in range(20):
        ledger.record(example, shown, [amount(at, value)])


def test_processes_that_record_at_once_lose_nothing():
    folder = Folder(answer(LINES))
    workers = [
        multiprocessing.get_context("fork").Process(target=_record_many, args=(at,)) for at in (0, 1, 2)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert len(folder.ledger.actions()) == 60 and folder.ledger.changed_since(0) == (["0"], 60)
    assert [line[1] for line in lines(folder.shown)] == ["19*", "19*", "19*", "120"]
    assert FILE.read_bytes().count(b'"tables"') == 1


def test_nobody_else_records_while_the_ledger_is_locked():
    rival = FileLock(".corrections.lock", blocking=False)
    with Ledger(Path()).locked(), pytest.raises(Timeout):
        rival.acquire()
    with rival:
        assert rival.is_locked


def test_a_renamed_documents_corrections_are_conflicts_until_they_are_moved_or_dropped():
    folder = Folder(answer(LINES))
    folder.edit(amount(0, 31), Confirm("Lines", 1, "Item"), Check())
    text, folder.text = folder.text, "Another bill\nTaxi 30"
    folder.rerun(answer(LINES[:1]), others=[(text, [answer(LINES)])])
    assert folder.ledger.renamed(folder.run.examples()) == {"0": "1"}
    kinds = [(own.kind, own.reason) for own in folder.ledger.orphans({"1"})]
    assert kinds == [(kind, "its document is gone") for kind in ("set", "confirm", "check")]
    folder.ledger.move("0", list(folder.run.examples())[1])
    for checked in ("0", "1"):  # undone, and redone
        folder.ledger.undo(json.loads(Path("out/corrections.jsonl").read_text().splitlines()[-1])["id"])
        assert list(folder.ledger.labels()) == [checked]
    (_, first), (_, second) = corrected(folder.run)
    assert first.uncorrected is None and state_of(second) == "checked" and lines(second)[0][1] == "31*"
    assert list(folder.ledger.labels()) == ["1"] and not folder.ledger.renamed(folder.run.examples())
    folder.ledger.drop("1", *(conflict.id for conflict in folder.ledger.orphans({"0"})))
    assert not folder.ledger.orphans(set())


@pytest.mark.parametrize("layout", ["keyless", "keyed"])
def test_no_correction_lands_on_another_row_when_another_model_reads(layout):
    outcomes = rereading.simulate(Path(), 500, seed=7, layout=layout)
    assert not [kind for kind, outcome in outcomes if outcome == "wrong"]
    for kind in ("SetCell", "Confirm", "AddRow", "RemoveRow"):
        assert outcomes[kind, "right"] > 4 * outcomes[kind, "conflict"] > 0


def test_stored_corrections_still_apply():
    """Never make this folder anew: add another."""
    shutil.copytree(ROOT / "tests" / "stored" / "format_1" / "corrected_run", "out")
    run = harness.Run("out")
    ledger = Ledger.of(run)
    (_, bill), (_, checked) = corrected(run, ledger)
    assert lines(bill) == [("Hotel night!", "120"), ("Taxi", "30*"), ("Hotel night!", "130!")]
    assert [(blank.column, blank.was) for _, blank in bill.blanks] == [("Total", "40")]
    assert [(own.row, own.new, own.reason) for own in bill.conflicts] == [
        ("Tip, 5", ("6",), "its row is gone")
    ]
    assert state_of(checked) == "checked" and lines(checked) == [("Lunch!", "9*")]
    assert ledger.labels()["1"].audit and ledger.labels()["1"].tables[1].table.lines()[1] == [
        "",
        "Lunch",
        "9",
    ]
    assert [own.tables for own in run.predictions()] == [bill.tables, checked.tables]
