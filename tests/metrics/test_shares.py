import numpy as np
import pytest
import scipy.stats

from metrics.shares import ClusterSample, Sizes


def sizes_of(cells):
    return Sizes(cells.sum(), cells @ cells)


def documents(rng, count, failing, base):
    """Of unequal sizes. A few are wrong throughout, and the others now and then."""
    cells = rng.integers(1, 30, count)
    errors = np.where(rng.random(count) < failing, cells, rng.binomial(cells, base))
    return errors.astype(float), cells.astype(float)


def samples(rng, population, size, count):
    return np.argsort(rng.random((count, population)))[:, :size]


@pytest.mark.parametrize("errors", [0, 1, 7, 20])
def test_with_one_cell_a_document_it_is_clopper_and_pearsons(errors):
    sample = ClusterSample.of((np.arange(20) < errors) * 1.0, np.ones(20), 10**9)
    theirs = scipy.stats.binomtest(errors, 20).proportion_ci()
    assert sample.interval() == pytest.approx(tuple(theirs), abs=1e-6)


@pytest.mark.parametrize("knows_sizes", [True, False])
@pytest.mark.parametrize(("failing", "base"), [(0, 0.01), (0.02, 0.002), (0.1, 0.05), (0.4, 0.3)])
def test_intervals_cover_clustered_errors_and_narrow_as_the_sample_grows(failing, base, knows_sizes):
    rng = np.random.default_rng(0)
    errors, cells = documents(rng, 200, failing, base)
    truth, widths = errors.sum() / cells.sum(), []
    for size in (5, 20, 50, 100, 190):
        drawn = samples(rng, 200, size, 1000)
        sample = ClusterSample.of(errors[drawn], cells[drawn], 200, sizes_of(cells) if knows_sizes else None)
        low, high = sample.interval()
        assert np.all((low >= 0) & (low <= sample.share) & (sample.share <= high) & (high <= 1))
        assert np.mean((low <= truth) & (truth <= high)) >= 0.93
        widths.append(np.mean(high - low))
    assert widths == sorted(widths, reverse=True)
    assert widths[-1] < widths[-2] / 2  # nearly a census


def test_a_large_sample_gets_the_textbook_width():
    errors, cells = documents(np.random.default_rng(1), 2000, 0.1, 0.05)
    sample = ClusterSample.of(errors, cells, 4000)
    error = np.sqrt(0.5 * np.sum((errors - sample.share * cells) ** 2)) / cells.sum()
    low, high = sample.interval()
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.06)


def test_a_census_gives_the_share_itself():
    errors, cells = documents(np.random.default_rng(2), 9, 0.2, 0.1)
    for sizes in (None, sizes_of(cells)):
        sample = ClusterSample.of(errors, cells, 9, sizes)
        assert sample.interval() == (sample.share, sample.share)
        assert sample.more_for(0.001) == 0


def test_many_right_cells_in_few_documents_prove_little():
    low, high = ClusterSample.of(np.zeros(10), np.full(10, 500.0), 10_000).interval()
    assert (low, high) == (0, pytest.approx(1 - 0.025 ** (1 / 10), abs=0.001))


def test_a_huge_document_outside_the_sample_widens_the_interval():
    cells = np.array([5.0] * 199 + [300])
    assert ClusterSample.of(np.zeros(50), cells[:50], 200, sizes_of(cells)).interval()[1] > 300 / cells.sum()


@pytest.mark.parametrize(("failing", "base"), [(0, 0.02), (0.05, 0.02), (0.3, 0.3)])
def test_the_forecast_mostly_reaches_its_margin_and_a_third_of_it_does_not(failing, base):
    rng = np.random.default_rng(3)
    errors, cells = documents(rng, 2000, failing, base)
    reached = []
    for order in samples(rng, 2000, 2000, 40):

        def first(count, order=order):
            return ClusterSample.of(errors[order[:count]], cells[order[:count]], 2000, sizes_of(cells))

        more = first(50).more_for(0.04)
        reached.append([first(50 + count).margin <= 0.04 for count in (more, more // 3)])
    enough, too_few = np.mean(reached, axis=0)
    assert enough >= 0.6 and too_few <= 0.3


def test_a_margin_beyond_reach_asks_for_all_documents():
    assert ClusterSample.of(np.array([1.0, 0, 0, 2, 0]), np.full(5, 4.0), 12).more_for(0.001) == 7
