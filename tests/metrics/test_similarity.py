import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.baselines import chrf
from metrics.bert import BertScore
from metrics.similarity import ChrF, PairCache

TEXTS = st.lists(st.text("ab1 \x1f\0é", max_size=14) | st.text(max_size=30), min_size=1, max_size=5)


@given(TEXTS, TEXTS, st.booleans())
def test_chrf_is_sacrebleus(hypotheses, references, same):
    references = hypotheses if same else references + hypotheses[:1]
    expected = [[chrf(h, r) for r in references] for h in hypotheses]
    np.testing.assert_allclose(ChrF().compare(hypotheses, references), expected, atol=1e-12)


def test_chrf_of_long_texts_in_a_large_alphabet():
    rng = random.Random(0)
    base = "".join(map(chr, rng.choices(range(0x4E00, 0x9000), k=9000)))
    texts = [base[start : start + 3000] for start in range(0, 6000, 1000)]
    np.testing.assert_allclose(
        ChrF().compare(texts, texts), [[chrf(h, r) for r in texts] for h in texts], atol=1e-12
    )


def test_chrf_is_asymmetric():
    scores = ChrF().compare(["Hawks", "Atlanta Hawks"], ["Hawks", "Atlanta Hawks"])
    np.testing.assert_allclose(scores, [[1, 0.333], [0.666, 1]], atol=1e-3)


def test_the_pair_cache_stays_right_when_it_fills(monkeypatch):
    monkeypatch.setattr(PairCache, "CAPACITY", 12)
    cache, rng = PairCache(ChrF()), random.Random(0)
    for _ in range(100):
        left, right = ([str(rng.randrange(25)) for _ in range(rng.randint(1, 8))] for _ in range(2))
        np.testing.assert_allclose(cache.compare(left, right), ChrF().compare(left, right), atol=1e-12)


def test_bert_is_bert_scores_f1_rescaled_and_clipped():
    from bert_score import BERTScorer

    texts = [
        "Total points",
        "Points in the paint",
        "12",
        "Atlanta Hawks",
        "born in a small town near the sea",
    ]
    pairs = [(h, r) for h in texts for r in texts]
    raw = BERTScorer("google-bert/bert-base-uncased", num_layers=9).score(
        *map(list, zip(*pairs, strict=True))
    )[2]
    baseline = 0.35219112
    expected = np.clip((raw.numpy() - baseline) / (1 - baseline), 0, 1)
    np.testing.assert_allclose(BertScore().compare(texts, texts).ravel(), expected, atol=2e-4)


def test_bert_scores_a_blank_string_0():
    assert BertScore().compare(["", " "], ["", "Points"]).tolist() == [[0, 0], [0, 0]]


def test_roberta_keeps_its_prefix_space():
    similarity = BertScore("FacebookAI/roberta-base")
    assert similarity._encoder.tokenizer.tokenize("Total points")[0] == "ĠTotal"
    assert similarity.compare(["12"], ["21"])[0, 0] == pytest.approx(0.91, abs=0.01)
    assert "prefix-space" in similarity.signature
