"""Statistics and windows take data as users hold it, and keep its labels."""

import pickle
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from catalogue import run_python
from numpy import nan
from numpy.testing import assert_array_equal
from scipy import sparse

from dmx import novelty, stats

CLEAN = np.array([[1, 9], [4, 7], [nan, 8], [2, 3], [100, 5], [6, 1]])
CELLS = [[None if np.isnan(value) else int(value) for value in row] for row in CLEAN]
INDEX = pd.date_range("2024-01-01", periods=6)
FRAME = pd.DataFrame(CLEAN, columns=["a", "b"], index=INDEX)
POLARS = pl.DataFrame(CELLS, schema=["a", "b"], orient="row")
CALLS = {
    "mean": partial(stats.mean, nan_policy="omit"),
    "median": stats.median,
    "zscore": partial(stats.zscore, nan_policy="omit"),
    "covariance": partial(stats.covariance, nan_policy="omit"),
    "describe": lambda x: stats.describe(x).values,
    "moments": lambda x: stats.Moments(nan_policy="omit").update(x).covariance,
    "rolling": partial(novelty.rolling_std, window=2),
    "monitor": lambda x: novelty.NoveltyMonitor(2).update(x)[0],
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
FORMS = {
    "lists with None": CELLS,
    "objects": np.array([[Decimal(a) if a else pd.NA, b] for a, b in CELLS]),
    "float32": CLEAN.astype(np.float32),
    "float16": CLEAN.astype(np.float16),
    "big-endian": CLEAN.astype(">f8"),
    "strided": np.repeat(CLEAN[::-1], 2, axis=1)[::-1, ::2],
    "unaligned": np.frombuffer(b"." + CLEAN.tobytes(), offset=1).reshape(6, 2),
    "masked": np.ma.masked_equal(np.nan_to_num(CLEAN, nan=-99).astype(np.int8), -99),
    "masked rows": list(np.ma.masked_equal(np.nan_to_num(CLEAN, nan=-99), -99)),
    "pandas": FRAME,
    "pandas Int64": FRAME.astype("Int64"),
    "pandas mixed": FRAME.astype({"a": "Float32", "b": np.uint8}),
    "pandas sparse": FRAME.astype(pd.SparseDtype()),
    "pandas objects": FRAME.astype(object),
    "pandas on Arrow": FRAME.astype("int64[pyarrow]"),
    "Arrow": POLARS.to_arrow(),
    "Arrow dictionaries": pa.table({c.name: c.to_arrow().dictionary_encode() for c in POLARS}),
    "polars": POLARS,
    "polars mixed": POLARS.cast({"a": pl.Float32, "b": pl.Decimal(5, 1)}),
}


@every_call
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(call, form):
    assert_array_equal(np.ravel(call(FORMS[form])), np.ravel(call(CLEAN)))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8, np.int16, np.int32, np.uint32])
def test_small_integers_never_overflow(dtype):
    low, high = (0, 1) if dtype is bool else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    x = np.array([low, high] * 500, dtype=dtype)
    assert stats.mean(x) == stats.median(x) == novelty.rolling_mean(x, 2)[-1] == (low + high) / 2
    assert stats.iqr(x) == 2 * stats.std(x, ddof=0) == high - low


def test_float32_is_summed_in_double():
    x = np.full(3_000_000, 0.1, np.float32)
    assert stats.mean(x) == stats.Moments().update(x).mean == float(x[0])


@pytest.mark.parametrize(
    "form",
    [
        lambda x: np.array([0, *x]),
        lambda x: [*x, None],
        lambda x: np.ma.masked_equal([*x, 7], 7),
        lambda x: pd.Series([*x, None], dtype="Int64"),
        lambda x: pl.Series([*x, None], dtype=pl.Int128),
        lambda x: pa.array([*x, None]),
    ],
)
def test_integers_that_rounding_would_blur(form):
    with pytest.warns(UserWarning, match=r"beyond 2\*\*53") as caught:
        stats.std(form([2**60 + step for step in range(5)]))
    assert caught[0].filename == __file__
    assert (
        stats.describe(form([2**60 + 2**40 * step + 1 for step in range(5)]))["max"]
        == 2**60 + 2**42
    )


@pytest.mark.parametrize("call", [name for name in CALLS if name != "describe"])
@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (FRAME.assign(city="Oslo"), "column 'city'.*'Oslo'"),
        (FRAME.assign(code="12"), "column 'code'"),
        (FRAME.assign(city=pd.Categorical(["Oslo"] * 6)), "column 'city'"),
        (FRAME.assign(day=INDEX), "column 'day'.*datetime"),
        (FRAME.assign(day=INDEX.tz_localize("UTC")), "column 'day'"),
        (POLARS.with_columns(city=pl.lit("Oslo")), "column 'city'.*String"),
        (pa.table({"city": ["Oslo"]}), "column 'city'.*string"),
        ([[1, 2], [3, "x"]], "column 1 .* 'x' at row 1"),
        (np.array(["1", "2"]), "text"),
    ],
)
def test_what_is_not_numbers_is_named(call, x, cause):
    with pytest.raises(ValueError, match=cause):
        CALLS[call](x)


@every_call
@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (POLARS.lazy(), "LazyFrame"),
        (CLEAN + 1j, "complex"),
        ([[1, 2], [3]], "differ in length"),
        (np.ones((2, 2, 2)), "3 dimensions"),
        ({"a": [1, 2]}, "is a dict"),
        (sparse.eye(3), "toarray"),
    ],
)
def test_what_is_no_real_table_is_named(call, x, cause):
    with pytest.raises(ValueError, match=cause):
        call(x)


def test_pandas_labels():
    assert (
        list(stats.mean(FRAME).index)
        == list(stats.fit_line(range(6), FRAME).slope.index)
        == ["a", "b"]
    )
    for scores in (stats.zscore(FRAME), *novelty.NoveltyMonitor(2).update(FRAME)):
        assert scores.index.equals(INDEX)
        assert scores.columns.equals(FRAME.columns)
    pd.testing.assert_series_equal(novelty.rolling_mean(FRAME.b, 2), FRAME.b.rolling(2).mean())
    pd.testing.assert_frame_equal(
        stats.correlation(FRAME, nan_policy="omit"), FRAME.dropna().corr()
    )
    assert stats.percentile(FRAME, [25, 50]).loc[50, "b"] == stats.median(FRAME.b) == 6
    described = stats.describe(FRAME).to_pandas().drop(columns="missing")
    pd.testing.assert_frame_equal(described.T, FRAME.describe())


def test_columns_keep_their_levels():
    frame = pd.concat({"left": FRAME, "right": FRAME}, axis=1)
    assert pickle.loads(pickle.dumps(stats.Moments().update(frame))).mean["right", "b"] == 5.5
    assert stats.describe(frame).to_pandas().loc["right"].index.tolist() == ["a", "b"]


def test_polars_labels():
    assert stats.mean(POLARS).to_dicts() == [{"a": None, "b": 5.5}]
    assert stats.covariance(POLARS).columns == stats.sample_means(POLARS).columns == ["a", "b"]
    z, is_novel = novelty.NoveltyMonitor(2).update(POLARS["a"])
    assert (z.name, z.null_count(), is_novel.dtype) == ("a", 3, pl.Boolean)
    assert POLARS.filter(z > 3)["a"].to_list() == [100]
    assert stats.describe(POLARS).to_polars()["column"].to_list() == ["a", "b"]


def test_a_description_escapes_its_names():
    assert "<th>a&lt;b</th>" in stats.describe(FRAME.rename(columns={"a": "a<b"}))._repr_html_()


@pytest.mark.parametrize("make", [stats.Moments, partial(novelty.NoveltyMonitor, 2)])
def test_a_stream_keeps_its_columns_in_place(make):
    first = make()
    first.update(FRAME)
    stored = pickle.dumps(first)
    stream = pickle.loads(stored)
    with pytest.raises(ValueError, match=r"\['b', 'a'\], but before they were \['a', 'b'\]"):
        stream.update(FRAME[["b", "a"]])
    with pytest.raises(ValueError, match="but before they were"):
        stream.update(POLARS.select("b", "a").to_arrow())
    assert pickle.dumps(stream) == pickle.dumps(pickle.loads(stored))
    stream.update(CLEAN)
    stream.update(POLARS)


def test_statistics_do_not_load_other_libraries():
    code = "import sys, dmx; dmx.stats.describe([1, 2]); dmx.Moments(); print(*sys.modules)"
    loaded = set(run_python("-c", code).stdout.split())
    assert "dmx.stats" in loaded
    assert not loaded & {"sklearn", "scipy", "pandas", "polars"}
