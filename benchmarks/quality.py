"""Fewer samples, on the real pools. Defaults were chosen on their even positions."""

import random
from collections import defaultdict
from statistics import fmean

from benchmarks.pools import real
from metrics.scorers import F1Scorer
from strategies.evidence.grounding import Grounding
from strategies.selectors.candidates import Candidates
from strategies.selectors.choosing import choose
from strategies.selectors.consensus import Consensus
from strategies.selectors.majority import Majority
from strategies.selectors.ranking import MinimumBayesRisk
from strategies.stopping import Stopping

PARTS = {"odd half": slice(1, None, 2), "all examples": slice(None)}
SHUFFLES = 20


def _f1(selector, outputs, gold):
    choices = choose(selector, Candidates.of(outputs, "record").pools(Grounding("")))
    return F1Scorer(["em"])([choice.table for choice in choices], gold)["table/cell/em/f1"]


def _adaptive(outputs):
    stopping = Stopping()
    sizes = stopping.sizes(len(outputs))
    return outputs[
        : next(
            (n for n in sizes if stopping.settled(Candidates.of(outputs[:n], "record"), Grounding(""))), None
        )
    ]


def sampling():
    """E2E by the number of samples, in the recorded order and as the mean over shuffled orders."""
    for part, chosen in PARTS.items():
        rng = random.Random(0)
        recorded = [(example.candidates.outputs, example.gold) for example in real("e2e")[chosen]]
        shuffled = [(rng.sample(outputs, len(outputs)), gold) for outputs, gold in recorded * SHUFFLES]
        for order, pools in (("recorded order", recorded), (f"{SHUFFLES} shuffles", shuffled)):
            cuts = {
                "n=8": [outputs[:8] for outputs, _ in pools],
                "n=32": [outputs for outputs, _ in pools],
                "adaptive": [_adaptive(outputs) for outputs, _ in pools],
            }
            print(f"\n{part}, {order}: adaptive uses {fmean(map(len, cuts['adaptive'])):.1f} samples")
            for selector in (MinimumBayesRisk(), Majority(), Consensus()):
                scores = {
                    name: fmean(
                        _f1(selector, outputs, gold) for outputs, (_, gold) in zip(cut, pools, strict=True)
                    )
                    for name, cut in cuts.items()
                }
                print(
                    f"  {type(selector).__name__:<17}",
                    *(f"{name} {score:.2f} " for name, score in scores.items()),
                )


def cell_f1s(tables, gold):
    scores = F1Scorer(["em"], "name")(tables, gold)
    return {key.split("/")[0]: value for key, value in scores.items() if key.endswith("cell/em/f1")}


def gains_over_one_sample(examples, n, draws, seed=0):
    """By table: the cell F1 of `consensus` less the mean of its single samples', over random sub-pools of n.

    Each sub-pool is taken in two opposite orders.
    """
    rng, gains = random.Random(seed), defaultdict(list)
    for text, candidates, gold in examples:
        grounding, outputs = Grounding(text), candidates.outputs
        singles = [cell_f1s([rows.table for rows in output], gold) for output in outputs]
        for drawn in (rng.sample(range(len(outputs)), n) for _ in range(draws)):
            for order in (drawn, drawn[::-1]):
                pools = Candidates.of([outputs[at] for at in order], candidates.task.kind).pools(grounding)
                for table, f1 in cell_f1s(
                    [choice.table for choice in choose(Consensus(), pools)], gold
                ).items():
                    gains[table].append(f1 - fmean(singles[at][table] for at in order))
    return {table: fmean(found) for table, found in gains.items()}


def small_pools():
    """What `consensus` gains over the mean of its own samples."""
    for name in ("rotowire", "rotowire_corrected", "wikitabletext", "wikibio", "e2e", "entities"):
        examples = real(name)
        for n in (n for n in (2, 3, 4, 8, 32) if n <= min(len(e.candidates.outputs) for e in examples)):
            gains = gains_over_one_sample(examples, n, draws=3 if len(examples) > 100 else SHUFFLES)
            print(f"{name}, n={n}:", *(f"{table} {gain:+.2f}" for table, gain in gains.items()), flush=True)
