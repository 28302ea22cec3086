"""Rolling windows, against bottleneck, Polars, pandas and river."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np

from bench import data, nab
from bench.measure import Race, Result, Workload, duration, peak_bytes, seconds
from dmx import novelty

TAXI_RULE: dict[str, Any] = {"window": 12, "period": timedelta(weeks=1)}
TAXI_THRESHOLD = 10
RULES: dict[str, dict[str, Any]] = {
    "count": {"window": 1000},
    "robust span": {"span": 1000, "robust": True},
}


def normal(*shape: int) -> data.Array:
    return np.random.default_rng(0).normal(size=shape)


def agree(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(
        ours[-(10**5) :], np.asarray(theirs)[-(10**5) :], rtol=1e-5, atol=1e-6
    )


def zscores(window: int, *shape: int) -> Race:
    x, bottleneck = normal(*shape), data.peer("bottleneck")
    pandas = data.peer("pandas").DataFrame(x).squeeze()
    polars, column = data.peer("polars").DataFrame(x), data.peer("polars").all()

    def by_bottleneck() -> Any:
        z = bottleneck.move_mean(x[:-1], window, axis=0)
        np.subtract(x[1:], z, out=z)
        z /= bottleneck.move_std(x[:-1], window, axis=0, ddof=1)
        return z

    def by_polars() -> Any:
        z = (column - column.rolling_mean(window).shift()) / column.rolling_std(window).shift()
        return polars.select(z) if x.ndim == 2 else polars.select(z).to_series()

    def by_pandas() -> Any:
        return (pandas - pandas.rolling(window).mean().shift()) / pandas.rolling(
            window
        ).std().shift()

    peers = {"bottleneck": by_bottleneck, "Polars": by_polars, "pandas": by_pandas}
    return Race(lambda: novelty.rolling_zscore(x, window), peers, agree)


def moving(statistic: str, window: int, size: int) -> Race:
    x = normal(size)
    ours = novelty.rolling_std if statistic == "std" else novelty.rolling_mean
    theirs = getattr(data.peer("bottleneck"), f"move_{statistic}")
    peers = {
        "bottleneck": partial(theirs, x, window, **({"ddof": 1} if statistic == "std" else {})),
        "Polars": partial(getattr(data.peer("polars").Series(x), f"rolling_{statistic}"), window),
    }
    return Race(lambda: ours(x, window, robust=statistic == "median"), peers, agree)


def span() -> Race:
    x, length = normal(10**7), timedelta(minutes=20)
    times = np.random.default_rng(1).integers(1, 24_000, len(x)).cumsum().astype("datetime64[ms]")
    pandas = data.peer("pandas").Series(x, index=times)
    polars = data.peer("polars").DataFrame({"x": x, "t": times})
    deviation = data.peer("polars").col("x").rolling_std_by("t", length)
    peers = {
        "Polars": lambda: polars.select(deviation).to_series(),
        "pandas": lambda: pandas.rolling(length).std(),
    }
    return Race(lambda: novelty.rolling_std(x, span=length, times=times), peers, agree)


def cost_by_window(robust: bool) -> Result:
    x = normal(10**7)
    short, long = (
        min(seconds(partial(novelty.rolling_zscore, x, window, robust=robust)) for _ in range(5))
        for window in (10, 100_000)
    )
    return Result(long / short, f"{long / short:.2f}", f"{duration(short)}, then {duration(long)}")


def single_updates() -> Race:
    values, river = normal(100_000).tolist(), data.peer("river.stats")
    rolling = data.peer("river.utils").Rolling

    def by_dmx() -> list[float]:
        monitor = novelty.NoveltyMonitor(100)
        return [monitor.update(value)[0] for value in values][100:]

    def by_river() -> list[float]:
        window, scores = rolling(river.Var, window_size=100), []
        variance = window.obj
        for value in values:
            scores.append((value - variance.mean.get()) / (variance.get() ** 0.5 or 1))
            window.update(value)
        return scores[100:]

    return Race(by_dmx, {"river": by_river}, agree)


def stream_memory(make: Callable[[], novelty.NoveltyMonitor]) -> Result:
    x, times = normal(100_000), np.arange(100_000)

    def feed(batches: int) -> None:
        monitor = make()
        for batch in range(batches):
            monitor.update(x + batch, times + batch * len(x))

    short, long = (peak_bytes(partial(feed, batches))[1] / 1e6 for batches in (10, 1000))
    return Result(long - short, f"{long - short:.1f} MB", f"{short:.1f} MB, then {long:.1f} MB")


def nab_score() -> Result:
    alerts = (novelty.AnomalyMonitor().update(s.values, s.times)[1] for s in nab.all_series())
    score, parts = nab.standard_score(map(nab.tally, nab.all_series(), alerts))
    return Result(score, f"{score:.1f}", parts)


def taxi_incidents() -> Result:
    """Alerts with no more than a day between them are one. A missed event fails the row."""
    taxi = next(series for series in nab.all_series() if series.name.endswith("nyc_taxi"))
    z = novelty.rolling_zscore(taxi.values, times=taxi.times, **TAXI_RULE)
    rows = np.flatnonzero(np.abs(z) > TAXI_THRESHOLD)
    event = np.full(len(z), -1)
    for k, (first, last) in enumerate(taxi.windows):
        event[first : last + 1] = k
    starts = 1 + np.flatnonzero(np.diff(taxi.times[rows]) > np.timedelta64(1, "D"))
    false = sum((event[each] < 0).all() for each in np.split(rows, starts))
    found = len(set(event[rows]) - {-1})
    value = false if found == len(taxi.windows) else np.inf
    return Result(value, f"{false}", f"{found} of {len(taxi.windows)} events found")


def false_incidents(amplitude: float) -> Result:
    x = normal(50_000, 20) + amplitude * np.sin(np.arange(50_000) * 2 * np.pi / 288)[:, None]
    (monitor := novelty.AnomalyMonitor()).update(x)
    rate = len(monitor.incidents) / x.size * 10_000
    return Result(rate, f"{rate:.1f}", "20 series of 50,000 values")


def anomaly_updates(batch: bool) -> Race:
    values, river = np.clip(0.5 + normal(20_000) / 8, 0, 1).tolist(), data.peer("river.anomaly")

    def by_dmx() -> Any:
        monitor = novelty.AnomalyMonitor()
        return monitor.update(values)[0] if batch else [monitor.update(x)[0] for x in values]

    def by_river() -> list[float]:
        trees, scores = river.HalfSpaceTrees(seed=0), []
        for row in ({"x": value} for value in values):
            scores.append(trees.score_one(row))
            trees.learn_one(row)
        return scores

    def as_many(ours: Any, theirs: Any) -> None:
        assert len(ours) == len(theirs)

    return Race(by_dmx, {"river": by_river}, as_many)


WORKLOADS = [
    Workload("AnomalyMonitor, NAB's standard score", nab_score, 66, 76),
    Workload("AnomalyMonitor, 20,000 single updates", partial(anomaly_updates, False), 3, 30),
    Workload("AnomalyMonitor, 20,000 values at once", partial(anomaly_updates, True), 3, 30),
    Workload("AnomalyMonitor, incidents in 10,000 of noise", partial(false_incidents, 0)),
    Workload("AnomalyMonitor, incidents in 10,000 of a cycle", partial(false_incidents, 5)),
    Workload("Weekly z-score of taxi counts, false incidents", taxi_incidents, 10, 3, True),
    Workload("rolling_zscore, 1e7, window 100", partial(zscores, 100, 10**7), 1.3, 3),
    Workload("rolling_zscore, 1e7, window 10", partial(zscores, 10, 10**7)),
    Workload("rolling_zscore, 1e7, window 100,000", partial(zscores, 100_000, 10**7)),
    Workload("rolling_zscore, 500,000 x 20, window 100", partial(zscores, 100, 500_000, 20)),
    Workload("rolling_mean, 1e7, window 100", partial(moving, "mean", 100, 10**7), 0.9, 1.5),
    Workload("rolling_std, 1e7, window 100", partial(moving, "std", 100, 10**7), 0.9, 1.5),
    Workload("rolling_std, 1e7, span of 20 minutes", span),
    Workload("rolling median, 1e7, window 100", partial(moving, "median", 100, 10**7)),
    Workload(
        "rolling median, 1e7, window 100,000", partial(moving, "median", 100_000, 10**7), 0.9, 1.5
    ),
    Workload("Cost of window 100,000 over window 10", partial(cost_by_window, robust=False)),
    Workload("Cost of window 100,000 over window 10, robust", partial(cost_by_window, robust=True)),
    Workload("NoveltyMonitor, 100,000 single updates", single_updates),
    *(
        Workload(
            f"Monitor, more memory for 1e8 values than 1e6, {name}",
            partial(stream_memory, partial(novelty.NoveltyMonitor, **rule)),
            1,
            lower_is_better=True,
        )
        for name, rule in RULES.items()
    ),
]
