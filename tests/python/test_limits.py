"""The limits of threadpoolctl, and `memory_limit` on tables that must be converted."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from catalogue import ESTIMATORS, answers, refit, same_partition
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

import dmx
from dmx import stats
from dmx._base.record import Record


def threads():
    return dmx.get_config()["threads"]


@pytest.mark.parametrize("default", ["1", "2"])
def test_threadpoolctl_limits_every_thread_until_its_block_ends(default, monkeypatch):
    import scipy.optimize  # noqa: F401  It has a module named as dmx's core is.

    monkeypatch.setenv("OMP_NUM_THREADS", default)
    before = threads()
    assert [pool["user_api"] for pool in threadpool_info()].count("dmx") == 1
    with threadpool_limits(1), ThreadPoolExecutor() as pool, dmx.config_context(threads=7):
        assert threads() == pool.submit(threads).result() == 1
    with threadpool_limits(1, "blas"), dmx.config_context(threads=7):
        assert threads() == 7
    with threadpool_limits(7):
        assert threads() == before
    with dmx.config_context(threads=9):
        assert threads() == 9
    assert threads() == before


def test_joblibs_workers_take_their_share():
    share = joblib.delayed(lambda: dmx.get_config()["threads"])
    with threadpool_limits(1):
        assert joblib.Parallel(2, backend="threading")([share(), share()]) == [1, 1]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([share(), share()]) == [1, 1]


def pixels(rows, columns, seed=0):
    """Return bytes in three groups, and the groups."""
    random = np.random.default_rng(seed)
    groups = random.integers(3, size=rows)
    X = random.integers(0, 60, (rows, columns), np.uint8)
    X += random.integers(0, 60, (3, columns), np.uint8)[groups]
    return X, groups


def peak(task):
    """Return the answer, and the most bytes that NumPy and Python held for it."""
    tracemalloc.start()
    try:
        return task(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


X, GROUPS = pixels(30_000, 40)
FLOATS = X.astype(float)
LIMIT = 4e6  # A copy takes 4.8 MB as float32.
HOLDERS = {
    "uint8": lambda: X,
    "int64 by columns": lambda: np.asfortranarray(X, np.int64),
    "float16": lambda: X.astype(np.float16),
    "big-endian": lambda: X.astype(">f8"),
    "pandas": lambda: pd.DataFrame(X),
    "mixed pandas": lambda: pd.DataFrame(X).astype({0: "Int32", 1: float}),
    "joined pandas": lambda: pd.DataFrame(dict(enumerate(FLOATS.T)), copy=False),
    "polars": lambda: pl.DataFrame(X),
    "pyarrow": lambda: pa.table(list(X.T), names=list(map(str, range(40)))),
}


@pytest.mark.parametrize("model", ESTIMATORS, ids=repr)
def test_every_answer_is_the_same_in_blocks(model):
    rows, groups = pixels(6000, 4)
    model = refit(model, rows[:60] + 1.0, groups[:60])
    expected = answers(model, rows + 1.0)
    with dmx.config_context(memory_limit=5e6):
        found = answers(model, np.tile(rows + 1, (4, 1)))
    for name, values in expected.items():
        assert found[name].dtype == values.dtype
        assert_allclose(found[name][-6000:], values, 1e-9, 1e-9)


@pytest.mark.parametrize("holder", HOLDERS)
def test_fits_and_predictions_stay_within_the_limit(holder):
    table, expected = HOLDERS[holder](), dmx.Ridge().fit(FLOATS, GROUPS)
    dmx.KMeans, dmx.FisherDiscriminant  # noqa: B018  Imports are not counted.
    with dmx.config_context(memory_limit=LIMIT):
        model, in_fit = peak(lambda: dmx.Ridge().fit(table, GROUPS))
        sides, in_prediction = peak(lambda: model.predict_interval(table, level=0.5))
    assert max(in_fit, in_prediction) < LIMIT
    assert_allclose(sides, expected.predict_interval(FLOATS, 0.5), atol=1e-9)
    assert len(getattr(model, "feature_names_in_", ())) == 40 * holder.endswith(("lars", "arrow"))


@pytest.mark.parametrize(
    "model",
    [
        dmx.LinearRegression(),
        dmx.MeanClassifier(),
        dmx.FisherDiscriminant(class_weight={0: 3}),
        dmx.KMeans(3, init=FLOATS[np.unique(GROUPS, return_index=True)[1]]),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_fit_in_blocks_is_the_fit_in_memory(model):
    weights = np.random.default_rng(1).random(len(X))
    expected = clone(model).fit(FLOATS, GROUPS, weights)
    with dmx.config_context(memory_limit=LIMIT):
        found = clone(model).fit(X, y=GROUPS, sample_weight=weights)
    for name in {"coef_", "intercept_", "cluster_centers_", "labels_"} & set(dir(expected)):
        assert_allclose(getattr(found, name), getattr(expected, name), 1e-8, 1e-10)


def test_the_coreset_of_kmeans_shrinks_to_the_limit(monkeypatch):
    map_block, draws = dmx._core.map_block, []

    def watched(request, *rest):
        draws.append(Record(*request).arrays.get("count", 0))
        return map_block(request, *rest)

    monkeypatch.setattr(dmx._core, "map_block", watched)
    with dmx.config_context(memory_limit=LIMIT):
        dmx.KMeans(3, random_state=0).fit(X)
    assert 1000 < max(draws) <= LIMIT / 40 / X.shape[1]


def test_kmeans_of_one_column_has_room_for_its_coreset():
    with dmx.config_context(memory_limit=6e5):
        assert dmx.KMeans(3, random_state=0).fit(np.tile(X[:, :1], (4, 1))).inertia_ > 0


def test_kmeans_finds_and_scores_the_groups_in_blocks():
    weights = 1.0 * (np.arange(len(X)) > 5000)
    with dmx.config_context(memory_limit=LIMIT):
        model, size = peak(lambda: dmx.KMeans(3, random_state=0).fit(X))
        score = model.score(X, sample_weight=weights)
    assert size < LIMIT
    assert same_partition(model.labels_, GROUPS)
    assert score == pytest.approx(model.score(FLOATS, sample_weight=weights))


@pytest.mark.parametrize("kind", [dmx.KernelRidge, dmx.KernelFisherDiscriminant])
def test_a_nystroem_fit_goes_in_blocks(kind):
    with dmx.config_context(memory_limit=LIMIT):
        assert kind(kernel="rbf", gamma=1e-5, rank=20).fit(X, GROUPS).score(X, GROUPS) > 0.9


@pytest.mark.parametrize("holder", HOLDERS)
def test_statistics_stay_within_the_limit(holder):
    table = HOLDERS[holder]()
    for statistic in (
        stats.mean,
        stats.std,
        stats.median,
        stats.covariance,
        stats.correlation,
        lambda x: stats.percentile(x, [10, 60]),
        lambda x: stats.describe(x).values,
    ):
        with dmx.config_context(memory_limit=LIMIT):
            found, size = peak(lambda: statistic(table))  # noqa: B023
        expected = statistic(FLOATS)
        assert size < LIMIT
        assert_allclose(np.reshape(np.asarray(found), expected.shape), expected, 1e-12, 1e-15)


def test_a_limit_under_a_megabyte_is_named():
    with dmx.config_context(memory_limit=4e5), pytest.raises(MemoryError, match=r"is 0\.4 MB"):
        dmx.ZScoreDetector().fit(np.ones((100_000, 3), np.int64) << 40 | 1)


def test_a_fit_that_holds_its_rows_takes_the_narrowest_exact_copy_or_refuses():
    expected = dmx.ZScoreDetector().fit(FLOATS).score_samples(FLOATS[:50])
    with dmx.config_context(memory_limit=8e6):
        model, size = peak(lambda: dmx.ZScoreDetector().fit(X))
        assert size < 6e6
        assert_array_equal(model.score_samples(X[:50]), expected)
        with pytest.raises(MemoryError, match=r"copy of X as float64 needs 9.6 MB"):
            dmx.ZScoreDetector().fit(X + np.int32(2**24))
        with pytest.raises(MemoryError, match=r"limit is 3.2 MB.* beside 4.8 MB for a copy"):
            dmx.KernelRidge(kernel="rbf").fit(X, GROUPS)
        assert dmx.get_config()["memory_limit"] == 8e6
        dmx.set_config(memory_limit=LIMIT)
        with pytest.raises(MemoryError, match=r"copy of X as float32 needs 4.8 MB.*read in place"):
            dmx.SVC().fit(X, GROUPS)


def test_an_error_in_a_block_names_its_place_in_the_table():
    table = pd.DataFrame(X.astype(np.float16)).add_prefix("c")
    model = dmx.Ridge().fit(table, GROUPS)
    table.iloc[20_000, 33] = np.nan
    moments = stats.Moments(nan_policy="raise")
    with dmx.config_context(memory_limit=LIMIT):
        for call in (
            model.predict,
            lambda rows: model.fit(rows, GROUPS),
            lambda rows: stats.mean(rows, nan_policy="raise"),
            moments.update,
        ):
            with pytest.raises(ValueError, match="row 20000, column 33"):
                call(table)
    assert moments.count == 0
