"""Runs the examples in the docs, in order, with the loopback provider in place of any model."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import harness.api
import harness.commands.extract
import harness.extraction.setup
from harness.commands.dispatch import COMMANDS
from tests.support.helpers import ROOT, cli, write_line_dataset
from tests.support.provider import ship_table
from tests.support.review import command_serving

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if re.search("^```(sh|python)", page.read_text(), re.MULTILINE)]


def answer(body, seed):
    if "response_format" not in body:
        return ship_table(body, seed)
    if "Propose the columns" in body["messages"][-1]["content"]:
        return json.dumps({"columns": [{"table": "Inspection", "column": "Building"}]})
    return json.dumps(
        {"Inspection": [{"Building": body["messages"][-1]["content"][: 10 + seed % 2], "Result": "passed"}]}
    )


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, provider, monkeypatch):
    provider.answer, model = answer, provider.overrides("outputs/samples")
    shutil.copytree(ROOT / "examples", "examples")
    write_line_dataset(Path(os.environ["TABLE_HARNESS_CACHE"], "e2e"), "record")
    compose = harness.api.compose
    for module in (harness.api, harness.extraction.setup):
        monkeypatch.setattr(module, "compose", lambda overrides: compose([*overrides, *model]))
    names = {}
    for language, title, code in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(code)
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            for words in filter(None, (shlex.split(line, comments=True) for line in code.splitlines())):
                if words[:3] == ["python", "-m", "harness"]:
                    own = [word for word in words[3:] if not word.startswith("model=")]
                    if own[0] == "extract":  # in this process, which is quicker
                        harness.commands.extract.main(own[1:])
                    elif own[0] == "review":  # which serves until it is stopped
                        with command_serving(Path(own[1]).absolute(), *own[2:]) as (_, client, _):
                            assert client.get("/api/overview")["documents"]
                    else:
                        cli(*own, *([] if own[0] in COMMANDS else [*model, "logger=none"]))
                elif words[0] == "cp":
                    subprocess.run(words, check=True)
                else:
                    assert words[0] in ("make", "source") or words[2] == "benchmarks"
    assert provider.requests or page.name == "performance.md"


def test_the_documented_schema_loads():
    from strategies.tables.schema_file import load_schema

    page = (ROOT / "docs/schemas.md").read_text()
    Path("columns.yaml").write_text(next(code for _, title, code in BLOCK.findall(page) if title))
    assert load_schema("columns.yaml").tables[0].columns[0].date_order == "day_first"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            assert anchor in [
                title.lower().replace(" ", "-") for title in re.findall(r"^#+ (.+)", path.read_text(), re.M)
            ]
