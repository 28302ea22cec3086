"""Statistics of columns, against NumPy, Polars and pandas."""

import math
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from bench import data
from bench.measure import Race, Result, Workload, peak_bytes
from dmx import stats

QUARTILES = [25, 50, 75]


def normal(rows: int, columns: int) -> data.Array:
    return np.random.default_rng(0).normal(size=(rows, columns))


def agree(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(np.ravel(ours), np.ravel(theirs), rtol=1e-9, atol=1e-12)


def frames(X: data.Array) -> tuple[Any, Any]:
    """Give each peer the table in its own form, outside the timing."""
    return data.peer("pandas").DataFrame(np.asfortranarray(X)), data.peer("polars").DataFrame(X)


def covariance(rows: int, columns: int, order: Any = "C") -> Race:
    X = np.asarray(normal(rows, columns), order=order)
    return Race(lambda: stats.covariance(X), {"NumPy": lambda: np.cov(X, rowvar=False)}, agree)


def deviation(rows: int, columns: int, order: Any = "C") -> Race:
    X = np.asarray(normal(rows, columns), order=order)
    pandas, polars = frames(X)
    peers = {"NumPy": lambda: X.std(axis=0, ddof=1), "Polars": polars.std, "pandas": pandas.std}
    return Race(lambda: stats.std(X), peers, agree)


def median(rows: int, columns: int, order: Any = "C") -> Race:
    X = np.asarray(normal(rows, columns), order=order)
    pandas, polars = frames(X)
    peers = {
        "NumPy": lambda: np.median(X, axis=0),
        "Polars": polars.median,
        "pandas": pandas.median,
    }
    return Race(lambda: stats.median(X), peers, agree)


def percentiles(count: int) -> Race:
    X, q = normal(10**7, 1), np.linspace(0, 100, count + 2)[1:-1]
    pandas, polars = frames(X)
    peers = {
        "NumPy": lambda: np.percentile(X[:, 0], q),
        "Polars": lambda: polars.to_series().quantile(list(q / 100), "linear"),
        "pandas": lambda: pandas.quantile(q / 100),
    }
    return Race(lambda: stats.percentile(X, q), peers, agree)


def describe(rows: int, columns: int) -> Race:
    X = normal(rows, columns)
    pandas, polars = frames(X)
    peers = {
        "NumPy": lambda: np.vstack(
            [X.mean(0), X.std(0, ddof=1), X.min(0), np.percentile(X, QUARTILES, axis=0), X.max(0)]
        ),
        "Polars": lambda: polars.describe(interpolation="linear")[2:, 1:],
        "pandas": lambda: pandas.describe()[1:],
    }
    return Race(lambda: stats.describe(X).values.T[2:], peers, agree)


def wide_mean(least: int) -> Race:
    values = np.random.default_rng(0).integers(least, 100, (200, 20_000))
    frame = data.peer("pandas").DataFrame(values)
    return Race(lambda: stats.mean(frame), {"pandas": frame.mean}, agree, repeats=10)


def nist() -> Result:
    worst = dict.fromkeys(["dmx", "dmx's Moments", "NumPy"], 0.0)
    for path in data.path("nist/univariate").glob("*.dat"):
        x = np.array(path.read_text().rpartition("-----")[2].split(), dtype=float)
        mean = sum(map(Fraction, x)) / Fraction(len(x))
        variance = sum((Fraction(value) - mean) ** 2 for value in x) / Fraction(len(x) - 1)
        deviation = Fraction(math.isqrt(math.floor(variance * 4**200)), 2**200)
        moments = stats.Moments().update(x)
        found = (
            (stats.mean(x), stats.std(x)),
            (moments.mean, moments.std),
            (x.mean(), x.std(ddof=1)),
        )
        for name, pair in zip(worst, found, strict=True):
            for value, exact in zip(pair, (mean, deviation), strict=True):
                worst[name] = max(worst[name], abs(Fraction(value) - exact) / math.ulp(exact))
    ours = max(worst["dmx"], worst["dmx's Moments"])
    return Result(ours, f"{ours:.2g} ulp", "; ".join(f"{k} {v:.2g}" for k, v in worst.items()))


def stream_memory() -> Result:
    X = normal(10_000, 50)

    def feed(batches: int) -> None:
        moments = stats.Moments()
        for _ in range(batches):
            moments.update(X)

    short, long = (peak_bytes(partial(feed, batches))[1] / 1e6 for batches in (100, 10_000))
    return Result(long - short, f"{long - short:.1f} MB", f"{short:.1f} MB, then {long:.1f} MB")


WORKLOADS = [
    Workload("covariance, 1e6 x 50", partial(covariance, 10**6, 50), 3, 6),
    Workload("covariance, 1e6 x 50 by column", partial(covariance, 10**6, 50, "F")),
    Workload("covariance, 1e7 x 3", partial(covariance, 10**7, 3)),
    Workload("covariance, 20,000 x 1,000", partial(covariance, 20_000, 1000)),
    Workload("std, 1e7", partial(deviation, 10**7, 1)),
    Workload("std, 1e6 x 50", partial(deviation, 10**6, 50), 0.9, 1.5),
    Workload("std, 1e6 x 50 by column", partial(deviation, 10**6, 50, "F")),
    Workload("median, 1e7", partial(median, 10**7, 1)),
    Workload("median, 1e6 x 50", partial(median, 10**6, 50), 0.9, 1.5),
    Workload("median, 1e6 x 50 by column", partial(median, 10**6, 50, "F")),
    Workload("median, 1,000 x 10,000", partial(median, 1000, 10_000)),
    Workload("3 percentiles, 1e7", partial(percentiles, 3)),
    Workload("99 percentiles, 1e7", partial(percentiles, 99), 0.9, 1.5),
    Workload("describe, 1e7", partial(describe, 10**7, 1)),
    Workload("describe, 1e6 x 50", partial(describe, 10**6, 50)),
    Workload("mean, a frame of 200 x 20,000 counts", partial(wide_mean, 0), 1),
    Workload("mean, a frame of 200 x 20,000 integers of both signs", partial(wide_mean, -100), 1),
    Workload("NIST univariate sets, worst mean or deviation", nist, 4, lower_is_better=True),
    Workload("Moments, more memory for 1e8 rows than 1e6", stream_memory, 1, lower_is_better=True),
]
