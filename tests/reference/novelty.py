"""Rolling statistics by their definitions: each window is listed, and summarised on its own."""

import numpy as np

from reference import stats


def windows(x, window=None, span=None, times=None, *, before):
    """The values in the window before each row, or in the one that ends with it."""
    x = np.asarray(x, dtype=float)
    for row in range(len(x)):
        end = row if before else row + 1
        held = ~np.isnan(x[:end])
        if span is not None:
            ages = times[row] - times[:end]
            held &= ages <= span if before else ages < span
        yield x[:end][held][-(window or len(x)) :]


def centre_and_spread(values, robust):
    if robust:
        centre = np.median(values)
        return centre, float(stats.MADS) * np.median(abs(values - centre))
    return values.mean(), values.std(ddof=1) if len(values) > 1 else np.nan


def rolling(statistic, x, window=None, *, span=None, times=None, min_periods=None, robust=False):
    fewest = max(min_periods or window or 0, 1 if statistic == "mean" else 2)
    answers = np.full(len(x), np.nan)
    for row, values in enumerate(windows(x, window, span, times, before=statistic == "zscore")):
        if len(values) < fewest:
            continue
        centre, spread = centre_and_spread(values, robust)
        with np.errstate(divide="ignore"):
            score = 0 if x[row] == centre else (x[row] - centre) / spread
        answers[row] = {"mean": centre, "std": spread, "zscore": score}[statistic]
    return answers


def exact_centre_and_spread(values, robust):
    values = stats.exact(values)
    if robust:
        return stats.median(values), stats.MADS * stats.median_absolute_deviation(values)
    return stats.mean(values), stats.root(stats.variance(values))
