import random
from itertools import product
from math import exp, factorial

import numpy as np
import pytest

import harness
from metrics.table import Table
from metrics.utility import Utility
from strategies.model import Sample
from strategies.selectors.base import Pool
from strategies.selectors.line_up import line_up
from strategies.selectors.majority import Majority
from strategies.selectors.maximizer import from_probabilities, from_samples
from strategies.selectors.ranking import MaximumAPosteriori, MinimumBayesRisk, Oracle
from strategies.stopping import Stopping
from tests.support.helpers import matrix


def pool(*texts, **more):
    tables = [matrix(text) for text in texts]
    return Pool(tables, [Sample("", logprob=-abs(1 - index)) for index in range(len(tables))], **more)


def test_mbr_takes_the_most_typical_and_ties_go_to_the_earliest():
    assert MinimumBayesRisk()(pool(",A; x,9", ",A; x,1", ",A; x,1")) == matrix(",A; x,1")
    assert MinimumBayesRisk()(pool(",A; x,2", ",A; x,1")) == matrix(",A; x,2")


def test_a_low_beta_prefers_the_smaller_table():
    candidates = pool(",A; x,1", ",A,B; x,1,2")
    assert MinimumBayesRisk(Utility(beta=0.25))(candidates).columns == ("A",)
    assert MinimumBayesRisk(Utility(beta=4))(candidates).columns == ("A", "B")


def test_map_and_oracle():
    candidates = pool(",A; x,1", ",A; x,2", ",A; x,3", gold=matrix(",A; x,3"))
    assert MaximumAPosteriori()(candidates) == matrix(",A; x,2")
    assert Oracle()(candidates) == matrix(",A; x,3")


def test_absent_votes_in_a_majority():
    assert Majority()(pool(",A,B; x,1,5", ",A; x,2", ",A; x,2")) == matrix(",A; x,2")
    assert Majority()(pool(",A,B; x,1,5", ",A; x,2")) == matrix(",A,B; x,1,5")
    assert Majority()(pool(",A; x,2", ",A,B; x,1,5")) == matrix(",A; x,2")
    assert Majority(whole_table=True)(pool(",A; x,1", ",A,B; x,2,3", ",B,A; x,3,2")) == matrix(",A,B; x,2,3")


def test_tables_are_chosen_per_group_or_from_one_output():
    outputs = [
        [matrix(f",A; x,{a}", "T"), matrix(f",B; y,{b}", "U")] for a, b in ((1, 8), (1, 9), (7, 2), (6, 2))
    ]

    def chosen(selector):
        return [choice.table.cells[0][2] for choice in harness.select(outputs, selector)]

    assert chosen(MinimumBayesRisk()) == ["1", "2"]
    assert chosen(MinimumBayesRisk(whole_output=True)) == ["1", "8"]


def test_consensus_builds_a_table_that_no_sample_wrote():
    samples = [
        matrix(",Rebounds,Points,Assists; Hawks,40,95,9"),
        matrix(",Total rebounds,Points,Assists; Atlanta Hawks,40,90,20"),
        matrix(",Rebounds,Points,Assists; Hawks,41,95,20"),
    ]
    (choice,) = harness.select(samples, "consensus")
    assert choice.table.lines() == matrix(",Rebounds,Points,Assists; Hawks,40,95,20").lines()
    assert [choice.support(cell) for cell in choice.table.cells] == [2 / 3] * 3


@pytest.mark.parametrize(
    "texts",
    [
        (",Field goals,Field goals made; x,5,5", ",Field goals made; x,5"),
        (",Field goals made; x,5", ",Field goals attempted; x,5"),
        (",Points in 3rd quarter; x,5", ",Points in fourth quarter; x,5"),
        (",Points; x,5", ",Points 2023; x,5"),
        (",Points; x,95", ",Points in the paint; x,40"),
        (",A; Dose 1.5,5", ",A; Dose 15,5"),
        (",A; C++,5", ",A; C#,5"),
        (",A; x,1.5", ",A; x,15"),
    ],
)
def test_different_things_are_not_merged(texts):
    tables = [matrix(text) for text in texts]
    assert set(line_up(tables).cells) == {cell for table in tables for cell in table.cells}


def answers(slots):
    options = [[None, *np.flatnonzero(slots == slot)] for slot in np.unique(slots)]
    return [{cell for cell in picked if cell is not None} for picked in product(*options)]


def f_beta(hits, answer, truth, beta):
    return (1 + beta**2) * hits / (beta**2 * truth + answer) if answer or truth else 1.0


@pytest.mark.parametrize("beta", [0.5, 1, 2])
def test_the_maximizer_equals_brute_force(beta):
    rng = np.random.default_rng(0)
    for _ in range(150):
        slots = rng.integers(4, size=rng.integers(1, 8))
        incidence = (rng.random((rng.integers(1, 6), len(slots))) < rng.random()).astype(float)
        trust = rng.choice([1, 0.4], len(slots))

        def value(answer, incidence=incidence, trust=trust):
            return np.mean(
                [f_beta((y * trust)[list(answer)].sum(), len(answer), y.sum(), beta) for y in incidence]
            )

        chosen = set(from_samples(incidence, trust, slots, beta))
        assert chosen in answers(slots)
        assert value(chosen) == pytest.approx(max(map(value, answers(slots))), abs=1e-9)


@pytest.mark.parametrize("beta", [0.5, 1, 2])
def test_the_maximizer_of_probabilities_equals_brute_force(beta):
    rng = np.random.default_rng(1)
    for _ in range(30):
        slots = np.unique(rng.integers(3, size=rng.integers(1, 6)), return_inverse=True)[1]
        p, unseen = rng.random(len(slots)) / np.bincount(slots)[slots], rng.choice([0, 0.8])
        worlds = []
        for truth, extra in product(answers(slots), range(9)):
            empty = [1 - p[slots == slot].sum() for slot in set(slots) - set(slots[list(truth)])]
            chance = np.prod([*p[list(truth)], *empty]) * exp(-unseen) * unseen**extra / factorial(extra)
            worlds.append((chance, truth, len(truth) + extra))

        def value(answer, worlds=worlds):
            return sum(
                chance * f_beta(len(answer & truth), len(answer), size, beta)
                for chance, truth, size in worlds
            )

        chosen = set(from_probabilities(p, slots, unseen, beta))
        assert value(chosen) == pytest.approx(max(map(value, answers(slots))), abs=1e-4)


def test_sampling_stops_on_agreement_and_goes_on_in_doubt():
    rng = random.Random(0)
    assert Stopping().settled([pool(*[",A,B; x,1,2"] * 6)])
    assert not Stopping().settled([pool(*(f",A,B; x,{rng.randrange(9)},{index % 2}" for index in range(6)))])
    assert not Stopping().settled([Pool([Table()], [Sample("")])])
    assert Stopping().sizes(11) == [6, 8, 10, 11]


@pytest.mark.parametrize("selector", ["consensus", "majority"])
def test_a_row_that_most_samples_list_stays_without_values(selector):
    samples = [matrix(",Cost; Leak,"), matrix(",Cost; Leak,; Fan,"), matrix(",Cost; Leak,")]
    assert [choice.table for choice in harness.select(samples, selector)] == samples[:1]
