"""A folder's checked documents teach its next run."""

import json
import random
import shutil
from pathlib import Path

import pytest

import harness
from harness.corrections.edits import Check, RemoveRow, SetCell
from harness.corrections.ledger import Ledger, corrected
from harness.pipeline import batches
from harness.pipeline.teaching import labels
from harness.pipeline.teaching.validation import Trial
from harness.views.offers import offers
from tests.support.helpers import cli, csv_lines, matrix, recorded, sheet_rows, write_lines
from tests.support.teaching import SCHEMA, Invoice, check, one_row

INVOICES = [Invoice(number) for number in range(12)]
FIVE = {at: INVOICES[at].right() for at in range(5)}


def job(answers, schema=SCHEMA):
    """Returns what runs it, always in the same folder."""
    overrides = [*recorded(answers, schema), "selector=consensus", "export=false", "n=null"]
    return lambda *more: harness.run([*overrides, *more], output="out")


def sampled(answer_of, models=("hasty", "careful")):
    return [{"model": model, "response": json.dumps(answer_of(model))} for model in models]


def answer_to(body, seed):
    invoice = next(own for own in INVOICES if own.order in body["messages"][-1]["content"])
    return json.dumps({"Invoice": [invoice.fields(body["model"])]})


def answers_of(invoices):
    return [(own.text, sampled(lambda model, own=own: {"Invoice": [own.fields(model)]})) for own in invoices]


def invoices(schema=SCHEMA, invoices=INVOICES):
    return job(answers_of(invoices), schema)


def own_cells(run, key):
    own = next(prediction.own for prediction in run.predictions() if prediction.id == str(key))
    return {finding.column: finding for table in own.tables for finding in table.cells}


def values(run, key):
    return {column: finding.value for column, finding in own_cells(run, key).items()}


def said(run):
    return " ".join(run.summary.teaching)


def edit(run, key, *edits):
    example, shown = next(pair for pair in corrected(run) if pair[0].id == str(key))
    Ledger.of(run).record(example, shown, edits)


def test_five_checks_mend_a_misread_column_and_a_spelling_through_the_command_line(provider):
    provider.answer = answer_to
    write_lines("texts.jsonl", ({"id": at, "text": own.text} for at, own in enumerate(INVOICES)))
    Path("columns.yaml").write_text(SCHEMA)
    words = ["n=2", "model=ensemble", "model.members.c=null"]
    for member, name in zip("ab", ("hasty", "careful"), strict=True):
        words += [f"model@model.members.{member}=server", f"model.members.{member}.name={name}"]
        words.append(f"model.members.{member}.api_base={provider.url}")
    harness.extract("texts.jsonl", schema="columns.yaml", overrides=words, output="out")
    assert values(harness.Run("out"), 9)["Total"] == INVOICES[9].net
    check(harness.Run("out"), FIVE)
    bought = provider.samples
    done = cli("extract", "texts.jsonl", "--schema", "columns.yaml", "--output", "out", *words)
    shown = " ".join(done.stdout.split())
    run = harness.Run("out")
    assert provider.samples == bought and run.summary.usage.reused.samples == 24
    assert [line[1:4] for line in csv_lines(run, "Invoice")] == [
        [i.vendor, i.total, i.order] for i in INVOICES
    ]
    assert "cell F1 is 33.3 untaught and 100.0 taught, cross-validated on 5 documents" in shown
    assert "trust careful (5 of 5 right) over hasty (0 of 5 right)" in shown
    assert "Applied to Total, Vendor." in shown and "14, in 7 documents" in shown and "USES LABELS" in shown
    flags = [line["flags"] or "" for line in sheet_rows(run, "Review") if line["id"] == "9"]
    for was in (INVOICES[9].net, f"{INVOICES[9].vendor} Ltd"):
        assert any(f"taught: it was {was}" in own for own in flags)
    assert "teach=false" in cli("bundle", "out", "--output", "out.zip", expect=1).stderr


def test_what_was_fitted_on_keeps_the_runs_own_answer_and_the_audits_documents_are_taught():
    run_again = invoices(invoices=[*INVOICES, INVOICES[0]])
    untaught = run_again()
    before = own_cells(untaught, 9)
    Ledger.of(untaught).record_draw(0, ["4", "6"], list(map(str, range(13))))
    check(untaught, FIVE)
    short = run_again()
    assert "from: 4. Not counted: 1 kept for the audit. Check 1 more" in said(short)
    assert not short.summary.uses_labels and values(short, 9)["Total"] == INVOICES[9].net
    check(short, {5: INVOICES[5].right()})
    run = run_again()
    assert [int(own.id) for own in run.predictions() if own.taught] == [4, 6, 7, 8, 9, 10, 11]
    assert values(run, 0)["Total"] == values(run, 12)["Total"] == INVOICES[0].net
    after = own_cells(run, 9)
    assert after["Order"] == before["Order"] and after["Total"].passage != before["Total"].passage
    assert (after["Vendor"].passage, after["Vendor"].risk) == (
        before["Vendor"].passage,
        pytest.approx(before["Vendor"].risk, abs=0.1),
    )
    assert set(offers(run, Ledger.of(run))) == {"7", "8", "9", "10", "11", "12"}
    off = run_again("teach=false")
    assert own_cells(off, 9) == before and not (off.summary.uses_labels or off.summary.teaching)


def test_checks_that_find_nothing_or_too_little_change_nothing_and_say_why():
    run_again = invoices()
    first = run_again()
    as_shown = {at: first.tables[str(at)] for at in range(5)}
    check(first, as_shown)
    assert "nothing to mend in Invoice" in said(run := run_again()) and not run.summary.taught
    assert "draws" in said(run_again("draws=2"))


@pytest.mark.parametrize(
    ("gains", "is_proven"),
    [
        ([10, 10, 10, 0, 0], True),
        ([10, 10, 0, 0, 0], False),
        ([10] * 7 + [-10], True),
        ([90, -1, -1, 0, 2], False),
        ([0] * 5, False),
    ],
)
def test_a_gain_counts_only_if_luck_would_rarely_give_it(gains, is_proven):
    trial = Trial([0] * len(gains), gains)
    assert trial.is_proven == is_proven
    if not is_proven and sum(gains):
        assert trial.more_needed >= 1


def test_luck_seldom_passes_for_a_gain():
    rng = random.Random(0)
    for size in (5, 10, 30):
        trials = (
            Trial([0] * size, [rng.choice([-20, -10, 0, 10, 20]) for _ in range(size)]) for _ in range(200)
        )
        assert sum(trial.is_proven for trial in trials) <= 32


def test_a_check_of_another_text_or_of_a_document_that_is_gone_does_not_count():
    check(invoices()(), FIVE | {11: INVOICES[11].right()})
    changed = Invoice(40)
    run = invoices(invoices=[changed, *INVOICES[1:11]])()
    assert "1 no longer among the documents, 1 changed since the check. Check 1 more" in said(run)


def test_checks_outside_the_limit_teach_and_only_the_latest_are_fitted_on(monkeypatch):
    monkeypatch.setattr(labels, "MOST", 5)
    run_again = invoices()
    check(run_again(), {at: INVOICES[at].right() for at in range(5, 12)})
    run = run_again("limit=2")
    assert values(run, 1)["Total"] == INVOICES[1].total and "2 older than" in said(run)
    assert [own.id for own in run_again().predictions() if own.taught] == list("01234")


def test_nothing_is_bought_for_a_check_outside_the_limit(provider):
    provider.answer = lambda body, seed: answer_to(body | {"model": "careful"}, seed)
    write_lines("texts.jsonl", ({"id": at, "text": own.text} for at, own in enumerate(INVOICES)))
    Path("columns.yaml").write_text(SCHEMA)

    def extracted(*more):
        overrides = [*provider.overrides("store"), "export=false", "adaptive=true", *more]
        return harness.extract("texts.jsonl", schema="columns.yaml", overrides=overrides, output="out")

    check(extracted(), {at: INVOICES[at].right() for at in range(5, 10)})
    bought = provider.samples
    run = extracted("limit=1")
    assert values(run, 0)["Vendor"] == INVOICES[0].vendor and provider.samples == bought
    assert run.summary.usage.reused.samples == 6
    assert "5 without all samples" in said(extracted("limit=1", "seed=1")) and provider.samples == bought + 6


def test_documents_in_parts_are_neither_learnt_from_nor_taught():
    def answers(own, in_parts):
        samples = sampled(lambda model: {"Invoice": [own.fields(model)]})
        parts = [[0, own.text.index("Town")]], [[own.text.index("Town"), len(own.text)]]
        return [sample | {"part": part} for part in parts for sample in samples] if in_parts else samples

    run_again = job([(own.text, answers(own, at in (5, 6))) for at, own in enumerate(INVOICES)])
    check(run_again(), FIVE | {5: INVOICES[5].right()})
    run = run_again()
    assert "1 read in parts" in said(run) and "not taught: 2" in said(run)
    assert [values(run, at)["Vendor"].endswith("Ltd") for at in (6, 7)] == [True, False]


def test_workers_and_a_sweeps_other_jobs_change_nothing(monkeypatch):
    run_again = invoices()
    untaught = run_again().tables
    check(harness.Run("out"), FIVE)
    alone = (run_again("workers=1").folder / "predictions.jsonl").read_bytes()
    monkeypatch.setattr(batches, "_CASES", 3)
    monkeypatch.setattr(batches, "_WORTH_FORKING", 0)
    monkeypatch.setattr(batches, "usable_workers", lambda wanted: wanted)
    run = run_again("workers=2")
    assert (run.folder / "predictions.jsonl").read_bytes() == alone and "14, in 7 documents" in said(run)
    Path("sweep/0").mkdir(parents=True)
    shutil.copy("out/corrections.jsonl", "sweep/0")
    overrides = [*recorded(answers_of(INVOICES), SCHEMA), "selector=consensus", "export=false", "logger=none"]
    cli("-m", *overrides, "selector.discount=0.6,0.5", "hydra.sweep.dir=sweep")
    assert harness.Run("sweep/0").tables == run.tables and harness.Run("sweep/1").tables == untaught


def test_a_column_that_the_checks_lack_is_left_as_it_is():
    check(invoices()(), FIVE)
    run_again = invoices(SCHEMA.replace("Order: text", "Order: text, Town: text"))
    run = run_again()
    assert values(run, 9) == {c: v for _, c, v in INVOICES[9].right(Town="Hull")[0].cells}
    assert "Too new to learn about, and left as they are: Invoice.Town. Check 5 more" in said(run)


def test_a_value_that_teaching_removes_stays_visible():
    run_again = invoices()
    check(run_again(), {at: INVOICES[at].right(Order="") for at in range(11)})
    taught = list(run_again().predictions())[11]
    ((table, blank),) = taught.disputed
    assert "Order" not in [finding.column for finding in taught.tables[0].cells] and taught.taught == 3
    assert (table, blank.value, blank.flags[0]) == ("Invoice", "PO-7011", "taught: PO-7011 was removed")


def test_a_value_that_is_respelt_keeps_its_passage_and_its_risk():
    answers = [
        (f"{own.text}\nTerm: 30", [json.dumps({"Bill": [{"Term": "30"}]})] * 2) for own in INVOICES[:7]
    ]
    run_again = job(answers, "tables:\n  Bill: {columns: {Term: text}}")
    before = own_cells(first := run_again(), 6)["Term"]
    check(first, {at: one_row("Bill", {"Term": "30 working days"}) for at in range(6)})
    after = own_cells(run_again(), 6)["Term"]
    assert (after.value, after.flags) == ("30 working days", ("taught: it was 30",))
    assert (after.mention, after.passage, after.risk) == (before.mention, before.passage, before.risk)


def test_a_lesson_that_no_held_out_document_bears_out_is_not_applied():
    """Each check has a spelling of its own, which a fit on all of them could learn by heart."""
    run_again = invoices()
    first, odd = run_again(), {at: f"{INVOICES[at].vendor} LTD".replace("w", "W", 1) for at in range(5)}
    check(first, {at: INVOICES[at].right(Vendor=odd[at], Total=INVOICES[at].net) for at in range(5)})
    assert "That is no gain" in said(run := run_again()) and not run.summary.taught


def test_a_column_that_did_not_gain_keeps_the_runs_own_values():
    """`mbr` takes a whole sample, here with an order that the others outvote."""
    last = INVOICES[6].fields("careful")
    pool = [last | {"Order": "PO-1"}, last | {"Total": "EUR 2"}, last | {"Vendor": "Other"}]
    samples = [{"model": "careful", "response": json.dumps({"Invoice": [own]})} for own in pool]
    run_again = job([*answers_of(INVOICES[:6]), (INVOICES[6].text, samples)])
    check(run_again("selector=mbr"), FIVE)
    taught = values(run_again("selector=mbr"), 6)
    assert (taught["Vendor"], taught["Order"]) == (INVOICES[6].vendor, "PO-1")


def test_a_correction_outlasts_teaching():
    run_again = invoices()
    check(run_again(), FIVE)
    edit(harness.Run("out"), 9, SetCell("Invoice", 0, "Total", ("EUR 1",)))
    shown = list(run_again().predictions())[9]
    assert [finding.value for finding in shown.tables[0].cells][:2] == [INVOICES[9].vendor, "EUR 1"]
    assert not shown.conflicts


def test_a_column_is_mended_in_rows_that_are_renamed_too_and_a_taught_answer_can_be_checked():
    def bill(own):
        def answer(model):
            return {"Lines": [{"Item": f"{own.vendor} Ltd", "Amount": own.fields(model)["Total"]}]}

        return own.text, sampled(answer)

    run_again = job(list(map(bill, INVOICES[:8])), "tables:\n  Lines: {key: Item, columns: {Amount: money}}")
    right = [[matrix(f"Item,Amount; {own.vendor},{own.total}", "Lines")] for own in INVOICES]
    check(run_again(), dict(enumerate(right[:5])))
    run = run_again()
    assert run.tables["7"] == right[7]
    edit(run, 7, Check())
    edit(run, 6, SetCell("Lines", 0, "Amount", ("EUR 1",)))
    for later in (("teach=false",), ()):
        *_, corrected_one, checked_one = (run := run_again(*later)).predictions()
        assert run.tables["7"] == right[7] and checked_one.checked and not checked_one.conflicts
        assert later == () or [conflict.new for conflict in corrected_one.conflicts] == [("EUR 1",)]
    assert corrected_one.tables[0].cells[0].value == "EUR 1" and not corrected_one.conflicts


def test_a_row_that_teaching_would_remove_stays_where_a_user_has_corrected_it():
    def bill(own):
        rows = [{"Item": own.vendor, "Amount": own.net}, {"Item": "Subtotal", "Amount": own.total}]
        return f"{own.vendor} {own.net}\nSubtotal {own.total}", sampled(lambda model: {"Lines": rows})

    schema = "tables:\n  Lines: {key: Item, columns: {Amount: money}}"
    run_again = job([bill(Invoice(number)) for number in range(14)], schema)
    first = run_again()
    for key in range(12):
        edit(first, key, RemoveRow("Lines", 1), Check())
    edit(first, 12, SetCell("Lines", 1, "Amount", ("EUR 1",)))
    *_, kept, taught = run_again().predictions()
    assert kept.tables[0].cells[1].value == "EUR 1" and not (kept.conflicts or kept.taught)
    ((_, blank),) = taught.disputed
    assert len(taught.tables[0].rows) == 1 and (blank.row, blank.at) == ("Subtotal", None)
    assert blank.flags[0] == f"taught: {Invoice(13).total} was removed"
    edit(harness.Run("out"), 13, Check())
    *_, checked_as_taught = run_again().predictions()
    assert len(checked_as_taught.tables[0].rows) == 1 and not checked_as_taught.conflicts


ORDERS = """
tables:
  Orders: {key: Buyer, columns: {Total: integer, Tags: {type: text, many: true}}}
  Lines: {rows: many, parent: Orders, columns: {Item: text, Amount: integer}}
checks:
  - {range: Lines.Amount, max: 1000}
"""


def orders(number):
    buyers = [f"{Invoice(number + shift).vendor} Ltd" for shift in (0, 30)]
    amounts = [100 * (number + 1), 5 + number]

    def answer(model):
        return {
            "Orders": [
                {
                    "Buyer": buyer,
                    "Total": 2 * amount,
                    "Tags": ["red", "red"],
                    "Lines": [{"Item": "bolt (steel)", "Amount": amount + (model == "hasty")}] * 2,
                }
                for buyer, amount in zip(buyers, amounts, strict=True)
            ]
        }

    lines = (
        f"{b}, total {2 * a}, red, red\nbolt (steel) {a}\nbolt (steel) {a}"
        for b, a in zip(buyers, amounts, strict=True)
    )
    return "\n".join(lines), sampled(answer)


def test_child_rows_lists_and_checks_are_as_they_are_untaught():
    run_again = job(list(map(orders, range(12))), ORDERS)
    first = run_again()
    for key in range(6):
        amounts = [100 * (key + 1)] * 2 + [5 + key] * 2
        edits = [SetCell("Lines", at, "Amount", (str(amount),)) for at, amount in enumerate(amounts)]
        edit(first, key, *edits, *(SetCell("Lines", at, "Item", ("bolt",)) for at in range(4)), Check())
    before = list(first.predictions())[11]
    taught = list(run_again().predictions())[11]
    buyers, lines = before.tables[0].rows, taught.tables[1]
    assert taught.tables[0] == before.tables[0] and lines.parents == (0, 0, 1, 1)
    assert [[f.value for f in row] for row in lines.by_row()[1:3]] == [
        ["bolt", "1200", buyers[0]],
        ["bolt", "16", buyers[1]],
    ]
    assert all(finding.passage for finding in lines.cells) and "failed check" in taught.reason
    assert [finding.risk >= 0.9 for finding in lines.cells if finding.column == "Amount"] == [
        True,
        True,
        False,
        False,
    ]


def game(number, suffix=""):
    home, away = Invoice(number).vendor, Invoice(number + 50).vendor
    return matrix(f",Wins; {home}{suffix},{10 + number}; {away}{suffix},{40 + number}", "Team")


@pytest.mark.parametrize("selector", ["mbr", "first"])
def test_without_a_schema_rows_are_respelt_and_a_correction_keeps_its_row(selector):
    texts = [" ".join(f"{row} has {wins} wins." for row, _, wins in game(n, " FC").cells) for n in range(9)]
    run_again = job([(text, [str(game(n, " FC"))] * 3) for n, text in enumerate(texts)], None)
    first = run_again(f"selector={selector}")
    check(first, {number: [game(number)] for number in range(5)})
    edit(first, 8, SetCell("Team", 1, "Wins", ("1",)))
    run = run_again(f"selector={selector}")
    assert run.tables["7"] == [game(7)]
    assert own_cells(run, 7)["Wins"].flags == (f"taught: its row was {game(7, ' FC').rows[1]}",)
    last = list(run.predictions())[8]
    assert [finding.value for finding in last.tables[0].cells] == ["18", "1"] and not last.conflicts
