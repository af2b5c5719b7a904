"""report.html in a real browser. The tests share one browser and a few pages."""

import json
import random
import shutil
from contextlib import chdir
from itertools import product
from pathlib import Path
from urllib.parse import urlencode

import pytest

import harness
from harness.overrides import literal
from harness.views.comparison.comparison import comparisons
from harness.views.report import archive
from harness.views.report import page as writing
from metrics.errors import InputError
from tests.support import bills, judging
from tests.support.browser import LAPTOP, MARKUP, PHONE, PageReader, chromium
from tests.support.helpers import recorded, write_lines

CARGO = "| Ship | Cargo |\n|---|---|\n| Kestrel | timber |"
SELECTORS = ("oracle", "first", "mbr", "majority")
GAMES = 230
HEADLINE = "team/cell/em/f1"
FIRST, MBR, MAJORITY = "selector=first n=1", "selector=mbr n=3", "selector=majority n=3"


def answer(rows, columns=("Wins", "Losses")):
    lines = [["", *columns], ["---"] * (len(columns) + 1), *rows]
    return "Team:\n" + "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def compare(runs):
    """Writes report/report.html."""
    found = comparisons(runs)
    Path("report").mkdir()
    writing.write_page(found, Path("report/report.html"))
    return found


def write_games():
    """Three models a game. Game 7's first has its rows and columns in another order, and three faults."""
    rng, texts, golds, samples = random.Random(0), [], [], []
    for game in range(GAMES):
        texts.append(f"Hawks won {game} and lost 2; Magic won 3 and lost 4. Referee Ref{game}x. {MARKUP}")
        lines = ["Team:", "|  | Wins | Losses |", f"| Hawks | {game} | 2 |", "| Magic | 3 | 4 |", "Player:"]
        golds.append(" <NEWLINE> ".join(lines))
        wins = [game if rng.random() < chance else MARKUP for chance in (0.4, 0.8, 0.8)]
        answers = [answer([("Hawks", won, 2), ("Magic", 3, 4)]) for won in wins]
        if game == 7:
            right = answer([("Hawks", 7, 2), ("Magic", 3, 4)])
            odd = answer([("Suns", 1, ""), ("Magic", "", 3), ("Hawks", 2, 70)], ("Losses", "Wins"))
            answers = [odd, right, right]
        samples += [{"id": game, "model": f"m{at}", "response": text} for at, text in enumerate(answers)]
    Path("data").mkdir()
    Path("data/test.text").write_text("\n".join(texts) + "\n")
    Path("data/test.data").write_text("\n".join(golds) + "\n")
    path = write_lines("samples.jsonl", samples)
    return ["dataset=rotowire", "dataset.path=data", "generator=replay", f"generator.path={path}"]


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """A folder with four runs and their report, whose examples lie in many packs."""
    folder = tmp_path_factory.mktemp("games")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr(archive, "MOST_A_PACK", 9)
        data = write_games()
        compare([harness.run([*data, f"selector={name}"], output=name) for name in SELECTORS])
    return folder


def scores_of(games, name):
    return {str(p.id): p.scores[HEADLINE] for p in harness.Run(games / name).predictions()}


class Reader(PageReader):
    def open(self, folder, **address):
        self.page.goto("about:blank")
        self.do("goto", f"{Path(folder, 'report.html').resolve().as_uri()}#{urlencode(address)}")

    def search(self, query):
        self.page.fill("[name=q]", query)
        self.do("wait_for_url", lambda url: urlencode({"q": query}) in url)

    def explanation(self, cell):
        self.page.keyboard.press("Escape")
        self.page.click(cell)
        return " ".join(self.texts(".detail p"))

    def game(self):
        """The id shown, which the text and gold's table must agree with."""
        shown = self.text(".id a")
        assert f"Ref{shown}x" in self.text(".source")
        assert self.texts(".card:last-child .cell")[0] == shown
        return shown


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        page, trouble = running.new_page(), []
        page.set_default_timeout(15_000)
        for event in ("pageerror", "dialog", "console"):  # the policy's refusals go to the console
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
        yield page, trouble


def reading(browser, width):
    page, trouble = browser
    trouble.clear()
    page.set_viewport_size({"width": width, "height": 760})
    yield Reader(page)
    assert not trouble and not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture(params=[LAPTOP, PHONE])
def reader(browser, request):
    yield from reading(browser, request.param)


@pytest.fixture
def phone(browser):
    yield from reading(browser, PHONE)


def test_an_examples_address_survives_reload_and_back(games, reader):
    reader.open(games / "report")
    assert reader.text(".count") == f"1 of {GAMES} examples"
    visited = [reader.game()]
    for control in ("[name=next]", "[name=later]", ".found tbody tr:last-child td:last-child"):
        reader.do("click", control)
        visited.append(reader.game())
    assert len(set(visited)) == 4 and reader.page.url.endswith(f"id={visited[3]}")
    reader.do("reload")
    assert reader.game() == visited[3]
    reader.page.goto("about:blank")
    for expected in reversed(visited):
        reader.do("go_back")
        assert reader.game() == reader.text(".found [aria-current=true] a") == expected
    reader.open(games / "report", id=GAMES - 1)
    assert reader.game() == str(GAMES - 1)
    reader.open(games / "report", id=MARKUP, a="no such run", only="constructor", table="x")
    assert reader.text(".example") == f"This page has no example with the id {MARKUP}."


def test_search_by_id_and_by_text(games, reader):
    reader.open(games / "report", order="given")
    reader.search("ref228X")
    assert (reader.game(), reader.text(".count"), reader.text(".source mark")) == (
        "228",
        "1 of 1 example",
        "Ref228x",
    )
    reader.search("22")
    assert reader.texts(".found a") == ["22", "122", "220", "221", "222"]
    reader.search("4")  # every text has it, so the ids come first
    assert reader.texts(".found a")[:3] == ["4", "14", "24"] and f"{GAMES} examples" in reader.text(".count")
    reader.do("reload")
    assert (reader.page.input_value("[name=q]"), reader.game()) == ("4", "4")
    reader.search("(.+")
    assert reader.text(".count") == "No example matches." and not reader.text(".example")
    reader.do("go_back")
    assert (reader.page.input_value("[name=q]"), reader.game()) == ("", "0")


def test_a_choice_of_baseline_gives_the_tests_that_compare_gives_for_it(games, reader):
    (expected,) = comparisons([harness.Run(games / name) for name in SELECTORS], "selector=majority")
    result = next(row for row in expected.rows if row.label == FIRST).results[HEADLINE]
    reader.open(games / "report", a=MBR)
    assert reader.texts(".scores td:has-text('[baseline]')") == [f"{FIRST} [baseline]"]
    reader.do("select_option", "[name=baseline]", MAJORITY)
    reader.do("reload")
    assert reader.texts(".scores td:has-text('[baseline]')") == [f"{MAJORITY} [baseline]"]
    assert reader.texts(f".scores tr:has-text('{FIRST}') td")[1:] == [
        f"{result.mean:.2f}† ({result.change:+.2f})",
        f"{result.low:.2f} to {result.high:.2f}",
        f"{result.change_low:+.2f} to {result.change_high:+.2f}",
        *(f"{p:.4f}" for p in (result.p, result.p_holm)),
    ]
    assert reader.page.input_value("[name=b]") == MAJORITY
    reader.do("select_option", "[name=score]", "team/col/em/f1")
    assert reader.page.is_disabled("[name=baseline]")
    assert reader.texts(".scores td:has-text('[baseline]')") == [f"{FIRST} [baseline]"]


def test_seeds_sources_and_draws_are_shown_as_such(phone, provider):
    fixed = [*provider.overrides("store"), "generator=direct", "limit=2", "draws=3"]
    runs = []
    for name, seed in product(("mock", "other"), (0, 1)):
        source = [*fixed, f"model.name={name}", f"seed={seed}"]
        harness.run([*source, "n=3"])
        runs += [harness.run([*source, f"n={n}"], output=f"{name}{seed}{n}") for n in (1, 2)]
    compare(runs)
    phone.open("report")
    pooled, each = (phone.texts(f"{part} .scores tr:has-text('n=2')") for part in (".pooled", ".seeds"))
    assert (len(pooled), len(each)) == (2, 4) and "between 2 seeds" in phone.text(".pooled")
    assert "model.name=other" in phone.text(".sources")
    assert "mean over 3 sub-pools, and the tables are those of the first" in phone.text(".outcomes")


def test_one_runs_page_shows_each_model_of_its_pool(games, phone):
    phone.open(games / "mbr")
    assert sorted(phone.texts(".scores td:first-child"))[:3] == [f"m{at} alone" for at in range(3)]
    assert phone.game() in [game for game, score in scores_of(games, "mbr").items() if score < 100]


def test_a_beats_b(games, reader):
    first, mbr = scores_of(games, "first"), scores_of(games, "mbr")
    reader.open(games / "report", a=MBR, b=FIRST, order="given")
    for only, (winner, loser) in {"a": (mbr, first), "b": (first, mbr)}.items():
        reader.do("select_option", "[name=only]", only)
        expected = [game for game in winner if winner[game] > loser[game]]
        assert reader.text(".count") == f"1 of {len(expected)} examples"
        assert reader.texts(".found a") == expected[:5]
    assert reader.texts(".outcomes b") == [f"{scores[reader.game()]:.1f}" for scores in (mbr, first)]


def test_two_runs_stand_in_one_order_with_their_differences_marked(games, reader):
    reader.open(games / "report", a=MBR, b=FIRST, id=7)
    a, b, gold = (f".card:nth-child({place})" for place in (1, 2, 3))
    for card, suns in ((a, "Suns"), (b, "? Suns"), (gold, "Suns")):  # the text has no Suns
        assert reader.texts(f"{card} th") == ["Wins", "Losses", "Hawks", "Magic", suns]
    assert reader.texts(f"{a} td.differs") == ["✓ 767%", "✓ 467%", "! blank or 1"]
    assert reader.texts(f"{b} td.differs") == ["✗ 70", "− 4", "+ 1"]
    assert "differ in 3 cells" in reader.text(".sheet h3")
    reader.page.wait_for_selector(f"{b} tr[style]")
    left, right = (reader.boxes(f"{card} td.differs") for card in (a, b))
    in_line = "y" if reader.page.viewport_size["width"] == LAPTOP else "x"
    assert [box[in_line] for box in left] == pytest.approx([box[in_line] for box in right], abs=1)
    reader.page.click(".more summary")
    reader.do("check", f".more [value='{MAJORITY}']")
    assert reader.texts(".card h4")[2:] == [MAJORITY, "Gold"] and reader.game() == "7"


def test_the_detail_panel_closes_and_never_covers_its_cell(games, reader):
    reader.open(games / "report", a=MBR, b=FIRST, id=7)
    page, panel = reader.page, reader.page.locator(".detail")
    closers = (
        lambda: page.click(".close"),
        lambda: page.keyboard.press("Escape"),
        lambda: page.click(".key"),
    )
    for cell, close in zip(page.locator("td.differs button").all()[-3:], closers, strict=True):
        cell.evaluate("cell => cell.scrollIntoView({block: 'end'})")
        cell.press("Enter")
        below, own = panel.bounding_box(), cell.bounding_box()
        assert own["y"] >= 0 and own["y"] + own["height"] <= below["y"] < 761 - below["height"]
        assert 0 <= below["x"] <= page.viewport_size["width"] - below["width"]
        close()
        assert panel.is_hidden()


def test_a_card_speaks_only_of_the_samples_that_its_run_used(games, phone):
    phone.open(games / "report", a=MBR, b=FIRST, id=7)
    lacked = "The one sample that this run used did not have it."
    assert phone.explanation("button.missing") == f"Missing. {lacked}"
    assert phone.explanation("button.wrong").startswith(f"Wrong value. Gold has 7. {lacked}")
    right = phone.explanation("button.right >> nth=0")
    assert right.startswith("Right. Support 67% of 3 samples. Rivals: 70 (33%).")
    assert phone.texts(f".errors tr:has-text('{FIRST}') td")[-1] == ""


def test_the_winner_leads_and_the_table_sorts_by_keyboard(games, phone):
    phone.open(games / "report")
    assert f"{GAMES} of the dataset's {GAMES} examples were scored" in phone.text("header")
    names = phone.texts(".scores td:first-child")
    assert names[0] == phone.text(".scores tr:has(b) td:first-child >> nth=0") and "uses gold" in names[-1]
    assert "m1 alone" in names and "runner-up" in phone.text(".verdict")
    assert not [name for name in phone.texts("[name=a] option") if not name.startswith("selector=")]
    phone.page.focus(".scores th:first-child button")
    phone.page.keyboard.press("Tab")
    for descending in (True, False):
        phone.page.keyboard.press("Enter")
        means = [float(text[:5]) for text in phone.texts(".scores td:nth-child(2)")]
        assert means == sorted(means, reverse=descending)
    phone.page.keyboard.press("Space")
    assert phone.texts(".scores td:first-child") == names
    phone.do("select_option", "[name=score]", "team/col/em/f1")
    assert phone.texts(".scores td:nth-child(2)")[0].startswith("100.00")


def test_charts_labels_are_whole_and_names_stay_text(phone):
    data, long = [*write_games(), "limit=6"], f"{'long' * 6} {MARKUP}"
    runs = [
        harness.run([*data, f"n={n}", f"dataset.description={literal(text)}"], output=f"runs/{n}{len(text)}")
        for n in (2, 3)
        for text in (long, "plain")
    ]
    other = harness.run([*data, "scorer.drop_empty=true"], output="runs/other")
    compare([*runs, other])
    phone.open("report")
    phone.page.wait_for_selector(".plot path")
    assert phone.texts(".axis") == ["n", "samples per example"]
    assert any(long in label for label in phone.texts(".legend li"))
    (figure, _), labels = phone.boxes("figure"), phone.boxes("figure:first-child :is(text, li)")
    assert all(figure["x"] <= box["x"] <= figure["x"] + figure["width"] - box["width"] for box in labels)
    phone.do("click", "nav a >> nth=1")
    assert "drop_empty=true" in phone.text("header") and not phone.texts("[name=a]") and phone.game()


def test_a_page_past_its_limit_says_what_it_holds(games, phone, monkeypatch):
    monkeypatch.setattr(archive, "MOST_A_PACK", 10)
    monkeypatch.setattr(writing, "MAX_BYTES", 20_000)
    compare([harness.Run(games / "mbr")])
    phone.open("report")
    held = int(phone.text(".count").split()[2])
    assert 0 < held < GAMES and f"the first {held} of {GAMES} examples" in phone.text(".browser .notice")


def test_runs_on_different_examples_show_the_same_one(games, phone):
    data = write_games()
    lines = Path("samples.jsonl").read_text().splitlines()
    write_lines("odd.jsonl", [sample for sample in map(json.loads, lines) if sample["id"] in (3, 7, 201)])
    part = harness.run([*data, "generator.path=odd.jsonl", "selector=first"], output="part")
    compare([harness.Run(games / "mbr"), part])
    phone.open("report", id=7)
    assert phone.game() == "7" and phone.texts("td.differs .wrong") == ["✗ 70"]
    assert "3 of the dataset's" in phone.text("header") and "of 3 examples" in phone.text(".count")


def test_a_cut_examples_file_is_refused_by_name(games):
    examples = Path(shutil.copytree(games / "mbr", "cut"), "examples.jsonl")
    examples.write_text("".join(examples.read_text().splitlines(keepends=True)[:5]))
    with pytest.raises(InputError, match=r"examples\.jsonl has 5 lines"):
        compare([harness.Run("cut")])


def test_a_cell_shows_its_passage_however_far_into_the_text(phone):
    text = "🚢 Calm day. " * 5000 + "\n\fThe Kestrel had timber. No wind."
    phone.open(harness.run([*recorded([(text, [CARGO])]), "export=false"]).folder)
    assert "timber" not in phone.text(".source")
    phone.page.click(".cell:has-text('timber')")
    assert phone.text(".source mark").strip() == phone.text("blockquote") == "The Kestrel had timber."
    assert phone.text(".source mark b") == "timber" and phone.text(".detail .page") == "Page 2"


def test_rows_of_one_name_line_up_by_their_cells(phone):
    gold = [("Night", "1", "120"), ("Night", "1", "120"), ("Night", "2", "300"), ("Taxi", "3", "9")]
    found = [("Taxi", "3", "9"), ("Taxi", "3", "9"), ("Night", "2", "301"), ("Night", "1", "120")]
    Path("Lines.csv").write_text(
        "id,Item,Quantity,Amount\n" + "".join(f"0,{','.join(row)}\n" for row in gold)
    )
    overrides = recorded([(bills.text_of(gold), [bills.response(found), "no table"])])
    phone.open(harness.run([*overrides, "dataset.gold=Lines.csv"]).folder)
    assert phone.texts(".card:first-child th[scope=row]") == ["Night"] * 3 + ["Taxi"] * 2
    assert [text.removesuffix("50%") for text in phone.texts(".card:first-child td:not(.corner)")] == [
        *("✓ 1", "✓ 120", "− 1", "− 120", "✓ 2", "✗ 301"),
        *("✓ 3", "✓ 9", "+ 3", "+ 9"),
    ]
    assert phone.explanation("button.wrong").startswith(
        "Wrong value. Gold has 300. The one readable sample that this run used did not have it."
    )


def test_a_sample_had_a_repeated_or_respelt_value_too(phone):
    night, misread, right = ("Night", "1", "120"), ("Taxi", "1", "5"), ("Taxi", "1", "1,200")
    Path("Lines.csv").write_text("id,Item,Quantity,Amount\n" + "0,Night,1,120\n" * 2 + "0,Taxi,1,1200\n")
    samples = [bills.response(rows) for rows in ([night, misread], [night, misread], [night, night, right])]
    phone.open(
        harness.run([*recorded([("A bill", samples)]), "dataset.gold=Lines.csv", "export=false"]).folder
    )
    for cell in ("button.wrong", "button.missing >> nth=0"):
        assert "At least one of the 3 samples that this run used had it." in phone.explanation(cell)


def test_a_value_under_another_header_is_marked_in_both_places(phone):
    Path("Ship.csv").write_text("id,Ship,Load\n0,Kestrel,timber\n")
    overrides = recorded([("The Kestrel had timber.", [CARGO])])
    phone.open(harness.run([*overrides, "dataset.gold=Ship.csv", "export=false"]).folder)
    assert phone.texts(".card:first-child th[scope=col]") == ["Load", "Cargo"]
    assert phone.texts("button.cell") == ["→ timber", "+ timber"]


def test_without_gold_agreement_is_compared_and_one_sample_has_none(phone):
    data = [
        *recorded([("The Kestrel had timber.", [CARGO, CARGO.replace("timber", "salt")] * 2)] * 3),
        "export=false",
    ]
    (comparison,) = compare([harness.run([*data, f"n={n}"], output=f"n{n}") for n in (1, 4)])
    single, several = comparison.rows
    assert not single.results and 0 < several.results["agreement"].mean < 100
    for folder in ("report", "n1"):
        phone.open(folder)
        assert "timber" in phone.text(".cards") and "No example was scored" in phone.text("header")


def test_a_judges_verdicts_are_shown_as_text(phone, provider):
    provider.answer = lambda body, seed: "No idea." if "Coach" in str(body) else judging.scripted(body, seed)
    markup = MARKUP.removesuffix("&amp;")
    answers = judging.table(["Victories", "Losses"], "10", markup), judging.table(["Coach"], "Roe")
    run = harness.run([*judging.replayed_games(*answers), *provider.overrides("store"), "scorer=judge"])
    phone.open(run.folder, id=0)
    assert phone.texts(".grading td") == [
        *("Hawks / Victories: 10", "Hawks / Wins: 10", "right"),
        *(f"Hawks / Losses: {markup}", "Hawks / Losses: 2", "wrong"),
    ]
    phone.open(run.folder, id=1)
    assert "could not be read" in phone.text(".example .notice") and "could not grade" in phone.text("header")
