"""The extract command."""

import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.commands.dispatch import Reported
from harness.commands.extract import main
from metrics.errors import InputError
from strategies.generators.proposal import _read, as_yaml
from strategies.model import Sample
from strategies.tables.schema_file import load_schema
from tests.support.helpers import cli, sheet_rows

PRICES = ["model.input_price=1", "model.output_price=1"]
PROPOSAL = [
    {"table": "Log", "rows": "one", "column": "Ship", "type": "text", "example": "Kestrel"},
    {"table": "Cargo", "rows": "many", "column": "Tonnes", "type": "integer", "description": "Net: # of t"},
]


def answer(body, seed):
    if "Propose the columns" in body["messages"][-1]["content"]:
        return json.dumps({"columns": PROPOSAL})
    return json.dumps({"Log": [{"Ship": "Kestrel", "Tonnes": "420" if seed % 2 else "75"}]})


def write_logs(folder, numbers):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Path(folder, f"{number}.txt").write_text(f"Log {number}. Ship: Kestrel. Tonnes: 420, or 75.")


@pytest.fixture
def model(provider):
    """Overrides that name no store."""
    provider.answer = answer
    Path("columns.yaml").write_text("tables: {Log: {columns: {Ship: text, Tonnes: integer}}}")
    write_logs("logs", range(3))
    return provider.overrides("")[:-1]


def extract(*words, schema="columns.yaml", output="job"):
    main([*map(str, words), *(["--schema", str(schema)] if schema else []), "--output", str(output)])


def test_it_shows_the_estimate_and_ends_with_what_to_check(provider, model):
    write_logs("a, [b] ${c}=d", range(3))
    done = cli(
        "extract", "a, [b] ${c}=d", "--schema", "columns.yaml", "--output", "job ${x}", *model, *PRICES
    )
    lines = done.stdout.splitlines()
    assert "24 samples are still to buy" in lines[0] and lines[1].startswith("Estimate")
    assert lines[-3].endswith(str(Path("job ${x}", "tables.xlsx")))
    assert "3 of 6 cells need checking" in lines[-2] and provider.samples == 24
    assert lines[-1].endswith("python -m harness review 'job ${x}'")
    assert sum(line["risk"] >= 0.3 for line in sheet_rows(harness.Run("job ${x}"), "Review")) == 3


def test_a_rerun_from_elsewhere_buys_only_what_is_new(provider, model, monkeypatch, tmp_path, capsys):
    extract("logs", *model, "limit=2")
    write_logs("logs", [3])
    monkeypatch.chdir(tmp_path / "logs")
    extract(".", *model, schema="../columns.yaml", output="../job")
    assert provider.samples == 32 and "16 samples are still" in capsys.readouterr().out.split("Check")[1]
    run = harness.extract(Path(), schema="../columns.yaml", output="../job", overrides=model)
    assert provider.samples == 32 and list(run.tables) == ["0.txt", "1.txt", "2.txt", "3.txt"]


def test_a_dry_run_buys_and_writes_nothing(provider, model, capsys):
    extract("logs", *model, "dry_run=true")
    extract("logs", *model, "dry_run=true", schema=None)
    assert capsys.readouterr().out.count("Dry run") == 2
    assert not provider.samples and not Path("job").exists()


@pytest.mark.parametrize("schema", ["columns.yaml", None])
def test_exit_codes(provider, model, schema):
    with pytest.raises(Reported, match="3"):
        extract("logs", *model, *PRICES, "budget=0", schema=schema)
    assert not provider.samples
    provider.answer = lambda body, seed: "I cannot."
    with pytest.raises(Reported, match="4"):
        extract("logs", *model, "n=1", schema=schema, output="other")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--output", "job"], "name the documents"),
        (["logs"], "--output"),
        (["lgs", "--output", "job", "--schema", "columns.yaml"], "lgs"),
        (["logs", "--output", "job", "--schema", "none.yaml"], "none.yaml"),
        (["logs", "--output", "job", "limt=2"], "limt"),
    ],
)
def test_a_slip_is_named_and_leaves_nothing(model, words, message):
    with pytest.raises(InputError, match=message):
        main([*words, *model])
    assert not Path("job").exists()


def test_a_proposal_loads_and_its_next_step_runs(provider, model, capsys):
    extract("logs", *model, schema=None)
    log, cargo = load_schema("job/schema.yaml").tables
    assert log.has_one_row and cargo.many_rows and cargo.columns[0].description == "Net: # of t"
    assert provider.samples == 1 and not Path("job/tables.xlsx").exists()
    edited = Path("job/schema.yaml").read_text() + "# mine\n"
    Path("job/schema.yaml").write_text(edited)
    extract("logs", *model, schema=None)
    main([*shlex.split(capsys.readouterr().out.splitlines()[-1])[4:], *model])
    assert Path("job/tables.xlsx").exists() and Path("job/schema.yaml").read_text() == edited
    extract("logs", *model, schema=None, output="other")
    assert provider.samples == 1 + 24


def test_a_proposal_fits_the_window(provider, model):
    for number in range(3):
        Path(f"logs/{number}.txt").write_text(f"Start {number}. " + "More words. " * 5000 + f"End {number}.")
    extract("logs", *model, "model.context_window=2000", "model.max_tokens=500", schema=None)
    (request,) = provider.requests
    shown = request["messages"][-1]["content"]
    assert len(shown) < 6000 and all(f"Start {at}" in shown and f"End {at}" in shown for at in range(3))


def test_a_filled_table_serves_as_a_proposal():
    columns = _read(Sample("### Ship\n| | Cargo |\n|-|-|\n| Kestrel | timber |"))
    assert [(c.table, c.rows, c.column) for c in columns] == [("Ship", "many", n) for n in ("Name", "Cargo")]


WORDS = st.text("aA :#-'\"\\\n\u2028\x85{}[]&*!|>%é😀.", max_size=6) | st.sampled_from(["many", "date", "no"])


@settings(max_examples=60)
@given(st.lists(st.fixed_dictionaries(dict.fromkeys(PROPOSAL[0] | PROPOSAL[1], WORDS)), max_size=4))
def test_whatever_the_model_proposes_loads(tmp_path_factory, proposed):
    if columns := _read(Sample(json.dumps({"columns": proposed}))):
        file = tmp_path_factory.getbasetemp() / "proposed.yaml"
        file.write_text(as_yaml(columns), "utf-8")
        loaded = [(c.name, c.description) for table in load_schema(file).tables for c in table.fields]
        assert sorted(loaded) == sorted((c.column, c.description) for c in columns)


def test_an_output_folder_among_the_documents_is_never_read(provider, model):
    extract("logs", *model, schema=None, output="logs/job")
    for _ in range(2):
        extract("logs", *model, "n=1", output="logs/job")
        Path("logs/job/notes.txt").write_text("My notes.")
    run = harness.Run("logs/job")
    assert list(run.tables) == ["0.txt", "1.txt", "2.txt"] and run.summary.skipped == ["job/notes.txt"]


def test_several_files_folders_and_sheets(model):
    write_logs("more, [x] ${y}", [7])
    Path("sheet.csv").write_text("id,text\nrow,Log 9. Ship: Kestrel.\n")
    extract("logs/1.txt", "n=1", "more, [x] ${y}", "sheet.csv", *model)
    assert list(harness.Run("job").tables) == ["logs/1.txt", "more, [x] ${y}/7.txt", "row"]


def test_python_takes_a_dict_as_the_schema(model):
    schema = {"tables": {"Log": {"columns": {"Ship": str}}}}
    run = harness.extract(["Ship: Kestrel."], schema=schema, overrides=model)
    assert run.tables[0][0].cells == (("(document)", "Ship", "Kestrel"),)
