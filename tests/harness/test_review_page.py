"""The review page in a real browser, on a real server."""

from pathlib import Path

import openpyxl
import pytest

import harness
from harness.corrections.ledger import corrected
from tests.support import files
from tests.support.browser import LAPTOP, MARKUP, PHONE, PageReader, chromium
from tests.support.helpers import sheet_rows, write_lines
from tests.support.review import serving
from tests.support.reviewing import CLEAN, DISPUTED, FAILED, MARKED_UP, Reviewer, invoice, invoices, run_on

SUPPLIER = "Invoice › Supplier"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def watched(page):
    trouble = []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: trouble.append(error))
    # The policy's refusals go to the console, and so does every request that the server refuses.
    page.on("console", lambda line: "Failed to load" in line.text or trouble.append(line.text))
    page.on("dialog", lambda asked: asked.accept() if asked.type == "beforeunload" else trouble.append(asked))
    return page, trouble


@pytest.fixture(scope="module")
def tab(browser):
    return watched(browser.new_page())


def using(tab, width):
    page, trouble = tab
    trouble.clear()
    page.set_viewport_size({"width": width, "height": 760})
    yield Reviewer(page)
    assert not trouble and not page.locator("img[src=x]").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture
def user(tab):
    yield from using(tab, LAPTOP)


@pytest.fixture
def phone(browser):
    with browser.new_page(has_touch=True, is_mobile=True, color_scheme="dark") as page:
        yield from using(watched(page), PHONE)


@pytest.fixture(params=[LAPTOP, PHONE])
def typist(tab, request):
    yield from using(tab, request.param)


@pytest.fixture
def server():
    with serving(run_on(invoices()).folder) as running:
        yield running


def on_disk():
    """By document and column, all values that a user vouches for."""
    found = {}
    for example, prediction in corrected(harness.Run("job")):
        for cell in (cell for table in prediction.tables for cell in table.cells if cell.origin):
            found.setdefault((int(example.id), cell.column), []).append(cell.value)
        for _, blank in prediction.blanks:
            found.setdefault((int(example.id), blank.column), [])
    return found


def test_a_correction_outlasts_an_undo_a_restart_and_a_rerun(typist):
    """By keyboard alone."""
    with serving(run_on(invoices()).folder) as first:
        typist.open(first, q="Fern")
        assert "token" not in typist.page.url and typist.place == ("0", SUPPLIER)
        assert typist.text(".source mark b") == typist.text("[name=takeOffer] b") == "Tern0"
        typist.keys(["1st Tern Ltd"], "Enter", ["a slip"], "Enter")
        assert typist.status == f"Saved in 1: {SUPPLIER} is now “a slip”" and typist.place == ("2", SUPPLIER)
        typist.keys("Control+z")
        assert typist.place == ("1", SUPPLIER) and typist.text(".value b") == "Fern1"
    typist.keys(["Tern, late"], "Enter")
    assert "has stopped" in typist.text("dialog") and typist.status.startswith("Not saved.")
    typist.close_dialog()
    assert (typist.place, typist.typed) == (("1", SUPPLIER), "Tern, late")
    with serving("job", first.port) as second:
        typist.page.goto(second.link)
        typist.page.wait_for_selector(".status:has-text('is back')")
        typist.keys("Enter")
        assert typist.place == ("2", SUPPLIER) and typist.page.url.endswith("#q=Fern")
    rows = sheet_rows(run_on(invoices()), "Invoice")
    assert [row["Supplier"] for row in rows[:3]] == ["1st Tern Ltd", "Tern, late", "Fern2"]


def test_the_same_by_touch_with_the_download(phone, server):
    phone.open(server, q="Fern")
    assert phone.page.evaluate("document.activeElement === document.body")  # or the keyboard would come up
    phone.do("tap", "[name=takeOffer]")
    phone.do("tap", "[name=blank]")
    phone.do("tap", "[name=undo]")
    phone.page.fill("[name=value]", "Tern 1")
    phone.do("tap", "[name=accept]")
    phone.do("tap", ".grid .place:has-text('cash')")
    phone.do("tap", ".offers :text('card')")
    assert on_disk() == {(0, "Supplier"): ["Tern0"], (1, "Supplier"): ["Tern 1"], (2, "Paid"): ["card"]}
    assert min(box["height"] for box in phone.boxes(".buttons button:visible")) >= 44
    with phone.page.expect_download() as download:
        phone.page.tap("[name=download]")
    download.value.save_as("downloaded.xlsx")
    assert {"Tern0", "Tern 1"} <= {
        row[1] for row in openpyxl.load_workbook("downloaded.xlsx")["Invoice"].values
    }


def test_keys_that_outrun_the_server_are_neither_lost_nor_misplaced_nor_shown_as_saved(user, server):
    user.open(server, q="Fern")
    with user.edits_held():
        user.rush(["z"], "Enter", "Space", "Enter", "Delete", "F2", [" Ltd"], "Enter", ["?/ k"], "Enter")
        user.page.wait_for_selector(".status.saving")
        assert user.place == ("1", SUPPLIER) and not on_disk()
    user.keys()
    values = ["z"], ["Tern1"], ["Fern2"], [], ["Fern4 Ltd"], ["?/ k"]
    assert on_disk() == {(number, "Supplier"): value for number, value in enumerate(values)}
    assert user.text(".empty h2") == "Nothing matches." and "6 done" in user.text(".progress")


def test_a_refused_value_calls_off_the_keys_after_it(user, server):
    user.open(server, mode="documents", q="Tern9")
    user.keys("ArrowDown")
    with user.edits_held():
        user.rush(["lots"], "Enter", ["card"], "Enter", ["Cy"])
        user.page.wait_for_selector(".status.saving")
    user.page.wait_for_selector("dialog")
    user.keys(["more"], "Enter", "Space")
    assert "“lots” is not saved" in user.text("dialog") and "“card”, “Cy”" in user.text("dialog")
    user.close_dialog()
    assert (user.place, user.typed, on_disk()) == ((str(CLEAN), "Invoice › Total"), "lots", {})


def test_what_is_typed_stays_with_its_cell(user, server):
    user.open(server, q="Fern")
    user.keys(["Tern"], "PageDown", "Control+Enter")
    for elsewhere in (".entries li:last-child button", ".grid .place:has-text('200')", "nav [name=audit]"):
        user.do("click", elsewhere)
        assert user.place == ("0", SUPPLIER) and user.status.startswith("First save")
    user.keys("Escape", "PageDown")
    assert (user.place, user.typed, on_disk()) == (("1", SUPPLIER), "", {})


def test_it_opens_on_the_states_that_the_report_and_the_workbook_have(user, server):
    user.open(server)
    states = user.texts(".states button:visible")
    in_workbook = [row["status"] for row in sheet_rows(harness.Run("job"), "Status")]
    assert {own.split()[2]: int(own.split()[1]) for own in states} == {
        s: in_workbook.count(s) for s in in_workbook
    }
    risks = [int(text.strip("?! %")) for text in user.texts(".entries .cell")]
    assert len(risks) == 8 and risks == sorted(risks, reverse=True)
    user.do("select_option", "[name=kind]", "disputed")
    assert user.place == (str(DISPUTED), "Invoice › Total") and user.text(".source mark b") == "230"
    marks = user.texts(".grid .cell")
    user.do("goto", f"{Path('job/report.html').resolve().as_uri()}")
    assert user.texts(".states button:visible") == states
    assert user.texts(".found a")[:2] == [str(FAILED), str(DISPUTED)]  # the worst first
    user.do("click", ".states [name=disputed]")
    assert user.texts(".found a") == [str(DISPUTED)] and "! blank or 230" in marks
    assert user.texts(".grid :is(.cell, .name)") == marks
    user.page.click("button.cell.disputed")
    assert "40% of 5 samples" in user.text(".detail") and "Risk " in user.text(".detail")


def test_lists_rows_and_a_failed_document(user, server):
    user.open(server, mode="documents", q="Tern9")
    user.keys(*["ArrowDown"] * 3, ["Cy"], "Enter", "ArrowUp")
    assert user.texts(".value b") == ["Ann", "Bo", "Cy"]
    user.do("click", "[aria-label='Remove Ann']")
    assert user.place[1] == "Lines › Taxi › Item"
    user.keys("Shift+Delete", ["Inn"], "Enter")
    user.do("click", ".states [name=failed]")
    user.keys(["Tern7"], "Enter", ["1,230.50"], "Enter", "Control+i")
    user.keys(["Taxi"], "Tab", ["x"], "Enter")
    user.page.wait_for_selector("dialog.failure")
    user.rush("Escape")
    user.page.wait_for_selector("dialog form")  # with what was typed
    user.keys("Tab", ["30"], "Enter")
    user.page.wait_for_selector(".status:has-text('new row')")
    user.keys("Control+Enter")
    assert on_disk()[CLEAN, "Parties"] == ["Bo", "Cy"]
    run = run_on(invoices())
    lines = [(int(row["id"]), row["Item"], row["Amount"]) for row in sheet_rows(run, "Lines")]
    assert [line for line in lines if line[0] in (FAILED, CLEAN)] == [
        (FAILED, "Taxi", 30),
        (CLEAN, "Inn", 200),
    ]
    assert sheet_rows(run, "Invoice")[FAILED]["Total"] == 1230.5
    report = PageReader(user.page)
    report.do("goto", f"{(run.folder / 'report.html').resolve().as_uri()}#id={CLEAN}")
    assert "✎ Inn" in report.texts(".grid .corrected") and "Removed in review: Lines: Taxi" in report.text(
        ".example"
    )


def test_rows_that_were_left_out_are_taken_up_or_stay_out(user):
    """The first document has nothing else in that table, and the row has no value."""
    texts = [f"{invoices()[number][0]}\nBus 5\nTram 9" for number in range(2)]
    kept = [("Taxi", 30), ("Hotel", 200)]
    answers = [
        (texts[0], [invoice(0, lines=[])] * 3 + [invoice(0, lines=[("Bus", None)])] * 2),
        (texts[1], [invoice(1)] * 3 + [invoice(1, lines=[*kept, ("Bus", 5), ("Tram", 9)])] * 2),
    ]
    with serving(run_on(answers).folder) as server:
        user.open(server, kind="disputed")
        for _ in range(3):
            user.keys("Enter" if user.place == ("1", "Lines › Bus › Amount") else "Space")
        assert user.text(".empty h2") == "Nothing matches."
        user.open(server, mode="documents", q="Tern1")
        user.keys(*["Enter"] * 13)  # over the row that stays out, too
        assert user.place == ("1", "Lines › Bus › Amount") and not user.texts("dialog")
    rows = [found.rows for _, prediction in corrected(harness.Run("job")) for found in prediction.tables[1:]]
    assert rows == [("Bus",), ("Taxi", "Hotel", "Tram")] and on_disk()[1, "Amount"] == ["30", "200", "9"]


def test_what_is_typed_after_a_dialog_is_not_taken_for_an_accept(user, server):
    user.open(server, q="Fern")
    for number, opening in enumerate(("Control+i", "F1")):
        user.keys(opening)
        user.close_dialog()
        user.keys(["7"], "Enter")
        assert on_disk()[number, "Supplier"] == ["7"]


def test_a_conflict_is_settled_only_on_purpose(user, server):
    server.edit(str(CLEAN), {"kind": "set", "table": "Lines", "at": 0, "column": "Amount", "new": ["31"]})
    answers = invoices()
    answers[CLEAN] = answers[CLEAN][0], [invoice(CLEAN, lines=[("Hotel", 200), ("Parties", 230)])] * 5
    run = run_on(answers)
    user.do("goto", f"{(run.folder / 'report.html').resolve().as_uri()}#state=conflict")
    assert "from “30” to “31” is not applied" in user.text(".conflict")
    user.open(server, kind="conflict")
    user.keys("Enter")
    assert user.status.startswith("Choose") and not on_disk()
    user.keys("Delete")
    assert "conflict" not in server.get("/api/overview")["states"]
    user.keys("Control+z")
    user.page.select_option(".chosen [name=at]", "1")
    user.do("click", ".offers.rows button")
    assert on_disk() == {(CLEAN, "Amount"): ["31"]} and user.text(".empty h2") == "Nothing matches."


def test_a_child_row_is_added_by_keyboard_beside_the_source_and_again_after_a_conflict(user):
    schema = "tables: {Orders: {key: Order, columns: {Note: text}}, "
    schema += "Lines: {rows: many, parent: Orders, columns: {Item: text}}}"
    text, responses = "Order A1\nOrder B2\nTaxi", ['{"Orders": [{"Order": "A1"}, {"Order": "B2"}]}']
    with serving(run_on([(text, responses)], schema).folder) as server:
        user.open(server, mode="documents", order="run")
        user.keys("ArrowDown", "Control+i", "Shift+Tab", "ArrowDown", "Tab")
        assert user.page.input_value("[name=parent]") == "1"  # the row that was chosen
        user.page.click(".source")  # nothing covers it
        user.keys("Control+Enter", "Delete")  # nor does a key reach the document behind the form
        user.page.fill("dialog input", "Taxi")
        user.keys("Enter")
        assert on_disk() == {(0, "Item"): ["Taxi"], (0, "Orders row"): ["B2"]}
        run_on([(f"{text}\nThanks", responses)], schema)
        user.open(server)
        assert user.text(".entries .what") == "Taxi"
        user.page.select_option(".chosen [name=parent]", "1")
        user.do("click", ".offers.rows button")
    assert on_disk() == {(0, "Item"): ["Taxi"], (0, "Orders row"): ["B2"]}


def test_the_list_points_at_no_other_document_than_the_open_one(user):
    with serving(
        run_on([invoices()[FAILED], ("Another", ["No idea."] * 5), invoices()[CLEAN]]).folder
    ) as server:
        user.open(server, mode="documents", state="failed")
        user.keys("Control+i", ["Taxi"], "Enter")
        assert (user.place[0], user.texts(".entries .what")) == ("0", ["1"])
        assert not user.texts(".entries [aria-current=true]")


def test_one_key_takes_a_doubtful_member_out_of_a_list(user):
    answers = [(invoices()[0][0], [invoice(0, Parties=["Ann", "Ghost", "Bo"])] * 3 + [invoice(0)] * 2)]
    with serving(run_on(answers).folder) as server:
        user.open(server, q="Ghost")
        user.keys("Space")
    assert on_disk() == {(0, "Parties"): ["Ann", "Bo"]}


def test_a_document_that_another_tab_changed_is_shown_anew(user, server):
    user.open(server, q="Fern")
    server.edit("0", {"kind": "set", "table": "Invoice", "at": 0, "column": "Supplier", "new": ["Theirs"]})
    user.keys(["Mine"], "Enter")
    assert "has changed" in user.text("dialog")
    user.close_dialog()
    assert (user.text(".value b"), user.typed, on_disk()) == ("Theirs", "Mine", {(0, "Supplier"): ["Theirs"]})


def test_whole_documents_count_towards_teaching_and_an_audit_hides_the_risks(user, server):
    user.open(server, mode="documents")
    offered = user.texts(".entries .what")
    assert offered == [own["id"] for own in server.get("/api/documents", order="teach")["documents"]]
    user.keys("Control+Enter")
    assert user.text(".teaching b") == "1 of 5" and user.place[0] != offered[0]
    for key in (FAILED, CLEAN):  # neither has a cell to check, and one cannot teach
        overview = server.edit(str(key), {"kind": "check"})["overview"]
    assert (overview["labels"], overview["progress"]) == (2, {"left": 7, "done": 1})
    user.do("click", "nav [name=audit]")
    user.page.fill("[name=size]", "5")
    user.do("click", "[name=draw]")
    audited = []
    while user.page.is_visible(".tables"):
        audited.append(user.place[0])
        assert not user.page.locator(
            ":is(.tables, .chosen) :is(.doubtful, .disputed, small, .flag, .state.doubt)"
        ).count()
        user.keys("Control+Enter")
    assert len(set(audited)) == len(audited) >= 2 and user.text(".count b") == "5 of 5"
    statement = server.get("/api/audit")["statement"]
    assert all(text in user.text(".statement") for text in (statement["headline"], *statement["notes"]))
    assert all(f"({own})" in statement["headline"] for own in user.texts(".statement tbody .quiet")[1:4:2])


def test_without_a_schema_a_document_can_get_anothers_column(user):
    answers = [
        ("The Kestrel had timber.", ["| Ship | Cargo |\n|---|---|\n| Kestrel | timber |"]),
        ("The Tern is from Oslo, with salt.", ["| Ship | Port |\n|---|---|\n| Tern | Oslo |"]),
    ]
    with serving(run_on(answers, schema=None).folder) as server:
        user.open(server, mode="documents", q="Oslo")
        assert user.text(".source mark") == "Oslo"
        user.do("select_option", "[name=addColumn]", "Cargo")
        user.keys(["salt"], "Enter")
    assert on_disk() == {(1, "Cargo"): ["salt"]}


def test_markup_stays_text(user, server):
    user.open(server, q="onerror")
    assert user.place[0] == str(MARKED_UP) and MARKUP in user.text(".source")
    shown = MARKUP.removesuffix("&amp;")
    assert all(shown in user.text(part) for part in (".value", ".offers", ".entries"))
    user.keys([MARKUP], "Enter", "F1")
    assert MARKUP in user.status and "Take the first rival" in user.text("dialog")


def test_a_long_table_is_drawn_about_the_chosen_cell(user):
    rows = [(f"Part {number}", 1000 + number) for number in range(300)]
    text = "\n".join(f"{item} costs {amount} {'net ' * 20}" for item, amount in rows)
    misread = [*rows[:250], ("Part 250", 9999), *rows[251:]]
    with serving(
        run_on([(text, [invoice(0, lines=own) for own in (misread, misread, rows)])]).folder
    ) as server:
        user.open(server, column="Lines")
        assert user.place[1] == "Lines › Part 250 › Amount" and "Part 250 costs" in user.text(".source")
        (chosen,), (frame,) = user.boxes(".place[aria-current=true]"), user.boxes(".tables > .scroll")
        assert frame["y"] < chosen["y"] < frame["y"] + frame["height"] and len(user.texts(".grid tr")) < 60
        user.keys(*["ArrowDown"] * 25)
        assert user.text(".place[aria-current=true]") == user.text(".source mark b") == "1275"


def test_a_pdf_shows_its_page_with_the_value_boxed(user):
    files.folder(a_pdf=files.pdf(files.lines("Cover"), files.lines("Ship Kestrel", "Cargo timber", y=600)))
    answer = "| Ship | Cargo |\n|---|---|\n| Kestrel | timber |"
    write_lines("responses.jsonl", [{"id": "a.pdf", "response": answer}])
    harness.extract(
        "in", overrides=["generator=replay", "generator.path=responses.jsonl", "n=1"], output="job"
    )
    with serving("job") as server:
        user.open(server, mode="documents", order="run")
        user.keys("ArrowRight")
        user.page.wait_for_selector(".box.mention")
        (box,), (page,) = user.boxes(".box.mention"), user.boxes(".page img")
        assert (box["y"] + box["height"] / 2 - page["y"]) / page["height"] == pytest.approx(
            609 / 792, abs=0.006
        )
        assert "Page 2 of 2" in user.text(".paging")
        user.page.click("[name=text]")
        assert user.text(".source mark b") == "timber"
