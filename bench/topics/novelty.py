"""Rolling windows, against bottleneck, Polars, pandas and river."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np

from bench import data
from bench.measure import Race, Result, Workload, duration, peak_bytes, seconds
from dmx import novelty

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


WORKLOADS = [
    Workload("rolling_zscore, 1e7, window 100", partial(zscores, 100, 10**7), 1.3, 3),
    Workload("rolling_zscore, 1e7, window 10", partial(zscores, 10, 10**7)),
    Workload("rolling_zscore, 1e7, window 100,000", partial(zscores, 100_000, 10**7)),
    Workload("rolling_zscore, 500,000 x 20, window 100", partial(zscores, 100, 500_000, 20)),
    Workload("rolling_mean, 1e7, window 100", partial(moving, "mean", 100, 10**7)),
    Workload("rolling_std, 1e7, window 100", partial(moving, "std", 100, 10**7)),
    Workload("rolling_std, 1e7, span of 20 minutes", span),
    Workload("rolling median, 1e7, window 100", partial(moving, "median", 100, 10**7)),
    Workload("rolling median, 1e7, window 100,000", partial(moving, "median", 100_000, 10**7)),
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
