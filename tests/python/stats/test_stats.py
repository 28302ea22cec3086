"""The statistics of columns, against exact arithmetic, NumPy and SciPy."""

import pickle
from fractions import Fraction
from typing import get_args

import numpy as np
import pytest
import scipy.stats
from catalogue import public_file
from extremes import mixed, series
from hypothesis import given, settings
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import dmx
from dmx import stats
from dmx.stats._options import Method
from reference import stats as exact

PEERS = {
    stats.mean: lambda x: x.mean(axis=0),
    stats.median: lambda x: np.median(x, axis=0),
    stats.variance: lambda x: x.var(axis=0, ddof=1),
    stats.std: lambda x: x.std(axis=0, ddof=1),
    stats.iqr: lambda x: scipy.stats.iqr(x, axis=0),
    stats.coefficient_of_variation: lambda x: 100 * scipy.stats.variation(x, ddof=1),
    stats.standard_error: scipy.stats.sem,
    stats.mean_absolute_deviation: lambda x: abs(x - x.mean(axis=0)).mean(axis=0),
    stats.median_absolute_deviation: scipy.stats.median_abs_deviation,
    stats.zscore: lambda x: scipy.stats.zscore(x, ddof=1),
}
every_statistic = pytest.mark.parametrize("statistic", PEERS, ids=lambda f: f.__name__)
NIST = ["PiDigits", "Lottery", "Lew", "Mavro", "Michelso", *(f"NumAcc{i}" for i in (1, 2, 3, 4))]


def table(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(5, 2, size=(rows, columns))


@every_statistic
@pytest.mark.parametrize("shape", [(2, 1), (7, 3), (100, 70), (1025, 9), (70_001, 2)])
@pytest.mark.parametrize("order", "CF")
def test_agrees_with_numpy_and_scipy(statistic, shape, order):
    X = np.asarray(table(*shape), order=order)
    assert_allclose(statistic(X), PEERS[statistic](X), rtol=1e-11, atol=1e-12)


@every_statistic
def test_nan_policy(statistic):
    X = table(3000, 3)
    X[[5, 2000], 1], X[:, 2] = nan, nan
    omitted, spread = statistic(X, nan_policy="omit"), statistic(X)
    assert np.isnan(spread[..., 1:]).all()
    assert np.isnan(omitted[..., 2]).all()
    assert_array_equal(spread[..., 0], statistic(X[:, 0]))
    kept = omitted[..., 1][~np.isnan(omitted[..., 1])]
    assert_allclose(kept, statistic(np.delete(X[:, 1], [5, 2000])), rtol=1e-14)
    with pytest.raises(ValueError, match="NaN at row 0, column 2"):
        statistic(X, nan_policy="raise")


@pytest.mark.parametrize("statistic", [*PEERS, stats.covariance], ids=lambda f: f.__name__)
def test_threads_do_not_change_a_bit(statistic):
    X = table(200_000, 3)
    with dmx.config_context(threads=1):
        alone = statistic(X)
    with dmx.config_context(threads=5):
        assert_array_equal(statistic(X), alone)


@settings(max_examples=300)
@given(series(2, 80, odd=[nan]))
def test_against_exact_arithmetic(x):
    values, omit = exact.exact(x[~np.isnan(x)]), {"nan_policy": "omit"}
    if len(values) < 2:
        assert np.isnan(stats.std(x, **omit))
        return
    mean, variance = exact.mean(values), exact.variance(values)
    assert exact.ulps(stats.mean(x, **omit), mean) <= 1
    assert exact.ulps(stats.variance(x, **omit), variance) <= 4
    assert exact.ulps(stats.std(x, **omit), exact.root(variance)) <= 4
    assert exact.ulps(stats.standard_error(x, **omit), exact.root(variance / len(values))) <= 4
    assert exact.ulps(stats.median(x, **omit), exact.median(values)) <= 1
    quartiles = exact.percentile(values, 25), exact.percentile(values, 75)
    assert exact.ulps(stats.percentile(x, 25, **omit), quartiles[0]) <= 1
    assert exact.ulps(stats.iqr(x, **omit), quartiles[1] - quartiles[0]) <= 4
    distance = exact.mean([abs(value - mean) for value in values])
    assert exact.ulps(stats.mean_absolute_deviation(x, **omit), distance) <= 4
    distance = exact.median_absolute_deviation(values)
    assert exact.ulps(stats.median_absolute_deviation(x, **omit), distance) <= 4
    scores = [float((v - mean) / exact.root(variance)) if variance else nan for v in values]
    assert_allclose(stats.zscore(x, **omit)[~np.isnan(x)], scores, rtol=1e-14, atol=1e-15)


@settings(max_examples=100)
@given(series(1, 40, odd=[nan, inf, -inf]))
def test_infinities_are_data(x):
    values = x[~np.isnan(x)]
    if np.isfinite(values).all():
        return
    with np.errstate(invalid="ignore"):
        assert_array_equal(stats.mean(x, nan_policy="omit"), values[np.isinf(values)].sum())
        assert_allclose(stats.median(x, nan_policy="omit"), np.median(values), rtol=1e-15)
    for statistic in (stats.std, stats.zscore, stats.covariance, stats.mean_absolute_deviation):
        assert np.isnan(statistic(x, nan_policy="omit")).all()


@pytest.mark.parametrize("method", ["lower", "higher", "linear"])
def test_a_decimal_percentile_that_falls_on_a_value_gives_it(method):
    ranks = np.arange(10_001)
    assert_array_equal(stats.percentile(ranks, ranks / 100, method), ranks)


def test_hard_cases():
    constant = np.full(15, 0.1)
    assert (stats.mean(constant), stats.std(constant), stats.covariance(constant)) == (0.1, 0, 0)
    assert np.isnan(stats.zscore(constant)).all()
    assert_array_equal(stats.correlation(np.c_[constant, range(15)]), [[nan, nan], [nan, 1]])
    assert stats.median([1, 2, 3, inf, inf]) == 3
    assert stats.percentile([1, 2, 3, inf, inf], [0, 50, 60, 100]).tolist() == [1, 3, inf, inf]
    assert stats.variance(np.array([4, 7, 13, 16]) + 1e9) == 30
    steps = np.arange(100.0)
    assert stats.fit_line(1.7e9 + steps, 2 * steps + 1) == (2, 1 - 3.4e9)
    assert stats.mean([1.7e308, 1.7e308]) == stats.median([1.7e308, 1.7e308]) == 1.7e308
    assert stats.median([-1.7e308, 1.7e308]) == 0
    assert stats.Moments().update([1e16, 1, -1e16, 3]).mean == 1
    assert stats.std([5e-324, 1e-323, 1.5e-323]) == 5e-324


@pytest.mark.parametrize("name", NIST)
def test_nist_univariate_sets(name):
    text = public_file(f"nist/univariate/{name}.dat").read_text()
    x = np.array(text.rpartition("-----")[2].split(), dtype=float)
    values = exact.exact(x)
    mean, std = exact.mean(values), exact.root(exact.variance(values))
    moments = stats.Moments()
    for batch in np.array_split(x, 7):
        moments.update(batch)
    assert max(exact.ulps(found, mean) for found in (stats.mean(x), moments.mean)) <= 4
    assert max(exact.ulps(found, std) for found in (stats.std(x), moments.std)) <= 4


@pytest.mark.parametrize("method", get_args(Method))
@pytest.mark.parametrize("rows", [1, 2, 3, 8, 16, 33, 20_001])
def test_percentile_methods(method, rows):
    if method == "closest_observation" and np.lib.NumpyVersion(np.__version__) < "2.0.1":
        pytest.skip("this NumPy rounds a tie to the odd observation")
    X, q = table(rows, 2), np.r_[np.arange(0, 101, 6.25), 99.901, 33.333, 0.0707]
    wanted = np.percentile(X, q, axis=0, method=method)
    assert_allclose(stats.percentile(X, q, method), wanted, rtol=1e-11)


@pytest.mark.parametrize(
    "arrange",
    [
        np.sort,
        lambda x: -np.sort(x),
        np.round,
        np.zeros_like,
        lambda x: np.arange(len(x)) % 256.0,
        lambda x: np.where(x > 5, inf, x),
    ],
)
@pytest.mark.parametrize("q", [[50], [0, 25, 50, 75, 100], np.linspace(0, 100, 257)], ids=len)
def test_percentiles_of_long_patterned_columns(arrange, q):
    x = arrange(table(2**18 + 1, 1)[:, 0])
    assert_array_equal(stats.percentile(x, q, "lower"), np.percentile(x, q, method="lower"))


@pytest.mark.parametrize("shape", [(2, 2), (9, 5), (300, 50), (5000, 17), (40, 300)])
@pytest.mark.parametrize("order", "CF")
def test_covariance_and_correlation(shape, order):
    X = np.asarray(table(*shape), order=order)
    assert_allclose(stats.covariance(X), np.cov(X.T), atol=1e-13)
    assert_allclose(stats.covariance(X, ddof=0), np.cov(X.T, ddof=0), atol=1e-13)
    correlation = stats.correlation(X)
    assert_allclose(correlation, np.corrcoef(X.T), atol=1e-14)
    assert_array_equal(correlation, correlation.T)
    assert_array_equal(correlation.diagonal(), 1)


def test_covariance_with_missing_values():
    X = table(2000, 4)
    X[::7, 2] = nan
    spread = stats.covariance(X)
    assert_array_equal(np.isnan(spread), np.isnan(np.cov(X.T)))
    assert_allclose(spread[:2, :2], np.cov(X[:, :2].T), atol=1e-13)
    complete = X[~np.isnan(X[:, 2])]
    assert_allclose(stats.covariance(X, nan_policy="omit"), np.cov(complete.T), atol=1e-13)
    moments = stats.Moments(nan_policy="omit").update(X[:1]).update(X[1:])
    assert moments.count == len(complete)
    assert_allclose(moments.covariance, np.cov(complete.T), atol=1e-13)


@pytest.mark.parametrize("seed", range(60))
def test_cross_products_against_exact_arithmetic(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([3, 40, 700])
    X = np.c_[mixed(random, rows), mixed(random, rows)]
    x, y = exact.exact(X[:, 0]), exact.exact(X[:, 1])
    stds = [exact.root(exact.variance(values)) for values in (x, y)]
    both = exact.covariance(x, y)
    correlation = float(both / stds[0] / stds[1]) if all(stds) else nan
    moments = stats.Moments()
    for batch in np.split(X, np.sort(random.integers(0, rows, 4))):
        moments.merge(stats.Moments().update(batch))
    assert moments.count == rows
    assert_allclose(moments.std, list(map(float, stds)), rtol=4e-15)
    assert max(map(exact.ulps, moments.mean, map(exact.mean, (x, y)))) <= 1
    assert_allclose(
        [stats.correlation(X)[0, 1], moments.correlation[0, 1]], correlation, atol=4e-15
    )
    if stds[0] and 1e-280 < stds[1] / stds[0] < 1e280:
        error = Fraction(stats.fit_line(*X.T).slope) - both / stds[0] ** 2
        assert abs(error) <= stds[1] / stds[0] / 10**14


def test_moments_do_not_drift_over_single_rows():
    x = 1.7e9 + table(20_000, 1)[:, 0]
    moments = stats.Moments()
    for value in x:
        moments.update(value)
    assert exact.ulps(moments.mean, exact.mean(exact.exact(x))) <= 1
    assert exact.ulps(moments.variance, exact.variance(exact.exact(x))) <= 4


def test_moments_merge_pickle_and_refuse():
    X = table(50, 3)
    assert stats.Moments().count == 0
    assert np.isnan(stats.Moments().mean)
    moments = stats.Moments(ddof=0, nan_policy="raise").update(X[:20]).update([])
    before = pickle.dumps(moments)
    for call, cause in [
        (lambda: moments.update(np.r_[X, [[1, nan, 3]]]), "NaN at row 50, column 1"),
        (lambda: moments.update(X[:, :2]), "2 columns"),
        (lambda: moments.update([[1, "a", 3]]), "column 1"),
        (lambda: moments.merge(stats.Moments().update(X[:, 0])), "1 columns"),
        (lambda: moments.merge(stats.Moments().update([[1, nan, 3]])), "NaN in column 1"),
        (lambda: moments.merge(X), "a Moments"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
        assert pickle.dumps(moments) == before
    copy = pickle.loads(before).update(X[20:])
    assert_array_equal(copy.covariance, moments.update(X[20:]).covariance)
    assert len(pickle.dumps(moments)) == len(before)
    assert moments.merge(stats.Moments()).merge(moments).count == 100
    assert_allclose(moments.covariance, np.cov(X.T, ddof=0), atol=1e-14)
    assert repr(moments) == "Moments(ddof=0, nan_policy='raise')"


def test_fit_line():
    x, Y = table(40, 1)[:, 0], table(40, 3, seed=1)
    assert_allclose(stats.fit_line(x, Y), np.polyfit(x, Y, 1), rtol=1e-12)
    Y[3, 1] = nan
    assert_array_equal(np.isnan(stats.fit_line(x, Y).slope), [False, True, False])
    wanted = np.polyfit(np.delete(x, 3), np.delete(Y[:, 1], 3), 1)
    assert_allclose(stats.fit_line(x, Y[:, 1], nan_policy="omit"), wanted, rtol=1e-12)


def test_describe():
    X = table(101, 2)
    X[:4, 1] = nan
    found = stats.describe(X)
    assert (found["count"].tolist(), found["missing"].tolist()) == ([101, 97], [0, 4])
    quartiles = np.nanpercentile(X, [0, 25, 50, 75, 100], axis=0)
    wanted = np.c_[np.nanmean(X, axis=0), np.nanstd(X, axis=0, ddof=1), quartiles.T]
    assert_allclose(found.values[:, 2:], wanted, rtol=1e-14)
    assert "1700000004" in repr(stats.describe([1700000004] * 3))
    assert list(dict(found)) == list(found) == list(found.statistics)
    assert np.isnan(stats.describe(X, nan_policy="propagate")["max"][1])
    assert "1700000000.5" in repr(stats.describe([1.7e9, 1.7e9 + 1]))
    assert len(repr(stats.describe(table(3, 500))).splitlines()) == 62
    assert "inf" in repr(stats.describe([[nan, inf], [nan, 1]]))


def test_sample_means_follow_the_central_limit_theorem():
    x = np.random.default_rng(0).exponential(size=500)
    means = stats.sample_means(x, 200, 20_000, random_state=1)
    scores = (means - x.mean()) / (x.std() / np.sqrt(200))
    assert abs(scores.mean()) < 0.03
    assert abs(scores.std() - 1) < 0.02
    assert scipy.stats.kstest(scores, "norm").statistic < 0.02
    with dmx.config_context(threads=1):
        both = stats.sample_means(np.c_[x, 2 * x], 200, 20_000, random_state=1)
    assert_array_equal(both, np.c_[means, 2 * means])
    assert set(stats.sample_means([1, nan, 3], 1, 99, nan_policy="omit")) == {1, 3}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: stats.percentile([1, 2], [50, 100.5]), "100.5.*position 1.*0 to 100"),
        (lambda: stats.percentile([1, 2], -1), "-1.*0 to 100"),
        (lambda: stats.percentile([1, 2], nan), "nan.*0 to 100"),
        (lambda: stats.percentile([1, 2], 50, "best"), "method is 'best'"),
        (lambda: stats.mean([1, 2], nan_policy="skip"), "nan_policy is 'skip'"),
        (lambda: stats.mean([]), "empty"),
        (lambda: stats.median(np.ones((3, 0))), "no columns"),
        (lambda: stats.std([1, 2], -1), "ddof is -1"),
        (lambda: stats.Moments(ddof=-1), "ddof is -1"),
        (lambda: stats.fit_line([1, 1, 1], [1, 2, 3]), "x is constant"),
        (lambda: stats.fit_line([1, 2], [1, 2, 3]), "y has 3 rows, but x has 2"),
        (lambda: stats.sample_means([1, 2], 0), "sample_size is 0"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_too_much_memory_is_refused_at_once():
    with pytest.raises(MemoryError, match="comparing 1000000 columns"):
        stats.covariance(np.ones((2, 10**6)))
    with pytest.raises(MemoryError):
        stats.sample_means([1, 2], 2, 10**14)
