"""A bundle gives a reviewer the author's tables, with nothing of the author's machine at hand."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
import yaml

import harness
from harness.bundles import archive, trust
from harness.bundles.contents import TABLE_FILES
from harness.commands import bundle, calibrate, compare, rebuild
from harness.commands.dispatch import Reported
from strategies.generators.single_call import Direct
from tests.support.helpers import ROOT, cli, recorded, write_line_dataset, write_lines
from tests.support.provider import ship_table

STORED = ROOT / "tests" / "stored" / "format_1"
REPLAYED = ["generator=replay", f"generator.path={STORED / 'run' / 'samples.jsonl'}"]


@pytest.fixture(autouse=True)
def author(isolated, tmp_path, monkeypatch):
    (tmp_path / "author").mkdir()
    monkeypatch.chdir(tmp_path / "author")


def tables(folder):
    found = [path for name in TABLE_FILES for path in Path(folder).rglob(name)]
    return {path.relative_to(folder): path.read_bytes() for path in found}


def hand_over(folder):
    """Leaves the test in an empty folder, with nothing of the author's but ../paper.zip."""
    bundle.main([str(folder), "--output", "../paper.zip"])
    author = Path.cwd()
    (author.parent / "reviewer").mkdir()
    os.chdir(author.parent / "reviewer")
    shutil.rmtree(author)


def rebuilt(*options):
    rebuild.main(["../paper.zip", "--output", "rebuilt", *options])
    return tables("rebuilt")


def round_trip(folder="runs"):
    compare.main([folder, "--output", "theirs"])
    theirs = tables("theirs")
    hand_over(folder)
    assert len(theirs) >= 3 and rebuilt() == theirs
    return theirs[Path("comparison.md")].decode()


def members():
    with zipfile.ZipFile("../paper.zip") as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def repack(changed):
    kept = members() | changed
    with zipfile.ZipFile("../paper.zip", "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in kept.items():
            if content is not None:
                opened.writestr(name, content)


def edit(changes):
    """Sets values in the manifest, by their dotted place."""
    manifest = json.loads(members()["bundle.json"])
    for place, value in changes.items():
        *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
        node = manifest
        for step in steps:
            node = node[step]
        node[last] = value
    repack({"bundle.json": json.dumps(manifest)})


@pytest.fixture
def small(author):
    harness.run(REPLAYED, output="run")
    hand_over("run")


def test_a_tuned_sweep_gives_the_tables_of_both_splits(provider):
    provider.answer = lambda body, seed: f"| rowvalid{seed % 3} | valuevalid{seed % 3} |\n| a | b |"
    data = ["dataset=e2e", f"dataset.path={write_line_dataset(Path('e2e').resolve(), 'record', 8)}"]
    shared = [*data, *provider.overrides("store"), "generator=direct", "dataset.fraction=0.7", "limit=5"]
    for split in ("valid", "test"):
        harness.run([*shared, f"dataset.split={split}", "n=5"])
    layout = ["comparison.rows=[selector]", "comparison.caption=Ours"]
    swept = ["selector=first,mbr,oracle", "n=3", "draws=4", "logger=none", "hydra.sweep.dir=tuned"]
    cli("tune", *shared, *swept, *layout)
    theirs, calls = tables("tuned"), len(provider.requests)
    hand_over("tuned")
    assert rebuilt() == theirs and len(theirs) == 12 and len(provider.requests) == calls
    assert b"best sample" in theirs[Path("valid/comparison.md")] and b"Ours" in theirs[Path("test/table.tex")]
    assert harness.Run("rebuilt/valid/1").summary.draws.pool == 5
    assert members()["samples.jsonl"].count(b"\n") <= 2 * 5 * 5
    assert not any(b"author" in content or b"127.0.0.1" in content for content in members().values())


def test_every_prompt_that_was_sent_is_there_once(provider):
    def answer(body, seed):
        return f'{{"Ship": ["Cargo", "c{seed % 2}"]}}\n\n{ship_table(body, seed)}'

    provider.answer = answer
    Path("own.jinja").write_text("{{ description }} In my own words: {{ text }}")
    generators = {
        "chain": ["generator=mm_3s", "n=3"],
        "shorter": ["generator=mm_3s", "n=2"],
        "gold": ["generator=gold_schema", "n=2"],
        "tuples": ["generator=tuples", "n=1"],
        "own": ["generator.template=own.jinja", "adaptive=true", "n=12", "stopping.first=2"],
    }
    for name, own in generators.items():
        harness.run([*provider.overrides("store"), "shard=1/2", *own], output=f"runs/{name}")
    assert harness.Run("runs/own").summary.mean_samples < 12
    assert "uses gold" in round_trip()
    found = []
    for path in Path("rebuilt/prompts").iterdir():
        lines = list(map(json.loads, path.read_text().splitlines()))
        openings = {line["opening"]: line["messages"] for line in lines if "opening" in line}
        for call in (line for line in lines if "id" in line):
            messages = repr([*openings[call["after"]], call["message"]])
            found += [(messages, at, call["id"]) for at in call["samples"]]
    sent = [(repr(r["messages"]), r["seed"] + at) for r in provider.requests for at in range(r.get("n", 1))]
    assert {call[:2] for call in found} == set(sent) and len(set(found)) == len(found)


def test_a_changed_prompt_is_not_passed_off_as_the_one_sent(provider, capsys):
    Path("own.jinja").write_text("First wording: {{ text }}")
    harness.run([*provider.overrides("store"), "generator.template=own.jinja", "n=2"], output="runs")
    Path("own.jinja").write_text("Second wording: {{ text }}")
    round_trip()
    said = capsys.readouterr().err
    assert "prompts of runs are missing" in said and "lacks the prompts" in said
    assert b"wording" not in b"".join(members().values())


def test_several_models_and_twin_runs_keep_their_rows_and_labels():
    write_lines(
        "pool.jsonl",
        (
            {"id": at, "model": model, "response": ship_table({"messages": [{"content": model}]}, at)}
            for at in range(5)
            for model in "abc"
        ),
    )
    for folder, selector in (("x/0", "first"), ("x/1", "consensus"), ("y/1", "consensus")):
        overrides = ["generator=replay", "generator.path=pool.jsonl", f"selector={selector}"]
        harness.run(overrides, output=f"runs/{folder}")
    table = round_trip()
    assert "c alone" in table and "(y/1)" in table
    assert harness.Run("rebuilt/x/0").summary.alone.keys() == set("abc")


def test_an_incomplete_run_stays_incomplete(provider, capsys):
    priced = [*provider.overrides("store"), "model.input_price=1", "model.output_price=1"]
    harness.run([*priced, "n=2", "limit=3"])
    with pytest.warns(match="incomplete"):
        harness.run([*priced, "n=3", "budget=0"], output="runs")
    assert "incomplete" in round_trip()
    assert harness.Run("rebuilt/run").summary.counts["pending"] == 9
    assert "missing" not in capsys.readouterr().err


def test_own_documents_with_gold_a_schema_and_a_calibration(capsys):
    def answers(at):
        return [json.dumps({"Bill": [{"Total": total}]}) for total in (f"{at},000", f"{at}000", "7")]

    schema = "# Not for others\ntables:\n  Bill:\n    columns: {Total: integer}"
    Path("gold.csv").write_text("id,Total\n" + "".join(f"{at},{at + 1}000\n" for at in range(12)))
    for word in ("Earlier", "Later"):
        own = recorded([(f"{word} bill of {at}000.", answers(at)) for at in range(1, 13)], schema)
        own.append(f"dataset.gold={Path('gold.csv').resolve()}")
        labelled = harness.run([*own, "selector=first"], output=f"runs/{word}")
        # An edit for the next run changes neither how this one is read nor what is packed.
        (labelled.folder / "schema.yaml").write_text(schema.replace("Total", "Sum"))
        if word == "Earlier":
            calibrate.main([str(labelled.folder), "--output", "fitted.json"])
    run = harness.run([*own, "selector=calibrated", "selector.path=fitted.json"], output="runs/calibrated")
    workbook = (run.folder / "tables" / "Bill.csv").read_bytes()
    assert "uses labels" in round_trip() and run.scores["bill/cell/em/f1"] == 100
    assert Path("rebuilt/calibrated/tables/Bill.csv").read_bytes() == workbook
    assert "holds your own documents in full" in capsys.readouterr().err
    assert not any(b"author" in content or b"Not for" in content for content in members().values())


def test_runs_of_the_first_release():
    shutil.copytree(STORED, "runs")
    shutil.copytree(STORED / "store", "store")
    # That release had an oracle, but no ceilings beside it.
    oracle = harness.run([*REPLAYED, "selector=oracle"], output="runs/oracle").folder
    for path in (oracle / "scores.json", oracle / "predictions.jsonl"):
        path.write_text(path.read_text().replace('"ceilings"', '"unknown"'))
    assert "best sample" not in round_trip()
    assert b"Kestrel" in Path("rebuilt/prompts/0.jsonl").read_bytes()


def test_a_sweep_leaves_out_what_an_earlier_one_left_in_its_folder():
    for name in ("earlier", "later"):
        path = shutil.copytree(STORED / "run", Path("sweep", name)) / "scores.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"sweep": f"sweep-{name}"}))
    Path("sweep/sweep.json").write_text('{"format": 1, "id": "sweep-later"}')
    hand_over("sweep")
    assert [run["folder"] for run in json.loads(members()["bundle.json"])["runs"]] == ["later"]


def test_a_key_that_labels_a_run_stops_the_bundle():
    for name in "ab":
        path = shutil.copytree(STORED / "run", Path("runs", name)) / "scores.json"
        path.write_text(path.read_text().replace('"model.name"', f'"model.api_key": "{name}", "model.name"'))
    with pytest.raises(harness.InputError, match="would give it away"):
        hand_over("runs")
    assert not Path("../paper.zip").exists()


def test_the_command_says_what_it_has_checked(small):
    said = cli("rebuild", "../paper.zip", "--output", "rebuilt").stdout
    assert "All 54 scores equal the bundled ones.\nAll 3 table files equal the bundled ones." in said


def test_a_path_stays_only_where_the_tables_show_it(capsys):
    for name in "ab":
        path = Path(shutil.copy(STORED / "run" / "samples.jsonl", f"{name}.jsonl")).resolve()
        harness.run(["generator=replay", f"generator.path={path}"], output=f"runs/{name}")
    assert "b.jsonl" in round_trip() and f"generator.path={path}" in capsys.readouterr().err


class Shouting(Direct):
    def read(self, response, kind):
        return super().read(response.upper(), kind)


def test_plug_ins_need_the_reviewers_word_and_their_keys_stay_out(provider):
    Path("own.jinja").write_text("{{ text }}")
    own = ["generator=direct", f"generator._target_={__name__}.Shouting", "generator.template=own.jinja"]
    harness.run([*provider.overrides("store"), "n=2", *own], output="run")
    for name in ("scores.json", "config.yaml"):  # as a model of the author's own would leave them
        content = yaml.safe_load(Path("run", name).read_text())
        content.get("model", {}).update(api_key="sk-secret")
        content.get("settings", {})["model.api_key"] = "sk-secret"
        Path("run", name).write_text(json.dumps(content))
    hand_over("run")
    assert b"sk-secret" not in b"".join(members().values())
    with pytest.raises(harness.InputError, match=f"add --allow={__name__}.Shouting$"):
        rebuilt()
    rebuilt(f"--allow={__name__}.Shouting")
    assert harness.Run("rebuilt/run").tables[0][0].rows == ("KESTREL",)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("samples.jsonl", b"Marigold", b"Marigolds", "scores differ"),
        ("runs/0.jsonl", b'"ship/row/em/f1":', b'"ship/row/em/f1":1', "run, example 0: ship/row/em/f1 is "),
        ("bundle.json", b'"ship/row/em/f1": ', b'"ship/row/em/f1": 1', "run: ship/row/em/f1 is "),
        ("tables/0/comparison.tex", b"toprule", b"midrule", "1 of 3 table files differ"),
    ],
)
def test_a_doctored_bundle_is_found_out(small, capsys, name, old, new, said):
    repack({name: members()[name].replace(old, new, 1 if name == "bundle.json" else -1)})
    with pytest.raises(Reported) as failure:
        rebuilt()
    assert failure.value.code == 5 and said in capsys.readouterr().out


def test_what_a_stranger_may_send_is_refused_before_anything_is_written(small):
    makes = {"_target_": "os.mkdir", "path": "made"}
    reads = {
        "_target_": "strategies.selectors.calibrated.from_file",
        "path": str(STORED / "calibration.json"),
    }
    bert = {"_target_": "metrics.bert.BertScore", "model": "./theirs"}
    refused = [
        *(({"runs.0.folder": name}, "not a folder within") for name in ("../x", "a\\..\\..", "C:x", "a\0")),
        ({"comparisons.0.folder": str(Path("x").resolve())}, "not a folder within"),
        ({"format": 2}, "later release"),
        ({"comparisons.0.runs": [1]}, "a run that it lacks"),
        ({"runs.0.summary.settings": {}}, "settings lack"),
        ({"runs.0.summary.settings.scorer": []}, "settings lack"),
        ({"runs.0.config.selector": makes}, "--allow=os.mkdir"),
        ({"runs.0.config.n": {"deep": makes}}, "--allow=os.mkdir"),
        ({"runs.0.reading.plug_in": makes}, "--allow=os.mkdir"),
        ({"runs.0.reading.schema": makes}, "a schema needs `tables`"),
        ({"runs.0.config.dataset.tally": reads}, "--allow=strategies"),
        ({"runs.0.config.selector": reads}, "None.json: No such file"),
        ({"runs.0.config.store": "x"}, "unknown settings"),
        ({"runs.0.config.selector.utility.similarity": bert}, "load models.*--allow=./theirs"),
        ({"runs.0.config.scorer.known.em": bert}, "load models.*--allow=./theirs"),
    ]
    whole = members()
    for changes, message in refused:
        repack(whole)
        edit(changes)
        with pytest.raises(harness.InputError, match=message):
            rebuilt()
        assert [path.name for path in Path().rglob("*")] in ([], ["rebuilt"])


def test_interpolations_and_members_names_are_only_text(small, monkeypatch):
    monkeypatch.setenv("PRIVATE", "the reviewer's own")
    edit({"runs.0.config.dataset.description": "${oc.env:PRIVATE}"})
    repack({"../escaped": "x", "prompts/../../escaped": "x"})
    rebuilt()
    assert "description: ${oc.env:PRIVATE}" in Path("rebuilt/run/config.yaml").read_text()
    assert not list(Path("..").rglob("escaped"))


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_REBUILT", "MAX_PIECE", "MAX_LINES"])
def test_a_bomb_is_refused(small, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 3 if limit == "MAX_LINES" else 500)
    with pytest.raises(harness.InputError, match="than the limit"):
        rebuilt()
    assert not Path("rebuilt").exists()


def test_mistakes_get_short_errors(small):
    with pytest.raises(harness.InputError, match=r"harness rebuild \.\./paper\.zip --output here"):
        compare.main(["../paper.zip", "--output", "here"])
    with pytest.raises(harness.InputError, match="is not empty"):
        rebuild.main(["../paper.zip", "--output", ".."])
    with pytest.raises(harness.InputError, match="exists already"):
        bundle.main([str(STORED), "--output", "../paper.zip"])
    repack({"samples.jsonl": ""})
    with pytest.raises(harness.InputError, match="a sample that the bundle lacks"):
        rebuilt()
    repack({"samples.jsonl": None})
    with pytest.raises(harness.InputError, match="jsonl: it is missing"):
        rebuilt()
    Path("../paper.zip").write_text("text")
    with pytest.raises(harness.InputError, match="is not a bundle"):
        rebuilt()


def test_the_trusted_targets_are_those_of_conf():
    lines = [
        line.split()
        for group in ("dataset", "selector", "utility", "scorer")
        for path in (ROOT / "conf" / group).glob("*.yaml")
        for line in path.read_text().splitlines()
    ]
    assert {words[1] for words in lines if words[:1] == ["_target_:"]} == set().union(*trust.OURS.values())
