"""Gold reaches only the parts that declare it, leaves a mark, and is written as predictions are."""

import json
from pathlib import Path

import pytest

import harness
from tests.support.helpers import cli, documents, write_lines

PLUGINS = "tests.support.plugins"
REPLAY = ["generator=replay", "generator.path=pool.jsonl"]
SCHEMA = """
tables:
  Ship:
    key: Name
    columns:
      Tonnes: number
      Arrival: date
      Insured: boolean
"""


@pytest.fixture
def labelled():
    """One document, whose gold has a value that neither the text nor any sample has."""
    Path("Ship.csv").write_text("id,Name,Cargo\n0,Kestrel,saffron\n")
    write_lines("pool.jsonl", [{"id": 0, "response": "### Ship\n| | Cargo |\n| Kestrel | timber |"}])
    return [*documents(1), "dataset.gold=Ship.csv", "n=1"]


def own_generator(name):
    Path("my_conf/generator").mkdir(parents=True)
    Path("my_conf/generator/own.yaml").write_text(f"_target_: {PLUGINS}.{name}")
    return [f"hydra.searchpath=['file://{Path('my_conf').resolve()}']", "generator=own"]


def marked(run):
    return json.loads((run.folder / "scores.json").read_text())["uses_gold"]


@pytest.mark.parametrize(
    ("name", "declares"), [("PeekingGenerator", False), ("DeclaredPeekingGenerator", True)]
)
def test_a_generator_sees_gold_only_if_it_declares_so(labelled, provider, name, declares):
    generator = own_generator(name)
    # A selector's right to gold is not the generator's.
    for selector in ("first", "oracle"):
        run = harness.run([*labelled, *generator, *provider.overrides(selector), f"selector={selector}"])
        assert marked(run) == (declares or selector == "oracle")
    assert ["saffron" in str(request["messages"]) for request in provider.requests] == [declares, declares]


@pytest.mark.parametrize(
    ("name", "value", "declares"),
    [("PeekingSelector", "timber", False), ("DeclaredPeekingSelector", "saffron", True)],
)
def test_a_selector_sees_gold_only_if_it_declares_so(labelled, name, value, declares):
    run = harness.run([*labelled, *REPLAY, "selector=first", f"selector._target_={PLUGINS}.{name}"])
    ((table,),) = run.tables.values()
    assert table.cells == (("Kestrel", "Cargo", value),)
    assert marked(run) == declares


def test_samples_drawn_with_gold_keep_their_mark_through_export_and_replay(labelled, provider):
    generator = own_generator("DeclaredPeekingGenerator")
    drawn = harness.run([*labelled, *generator, *provider.overrides("store")])
    cli("export", drawn.folder, "--output", "exported.jsonl")
    assert json.loads(Path("exported.jsonl").read_text())["uses_gold"] is True
    replayed = harness.run([*labelled, *REPLAY, "generator.path=exported.jsonl"])
    again = harness.run([*labelled, *REPLAY, f"generator.path={replayed.folder / 'samples.jsonl'}"])
    assert marked(replayed) and marked(again)


def test_a_selectors_use_of_gold_does_not_mark_the_samples(labelled):
    oracle = harness.run([*labelled, *REPLAY, "selector=oracle"])
    replayed = harness.run([*labelled, *REPLAY, f"generator.path={oracle.folder / 'samples.jsonl'}"])
    assert marked(oracle) and not marked(replayed)


def test_gold_gets_the_schemas_written_forms_and_columns(labelled):
    Path("schema.yaml").write_text(SCHEMA)
    Path("Ship.csv").write_text(
        'id,Name,tonnes,Arrival,Insured,Remark\n0,Kestrel,"1,200",3 March 2024,TRUE,checked twice\n'
    )
    response = "### Ship\n| Name | Tonnes | Arrival | Insured |\n| Kestrel | 1200.0 | Mar 3rd, 2024 | Yes |"
    write_lines("pool.jsonl", [{"id": 0, "response": response}])
    run = harness.run([*labelled, *REPLAY, "generator.schema=schema.yaml"])
    assert run.scores["ship/cell/em/f1"] == run.scores["ship/col/em/f1"] == 100
