"""Readings in which a correction could land on the wrong row, and must not."""

from pathlib import Path

import pytest

from harness.corrections.edits import RemoveRow, SetCell
from harness.corrections.grouping import Earlier, Grouping, Present
from harness.corrections.ledger import Ledger
from harness.corrections.matching import match
from harness.corrections.sameness import Text
from strategies.evidence.grounding import Grounding
from strategies.task import Example
from tests.support.correcting import lines
from tests.support.rereading import prediction

TO_130 = SetCell("Lines", 0, "Amount", ("130",))
CASES = {
    "one of two copies is gone": ("Bed 1 120; Bed 1 135", "Bed 1 120; Bed 1 120", TO_130, "Bed 1 120"),
    "a copy has come": ("Bed 1 120; Bed 1 135", "Bed 1 120; Cab 2 9", TO_130, "Bed 1 120; Bed 1 120"),
    "what they share is on two lines": ("Bed 1 130; Bed 1 70", "Bed 1 131", TO_130, "Bed 1 71"),
    "the row it was mistaken for is there": (
        "Bed 1 130; Bed 1 120; Cab 2 9",
        "Bed 1 120",
        TO_130,
        "Bed 1 120; Cab 2 9",
    ),
    "both readings are there": ("Bed 1 130; Bed 1 130", "Bed 1 120", TO_130, "Bed 1 120; Bed 1 130"),
    "the copy that stayed was misread": (
        "Bed 1 120",
        "Bed 1 120; Beds 1 121",
        RemoveRow("Lines", 0),
        "Bed 1 120",
    ),
}


def answer(text):
    return prediction(0, [(None, tuple(row.split())) for row in text.split("; ")], False)


@pytest.mark.parametrize("case", CASES)
def test_it_is_a_conflict_that_names_the_rows_it_may_be_for(case):
    text, first, edit, second = CASES[case]
    ledger, example = Ledger(Path()), Example(0, text.replace("; ", "\n"))
    ledger.record(example, answer(first), [edit])
    shown = ledger.applied(example, answer(second))
    (conflict,) = shown.conflicts
    assert lines(shown) == lines(answer(second)) and 0 in conflict.candidates


def matched(earlier, present, text=""):
    return match(Grouping(earlier, present, ["Item"], Text(Grounding(text)), False)).sure


def test_copies_are_told_apart_by_a_new_column_or_by_their_children():
    bed = {"Item": ("Bed",)}
    days = [Present(bed | {"Day": (day,)}) for day in ("Tuesday", "Monday")]
    assert matched([Earlier(bed, bed)] * 2, days, "Bed on Monday\nBed on Tuesday") == {0: 1, 1: 0}
    parents = [Earlier(bed, bed, family=frozenset(family)) for family in ("ab", "cd")]
    assert matched(parents, [Present(bed, frozenset(family)) for family in ("ce", "ab")]) == {0: 1, 1: 0}
    assert matched(parents, [Present(bed, frozenset(family)) for family in ("x", "y")]) == {}
