"""What a user can do to a document's tables, and what becomes of it in later runs."""

import json

import pytest

import harness
from harness.corrections import arranging
from harness.corrections.applying import TEXT_CHANGED
from harness.corrections.edits import AddRow, Check, Confirm, RemoveRow, RenameRow, SetCell, Settle, Uncheck
from harness.corrections.state import cells_to_check, state_of
from tests.support.correcting import BILL, LINES, TEXT, Folder, answer, lines, reasons

TAXI, NIGHT, DEARER = LINES[:3]
WITH_DAY = BILL.replace("Amount: number", "Amount: number, Day: text")
TEAMS = "tables: {Teams: {key: Team, columns: {Wins: integer, Losses: integer}}}"
GAME = "The Atlanta Hawks (46 - 12) beat the Orlando Magic (19 - 41). The Nets have 7 wins."
ORDERS = """
tables:
  Orders: {rows: many, columns: {Buyer: text}}
  Items: {parent: Orders, rows: many, columns: {Thing: text, Count: integer}}
"""


def teams(*rows):
    return json.dumps({"Teams": [dict(zip(("Team", "Wins", "Losses"), row, strict=True)) for row in rows]})


def orders(*rows):
    def items(own):
        return [{"Thing": thing, "Count": count} for thing, count in own]

    return json.dumps({"Orders": [{"Buyer": buyer, "Items": items(own)} for buyer, *own in rows]})


def test_each_kind_of_edit_is_marked_and_can_be_undone():
    folder = Folder(answer([("Taxi", "3"), NIGHT, ("Total", "400")], Total="400", Parties=["Ada", "Cy"]))
    own = folder.shown
    folder.edit(SetCell("Lines", 0, "Amount", ("30.00",)), Confirm("Lines", 1, "Item"), RemoveRow("Lines", 2))
    folder.edit(AddRow("Lines", cells={"Item": ("Hotel night",), "Amount": ("130",)}))
    folder.edit(SetCell("Invoice", 0, "Parties", ("Ada\nBo",)), SetCell("Invoice", 0, "Total", ()))
    shown = folder.edit(Confirm("Invoice", 0, "Paid"))
    assert lines(shown) == [("Taxi", "30*"), ("Hotel night!", "120"), ("Hotel night*", "130*")]
    assert lines(shown, "Invoice") == [("Ada*", "Bo*")]
    amount = shown.tables[1].cells[1]
    assert (amount.was, amount.risk, TEXT[slice(*amount.passage)]) == ("3", 0, "Taxi 30\n")
    blanks = [(blank.column, blank.origin, blank.was) for _, blank in shown.blanks]
    assert blanks == [("Total", "corrected", "400"), ("Paid", "confirmed", None)]
    assert shown.removed == [("Lines", "Total, 400")]
    assert shown.own == own and folder.ledger.applied(folder.example, shown) == shown
    for action in reversed(folder.ledger.actions()):
        folder.ledger.undo(action.id)
    assert folder.shown == own


def test_a_value_is_read_by_its_type_and_one_that_does_not_fit_is_never_mangled():
    folder = Folder(answer(LINES))
    shown = folder.edit(SetCell("Invoice", None, "Paid", (" 3 May 2024",)))
    assert lines(shown, "Invoice") == [("2024-05-03*",)]
    refused = {
        "'01/02/2024' is not a clear date": SetCell("Invoice", 0, "Paid", ("01/02/2024",)),
        "holds one value": SetCell("Lines", 0, "Amount", ("1", "2")),
        "holds 30 by now": SetCell("Lines", 0, "Amount", ("1",), old=("3",)),
        "no column 'Price'": SetCell("Lines", 0, "Price", ("1",)),
        "no such row": RemoveRow("Lines", -1),
        "no table": AddRow("Other", "x"),
        "have no names": RenameRow("Lines", 0, "x"),
        "needs a name or a value": AddRow("Lines", cells={"Item": (" ",)}),
        "at most 32,767": SetCell("Lines", 0, "Item", ("x" * 40_000,)),
        "broken character": SetCell("Lines", 0, "Item", ("\ud83d",)),
    }
    for message, edit in refused.items():
        with pytest.raises(harness.InputError, match=message):
            folder.edit(Confirm("Lines", 1, "Item"), edit)
    assert folder.shown == shown
    shown = folder.edit(SetCell("Lines", 0, "Amount", ("thirty-ish",)), source="workbook")
    assert lines(shown)[0] == ("Taxi", "thirty-ish*") and state_of(shown) == "unsure"
    assert "not a clear number" in shown.reason


def test_a_correction_follows_its_night_among_three_that_are_alike():
    folder = Folder(answer([TAXI, NIGHT, NIGHT, NIGHT]))
    folder.edit(SetCell("Lines", 2, "Amount", ("130",)))
    shown = folder.rerun(answer([NIGHT, NIGHT, NIGHT, TAXI]))
    assert lines(shown) == [NIGHT, ("Hotel night", "130*"), NIGHT, TAXI]
    shown = folder.rerun(answer([DEARER, NIGHT, TAXI, NIGHT]))
    assert lines(shown) == [("Hotel night", "130!"), NIGHT, TAXI, NIGHT]
    shown = folder.rerun(answer([TAXI, NIGHT, NIGHT]))
    assert lines(shown) == [TAXI, NIGHT, NIGHT] and state_of(shown) == "conflict"
    (conflict,) = shown.conflicts
    assert (conflict.row, conflict.old, conflict.new) == ("Hotel night, 120", ("120",), ("130",))
    assert (conflict.reason, conflict.candidates) == (arranging.ROW_UNSURE, (1, 2))
    with pytest.raises(harness.InputError, match="choose the row"):
        folder.edit(Settle(conflict.id, keep=True))
    shown = folder.edit(Settle(conflict.id, keep=True, at=2))
    assert lines(shown) == [TAXI, NIGHT, ("Hotel night", "130*")] and not shown.conflicts
    folder.ledger.undo(folder.last)
    assert folder.shown.conflicts == [conflict]
    assert not folder.edit(Settle(conflict.id)).conflicts


def test_an_added_row_is_not_doubled_and_a_removed_one_stays_out():
    folder = Folder(answer([TAXI, NIGHT, DEARER, ("Total", "400")]))
    folder.edit(RemoveRow("Lines", 3), AddRow("Lines", cells={"Item": ("Hotel night",), "Amount": ("120",)}))
    shown = folder.rerun(answer(LINES))
    assert lines(shown) == [TAXI, NIGHT, DEARER, ("Hotel night!", "120!")] and not shown.conflicts
    folder.edit(RemoveRow("Lines", 0), AddRow("Lines", cells={"Item": ("Taxi",), "Amount": ("30",)}))
    assert sorted(lines(folder.rerun(answer(LINES[::-1]))))[-2:] == [
        ("Hotel night!", "120!"),
        ("Taxi!", "30!"),
    ]
    folder.ledger.undo(folder.last)
    shown = folder.rerun(answer([("Grand total", "400"), TAXI, DEARER, NIGHT]))
    assert lines(shown) == [TAXI, DEARER, NIGHT, ("Hotel night*", "120*")] and not shown.conflicts


def test_a_named_row_keeps_its_correction_when_it_is_respelt_or_has_a_third_value():
    folder = Folder(
        teams(("Hawks", "64", "12"), ("Orlando", "19", "41"), ("Nets", "7", None)), text=GAME, schema=TEAMS
    )
    folder.edit(
        SetCell("Teams", 0, "Wins", ("46",)), RenameRow("Teams", 1, "Magic"), Confirm("Teams", 2, "Wins")
    )
    shown = folder.rerun(teams(("Orlando Magic", "19", "41"), ("Hawks", "7", "12")))
    assert lines(shown, "Teams") == [("Magic", "19", "41"), ("Hawks", "46*", "12")]
    assert shown.tables[0].cells[2].was == "7" and shown.names[0][1].was == "Orlando Magic"
    assert reasons(shown) == [arranging.ROW_GONE]
    shown = folder.rerun(teams(("Atlanta Hawks", "46", "12"), ("Nets", "7", None)))
    assert lines(shown, "Teams") == [("Atlanta Hawks", "46!", "12"), ("Nets", "7!")]


def test_a_changed_text_and_a_missing_column_are_conflicts_until_they_are_back():
    folder = Folder(answer(LINES, Total="40"))
    folder.edit(SetCell("Invoice", 0, "Total", ("400",)), SetCell("Lines", 0, "Item", ("Cab",)), Check())
    folder.text = TEXT.replace("\n", " \r\n")
    assert state_of(folder.rerun(answer(LINES, Total="40"))) == "checked"
    folder.text = TEXT.replace("400", "410")
    shown = folder.rerun(answer(LINES, Total="41"))
    assert reasons(shown) == [TEXT_CHANGED] * 3 and lines(shown) == LINES and not shown.checked
    assert not folder.ledger.labels()["0"].is_for(folder.example)
    total, item, check = shown.conflicts
    shown = folder.edit(Settle(total.id), Settle(item.id, True, *item.candidates), Settle(check.id, True))
    assert lines(shown)[0] == ("Cab*", "30!") and state_of(shown) == "checked"
    folder.schema = BILL.replace("Item", "Service")
    shown = folder.rerun(answer(LINES).replace("Item", "Service"))
    assert reasons(shown) == [arranging.COLUMN_GONE]
    shown = folder.edit(Settle(shown.conflicts[0].id, True, 0, "Service"))
    assert lines(shown)[0] == ("Cab*", "30!") and not shown.conflicts
    folder.schema = BILL.split("  Lines")[0]
    assert reasons(folder.rerun(answer([], Total="410"))) == [arranging.TABLE_GONE]


def test_a_checked_document_stays_as_checked_and_a_new_column_is_left_to_check():
    folder = Folder(answer([TAXI, NIGHT, NIGHT]))
    folder.edit(AddRow("Lines", cells={"Item": ("Hotel night",), "Amount": ("130",)}), Check())
    label = folder.ledger.labels()["0"]
    assert [(rows.name, len(rows.rows), len(rows.columns)) for rows in label.tables] == [
        ("Invoice", 0, 3),
        ("Lines", 4, 2),
    ]
    shown = folder.rerun(answer([("Total", "400"), DEARER, ("Taxi", "3")], Total="4"))
    assert [line[1] for line in lines(shown)] == ["30*", "120*", "120*", "130!"]
    assert state_of(shown) == "checked" and lines(shown, "Invoice") == [()] and not cells_to_check(shown)
    folder.schema = WITH_DAY
    shown = folder.rerun(answer([(*DEARER, "Tue"), (*TAXI, "Mon")]))
    assert [line[2:] for line in lines(shown)] == [("Mon",), (), (), ("Tue",)]
    assert not shown.checked and [(own.at, own.column) for _, own in shown.disputed] == [
        (1, "Day"),
        (2, "Day"),
    ]
    assert folder.ledger.labels()["0"] == label and shown.since_check == ["Day"]
    shown = folder.edit(SetCell("Lines", 0, "Amount", ("31",)), RemoveRow("Lines", 1), Check())
    assert shown.checked and folder.ledger.labels()["0"].tables[1].table.lines()[1:3] == [
        ["", "Taxi", "31", "Mon"],
        ["", *NIGHT, ""],
    ]
    assert not folder.edit(Uncheck()).checked and not folder.ledger.labels()


def test_a_check_falls_with_an_edit_that_it_vouched_for():
    folder = Folder(answer(LINES))
    folder.edit(SetCell("Lines", 0, "Amount", ("31",)))
    edit = folder.last
    folder.edit(Check())
    folder.ledger.undo(edit)
    assert lines(folder.shown) == LINES and not folder.ledger.labels()


def test_a_later_edit_to_a_row_outlasts_the_undoing_of_the_first():
    folder = Folder(answer(LINES))
    folder.edit(SetCell("Lines", 0, "Amount", ("31",)))
    first = folder.last
    folder.edit(SetCell("Lines", 0, "Item", ("Cab",)))
    folder.ledger.undo(first)
    assert lines(folder.shown)[0] == ("Cab*", "30")


def test_disputed_blanks_and_rows_that_were_left_out_are_taken_up_or_dismissed():
    few = answer([TAXI, NIGHT, DEARER, ("Lunch", "9")], Total="400", Paid="2024-01-02")
    folder = Folder(few, few, *[answer([TAXI, NIGHT], Total="400")] * 4)
    assert [blank.value for _, blank in folder.shown.disputed] == ["2024-01-02", *DEARER, "Lunch", "9"]
    folder.edit(Confirm("Invoice", 0, "Paid"), Confirm("Lines", None, "Item", offered="Lunch"))
    shown = folder.edit(SetCell("Lines", None, "Amount", ("130",), offered="130"))
    assert [(blank.at, blank.value) for _, blank in shown.disputed] == [(2, "Hotel night")]
    shown = folder.edit(SetCell("Lines", 2, "Item", ("Hotel night",)))
    assert lines(shown)[2] == ("Hotel night*", "130*") and state_of(shown) == "ok"
    assert shown.tables[1].cells[-1].support == pytest.approx(1 / 3)


def test_a_failed_document_is_filled_in_by_hand():
    folder = Folder("I cannot read this.", overrides=["generator.check_texts=false"])
    assert state_of(folder.shown) == "failed"
    shown = folder.edit(
        SetCell("Invoice", None, "Total", ("400",)), AddRow("Lines", cells={"Item": ("Taxi",)})
    )
    assert state_of(shown) == "unsure" and shown.own.status == "failed"
    shown = folder.rerun(answer(LINES, Total="400"))
    assert lines(shown) == [("Taxi!", "30"), *LINES[1:]] and lines(shown, "Invoice") == [("400!",)]


def test_children_go_with_their_parents():
    text = "Ada ordered:\n2 pens\n1 ink\nBo ordered:\n2 pens\nCy ordered:\n5 pads"
    ada, bo = ("Ada", ("pens", "2"), ("ink", "1")), ("Bob", ("pens", "2"))
    folder = Folder(orders(ada, bo, ("Dee", ("pads", "5"))), text=text, schema=ORDERS)
    folder.edit(SetCell("Orders", 1, "Buyer", ("Bo",)), Confirm("Items", 2, "Count"), RemoveRow("Orders", 2))
    folder.edit(
        AddRow("Orders", cells={"Buyer": ("Cy",)}), AddRow("Items", cells={"Thing": ("pads",)}, parent=2)
    )
    with pytest.raises(harness.InputError, match="name the row of Orders"):
        folder.edit(AddRow("Items", cells={"Thing": ("x",)}))
    shown = folder.edit(SetCell("Items", 1, "Orders row", ("Bo",)))
    assert lines(shown, "Items") == [
        ("pens", "2", "Ada"),
        ("ink", "1", "Bo*"),
        ("pens", "2!", "Bo"),
        ("pads*", "Cy*"),
    ]
    assert shown.tables[1].parents == (0, 1, 1, 2)
    shown = folder.rerun(orders(("Cy", ("pads", "5")), bo, ada))
    assert lines(shown, "Items") == [
        ("pads!", "5", "Cy!"),
        ("pens", "2!", "Bo"),
        ("pens", "2", "Ada"),
        ("ink", "1", "Bo*"),
    ]
    assert not shown.conflicts
    folder.edit(Check())
    _, items = folder.ledger.labels()["0"].tables
    assert items.parents == (0, 1, 2, 1) and items.table.cells[2] == ("", "Orders row", "Cy")


def test_a_schemas_checks_speak_of_the_corrected_values():
    schema = f"{BILL}checks:\n  - {{sum: Lines.Amount, equals: Invoice.Total}}\n"
    schema += "  - {required: Invoice.Paid}\n"
    folder = Folder(answer([TAXI, NIGHT, NIGHT, NIGHT], Total="400"), schema=schema)
    assert "must add up" in folder.shown.reason and len(cells_to_check(folder.shown)) > 5
    shown = folder.edit(SetCell("Lines", 2, "Amount", ("130",)))
    assert shown.reason == "failed check: Invoice.Paid must have a value"
    assert [cell.finding.column for cell in cells_to_check(shown) if cell.finding.risk >= 0.9] == ["Paid"]
    shown = folder.edit(SetCell("Invoice", 0, "Paid", ("2024-01-02",)))
    assert (shown.status, shown.reason, shown.disputed) == ("ok", None, [])
    shown = folder.edit(SetCell("Lines", 0, "Amount", ("31",)))
    assert shown.status == "unsure" and shown.tables[0].cells[0].flags[0].endswith("but is 1 more")
    assert "is 10 less" in shown.own.tables[0].cells[0].flags[0]


def test_without_a_schema_tables_and_columns_may_be_respelt_or_new():
    first = "Team:\n| | Wins | Home town |\n| Hawks | 64 | Rome |\n| Magic | 19 | |"
    folder = Folder(first, text=GAME, schema=None)
    folder.edit(SetCell("Team", 0, "Wins", ("46",)), SetCell("Team", 0, "Home town", ("Atlanta",)))
    folder.edit(SetCell("Team", 1, "Losses", ("41",)), AddRow("Others", "Nets", {"Wins": ("7",)}))
    shown = folder.rerun("Clubs:\n| | wins | home_town |\n| Magic | 19 | |\n| Hawks | 6 | Rome |")
    assert lines(shown, "Clubs") == [("Magic", "19", "41*"), ("Hawks", "46*", "Atlanta*")]
    assert lines(shown, "Others") == [("Nets", "7*")] and not shown.conflicts
    checked = folder.edit(Check())
    shown = folder.rerun(
        "Clubs:\n| | wins | Coach |\n| Hawks | 46 | Lee |\n\nPlayer:\n| | Points |\n| Al | 3 |"
    )
    assert [own.table.cells for own in shown.tables] == [own.table.cells for own in checked.tables]
    assert state_of(shown) == "checked"


def test_a_records_attributes_are_its_rows():
    text, overrides = "Aroma is a pub by the river.", ["+dataset.kind=record"]
    folder = Folder(
        "| Name | Aroma |\n| Eat type | bar |\n| Food | Thai |", text=text, schema=None, overrides=overrides
    )
    name = folder.shown.tables[0].name
    folder.edit(SetCell(name, 1, "", ("pub",)), RemoveRow(name, 2), AddRow(name, "Area", {"": ("river",)}))
    shown = folder.rerun("| area | riverside |\n| food | Greek |\n| eat_type | cafe |\n| Name | Aroma |")
    assert lines(shown, name) == [("Area", "river*"), ("eat_type", "pub*"), ("Name", "Aroma")]
    assert not shown.conflicts
    shown = folder.rerun("| Name | Aroma |\n| Near | pub |")
    assert ("Near", "pub") in lines(shown, name) and reasons(shown) == [arranging.ROW_UNSURE]


def test_an_edit_in_an_older_view_finds_its_row_or_is_a_conflict():
    folder = Folder(answer(LINES))
    older = folder.shown
    folder.edit(RemoveRow("Lines", 0))
    folder.ledger.record(
        folder.example, older, [SetCell("Lines", 2, "Item", ("Suite",)), Confirm("Lines", 0, "Item")]
    )
    assert lines(folder.shown) == [NIGHT, ("Suite*", "130"), NIGHT]
    assert reasons(folder.shown) == [arranging.ROW_REMOVED]


def test_ticks_on_what_the_schema_has_dropped_are_no_conflicts():
    folder = Folder(answer(LINES))
    folder.edit(Confirm("Lines", 0, "Amount"), SetCell("Lines", 2, "Amount", ("131",)))
    folder.edit(Confirm("Lines", 2, "Amount"))
    for folder.schema in (BILL.replace(", Amount: number", ""), BILL.split("  Lines")[0]):
        shown = folder.rerun(answer([line[:1] for line in LINES], Total="400"))
        assert [conflict.new for conflict in shown.conflicts] == [("131",)]


def test_a_row_that_was_deleted_and_typed_anew_stays_replaced():
    misread = [TAXI, NIGHT, ("Hotel night", "180")]
    folder = Folder(answer(misread, Total="4"))
    folder.edit(RemoveRow("Lines", 2), AddRow("Lines", cells={"Item": ("Hotel night",), "Amount": ("130",)}))
    for later in (misread, misread[::-1], misread[1:]):
        shown = folder.rerun(answer(later, Total="400"))
        assert not shown.conflicts and [line[1] for line in lines(shown) if "Taxi" not in line] == [
            "120",
            "130*",
        ]
