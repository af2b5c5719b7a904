"""Risk follows support, and what the samples and the text make of a cell's row and column."""

import json

import pytest

import harness
from benchmarks.evidence import in_riskiest_fifth
from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.evidence.risk import DOUBTFUL, assess_table
from strategies.selectors.candidates import Candidates
from strategies.selectors.choosing import choose
from strategies.selectors.consensus import Consensus
from tests.support.helpers import recorded, replayed, write_lines

TEXT = "The Kestrel came in with a cargo of timber. The Kestrel's tonnes: 420."


def predictions(votes, otherwise):
    """A document for each number of votes: so many of its 8 samples give 420 tonnes, the rest `otherwise`."""
    write_lines("documents.jsonl", ({"id": count, "text": TEXT} for count in votes))
    pool = (
        {"id": count, "response": f"| | Cargo | Tonnes |\n| Kestrel | timber | {tonnes} |"}
        for count in votes
        for tonnes in ["420"] * count + [otherwise] * (8 - count)
    )
    replay = ["generator=replay", f"generator.path={write_lines('pool.jsonl', pool)}"]
    run = harness.run(["dataset=files", "dataset.path=documents.jsonl", *replay, "selector=consensus"])
    return [json.loads(line) for line in (run.folder / "predictions.jsonl").read_text().splitlines()]


def test_a_cell_with_less_support_has_more_risk():
    unanimous, most, narrow = (
        cell
        for prediction in predictions([8, 7, 5], otherwise="75")
        for cell in prediction["tables"][0]["cells"]
        if cell["value"] == "420"
    )
    assert unanimous["support"] > most["support"] > narrow["support"]
    assert unanimous["risk"] < most["risk"] < narrow["risk"]
    assert unanimous["risk"] < 0.3 <= narrow["risk"]  # where the workbook starts to shade


def test_a_blank_that_more_samples_filled_has_more_risk():
    few, more = (
        cell for prediction in predictions([2, 3], otherwise="") for _, cell in prediction["disputed"]
    )
    assert few["value"] == more["value"] == "420"
    assert 0 < few["risk"] < more["risk"]


SHIPS = {"Kestrel": 420, "Osprey": 310, "Heron": 275, "Petrel": 190, "Gannet": 640, "Curlew": 505}


def fleet(size, header="Tonnes"):
    """A text of so many ships and a sample of it, which has only their cargo without a header."""
    ships = list(SHIPS.items())[:size]
    text = " ".join(f"The {ship} brought {tonnes} tonnes of timber as cargo." for ship, tonnes in ships)
    lines = [("", "Cargo", header), *((ship, "timber", str(tonnes)) for ship, tonnes in ships)]
    return text, "\n".join(f"| {' | '.join(line if header else line[:2])} |" for line in lines)


def selected(*documents, beta=1):
    overrides = ["selector=consensus", f"selector.beta={beta}", "export=false"]
    return list(harness.run([*recorded(documents), *overrides]).predictions())


def kestrels_tonnes(*pools, beta=1):
    """For each pair of a number of ships and the samples' headers."""
    documents = [(fleet(size)[0], [fleet(size, header)[1] for header in headers]) for size, headers in pools]
    predictions = selected(*documents, beta=beta)
    return [next(cell for cell in one.tables[0].cells if cell.value == "420") for one in predictions]


def test_a_sample_without_the_column_counts_for_less_the_more_rows_bear_it_out():
    one, two, six, agreed = kestrels_tonnes(
        *((size, ["Tonnes", "Tonnes", None]) for size in (1, 2, 6)), (6, ["Tonnes"] * 3)
    )
    assert one.support == two.support == six.support
    assert one.risk >= DOUBTFUL > two.risk > six.risk > agreed.risk


def test_a_column_that_few_samples_have_stays_doubtful():
    (lone,) = kestrels_tonnes((6, ["Tonnes", *[None] * 7]), beta=100)
    assert lone.support == 1 / 8 and lone.risk > 0.6


def test_of_unanimous_cells_those_of_a_rare_column_come_first():
    rare, common = kestrels_tonnes((1, ["Tonnes"] * 3), (6, ["Tonnes"] * 3))
    assert 0.1 > rare.risk > common.risk


def test_a_row_that_other_samples_name_quite_otherwise_is_flagged():
    answers = [
        f"| | Cargo | Tonnes |\n| {name} | timber | 420 |" for name in ("Kestrel", "Kestrel", "Vessel")
    ]
    (prediction,) = harness.run([*recorded([(TEXT, answers)]), "selector=consensus"]).predictions()
    assert {cell.flags for cell in prediction.tables[0].cells} == {("its row is also called Vessel",)}


def test_a_header_that_another_sample_qualifies_is_doubtful_and_one_that_it_respells_is_not():
    qualified, fuller, respelt, alone, by_few = kestrels_tonnes(
        (6, ["Tonnes", "Tonnes", "Net tonnes"]),
        (6, ["Net tonnes", "Net tonnes", "Tonnes"]),
        (6, ["Tonnes", "Tonnes", "tonnes"]),
        (1, ["Tonnes", "Tonnes", "tonnes"]),
        (6, [*["Tonnes"] * 7, "Net tonnes"]),
    )
    assert qualified.support == 1 and qualified.risk >= DOUBTFUL
    assert qualified.flags == ("its column is also called Net tonnes",)
    assert all(cell.risk < DOUBTFUL and not cell.flags for cell in (fuller, respelt, alone, by_few))
    assert respelt.risk < alone.risk


def test_a_value_is_riskier_beside_one_that_the_text_lacks():
    text, sample = fleet(2)
    (prediction,) = selected((text, [sample.replace("420", "999")] * 3))
    beside, clean = (cell.risk for cell in prediction.tables[0].cells if cell.value == "timber")
    assert DOUBTFUL > beside > clean


def test_a_blank_is_less_risky_if_the_text_lacks_what_was_left_out():
    text, sample = fleet(1)
    pools = ([sample.replace("420", value) for value in [tonnes] * 3 + [""] * 5] for tonnes in ("420", "999"))
    stated, invented = (one.disputed[0][1] for one in selected(*((text, pool) for pool in pools)))
    assert stated.support == invented.support and stated.risk > invented.risk > 0


def test_a_selectors_own_probability_stands_in_for_the_votes():
    def fitted(pool):
        return Consensus()(pool)._replace(probabilities={option: 0.98 for _, option in pool.ballot.options()})

    grounding = Grounding(TEXT)
    outputs = [
        (Table.matrix([["", name], ["Kestrel", "420"]]),) for name in ("Tonnes", "Tonnes", "Net tonnes")
    ]
    (choice,) = choose(fitted, Candidates.of(outputs, "matrix").pools(grounding))
    assess_table(choice.found, choice.disputed, grounding, None, 3, choice.selection)
    (cell,) = choice.found.cells
    assert cell.risk == pytest.approx(0.02) and not cell.flags


def test_ties_at_the_cut_share_its_room():
    lines = [(0.9, True), (0.5, True), (0.5, False), *[(0.1, False)] * 6, (0.0, True)]
    assert in_riskiest_fifth(lines) == pytest.approx(1.5 / 3)


def test_the_riskiest_fifth_holds_most_wrong_cells_of_real_answers(shared):
    overrides = ["selector=consensus", "scorer.align=name", "scorer.similarities=[em]"]
    lines, blanks = [], []
    for prediction in harness.run([*replayed(shared, "rotowire_corrected"), *overrides]).predictions():
        lines += [(cell.risk, cell.verdict != "right") for table in prediction.tables for cell in table.cells]
        blanks += [(blank.risk, False) for _, blank in prediction.disputed]
    assert in_riskiest_fifth(lines + blanks) >= 0.6 and in_riskiest_fifth(lines) >= 0.6
    doubtful = [is_wrong for risk, is_wrong in lines if risk >= DOUBTFUL]
    assert sum(doubtful) > 0.4 * len(doubtful) and sum(doubtful) > 0.5 * sum(wrong for _, wrong in lines)
