import random
from itertools import product

import pytest

import harness
from metrics.table import Table
from strategies.evidence.grounding import Grounding
from strategies.tables.ballot import Ballot
from strategies.tables.grouping import group_tables
from strategies.tables.order import merged_order, own_lines
from strategies.tables.rows import Rows
from tests.support import bills
from tests.support.helpers import matrix, random_table


def ballot(*samples, text=""):
    return Ballot([Rows.of(matrix(sample)) for sample in samples], Grounding(text))


def grouped(*outputs):
    groups = group_tables([list(map(Rows.of, tables)) for tables in outputs], "matrix")
    return [tuple(rows.table for rows in group) for group in groups]


def test_samples_tables_group_by_name_else_by_likeness():
    team, player = matrix(",Wins,Losses; Hawks,46,12", "Team"), matrix(",Points,Assists; Ace,17,4", "Player")
    renamed = matrix(",Total wins,Losses; Atlanta,46,12", "Clubs")
    assert grouped([team, player], [renamed], [player]) == [
        (team, renamed, Table()),
        (player, Table(), player),
    ]


@pytest.mark.parametrize(("values", "counts_as"), [("123", "Points"), ("112", "Score")])
def test_unlike_headers_are_one_column_only_by_three_different_values(values, counts_as):
    body = "; a,{}; b,{}; c,{}".format(*values)
    assert ballot(f",Points{body}", f",Points{body}", f",Score{body}").columns["Score"] == counts_as


def test_two_tables_of_one_sample_are_never_grouped():
    home, away = matrix(",Wins; a,1", "Home"), matrix(",Wins; a,2", "Away")
    assert len(grouped([home, away], [away])) == 2


def test_many_tables_with_the_same_columns_and_other_names_group_by_their_rows():
    outputs = [[matrix(f",Wins; row{at},1", f"T{sample}x{at}") for at in range(100)] for sample in range(4)]
    assert [{table.rows for table in group} for group in grouped(*outputs)] == [
        {(f"row{at}",)} for at in range(100)
    ]


@pytest.mark.parametrize(
    ("samples", "text", "votes"),
    [
        ((",H,Fee; Work,2,200", ",H,Fee; Work,5,500"), "", [2]),
        ((",H,Fee; Work,2,200", ",H,Fee; Work,5,500"), "Work 2 h 200\nWork 5 h 500", [1, 1]),
        ((",N,Fee; Desk,1,25", ",N,Fee; Lamp,1,25"), "Desk 1 25\nLamp 1 25", [1, 1]),
        ((",N,Fee; Shipping,1,25", ",N,Fee; Freight,1,25"), "Desk 1 300\nShipping 1 25", [2]),
        ((",Fee; Shipping,25", ",Fee; Freight,25"), "Desk 300\nShipping 25", [2]),
        ((",N,Fee; Part 100,1,3", ",N,Fee; Part 101,1,3"), "", [1, 1]),
        ((",N,Fee; Lift 1,1,3; Lift 2,1,3", ",N,Fee; Lift 1,1,3; Lift 3,1,3"), "", [2, 1, 1]),
        ((",A; Marcus Morris,5; Markieff Morris,5", ",A; Morris,5"), "", [1, 1, 1]),
        ((",A,B; x,1,2; x,1,2", ",A,B; X,1,2; x y,1,2", ",A,B; x y,1,2; x,1,2"), "", [3, 3]),
    ],
)
def test_rows_line_up_by_names_values_and_the_text_together(samples, text, votes):
    assert [line.votes for line in ballot(*samples, text=text).lines] == votes


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        ("Acme Tools, Inc.", "ACME TOOLS Incorporated", True),
        ("Dr. Jane Roe", "Jane Roe", True),
        ("family-friendly", "Family friendly", True),
        ("Acme Inc.", "Acme Ltd", False),
        ("Mr Roe", "Mrs Roe", False),
        ("West Virginia", "Virginia", False),
        ("not family friendly", "family friendly", False),
        ("1.5", "15", False),
        ("1.5", "1,5", False),
        ("1 5", "1.5", False),
        ("-5", "5", False),
        ("(5)", "5", False),
        (".5", "5", False),
        ("5%", "5", False),
        ("K-17", "K-71", False),
        ("A+", "A-", False),
    ],
)
def test_only_spellings_of_one_value_vote_together(one, other, together):
    samples = [Rows.record([("Name", value)]) for value in (one, other)]
    (seat,) = Ballot(samples, Grounding("")).seats
    assert len(seat.options) == (1 if together else 2)


def test_a_cells_values_are_voted_on_one_by_one():
    samples = [Table.record(("firm", name) for name in names) for names in ("AB", "BAC", "AB", "AD", "BA")]
    for selector in ("consensus", "majority"):
        (choice,) = harness.select(samples, selector)
        assert {cell[2]: choice.support(cell) for cell in choice.table.cells} == {"A": 1, "B": 0.8}


@pytest.mark.parametrize("kind", ["matrix", "record"])
@pytest.mark.parametrize("selector", ["first", "majority", "mbr", "consensus"])
def test_a_unanimous_table_is_returned_as_it_is(selector, kind):
    rng = random.Random(0)
    for table in (random_table(rng, kind) for _ in range(200)):
        for beta in (0.25, 1, 4) if selector == "consensus" else (None,):
            overrides = [f"selector.beta={beta}"] if beta else []
            choices = harness.select([table] * rng.randint(1, 5), selector, overrides=overrides)
            assert [choice.table.lines() for choice in choices] == ([] if table.is_empty else [table.lines()])


def test_each_samples_rows_each_get_a_line_of_their_own():
    rng = random.Random(0)
    for size in [*range(1, 40), 400]:
        lines = bills.bill(rng, size)
        samples = [Rows.matrix([bills.HEADER, *bills.misread(rng, lines)]) for _ in range(6)]
        counted = Ballot(samples, Grounding(rng.choice(["", bills.text_of(lines)])))
        for at, rows in enumerate(samples):
            own = counted.lines_of(at)
            assert len(set(own)) == len(rows.rows) and all(line.draft.voters >> at & 1 for line in own)
        assert sum(line.votes for line in counted.lines) == sum(len(rows.rows) for rows in samples)


@pytest.mark.parametrize("kind", ["matrix", "record"])
def test_a_cell_was_sampled_if_one_wrote_it_or_it_is_on_the_ballot(kind):
    rng = random.Random(0)
    for _ in range(300):
        samples = [random_table(rng, kind) for _ in range(5)]
        votes = Ballot(list(map(Rows.of, samples)), Grounding(""))
        had = {cell for table in samples for cell in table.cells}
        had |= {(seat.line.name, seat.column, option.value) for seat, option in votes.options()}
        parts = [sorted(set(own)) for own in zip(*had, strict=True)]
        asked = {cell for cell in product(*parts) if cell and rng.random() < 0.3}
        assert votes.having(asked) == had & asked


def test_a_value_is_not_credited_to_a_header_that_it_never_stood_under():
    votes = ballot(",points; a,2", ",Points; a,1", ",Points; a,1")
    cells = set(product("a", ["points", "Points"], "12"))
    assert votes.having(cells) == cells - {("a", "points", "1")}
    votes = ballot(",points; a,1", ",Points; a,2", ",Points; a,3")
    assert votes.having({("a", "points", "2"), ("a", "points", "3")}) == set()


def test_a_long_bill_comes_out_whole():
    rng = random.Random(0)
    lines = bills.long_bill(rng, 1000)
    responses = [bills.response(bills.misread(rng, lines)) for _ in range(8)]
    (choice,) = harness.select(responses, "consensus", text=bills.text_of(lines))
    assert [tuple(line[1:]) for line in choice.table.lines()[1:]] == [line[1:] for line in lines]


def test_orders_merge_and_rows_take_lines_of_their_own():
    assert merged_order(["acd", "acd", "abc", "xa"]) == list("xabcd")
    places = [frozenset(lines) for lines in ({1, 2, 3}, {2}, {1, 2, 3}, {1, 2, 3}, ())]
    assert own_lines(places) == [1, 2, 3, None, None]
