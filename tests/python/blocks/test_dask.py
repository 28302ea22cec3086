"""Fits and statistics on blocks equal those in memory, on Dask's local scheduler."""

import pickle
from datetime import timedelta
from inspect import signature

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from catalogue import ESTIMATORS, answers, assert_same, over, problem, refit, run_python
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning, NotFittedError

import dmx.dask

X, y = problem(1500)
X, y = X[np.argsort(y, kind="stable")], np.sort(y)  # Most blocks lack a class.
FRAME = pd.DataFrame(X, columns=list("abcd"))
UNEVEN = (0, 1, 400, 0, 0, 1, 1000, 97, 1, 0)
MODELS = [
    dmx.dask.LinearRegression(),
    dmx.dask.Ridge(50),
    dmx.dask.FisherDiscriminant(),
    dmx.dask.FisherDiscriminant(0.2, class_weight="balanced"),
    dmx.dask.KernelRidge(kernel="rbf", fit_intercept=True, rank=30),
    dmx.dask.KernelRidge(kernel="laplacian", standardize=True, rank=30),
    dmx.dask.KernelFisherDiscriminant(rank=30),
    dmx.dask.KernelFisherDiscriminant(
        kernel="laplacian", penalty="coef", rank=20, class_weight={0: 3}
    ),
    dmx.dask.KMeans(5, init=X[::300]),
]
every_model = over(MODELS)


def cut(values, rows=UNEVEN):
    return da.from_array(values, chunks=(rows, *values.shape[1:]))


def in_memory(model):
    return getattr(dmx, type(model).__name__)(**model.get_params())


def assert_same_model(model, expected, rows=X, tolerance=1e-7):
    assert_same(answers(model, rows), answers(expected, rows), tolerance)
    for name in ("support_", "classes_", "feature_names_in_"):
        assert_array_equal(getattr(model, name, ()), getattr(expected, name, ()))
    assert getattr(model, "inertia_", 0) == pytest.approx(getattr(expected, "inertia_", 0))
    if hasattr(model, "loo_hit_rates_"):
        assert model.loo_hit_rates_.by_class == pytest.approx(expected.loo_hit_rates_.by_class)


@every_model
@pytest.mark.parametrize("shift", [0, 1.7e9])
def test_uneven_one_row_and_empty_blocks(model, shift):
    weights = np.random.default_rng(0).integers(0, 4, len(X)) * (np.arange(len(X)) > 400)
    if isinstance(model, dmx.KMeans):
        model.set_params(init=model.init + shift)
    for own in (None, weights):
        model.fit(cut(X + shift), cut(y), None if own is None else cut(own))
        expected = in_memory(model).fit(X + shift, y, own)
        assert_same_model(model, expected, X + shift, 1e-5 if shift else 1e-7)


def unknown(values):
    return cut(values, 400)[cut(np.ones(len(values), bool), 400)]


LAYOUTS = {
    "cut along columns": lambda: (da.from_array(X, chunks=(700, 3)), cut(y, 700)),
    "cut otherwise": lambda: (cut(X), cut(y, 333)),
    "unknown sizes": lambda: (unknown(X), unknown(y)),
    "unknown, along columns": lambda: (unknown(X).rechunk({1: 2}), y),
    "y in memory": lambda: (cut(X), y.tolist()),
    "all in memory": lambda: (X, y),
    "frames": lambda: (dd.from_pandas(FRAME, 3), dd.from_pandas(pd.Series(y), 3)),
    "a frame and an array": lambda: (dd.from_pandas(FRAME, 4), cut(y)),
    "frames cut otherwise": lambda: (dd.from_pandas(FRAME, 2), dd.from_pandas(pd.Series(y), 5)),
}


@over(MODELS[1::3])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_model(model, layout):
    rows = FRAME if "frame" in layout else X
    assert_same_model(model.fit(*LAYOUTS[layout]()), in_memory(model).fit(rows, y), rows)


@every_model
def test_any_scheduler_gives_the_same_bits(model):
    with dask.config.set(scheduler="synchronous"):
        expected = answers(refit(model, cut(X), cut(y)), X)
    assert_same(answers(model.fit(cut(X), cut(y)), X), expected)


@over([MODELS[2], MODELS[6]])
def test_text_labels_in_a_filtered_frame(model):
    table = FRAME.assign(label=np.array(["ant", "öl", "bee"])[y], row=range(len(y)))
    lazy = dd.from_pandas(table, 5)
    lazy, table = lazy[lazy["row"] >= 350], table[350:]
    model.fit(lazy[list("abcd")], lazy["label"])
    assert_same_model(model, in_memory(model).fit(table[list("abcd")], table["label"]), FRAME)


@pytest.mark.parametrize("how", ["set_index", "shuffle", "sort_values"])
def test_rows_stay_with_their_targets_through_a_shuffle(how):
    table = FRAME.assign(y=X[:, 0] - 2 * X[:, 1], w=1.0 + y, key=np.arange(1500) * 7 % 50)
    lazy = getattr(dd.from_pandas(table, 6), how)("key")
    model = dmx.dask.LinearRegression().fit(lazy[["a", "b"]], lazy["y"], lazy["w"])
    assert_allclose(model.coef_, [1, -2])
    assert model.score(lazy[["a", "b"]], lazy["y"]) == pytest.approx(1)
    both = lazy.assign(found=model.predict(lazy[["a", "b"]])).compute()
    assert_allclose(both["found"], both["y"], atol=1e-12)
    centres = dmx.dask.KMeans(3, init=X[::500, :2]).fit(lazy[["a", "b"]]).cluster_centers_
    assert_allclose(centres, dmx.KMeans(3, init=X[::500, :2]).fit(X[:, :2]).cluster_centers_)


@every_model
def test_every_method_takes_a_frame_by_blocks(model):
    lazy, weights = dd.from_pandas(FRAME, 4), 1.0 + y
    expected = answers(model.fit(lazy, y), FRAME)
    assert_same(
        {k: v.compute().to_numpy() for k, v in answers(model, lazy).items()}, expected, 1e-9
    )
    assert model.score(lazy, cut(y), weights) == pytest.approx(model.score(FRAME, y, weights))
    for name in expected:
        with pytest.raises(ValueError, match="same order"):
            getattr(model, name)(lazy[["b", "a", "c", "d"]])


def test_a_parquet_file_keeps_its_partitions(tmp_path):
    dd.from_pandas(FRAME, 8).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path, calculate_divisions=True)
    found = lazy.assign(z=dmx.dask.rolling_zscore(lazy["a"], 10)).compute()["z"]
    assert_allclose(found, dmx.novelty.rolling_zscore(X[:, 0], 10))
    assert dmx.dask.Ridge().fit(pa.table(FRAME), y).feature_names_in_.tolist() == list("abcd")


def test_several_targets_and_rare_rows():
    rows = np.r_[np.arange(5000) % 8, 8:12] * 100
    Y = np.c_[y, X[:, 0]][rows]
    model = dmx.dask.KernelRidge([0.1, 5], kernel="rbf", rank=40).fit(
        cut(X[rows], 999), cut(Y, 999)
    )
    assert model.rank_ == 12
    assert_same_model(model, in_memory(model).fit(X[rows], Y))


def test_the_result_is_an_ordinary_model_that_needs_no_dask(tmp_path):
    for number, model in enumerate(MODELS):
        model = refit(model, cut(X), cut(y))
        assert isinstance(model, type(in_memory(model)))
        assert type(clone(model)) is type(model)
        dmx.save(model, tmp_path / f"{number}.npz")
        (tmp_path / f"{number}.pickle").write_bytes(pickle.dumps((model, X, model.predict(X))))
    script = """
import pathlib, pickle, sys
sys.modules["dask"] = None
import dmx
for path in pathlib.Path(sys.argv[1]).glob("*.npz"):
    model, X, expected = pickle.loads(path.with_suffix(".pickle").read_bytes())
    for copy in (model, dmx.load(path)):
        assert type(copy) is getattr(dmx, type(copy).__name__)
        assert (copy.predict(X) == expected).all()
dmx.dask
"""
    error = run_python("-c", script, str(tmp_path)).stderr.splitlines()[-1]
    assert error == "ImportError: dmx.dask needs Dask: pip install 'dmx-mining[dask]'"


@every_model
def test_the_arguments_are_those_of_the_ordinary_estimator(model):
    own, ordinary = (signature(type(each)).parameters for each in (model, in_memory(model)))
    assert list(own) == list(ordinary)
    assert "rank" not in own or type(model)().rank == 1000


@pytest.mark.parametrize("standardize", [False, True])
def test_k_means_is_as_good_as_in_memory_and_ends_at_its_means(standardize):
    rows = problem(40_000, 5, 20)[0] * [1, 1, 1, 1, 9]
    model = dmx.dask.KMeans(20, random_state=0, standardize=standardize).fit(cut(rows, 7000))
    assert model.inertia_ < 1.01 * in_memory(model).fit(rows).inertia_
    assert model.inertia_ == pytest.approx(-model.score(rows))
    labels = model.labels_.compute()
    assert_allclose(model.cluster_centers_, [rows[labels == c].mean(axis=0) for c in range(20)])


def test_k_means_finds_a_far_cluster_of_three_rows():
    rows = np.r_[problem(50_000, 2)[0], np.full((3, 2), 1e4)]
    for init in ("k-means++", "random"):
        model = dmx.dask.KMeans(4, init=init, n_init=1, random_state=0).fit(cut(rows, 9000))
        assert_allclose(model.cluster_centers_.max(axis=0), 1e4)


def test_k_means_warns_as_it_does_in_memory():
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(2\)"):
        assert dmx.dask.KMeans(4).fit(cut(X[np.arange(1500) % 2])).inertia_ < 1e-20
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        dmx.dask.KMeans(9, init=X[:9], max_iter=1).fit(cut(X))
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="time limit"):
        assert np.isfinite(dmx.dask.KMeans(9).fit(cut(X)).cluster_centers_).all()


@over(ESTIMATORS)
def test_predictions_of_any_model_are_lazy(model):
    model.fit(X[::25], np.array(["ant", "öl", "bee"])[y[::25]] if is_classifier(model) else y[::25])
    read = []
    rows = cut(X).map_blocks(lambda block: read.append(1) or block, meta=X[:0])
    lazy = {name: dmx.dask.predict(model, rows, method=name) for name in answers(model, X[:1])}
    assert not read
    expected = answers(model, X)
    assert all(lazy[name].shape == values.shape for name, values in expected.items())
    assert_same({name: each.compute() for name, each in lazy.items()}, expected, 1e-9)


def test_predictions_for_frames_and_curves():
    model = dmx.dask.Ridge().fit(frame := dd.from_pandas(FRAME, 3), y)
    expected, lazy = model.predict(FRAME), model.predict(frame)
    model.fit(frame, -y)
    assert_allclose(lazy.compute(), expected)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[["b", "a", "c", "d"]])
    with pytest.raises(NotFittedError):
        dmx.dask.predict(dmx.SVC(), frame)
    curve = dmx.PolynomialFit(2).fit(X[:, 0], y)
    assert_allclose(dmx.dask.predict(curve, cut(X[:, 0])).compute(), curve.predict(X[:, 0]))


GAPPY = np.c_[X + 1.7e9, y, np.where(X[:, 0] > 0, np.nan, X[:, 1] ** 9), np.full(1500, np.nan)]


@pytest.mark.parametrize("method", ["linear", "hazen", "nearest"])
@pytest.mark.parametrize("nan_policy", ["omit", "propagate"])
def test_describe(method, nan_policy):
    table = np.c_[GAPPY, np.where(X[:, 0] > 1, np.inf, -0.0 * X[:, 1])]
    found = dmx.dask.describe(cut(table), method=method, nan_policy=nan_policy).values
    expected = dmx.stats.describe(table, method=method, nan_policy=nan_policy).values
    assert_allclose(found, expected, 1e-15)
    assert_array_equal(found[:, 4:], expected[:, 4:])


@pytest.mark.parametrize("name", ["covariance", "correlation"])
def test_pairs_of_columns(name):
    ours, theirs = getattr(dmx.dask, name), getattr(dmx.stats, name)
    for policy in ("omit", "propagate"):
        table = GAPPY[:, :-1]
        assert_allclose(
            ours(cut(table), nan_policy=policy), theirs(table, nan_policy=policy), 1e-12
        )
    pd.testing.assert_frame_equal(ours(dd.from_pandas(FRAME, 3)), theirs(FRAME))
    assert dmx.dask.describe(dd.from_pandas(FRAME, 3)).columns == list("abcd")


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("window", [2, 5, 450, 2000])
def test_rolling_scores_cross_block_borders(window, robust):
    options = {"min_periods": 2, "robust": robust}
    found = dmx.dask.rolling_zscore(cut(GAPPY), window, **options).compute()
    assert_allclose(found, dmx.novelty.rolling_zscore(GAPPY, window, **options), 1e-12)
    times = np.cumsum(np.random.default_rng(0).integers(0, 3, len(X))) / 10
    options |= {"span": window / 10, "times": times}
    found = dmx.dask.rolling_zscore(cut(GAPPY[:, 5]), **options).compute()
    assert_allclose(found, dmx.novelty.rolling_zscore(GAPPY[:, 5], **options), 1e-12)


def test_rolling_scores_of_a_frame_keep_its_index():
    frame = FRAME.set_index(pd.date_range("2020", periods=1500, freq="min", tz="Europe/Oslo"))
    lazy = dd.from_pandas(frame, 7)
    for options in ({"window": 300}, {"span": timedelta(hours=5)}):
        found = dmx.dask.rolling_zscore(lazy, **options).compute()
        expected = dmx.novelty.rolling_zscore(frame, **options)
        pd.testing.assert_frame_equal(found, expected, check_freq=False)
        assert_allclose(dmx.dask.rolling_zscore(lazy["b"], **options).compute(), expected["b"])
    with pytest.raises(ValueError, match="in block 1, times goes backwards at position 0"):
        dmx.dask.rolling_zscore(cut(y, 750), span=3, times=np.arange(1500) % 750).compute()


@every_model
def test_a_nan_is_named_by_block_and_column_and_changes_nothing(model):
    before = answers(model.fit(cut(X), cut(y)), X)
    bad = FRAME.copy()
    bad.iloc[405, 2] = np.nan
    with pytest.raises(ValueError, match="in block 6, X contains NaN at row 3, column 2"):
        model.fit(cut(bad.to_numpy()), cut(y))
    with pytest.raises(
        ValueError, match=r"in block 1, X contains NaN at row 105, column 2 \('c'\)"
    ):
        model.fit(dd.from_pandas(bad, 5), cut(y))
    assert_same(answers(model, X), before)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: dmx.dask.Ridge().fit(cut(X), y[1:]), "y has 1499 rows, but X has 1500"),
        (lambda: dmx.dask.Ridge().fit(unknown(X), unknown(y[1:])), "compute_chunk_sizes"),
        (lambda: dmx.dask.Ridge().fit(unknown(X).T, y[:4]), "X.compute_chunk_sizes"),
        (lambda: dmx.dask.Ridge().fit(cut(y), y), r"X\[:, None\]"),
        (lambda: dmx.dask.Ridge().fit(cut(X)[:0], y[:0]), "no rows"),
        (lambda: dmx.dask.Ridge().fit(cut(X), y, 0 * y), "no rows of positive weight"),
        (lambda: dmx.dask.Ridge().fit(cut(X), y, y - 1), "in block ., sample_weight is -1"),
        (lambda: dmx.dask.Ridge().fit(cut(X), None), "y is None"),
        (lambda: dmx.dask.Ridge().fit(dd.from_pandas(FRAME.assign(b="x"), 2), y), "column 'b'"),
        (lambda: dmx.dask.FisherDiscriminant().fit(cut(X), 0 * y), "one class"),
        (lambda: dmx.dask.FisherDiscriminant("auto").fit(cut(X), y), "give a number"),
        (lambda: dmx.dask.KernelRidge(rank=None).fit(cut(X), y), "needs a rank"),
        (lambda: dmx.dask.KernelRidge(kernel=np.dot).fit(cut(X), y), "built in"),
        (lambda: dmx.dask.KernelRidge(kernel="precomputed").fit(cut(X), y), "built-in"),
        (lambda: dmx.dask.KMeans(2000).fit(cut(X)), "n_clusters"),
        (lambda: dmx.dask.describe(cut(GAPPY), nan_policy="raise"), "in block ., X contains NaN"),
        (lambda: dmx.dask.describe(pl.LazyFrame(X)), "LazyFrame"),
        (lambda: dmx.dask.Ridge().partial_fit(dd.from_pandas(FRAME, 2), y), "batch in memory"),
        (lambda: dmx.dask.describe(cut(X)[:0]), "empty"),
        (lambda: dmx.dask.covariance(cut(X)[:0]), "empty"),
        (lambda: dmx.dask.rolling_zscore(cut(X), 0), "window is 0"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
