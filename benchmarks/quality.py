"""The selectors' scores on the real pools. Defaults were chosen on the even positions of each pool."""

import random
from statistics import fmean

from benchmarks.pools import real
from harness.runs.evaluation import table_record
from harness.runs.records import Prediction
from harness.runs.review import review
from metrics.scorers import F1Scorer
from metrics.statistics import bootstrap
from strategies.selection import Candidates, choose
from strategies.selectors.calibration.validation import cross_validate
from strategies.selectors.consensus import Consensus
from strategies.selectors.majority import Majority
from strategies.selectors.ranking import MinimumBayesRisk
from strategies.stopping import Stopping

PARTS = {"held-out half": slice(1, None, 2), "all examples": slice(None)}
SHUFFLES = 20


def selectors():
    for part, chosen in PARTS.items():
        print(
            f"\n{part}\n\n| Pool | Method | P | R | F1 | 95% interval | Gain | chrF F1 |\n"
            "|---|---|--:|--:|--:|--:|--:|--:|"
        )
        gains = {"mbr": 0.0, "consensus": 0.0}
        for name in ("rotowire_corrected", "wikitabletext", "wikibio", "e2e"):
            scorer, examples = F1Scorer(align="name"), real(name)[chosen]
            full, small = cross_validate(examples, scorer), cross_validate(examples, scorer, most=100)
            sheets = full.sheets | {"calibrated, 100 labels": small.sheets["calibrated"]}
            found = dict(zip(sheets, bootstrap([sheet.columns() for sheet in sheets.values()]), strict=True))
            for table in ("team", "player") if name.startswith("rotowire") else ("table",):
                pool = name if table == "table" else f"rotowire {table}"
                for method, estimates in found.items():
                    p, r, f1 = (
                        estimates[f"{table}/cell/em/{measure}"] for measure in ("precision", "recall", "f1")
                    )
                    gain = f1.mean - found["first"][f"{table}/cell/em/f1"].mean
                    gains[method] = gains.get(method, 0) + gain
                    interval, soft = (
                        "{:.1f} to {:.1f}".format(*f1.interval),
                        estimates[f"{table}/cell/chrf/f1"].mean,
                    )
                    print(
                        f"| {pool} | {method} | {p.mean:.1f} | {r.mean:.1f} "
                        f"| {f1.mean:.2f} | {interval} | {gain:+.2f} | {soft:.2f} |"
                    )
            print(
                f"Calibration error, {name}: {_rounded(full.calibration_errors)}; "
                f"100 labels: {_rounded(small.calibration_errors)}"
            )
        print(f"Summed gain of consensus: {gains['consensus'] / gains['mbr']:.2f}× MBR's", flush=True)


def _rounded(errors):
    return ", ".join(f"{name} {error:.3f}".strip() for name, error in errors.items())


def _f1(selector, outputs, gold):
    choices = choose(selector, Candidates.of(outputs, "record").pools())
    return F1Scorer(["em"])([choice.table for choice in choices], gold)["table/cell/em/f1"]


def _adaptive(outputs):
    stopping = Stopping()
    sizes = stopping.sizes(len(outputs))
    return outputs[
        : next((n for n in sizes if stopping.settled(Candidates.of(outputs[:n], "record").pools())), None)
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


def risk():
    """The share of the wrong cells that is in the riskiest fifth of the review sheet."""
    for name in ("rotowire", "rotowire_corrected"):
        for selector in (MinimumBayesRisk(), Consensus()):
            lines = []
            for text, candidates, gold in real(name):
                found = choose(selector, candidates.pools(text))
                choices = [choice for choice in found if not choice.table.is_empty]
                prediction = Prediction(id=0, status="ok", tables=list(map(table_record, choices)))
                review(prediction, found, text, None)
                truth = {(table.key, cell) for table in gold for cell in table.cells}
                for choice, record in zip(choices, prediction.tables, strict=True):
                    wrong = ((choice.table.key, cell) not in truth for cell in choice.table.cells)
                    lines += zip((cell.risk for cell in record.cells), wrong, strict=True)
                lines += [
                    (cell.risk, False) for _, cell in prediction.disputed
                ]  # they take up room, and count as right
            lines.sort(key=lambda line: -line[0])
            share = sum(wrong for _, wrong in lines[: len(lines) // 5]) / sum(wrong for _, wrong in lines)
            print(
                f"{name}, {type(selector).__name__}: the riskiest fifth holds {share:.0%} of the wrong cells"
            )
