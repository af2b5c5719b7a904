import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from rich.console import Console

import harness
from harness.corrections.audit import Audit
from harness.corrections.audit_sample import ranked
from harness.corrections.edits import AddRow, Check, SetCell, Uncheck
from harness.corrections.ledger import Entry, Ledger, corrected
from harness.pipeline.refresh import refresh
from harness.views.accuracy import print_statement
from metrics.errors import InputError
from metrics.shares import ClusterSample, Sizes
from tests.support.correcting import Folder
from tests.support.helpers import recorded

SCHEMA = "tables: {Items: {key: Item, columns: {Price: integer, Maker: text}}}"


def truth(number):
    return {"Item": f"Bolt {number}", "Price": 100 + number, "Maker": "Acme", "Colour": "red"}


def flawed(number):
    """Every third price is wrong, and every fourth maker is missed."""
    return truth(number) | ({} if number % 3 else {"Price": 7}) | ({} if number % 4 else {"Maker": None})


class Job:
    def __init__(self, count=30, answer=flawed):
        self.rerun(count, answer)

    def rerun(self, count=30, answer=flawed, schema=SCHEMA, edited=None, more=()):
        fields = [name for name in truth(0) if name in schema]

        def response(row):
            return json.dumps({"Items": [{name: row[name] for name in fields}]}) if row else "Sorry."

        answers = [(f"{truth(n)}{'!' * (str(n) == edited)}", [response(answer(n))]) for n in range(count)]
        self.run = harness.run([*recorded(answers, schema), "selector=first", "n=1", *more], output="out")
        self.ledger, self._fields = Ledger.of(self.run), fields
        self.audit = Audit(self.run, self.ledger)
        self._documents = {str(own[0].id): own for own in corrected(self.run, self.ledger)}

    def edit(self, key, *edits):
        example, prediction = self._documents[key]
        self.ledger.record(example, self.ledger.applied(example, prediction), edits)

    def check(self, *keys):
        for key in keys:
            cells = {name: (str(truth(int(key))[name]),) for name in self._fields[1:]}
            if any(table.rows for table in self.ledger.applied(*self._documents[key]).tables):
                self.edit(key, *(SetCell("Items", 0, name, new) for name, new in cells.items()), Check())
            else:
                self.edit(key, AddRow("Items", f"Bolt {key}", cells), Check())

    def audited(self, size):
        self.audit.draw(size)
        self.check(*self.audit.waiting())
        return self.audit.statement()


def counts(line):
    return [share and (share.count, share.of) for share in (line.wrong, line.missed)]


def multiples(keys, of):
    return sum(int(key) % of == 0 for key in keys)


def accuracy_sheet():
    return list(openpyxl.load_workbook("out/tables.xlsx")["Accuracy"].iter_rows(values_only=True))


def test_checks_outside_an_audit_claim_nothing():
    job = Job()
    job.check(*"0123456789")
    refresh(Path("out"))
    statement = job.audit.statement()
    assert (statement.state, statement.overall, job.audit.waiting()) == ("none", None, [])
    assert "no audit" in accuracy_sheet()[1][0] and "%" not in str(accuracy_sheet())


def test_an_audit_gives_one_statement_to_sheet_and_terminal():
    job = Job()
    statement, sample = job.audited(12), job.audit.sample()
    wrong, missed = multiples(sample, 3), multiples(sample, 4)
    assert wrong and missed
    assert (statement.state, statement.documents, statement.counted) == ("finished", 30, 12)
    assert counts(statement.overall) == [(wrong, 36 - missed), (missed, 36)]
    assert {line.column: counts(line) for line in statement.columns} == {
        "Item": [(0, 12), (0, 12)],
        "Price": [(wrong, 12), (0, 12)],
        "Maker": [(0, 12 - missed), (missed, 12)],
    }
    numbers = np.array(list(map(int, sample)))
    errors, filled = (numbers % 3 == 0) * 1.0, 3.0 - (numbers % 4 == 0)
    expected = ClusterSample.of(errors, filled, 30, Sizes(82, 22 * 9 + 8 * 4)).interval()
    assert (statement.overall.wrong.low, statement.overall.wrong.high) == expected
    assert [own.margin for own in job.audit.statement(0.03).forecasts] == [0.1, 0.05, 0.03, 0.02, 0.01]
    with pytest.raises(InputError, match="between 0 and 1"):
        job.audit.statement(3)

    job.rerun()  # now predictions.jsonl has the corrections, which must not count
    assert job.audit.statement() == statement
    lines = {line[0]: line[1:] for line in accuracy_sheet()}
    price = statement.columns[1].wrong
    assert statement.headline in lines and all(note in lines for note in statement.notes)
    assert lines["Items: Price"][:5] == pytest.approx((wrong / 12, *price.rounded, wrong, 12))
    assert lines["±5 points"][0] == statement.forecasts[1].wrong > 0
    out = Console(record=True, width=400)
    print_statement(statement, out)
    assert f"{wrong} of 12: {price.in_words}" in out.export_text()


def test_an_audit_can_be_done_in_the_workbook():
    job = Job()
    job.audit.draw(8)
    refresh(Path("out"))
    book = openpyxl.load_workbook("out/tables.xlsx")

    def lines(sheet):
        header, *body = book[sheet].iter_rows()
        return [{name.value: cell for name, cell in zip(header, line, strict=True)} for line in body]

    drawn = {line["id"].value: line for line in lines("Status") if line["audit"].value}
    assert drawn.keys() == job.audit.drawn
    for line in drawn.values():
        line["checked"].value = "yes"
    for line in (line for line in lines("Items") if line["id"].value in drawn):
        line["Price"].value, line["Maker"].value = 100 + int(line["id"].value), "Acme"
    book.save("out/tables.xlsx")
    job.rerun()
    statement, missed = job.audit.statement(), multiples(drawn, 4)
    assert counts(statement.overall) == [(multiples(drawn, 3), 24 - missed), (missed, 24)]
    assert statement.state == "finished" and accuracy_sheet()[1][0] == statement.headline


def test_a_census_is_exact():
    statement = Job().audited(1000)
    wrong, missed = statement.overall.wrong, statement.overall.missed
    assert (wrong.low, wrong.high, missed.low, missed.high) == (10 / 82, 10 / 82, 8 / 90, 8 / 90)
    assert statement.still_wrong == 0 and {own.wrong for own in statement.forecasts} == {0}


def test_the_draw_is_recorded_only_grows_and_ignores_what_was_checked_before():
    job = Job()
    job.audit.draw(10)
    first = job.audit.sample()
    assert first != sorted(first, key=int) and job.audit.drawn == set(first)
    job.rerun(more=["seed=5"])
    job.audit.draw(6)
    assert job.audit.sample() == first and len(job.ledger.draws()) == 1
    job.audit.draw(15)
    assert job.audit.sample()[:10] == first and len(job.audit.sample()) == 15

    Path("out").rename("earlier")
    job = Job()
    job.check(*map(str, range(0, 30, 3)))  # the risk queue leads to the wrong ones
    assert job.audited(10).overall.wrong.count == multiples(first, 3) > 0
    assert job.audit.sample() == first


def test_documents_after_a_skipped_one_do_not_count():
    job = Job()
    job.audited(10)
    sample = job.audit.sample()
    job.edit(sample[7], Uncheck())
    statement = job.audit.statement()
    assert (statement.state, statement.checked, statement.counted) == ("provisional", 9, 7)
    assert statement.headline.startswith("Provisional") and job.audit.waiting() == [sample[7]]
    job.rerun(edited=sample[2])
    statement = job.audit.statement()
    assert (statement.overall, statement.counted, job.audit.waiting()) == (None, 2, [sample[2], sample[7]])


def test_a_failed_documents_cells_are_all_missed():
    job = Job(6, lambda number: truth(number) if number else None)
    job.audit.draw(6)
    job.check(*"12345")
    job.edit("0", Check())
    assert any("failed on 0" in note for note in job.audit.statement().notes)
    job.check("0")
    assert counts(job.audit.statement().overall) == [(0, 15), (3, 18)]


def test_added_and_removed_documents_are_declared():
    job = Job()
    before = job.audited(10)
    job.rerun(60)
    statement = job.audit.statement()
    assert statement.overall == before.overall and "leaves out the 30 added" in statement.headline
    job.audit.draw(10)
    assert job.audit.waiting() and all(int(key) >= 30 for key in job.audit.waiting())
    statement = job.audited(10)
    assert (statement.state, statement.documents) == ("finished", 60) and "leaves" not in statement.headline
    assert job.audit.sample() == ranked(map(str, range(60)), 0)[: statement.drawn]
    job.rerun(60, more=["limit=40"])
    statement = job.audit.statement()
    assert statement.documents == 40 and "left the run" in statement.headline


def test_a_new_column_has_no_figure_until_it_is_checked_and_a_dropped_one_is_not_missed():
    job = Job()
    before = job.audited(8)
    job.rerun(schema=SCHEMA.replace("Maker: text", "Maker: text, Colour: text"))
    statement = job.audit.statement()
    assert statement.overall == before.overall and counts(statement.columns[-1]) == [None, None]
    assert "leaves out Items: Colour" in statement.headline and len(job.audit.waiting()) == 8
    assert counts(job.audited(8).columns[-1]) == [(0, 8), (0, 8)]
    job.rerun(schema=SCHEMA.replace(", Maker: text", ""))
    assert counts(job.audit.statement().overall)[1] == (0, 16)


def test_new_columns_do_not_keep_nameless_rows_from_their_checks():
    job, schema = Job(6), "tables: {Items: {rows: many, columns: {Item: text}}}"
    job.rerun(6, schema=schema)
    job.audited(6)
    job.rerun(6, schema=schema.replace("text", "text, Price: integer, Maker: text"))
    assert counts(job.audit.statement().overall) == [(0, 6), (0, 6)]


def test_the_checks_judge_another_models_answers():
    job = Job()
    job.audited(8)
    job.rerun(answer=lambda number: truth(number) | {"Maker": "ACME"})
    statement = job.audit.statement()
    assert counts(statement.overall) == [(0, 24), (0, 24)] and statement.overall.wrong.high > 0.2
    assert any("letter case" in note and "8. With them, 33.3%" in note for note in statement.notes)
    job.rerun(answer=lambda number: truth(number) | {"Maker": "Apex"})
    assert counts(job.audit.statement().overall) == [(8, 24), (0, 24)]


def test_corrections_elsewhere_lower_only_the_bound_for_the_sheet_as_it_stands():
    job = Job()
    before = job.audited(15)
    others = [str(number) for number in range(0, 30, 3) if str(number) not in job.audit.drawn]
    for key in others:
        job.edit(key, SetCell("Items", 0, "Price", (str(100 + int(key)),)))
    after, standing = job.audit.statement(), 82 + before.overall.missed.count
    assert after.overall == before.overall and "put right 10 of" in after.headline
    assert before.still_wrong - after.still_wrong == pytest.approx(len(others) / standing)

    job.check(*others)
    job.run.summary.uses_labels = True  # as after teaching, which leaves these their untaught answers
    assert job.audit.statement().still_wrong > after.still_wrong
    job.run.summary.uses_labels = False
    for key in others:
        job.edit(key, Uncheck())

    for key in set(map(str, range(30))) - job.audit.drawn:
        job.edit(key, SetCell("Items", 0, "Price", ("1",)), SetCell("Items", 0, "Maker", ("Apex",)))
    statement = job.audit.statement()
    assert statement.still_wrong is None and "the sample was too good" in statement.headline


def test_child_rows_are_compared_under_their_parents():
    schema = "tables: {Jobs: {rows: many, columns: {Firm: text, Role: text}}, "
    schema += "Tasks: {rows: many, parent: Jobs, columns: {Task: text}}}"
    jobs = [{"Firm": "Acme", "Role": "cook"}, {"Firm": "Apex", "Role": "clerk"}]
    tasks = [{"Jobs row": "Acme", "Task": "soup"}, {"Jobs row": "Acme", "Task": "post"}]
    folder = Folder(json.dumps({"Jobs": jobs, "Tasks": tasks}), text=f"{jobs} {tasks}", schema=schema)
    audit = Audit(folder.run, folder.ledger)
    audit.draw()
    folder.edit(SetCell("Tasks", 1, "Jobs row", ("Apex",)), SetCell("Jobs", 0, "Firm", ("Acne",)), Check())
    lines = {line.column: counts(line) for line in audit.statement().columns}
    assert lines == {"Firm": [(1, 2), (0, 2)], "Role": [(0, 2), (0, 2)], "Task": [(1, 2), (1, 2)]}


def test_without_a_schema_the_columns_are_those_that_were_seen():
    folder = Folder("| Team | Wins |\n|---|---|\n| Hawks | 4 |", text="Hawks 4-2, Nets 1", schema=None)
    audit, name = Audit(folder.run, folder.ledger), folder.shown.tables[0].name
    audit.draw()
    folder.edit(AddRow(name, "Nets", {"Wins": ("1",)}), SetCell(name, 0, "Wins", ("5",)), Check())
    lines = {line.column: counts(line) for line in audit.statement().columns}
    assert lines == {"(row name)": [(0, 1), (1, 2)], "Wins": [(1, 1), (1, 2)]}


def test_a_run_without_an_audit_imports_none_of_its_mathematics():
    overrides = recorded([("A text.", ['{"Items": []}'])], SCHEMA)
    code = f"import sys, harness; harness.run({overrides}, output='out'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "views.accuracy_sheet" in modules
    assert not {"metrics.shares", "harness.corrections.audit_cells", "scipy.special"} & set(modules.split())


def test_a_far_larger_document_outside_the_sample_is_named_as_the_cause_of_a_high_limit():
    def notes(rows_of_the_last):
        last = ranked(list(map(str, range(12))), 0)[-1]
        answers = [
            (f"Bolts {n}", [json.dumps({"Items": [{"Item": f"Bolt {at}"} for at in range(rows)]})])
            for n in range(12)
            for rows in [rows_of_the_last if str(n) == last else 1]
        ]
        run = harness.run([*recorded(answers, SCHEMA), "selector=first", "n=1"], output=f"{rows_of_the_last}")
        audit = Audit(run, ledger := Ledger.of(run))
        audit.draw(5)
        ledger.record_all(Entry(*own, [Check()]) for own in corrected(run) if str(own[0].id) in audit.drawn)
        return " ".join(audit.statement().notes)

    assert "far larger" in notes(20) and "far larger" not in notes(2)
