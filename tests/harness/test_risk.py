"""Risk follows support, when the text says the same for every cell."""

import json

import harness
from tests.support.helpers import write_lines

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
