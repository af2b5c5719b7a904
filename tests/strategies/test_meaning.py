"""The normalized similarity, and entailment with the real model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.commands import bundle, rebuild
from metrics.errors import InputError
from metrics.nli import Nli
from metrics.table import Table
from strategies.scorers.cells import Shortlist
from strategies.scorers.entailment import Entailment
from strategies.scorers.normalized import Normalized, normal_form
from tests.support.helpers import matrix, recorded

GOLD = [matrix(",Points,Assists; LeBron James,25,7; Kevin Love,12,3", "Player")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The  Eagle.", "the eagle"),
        ("family-friendly", "Family friendly"),
        ("birth_date", "Birth date"),
        ("1,200.50", "1200.5"),
        ("1,200 tonnes", "1200 Tonnes"),
        ("$2.5 million", "$2,500,000"),
        ("4 March 2021", "2021-03-04"),
        ("March 4th, 2021.", "2021-03-04"),
        ("Four", "4"),
        ("５０％", "50 %"),
    ],
)
def test_spellings_of_one_value_match(one, other):
    assert Normalized().compare([one, "else"], [other]).tolist() == [[1], [0]]


def test_different_values_stay_apart():
    values = ["1.5", "15", "1,5", "1 5", "1-5", "1/5", "1:5", "-15", ".15", "15%", "$15", "€15", "<15", "15+"]
    values += ["015", "15k", "-15 °C", "15 °C", "1.5 kg", "15 kg", "C", "C++", "C#", "A-", "A", "", "?", "-"]
    values += ["01/02/2024", "02/01/2024", "2024-01-02", "2024-01-02 10:00", "2024-01-02 11:00", "10²", "102"]
    values += ["v1.1", "v1.10", "§3.2", "§3.20", "A-1.1", "A-1.10"]
    by_form = {normal_form(value): value for value in values}
    assert list(by_form.values()) == values


@given(
    st.lists(st.decimals(-(10**7), 10**7, places=2), min_size=2, max_size=2),
    st.lists(st.sampled_from(["{:f}", "{:,f}", "{:.4f}"]), min_size=2, max_size=2),
    st.sampled_from(["{}", "{} kg", "about {}.", "{}%", "EUR {}"]),
)
def test_numbers_match_just_when_they_are_equal(numbers, formats, frame):
    one, other = (frame.format(form.format(n + 0)) for n, form in zip(numbers, formats, strict=True))
    assert (normal_form(one) == normal_form(other)) == (numbers[0] == numbers[1])
    assert normal_form(one) == normal_form(frame.format(formats[1].format(numbers[0] + 0)))


def test_as_a_utility_it_lets_spellings_vote_together():
    tables = [matrix(f",Total; Bill,{value}") for value in ("12", "1200", "1200.0", "1 200")]
    (choice,) = harness.select(tables, overrides=["utility=normalized"])
    assert choice.table == tables[1]


def test_the_shortlist_finds_a_row_among_thousands():
    shortlist = Shortlist([f"Item {row} {column} 5" for row in range(2000) for column in ("Price", "Count")])
    assert shortlist.nearest("Item 1500 Counts 5", 1) == [3001]
    assert shortlist.nearest("unheard of", 2) == [0, 1]


@pytest.fixture
def pairs(monkeypatch):
    """All that the NLI model is asked."""
    asked, entailment = [], Nli.entailment
    monkeypatch.setattr(Nli, "entailment", lambda self, new: asked.extend(new) or entailment(self, new))
    return asked


def test_a_reworded_header_is_entailed_and_a_wrong_value_is_not(pairs):
    predicted = [matrix(",Points scored,ASSISTS; LeBron James,25,7; Kevin Love,14,", "Players")]
    grading = Entailment()(predicted, GOLD)
    assert grading.scores["entailment/precision"] == pytest.approx(100 * 2 / 3)
    assert grading.scores["entailment/recall"] == 50
    assert [remark.predicted or remark.gold for remark in grading.remarks] == [
        "Kevin Love / Points scored: 14",
        "Kevin Love / Points: 12",
        "Kevin Love / Assists: 3",
    ]
    assert len(pairs) == 2  # the header, both ways


def test_one_row_does_not_entail_its_repeat(pairs):
    once, twice = ([matrix(",Pieces" + "; bolt,2" * count).counting_repeats()] for count in (1, 2))
    assert Entailment()(once, twice).scores["entailment/recall"] == 50
    assert Entailment()(twice, once).scores["entailment/precision"] == 50 and not pairs


def test_empty_sides_need_no_model(pairs):
    assert Entailment()([], GOLD).scores["entailment/f1"] == 0
    assert Entailment()(GOLD, [Table("Team")]).scores == Entailment()([], None, "Text.").scores == {}
    assert Entailment()(GOLD, GOLD).scores["entailment/f1"] == 100 and not pairs


def test_tables_that_only_their_names_tell_apart_cannot_be_swapped():
    def years(first, second):
        return [matrix(f",Sales; Acme,{first}", "2023"), matrix(f",Sales; Acme,{second}", "2024")]

    assert Entailment()(years(50, 70), years(70, 50)).scores["entailment/f1"] == 0


def test_nothing_is_cut_to_fit_the_model():
    start = "The tenant keeps the garden tidy and the paths clear. " * 6
    gold, other = (Table.record([("terms", f"{start}The rent is {rent} euros.")]) for rent in (900, 350))
    assert Entailment(premises=1)([other], [gold]).scores["entailment/f1"] == 0
    grading = Entailment(premises=1)([Table.record([("word " * 600, "1")])], [gold])
    assert not grading.scores and "too long" in grading.problem


def test_without_gold_the_whole_text_is_the_reference():
    text = "It rained all day in the harbour. " * 400 + "The Kestrel carries timber."
    answer = "| | Cargo |\n|-|-|\n| Kestrel | timber |\n| Osprey | coal |"
    run = harness.run([*recorded([(text, [answer])]), "scorer=[f1,entailment]", "export=false"], output="run")
    assert run.scores == {"entailment/supported": 50}
    assert next(run.predictions()).gradings[0].remarks[0].predicted == "Osprey / Cargo: coal"
    bundle.main(["run", "--output", "paper.zip"])
    with pytest.raises(InputError, match="--allow=cross-encoder/nli-deberta-v3-small"):
        rebuild.main(["paper.zip", "--output", "refused"])
    rebuild.main(["paper.zip", "--output", "rebuilt", f"--allow={Entailment.model}"])
    assert harness.Run("rebuilt/run").scores == run.scores
