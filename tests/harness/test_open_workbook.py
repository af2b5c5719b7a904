"""A workbook that stays open, and is saved again after its edits were taken up."""

import shutil

from harness.corrections.edits import SetCell
from harness.corrections.ledger import Ledger, corrected
from harness.views.workbook.taking_up import take_up
from tests.support.workbooks import BOOK, Job, edited, invoice

ORDERS = """
tables:
  Orders: {key: Number, columns: {Site: text}}
  Lines: {rows: many, parent: Orders, columns: {Item: text, Pieces: integer}}
"""
ORDER = (
    "A1 York: Desk 1",
    {"Orders": [{"Number": "A1", "Site": "York", "Lines": [{"Item": "Desk", "Pieces": "1"}]}]},
)


def saver():
    shutil.copy(BOOK, "open.xlsx")

    def save(edit):
        with edited("open.xlsx", "open.xlsx") as book:
            edit(book)
        shutil.copy("open.xlsx", BOOK)
        return "\n".join(take_up(BOOK.parent))

    return save


def test_an_added_row_that_is_reworked_stays_one_row():
    job, save = Job(), saver()
    save(lambda book: book["Lines"].add(id="0", Item="Tip", Quantity=1))
    assert "added rows changed: 1" in save(lambda book: book["Lines"].set(0, 3, Amount=5))
    ledger = Ledger.of(job.result)
    ledger.record(*next(corrected(job.result, ledger)), [SetCell("Lines", 3, "Quantity", ("2",))])
    job.run()
    assert "lacks" not in save(lambda book: book["Lines"].set(0, 3, Item="Tips"))
    save(lambda book: book["Lines"].add(id="0", Item="Toll", Quantity=1, Amount=5))
    job.run()
    assert job.lines("Lines", 0)[3:] == [["Tips", "2", "5"], ["Toll", "1", "5"]]


def test_a_failed_documents_one_row_is_reworked_too():
    job, save = Job([invoice(0), ("Torn page", "Sorry")]), saver()
    save(lambda book: book["Invoice"].add(id="1", Number="7", Paid="yes", Rate="5%"))
    save(lambda book: book["Invoice"].set(1, Paid=None, Total="$3"))
    job.run()
    assert job.lines("Invoice", 1, 5) == [["7", "", "$3", "5%", ""]]


def test_rows_keep_a_parent_that_an_earlier_save_added():
    def line(book, order, item):
        book["Lines"].add(id="0", Item=item, Pieces=2, **{"Orders row": order})

    job, save = Job([ORDER], ORDERS), saver()
    save(lambda book: (book["Orders"].add(id="0", Number="B2", Site="Hull"), line(book, "B2", "Lamp")))
    save(lambda book: (book["Orders"].add(id="0", Number="C3"), line(book, "B2", "Lamp")))
    save(lambda book: (book["Orders"].sort("Number"), line(book, "C3", "Ink")))
    save(lambda book: book["Lines"].set(0, 3, **{"Orders row": "A1"}))
    job.run()
    assert [line[:2] for line in job.lines("Lines", 0)] == [
        ["A1", "Desk"],
        ["B2", "Lamp"],
        ["B2", "Lamp"],
        ["A1", "Ink"],
    ]
    assert [line[0] for line in job.lines("Orders", 0)] == ["A1", "B2", "C3"]


def test_an_edit_that_it_lacks_stays_and_is_named_even_if_the_old_value_is_ticked():
    job, save = Job(), saver()
    save(lambda book: (book["Lines"].set(0, Amount=1), book["Lines"].add(id="1", Item="Tip")))
    told = save(lambda book: (book["Lines"].set(0, Amount=15, checked="x"), book["Lines"].remove(1, 3)))
    assert "lacks them, in: 0 (Lines: Amount); 1 (Lines: a row added)" in told
    job.run()
    assert job.lines("Lines", 0)[0][2] == "1" and job.lines("Lines", 1)[3][0] == "Tip"
