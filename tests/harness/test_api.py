import asyncio
from pathlib import Path

import pandas
import pytest

import harness
from tests.support.helpers import matrix


def test_extract_works_inside_a_running_loop_and_logs_nowhere(provider):
    async def notebook_cell():
        return harness.extract(pandas.Series({"007": "The Kestrel."}), overrides=provider.overrides("store"))

    run = asyncio.run(notebook_cell())
    assert run.tables["007"][0].rows == ("Kestrel",) and "<th>Kestrel</th>" in run._repr_html_()
    assert not list(Path().rglob("wandb"))


def test_select_and_score_take_tables_or_responses():
    (choice,) = harness.select(["| | A |\n| x | 1 |", "No.", matrix(",A; x,2"), '[{"k": "x", "A": 2}]'])
    assert choice.table.cells == (("x", "A", "2"),) and choice.support(("x", "A", "2")) == 2 / 4
    assert harness.score([choice.table, "No."], [matrix(",A; x,2")] * 2)["table/cell/em/f1"] == 50
    with pytest.raises(harness.InputError, match="1 predictions for 2"):
        harness.score([choice.table], [choice.table] * 2)


@pytest.mark.parametrize(
    "table",
    [matrix("K,A,B; 007,1.50,; y,,2; y,,3", "T"), harness.Table.record([("a", "1"), ("a", "2"), ("b", "")])],
)
def test_tables_go_to_pandas_and_back(table):
    assert harness.from_pandas(harness.to_pandas(table)) == table


def test_a_plain_data_frame_has_its_row_names_first():
    assert harness.from_pandas(pandas.DataFrame({"K": ["x", "y"], "A": [1, None]})) == matrix(",A; x,1; y,")


def test_a_table_shows_as_text_in_a_notebook():
    assert "<b>" not in matrix(",<b>; <b>,<b>", "<b>")._repr_html_()


def test_a_failed_run_leaves_an_earlier_one_in_its_folder_whole(provider):
    scores = harness.run(provider.overrides("store"), output="out").scores
    with pytest.raises(harness.InputError, match="scorer=counts needs"):
        harness.run([*provider.overrides("store"), "scorer=counts"], output="out")
    assert harness.Run("out").scores == scores and len(list(harness.Run("out").predictions())) == 5
