import numpy as np
import pytest
import scipy.stats

from metrics.statistics import ScoreSheet, bootstrap, calibration_error, holm


def p_value(first, second, seed=0):
    a, b = bootstrap([{"s": first}, {"s": second}], seed, resamples=600)
    return (a["s"] - b["s"]).p_value


def test_equal_systems_differ_about_5_percent_of_the_time():
    rng = np.random.default_rng(0)
    found = []
    for seed in range(800):
        difficulty = rng.beta(4, 2, 150) * 100
        found.append(p_value(*np.clip(difficulty + rng.normal(0, 12, (2, 150)), 0, 100), seed) < 0.05)
    assert 0.035 <= np.mean(found) <= 0.07


def test_pairing_finds_a_small_steady_gain_but_not_in_a_handful_of_examples():
    scores = np.random.default_rng(0).uniform(0, 99, 200)
    assert p_value(scores + 1, scores) < 0.01
    assert p_value(scores, scores) == 1
    assert p_value(scores[:4] + 1, scores[:4]) > 0.05


def test_intervals_agree_with_scipy():
    scores = np.random.default_rng(1).beta(5, 1.5, 400) * 100
    theirs = scipy.stats.bootstrap((scores,), np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap([{"s": scores}])[0]["s"].interval == pytest.approx(tuple(theirs), abs=0.15)


def test_the_mean_of_tables_is_the_mean_of_their_means():
    sheet = ScoreSheet()
    sheet.add({"team/cell/em/f1": 0, "player/cell/em/f1": 100})
    sheet.add({"team/cell/em/f1": 50})
    means = {key: estimate.mean for key, estimate in bootstrap([sheet.columns()])[0].items()}
    assert means == {"team/cell/em/f1": 25, "player/cell/em/f1": 100, "mean/cell/em/f1": 62.5}


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_calibration_error():
    assert calibration_error(np.array([0.9, 0.9, 0.2, 0.2]), np.array([1, 0, 0, 0])) == pytest.approx(0.3)
