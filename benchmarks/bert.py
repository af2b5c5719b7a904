"""BERTScore against bert-score called for each new pair of strings. Model loading is left out."""

import random

from benchmarks.pools import grown, pools_of
from benchmarks.timing import report, timed
from metrics.alignment import pair_with_gold
from metrics.bert import BertScore, _load
from metrics.matching import strings
from metrics.scorers import F1Scorer
from metrics.utility import Utility

MODEL = "google-bert/bert-base-uncased"
TIMED_PAIRS = 200


def _string_pairs(table_pairs):
    """What a memo of string pairs would come to hold."""
    pairs = set()
    for hypotheses, references in table_pairs:
        for own, other in zip(*(_by_part(side) for side in (hypotheses, references)), strict=True):
            pairs.update((left, right) for left in own for right in other)
    return sorted(pair for pair in pairs if all(pair))  # bert-score fails on an empty string


def _by_part(tables):
    return [
        {row for table in tables for row in table.rows},
        {column for table in tables for column in table.columns},
        {cell[2] for table in tables for cell in table.cells},
    ]


def _cold():
    _load.cache_clear()
    similarity = BertScore()
    similarity.compare(["load"], ["it"])
    return similarity


def bert():
    from bert_score import BERTScorer

    reference = BERTScorer(MODEL, num_layers=9, lang="en")

    def compare(title, seconds, pairs):
        sample = random.Random(0).sample(pairs, TIMED_PAIRS)
        each = timed(lambda: [reference.score([left], [right]) for left, right in sample])[0] / len(sample)
        detail = f"{seconds:.1f} s; the baseline's {len(pairs):,} string pairs at {1000 * each:.0f} ms"
        report(title, f"{each * len(pairs) / seconds:.0f}× per-pair", "≥ 100×", detail)

    outputs = [
        ([rows.table for rows in example.candidates.outputs[0]], example.gold) for example in grown(1, 728)
    ]
    similarity = _cold()

    def score():
        similarity.prepare(strings(table for predicted, gold in outputs for table in (*predicted, *gold)))
        scorer = F1Scorer(["bert"], known={"bert": similarity})
        return [scorer(*pair) for pair in outputs]

    paired = [
        ([predicted[position]], [table])
        for predicted, gold in outputs
        for table, position in zip(gold, pair_with_gold(predicted, gold, "chrf"), strict=True)
        if position is not None
    ]
    compare("BERT, scoring 728 Rotowire outputs", timed(score)[0], _string_pairs(paired))

    pools, utility = pools_of(grown(32, 364)), Utility(_cold())

    def select():
        utility.similarity.prepare(strings(table for pool in pools for table in pool.tables))
        return [utility.expected(pool.tables) for pool in pools]

    compare("BERT as the utility, n=32", timed(select)[0], _string_pairs((p.tables, p.tables) for p in pools))
