"""What a typed value gets from its cell and from the text."""

from harness.corrections.edits import AddRow, SetCell
from tests.support.correcting import Folder, answer


def test_a_typed_value_is_marked_on_its_own_rows_line():
    text = "Hotel night 120\nTaxi 30\nHotel night 30\nBus 120"
    folder = Folder(answer([("Hotel night", "120"), ("Bus", "12")]), text=text)
    shown = folder.edit(
        SetCell("Lines", 1, "Amount", ("120",)),
        AddRow("Lines", "", {"Item": ("Hotel night",), "Amount": ("30",)}),
    )
    passages = [text[slice(*cell.passage)].strip() for cell in shown.tables[-1].cells if cell.origin]
    assert passages == ["Bus 120", "Hotel night 30", "Hotel night 30"]


def test_a_typed_amount_keeps_its_currency_unless_it_names_another():
    folder = Folder(answer([], Total="€400"), text="Total €400")
    for typed, stored in (("12.5", "EUR 12.5"), ("-5", "EUR -5"), ("GBP 7", "GBP 7")):
        assert folder.edit(SetCell("Invoice", 0, "Total", (typed,))).tables[0].cells[0].value == stored
