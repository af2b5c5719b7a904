import math

import pytest

from metrics.alignment import pair_with_gold
from metrics.counts import CountScorer
from metrics.errors import InputError
from metrics.scorers import F1Scorer
from metrics.table import Table
from metrics.verdicts import judge
from tests.support.helpers import EVENTS, matrix

TEAM, PLAYER = matrix(",Wins,Losses; Hawks,46,12", "Team"), matrix(",Points,Assists; Ace,17,4", "Player")
MATCH = matrix(f"{EVENTS}; Away Team,3,10,6,0,0,3,5,2; Home Team,0,11,9,1,0,5,7,6")


def test_tables_pair_by_columns_or_by_name():
    swapped = [matrix(",Points; Ace,17", "Team"), matrix(",Wins; Hawks,46", "PLAYER table")]
    assert pair_with_gold(swapped, [TEAM, PLAYER], "chrf") == [1, 0]
    assert pair_with_gold(swapped, [TEAM, PLAYER], "name") == [0, 1]


def test_pairing_is_one_to_one_and_ties_go_by_name():
    home, away = matrix(",Wins; a,1", "Home"), matrix(",Wins; b,2", "Away")
    assert pair_with_gold([away, home], [home, away], "chrf") == [1, 0]
    assert pair_with_gold([PLAYER], [TEAM, PLAYER], "chrf") == [None, 0]


@pytest.mark.parametrize("count", [3, 6])
def test_many_tables_find_their_partners(count):
    gold = [matrix(f",Measure {letter * 5}; x,1", letter) for letter in "abcdef"[:count]]
    assert pair_with_gold(gold[:0:-1], gold, "chrf") == [None, *reversed(range(count - 1))]


def test_empty_gold_is_skipped_and_a_missing_table_scores_0():
    scores = F1Scorer(["em"], "name")([PLAYER], [TEAM, Table("Player")])
    assert set(scores.values()) == {0}
    assert all(key.startswith("team/") for key in scores)


def test_a_record_has_no_column_scores():
    scores = F1Scorer(["em"])(
        [Table.record([("a", "1"), ("b", "")])], [Table.record([("a", "1"), ("a", "2")])]
    )
    assert scores == pytest.approx(
        {"table/row/em/precision": 50, "table/row/em/recall": 100, "table/row/em/f1": 200 / 3}
        | {"table/cell/em/precision": 100, "table/cell/em/recall": 50, "table/cell/em/f1": 200 / 3}
    )


def test_drop_empty_leaves_out_headers_without_values():
    padded = matrix(",Wins,Losses,Ties; Hawks,46,12,; Magic,,,", "Team")
    assert F1Scorer(["em"])([padded], [TEAM])["team/row/em/precision"] == 50
    assert set(F1Scorer(["em"], drop_empty=True)([padded], [TEAM]).values()) == {100}


def test_two_tables_with_one_name_keep_their_own_scores_and_pair_by_their_cells():
    one, other = matrix(",Wins; a,1"), matrix(",Wins; b,2")
    scores = F1Scorer(["em"])([matrix(",Wins; b,2", "B"), matrix(",Wins; a,9", "A")], [one, other])
    assert (scores["table/cell/em/f1"], scores["table (2)/cell/em/f1"]) == (0, 100)


def test_counts_worked_out_by_hand():
    # Rows swapped and columns renamed. Goals 2 for 3; shots "many" for 11; fouls 8 for 6; red cards absent.
    guess = matrix(
        ",Goal,shots,Fouls,Yellow card,Corners,Free-kicks,Offside;"
        "Home,0,many,9,1,5,7,6; Away team,2,10,8,0,3,5,2"
    )
    scores = CountScorer()([guess], [MATCH])
    assert scores == pytest.approx(
        {"easy/accuracy": 25, "easy/rmse": 0.5, "easy/mae": 0.25}
        | {"medium/accuracy": 100, "medium/rmse": 0, "medium/mae": 0}
        | {"hard/accuracy": 50, "hard/rmse": math.sqrt(125 / 4), "hard/mae": 13 / 4}
        | {"avg/accuracy": 175 / 3, "avg/rmse": (0.5 + math.sqrt(125 / 4)) / 3, "avg/mae": 3.5 / 3}
        | {"all/accuracy": 100 * 11 / 16, "all/rmse": math.sqrt(126 / 16), "all/mae": 14 / 16}
    )


def test_counts_of_no_table_a_turned_table_and_other_gold():
    assert CountScorer()([], [MATCH])["all/accuracy"] == 0
    turned = Table.matrix(list(zip(*MATCH.lines(), strict=True)))
    assert CountScorer()([turned], [MATCH])["all/accuracy"] == 100
    with pytest.raises(InputError, match="needs one gold table"):
        CountScorer()([], [TEAM])


def test_each_kind_of_error_gets_its_verdict():
    gold = matrix(",Wins,Losses,Points,Fouls; Hawks,46,12,95,3; Magic,19,,,")
    verdicts, missing = judge(matrix(",Wins,Losses,Score,Steals; Hawks,46,13,95,8"), gold)
    assert list(verdicts.values()) == ["right", "wrong_value", "renamed_header", "invented_cell"]
    assert list(missing.values()) == ["wrong_value", "renamed_header", "missing_cell", "missing_row"]
