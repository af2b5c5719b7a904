import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.table import Table
from strategies.prompts import worked
from strategies.reading import read_grids, without_thinking
from strategies.reading.json_spans import json_values
from strategies.tables.responses import read_rows
from tests.support.helpers import matrix

TEAM = matrix(",Wins,Losses; Hawks,46,12; Magic,19,", "Team")
BODY = "| Hawks | 46 | 12 |\n| Magic | 19 | |"
PLAIN = f"| | Wins | Losses |\n{BODY}"
DRAFT = "| | Wins | Losses |\n| Hawks | 1 | 2 |"
ROWS = [{"Team": "Hawks", "Wins": 46, "Losses": 12}, {"Team": "Magic", "Wins": "19", "Losses": None}]
MISSING = ["none", "null", "n/a"]
CASES = (Path(__file__).parents[1] / "cases" / "reading.jsonl").read_text(encoding="utf-8").splitlines()


def read(response, kind="matrix", missing=()):
    found = read_rows(response, kind, missing)
    return None if found is None else tuple(rows.table for rows in found)


@pytest.mark.parametrize("case", list(map(json.loads, CASES)), ids=lambda case: case["name"])
def test_the_collected_cases(case):
    cells = [list(cell) for table in read(case["response"], case["kind"]) or () for cell in table.cells]
    if "cells" in case:
        assert cells == case["cells"]
    else:
        assert [value for _, _, value in cells if value in case["values"]] == case["values"]


@pytest.mark.parametrize(
    "response",
    [
        f"Team:\n{PLAIN}",
        f"Team:\r\n{PLAIN}".replace("|\n", "|\r\n"),
        f"```markdown\n## Team Table\n\n{PLAIN}\n```",
        f"## Team\n```{PLAIN}```",
        f"Final Answer: Team: \n{PLAIN}",
        f"Final Answer: | Team | Wins | Losses |\n{BODY}",
        f"**Table 1: Team**\n{PLAIN}\n\nNote: some values | are missing.",
        f"Here is the Team table:\n{PLAIN}",
        f"### Team\nThe numbers are these.\n{PLAIN}",
        f"Team: <NEWLINE> {PLAIN}".replace("\n", " <NEWLINE> "),
        f"Sure, here is the table:\n| Team | Wins | Losses |\n|:--|--:|:-:|\n{BODY}",
        "Team | Wins | Losses\n--- | --- | ---\nHawks | 46 | 12\nMagic | 19 | None",
        "Team:\n| | **Wins** | Losses |\n| **Hawks** | 46 | 12 | |\n| *Magic* | `19`",
        "Team:\n| | Wins | Losses |\n\n| Hawks | 46 | 12 |\n\n| Magic | 19 | N/A |",
        "+--+--+\n| Team | Wins | Losses |\n+--+--+\n| Hawks | 46 | 12 |\n+--+--+\n| Magic | 19 | |\n+--+--+",
        f"<think>\nOther:\n{DRAFT}\n</think>\nTeam:\n{PLAIN}",
        f"Team:\n{DRAFT}\nOn second thoughts:\nTeam:\n{PLAIN}",
        f"Team:\n{DRAFT}\nHere is the corrected version:\n{PLAIN}",
        f"{DRAFT}\n\n## Team\n{PLAIN}",
        f"## Scratch\n{DRAFT}\n## Final tables\n### Team\n{PLAIN}",
        f'{{"Team": {{"row_headers": ["Hawks"], "column_headers": ["Wins"]}}}}\n### Team\n{PLAIN}',
        f"Team:\n{PLAIN}\nSee [1] and {{this}}, or the range [0, 1).",
        f'Team:\n{PLAIN}\n{{"status": "done", "count": 2}}',
        json.dumps({"Team": ROWS}),
        f"Let's think. It's {{hard}}.\n```json\n{json.dumps({'Team': ROWS}, indent=2)}\n```",
        json.dumps({"reasoning": "two | teams", "Team": ROWS}),
        json.dumps({"Team": [{"Wins": 1}]}) + "\nBetter:\n" + json.dumps({"Team": ROWS}),
        f"Team:\n{DRAFT}\n{json.dumps({'Team': ROWS})}",
        json.dumps({"Team": {"Hawks": {"Wins": 46, "Losses": 12}, "Magic": {"Wins": 19}}}),
        json.dumps(
            {
                "tables": [
                    {
                        "name": "Team",
                        "columns": ["Wins", "Losses"],
                        "rows": [["Hawks", 46, 12], ["Magic", 19, None]],
                    }
                ]
            }
        ),
        "{'Team': [{'Team': 'Hawks', 'Wins': 46, 'Losses': 12,},"
        " {Team: 'Magic', 'Wins': 19, 'Losses': null},]}",
    ],
)
def test_ways_of_writing_one_table(response):
    assert read(response, "matrix", MISSING) == (TEAM,)


@pytest.mark.parametrize(
    "response",
    [
        "| Name | The Mill |\n| Food | Fish |",
        "Final Answer:| Name | The Mill | <NEWLINE> | Food | Fish |",
        '"""| Name | The Mill | <NEWLINE> | Food | Fish |"""',
        "| Name | The Mill \n| <NEWLINE> | Food | Fish",
        "## Inn\n| Attribute | Value |\n|---|---|\n| Name | The Mill |\n| Food | Fish |",
        "| Name | The Mill |\n|---|---|\n| Food | Fish |",
        "## Who\n| Name | The Mill |\n## What\n| Food | Fish |",
        "| Name | Mill |\n| Area | x |\nOr rather:\n| Name | The Mill |\n| Food | Fish |",
        '{"Name": "The Mill", "Food": "Fish"}',
        '{"Inn": [{"Name": "The Mill", "Food": "Fish"}]}',
        '[{"attribute": "Name", "value": "The Mill"}, {"attribute": "Food", "value": "Fish"}]',
    ],
)
def test_ways_of_writing_one_record(response):
    assert read(response, "record") == (Table.record([("Name", "The Mill"), ("Food", "Fish")]),)


def values(response, kind="record", missing=()):
    return [cell[2] for table in read(response, kind, missing) for cell in table.cells]


def test_a_record_written_across():
    assert values("| a | b | c |\n|-|-|-|\n| 1 | 2 | 3 |") == ["1", "2", "3"]


def test_only_emphasis_around_a_whole_cell_is_removed():
    assert values(r"| a | m*a*s*h |" "\n" r"| b | **x** or **y** |" "\n" r"| c | 1 \| 2 |") == [
        "m*a*s*h",
        "**x** or **y**",
        "1 | 2",
    ]


def test_markers_are_empty_in_text_only_and_only_if_listed():
    assert values("| Allergies | None |") == ["None"]
    assert values("| Allergies | NONE |", missing=MISSING) == []
    assert values('{"Allergies": "None", "b": null}', missing=MISSING) == ["None"]


def test_json_numbers_keep_their_written_form_even_when_repaired():
    assert values('{"a": 1.50, "b": 51, "c": "007", "d": true}') == ["1.50", "51", "007", "true"]
    assert values('{"a": 1.50, "b": 007, "c": 1,200, "d": 51%,}') == ["1.50", "007", "1,200", "51%"]


def test_tables_with_the_same_headers_and_different_titles_both_stay():
    assert [t.name for t in read(f"## Home\n{PLAIN}\n## Away\n{DRAFT}")] == ["Home", "Away"]


@pytest.mark.parametrize(
    "response",
    [
        "",
        "I cannot help with that.",
        '{"error": "no"}',
        f"<think>{PLAIN}",
        '{"Team": [{"Team": "Hawks", "Wins": 4',
        '{"Team": {"row_headers": ["Hawks"], "column_headers": ["Wins"]}}',
        '[{"title": "Team", "type": "object", "properties": {"Wins": {"type": "integer"}}}]',
        pytest.param("[" * 100_000, id="deep"),
        pytest.param("|a" * 300 + "|\n" + ("|1" * 300 + "|\n") * 300, id="too many cells"),
        pytest.param("|1" * 2_000_000, id="too long"),
    ],
)
def test_unreadable(response):
    assert read(response) is None


@pytest.mark.parametrize("response", ["{}", '{"Team": []}', "Team: <NEWLINE> Player:", "| | Wins |\n|-|-|"])
def test_saying_that_there_is_nothing_is_readable(response):
    assert all(table.is_empty for table in read(response))


WORD = st.text("abé12|.,%:{}[] ", min_size=1, max_size=6).map(lambda text: f"w{text}".strip())


@given(
    st.lists(WORD, min_size=1, max_size=4, unique=True),
    st.lists(WORD, min_size=1, max_size=4, unique=True),
    st.data(),
)
def test_written_tables_read_back(rows, columns, data):
    body = [[row, *(data.draw(WORD | st.just("")) for _ in columns)] for row in rows]
    table = Table.matrix([["", *columns], *body], "Things")
    assert read(worked.markdown([table], "None"), "matrix", MISSING) == (table,)
    assert read(json.dumps(worked.rows([table]))) == (table,)


PIECES = [*'|\n-:{}[]",\\*# a1', "<NEWLINE>", "```", '"rows"', '"name"', "null", "\\ud800", "Final answer"]
PIECES += [
    "<table>",
    "<tr>",
    "<td>",
    "</table>",
    "\\begin{tabular}",
    "\\end{tabular}",
    "&",
    "\\\\",
    "“",
    "> ",
]
PIECES += ["```csv\n", "```yaml\n", "a: ", "- ", "\t", "---", "name", "\ud800", "｜"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=2),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["name", "rows", "columns", "index", "value", "", "x"]), inner)
    ),
)


@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | JSON.map(json.dumps),
    st.sampled_from(["matrix", "record"]),
)
def test_any_text_gives_well_formed_tables_or_none(response, kind):
    for header, *rows in (g.lines for g in read_grids(response, "matrix", (), {"x": ["name", "a"]}) or ()):
        assert all(len(row) <= len(header) for row in rows)
    for table in read(response, kind) or ():
        for row, column, value in table.cells:
            assert row in table.rows and value.encode()
            assert column in table.columns or kind == "record"


def test_what_chains_hand_on_stays_as_it_is():
    assert without_thinking("<think>a</think> <answer>b</answer>") == " <answer>b</answer>"
    assert without_thinking("[THINK]a[/THINK]b") == "[THINK]a[/THINK]b"
    assert json_values('{"a": "x \\" }"} and [{"b": 1.50,}]') == [{"a": 'x " }'}, [{"b": "1.50"}]]
    assert json_values('{"a": 1} {"b": ') is None
