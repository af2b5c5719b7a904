import random
from dataclasses import astuple, replace

import pytest

from harness.corrections.audit_cells import ROW_NAME, Place, count_cells, filled_cells
from strategies.tables.rows import WHOLE_DOCUMENT, Rows


def table(*rows, name="T", parents=()):
    """Each row is its name and its cells, as "Ann a=1 b=2", with "-" for no name."""
    lines = []
    for row in rows:
        title, *cells = row.split()
        title = {"-": "", "doc": WHOLE_DOCUMENT}.get(title, title.replace("_", " "))
        lines.append((title, tuple((title, *cell.replace("_", " ").split("=")) for cell in cells)))
    columns = tuple(dict.fromkeys(cell[1] for _, cells in lines for cell in cells))
    return replace(Rows(name, columns, tuple(lines)), parents=parents)


def totals(answer, checked, only=None):
    """Filled, wrong, due, missed and respelt."""
    return tuple(map(sum, zip(*map(astuple, count_cells(answer, checked, only).values()), strict=True)))


@pytest.mark.parametrize(
    ("answer", "checked", "expected"),
    [
        (["doc a=1 b=2 c=3"], ["doc a=9 b=8 d=7"], (3, 3, 3, 1, 0)),  # a wrong value is not missed too
        (["doc a=ACME_Inc b=1,200"], ["doc a=Acme_Inc. b=1200"], (2, 0, 2, 0, 2)),
        (["doc a=1.5 b=-3 c=$5"], ["doc a=15 b=3 c=€5"], (3, 3, 3, 0, 0)),
        (["doc a=x a=y a=y"], ["doc a=y a=x"], (3, 1, 2, 0, 0)),
        (["doc a=x"], ["doc a=z a=y a=x"], (1, 0, 3, 2, 0)),
        ([], ["Ann a=1 b=2"], (0, 0, 3, 3, 0)),
        (["Ann a=1 b=2"], [], (3, 3, 0, 0, 0)),
        (["Bob a=2", "Ann a=1"], ["Ann a=1", "Bob a=2"], (4, 0, 4, 0, 0)),
        (["Ann a=2", "Bob a=1"], ["Ann a=1", "Bob a=2"], (4, 2, 4, 0, 0)),
        (["Roe a=1 b=2"], ["Ann_Roe a=1 b=2"], (3, 1, 3, 0, 0)),
        (["Bob a=1 b=2"], ["Ann a=1 b=2"], (3, 3, 3, 3, 0)),
        (["Phase a=1 b=2"], ["Phase_2 a=1 b=2"], (3, 3, 3, 3, 0)),
        (["- a=1 b=2"], ["Ann a=1 b=2"], (2, 0, 3, 1, 0)),
        (["- a=Hotel b=9"] * 2, ["- a=Hotel b=9"] * 3, (4, 0, 6, 2, 0)),
        (["- a=Hotel b=9"] * 3, ["- a=Hotel b=9"] * 2, (6, 2, 4, 0, 0)),
        (["- a=Taxi b=5", "- a=Hotel b=8"], ["- a=Hotel b=9", "- a=Taxi b=6"], (4, 2, 4, 0, 0)),
        (["- a=Spa b=5 c=EUR"], ["- a=Taxi b=6 c=EUR"], (3, 3, 3, 3, 0)),  # too little in common
        (["Ann a=2 b=2", "Ann a=1 b=0"], ["Ann a=1 b=1", "Ann a=2 b=3"], (6, 2, 6, 0, 0)),
    ],
)
def test_counts(answer, checked, expected):
    assert totals([table(*answer)], [table(*checked)]) == expected


def test_errors_go_to_their_columns_and_others_can_be_left_out():
    answer, checked = [table("Ann a=1 B=2 new=5")], [table("Ann a=1 b=3 old=4")]
    counts = {place.column: (own.wrong, own.missed) for place, own in count_cells(answer, checked).items()}
    assert counts == {ROW_NAME: (0, 0), "a": (0, 0), "b": (1, 0), "old": (0, 1), "new": (1, 0)}
    assert totals(answer, checked, {Place("T", column).key for column in "ab"}) == (2, 1, 2, 0, 0)


def test_a_records_attributes_are_its_columns():
    counts = count_cells(
        [Rows.record([("food", "Thai")])], [Rows.record([("Food", "Indian"), ("area", "x")])]
    )
    assert {place: (own.wrong, own.missed) for place, own in counts.items()} == {
        ("Table", "Food"): (1, 0),
        ("Table", "area"): (0, 1),
    }


def test_a_child_row_is_right_only_under_its_own_parent_however_that_is_labelled():
    checked = [
        table("- who=Ann job=x", "- who=Bob job=y", name="P"),
        table("- P_row=Ann v=1", "- P_row=Bob v=2", name="C", parents=(0, 1)),
    ]
    parents = table("- who=Bob job=y", "- who=Anne job=x", name="P")
    right = table("- P_row=Anne v=1", "- P_row=Bob v=2", name="C", parents=(1, 0))
    swapped = table("- P_row=Bob v=1", "- P_row=Anne v=2", name="C", parents=(0, 1))
    assert totals([right, parents], checked) == (6, 1, 6, 0, 0)
    assert totals([parents, swapped], checked) == (6, 3, 6, 2, 0)


def test_every_cell_is_counted_once_whatever_the_rows():
    rng = random.Random(0)

    def some_rows():
        cells = [f"{column}={value}" for column in "abc" for value in "12"]
        names = ["-", "-", "Ann", "Ann_Roe", "Bob"]
        return [" ".join([rng.choice(names), *rng.sample(cells, 3)]) for _ in range(rng.randint(1, 6))]

    for _ in range(200):
        rows, other = some_rows(), [table(*some_rows())]
        size = filled_cells([table(*rows)]).total()
        assert totals([table(*rng.sample(rows, len(rows)))], [table(*rows)]) == (size, 0, size, 0, 0)
        filled, wrong, due, missed, _ = totals([table(*rows)], other)
        assert (filled, due) == (size, filled_cells(other).total())
        assert filled - wrong + missed <= due <= filled + missed
