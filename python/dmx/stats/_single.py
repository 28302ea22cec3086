"""The statistics of one column at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dmx import _core
from dmx._runtime.config import context
from dmx._types import Context, Data, Floats, Options, RandomState, Table
from dmx._validation.arguments import integer, seed
from dmx._validation.columns import is_from, map_columns, read_columns
from dmx._validation.layout import Layout
from dmx.stats._options import Method, NanPolicy, options

_BLOCK_VALUES = 2**16  # They fit a second-level cache.


def _by_column(
    statistic: Callable[[Table, Options, Context], Floats], x: Data, settings: Options
) -> Any:
    result = map_columns("x", x, lambda table: statistic(table, settings, context()))
    return result.layout.by_column(result.table)


def mean(x: Data, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return the arithmetic mean of each column.

    >>> mean([1e16, 1, -1e16, 3])
    1.0
    """
    settings = options(nan_policy)
    if is_from("pandas", x, "DataFrame") and (sums := _integer_sums(x)) is not None:
        return Layout("pandas", False, x.columns).by_column(sums / len(x))
    return _by_column(_core.mean, x, settings)


def _integer_sums(frame: Any) -> Any:
    """Sum integers where they lie, if that is exact: converting them would take longer."""
    if frame.empty or frame.iloc[:1].to_numpy().dtype.kind not in "iu":
        return None
    values, limit = frame.to_numpy(), 2**53 // len(frame)
    if values.dtype.kind not in "iu":  # A nullable column has a gap.
        return None
    # The passes over a block find it in the cache. Read as unsigned, one bounds both its sides.
    unsigned, has_negatives = values.dtype.str.replace("i", "u"), False
    sums, by_row = np.zeros(values.shape[1], np.int64), values.flags.c_contiguous
    lines = values if by_row else values.T
    size = _BLOCK_VALUES // lines.shape[1] + 1
    for first in range(0, len(lines), size):
        block = lines[first : first + size]
        has_negatives = has_negatives or int(block.view(unsigned).max()) > limit
        if has_negatives and (int(block.max()) > limit or int(block.min()) < -limit):
            return None
        part = np.einsum("ij->j" if by_row else "ij->i", block, dtype=np.int64, casting="unsafe")
        sums[slice(None) if by_row else slice(first, first + size)] += part
    return sums


def median(x: Data, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return the middle value of each column, or the mean of its middle two.

    >>> median([1, 2, 3, float("inf"), float("inf")])
    3.0
    """
    return _by_column(_core.median, x, options(nan_policy))


def percentile(
    x: Data, q: Data, method: Method = "linear", *, nan_policy: NanPolicy = "propagate"
) -> Any:
    """Return the value below which `q` percent of each column lie.

    `q` is from 0 to 100, and a sequence gives a row for each. `method` is any of NumPy's.

    >>> percentile([1, 2, 3, 4, 5], [25, 90])
    array([2. , 4.6])
    """
    shares, settings = read_columns("q", q), options(nan_policy, method=method)
    if not shares.layout.is_vector:
        raise ValueError("q has 2 dimensions, but must be a number or a sequence of them")
    levels = np.ascontiguousarray(shares.table[:, 0], np.float64)
    values, layout, _ = map_columns(
        "x", x, lambda table: _core.percentile(table, levels, settings, context())
    )
    if np.ndim(q) == 0:
        return layout.by_column(values[0])
    return layout.by_row(values, levels)


def variance(x: Data, ddof: float = 1, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return each column's sum of squares about its mean, over its count less `ddof`.

    >>> variance([1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16])
    30.0
    """
    return _by_column(_core.variance, x, options(nan_policy, ddof))


def std(x: Data, ddof: float = 1, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return the standard deviation of each column: the root of `variance`.

    >>> std([0.1] * 15)
    0.0
    """
    return _by_column(_core.std, x, options(nan_policy, ddof))


def iqr(x: Data, method: Method = "linear", *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return the interquartile range of each column: its 75th `percentile` less its 25th.

    >>> iqr([1, 2, 3, 4, 5])
    2.0
    """
    return _by_column(_core.iqr, x, options(nan_policy, method=method))


def coefficient_of_variation(
    x: Data, ddof: float = 1, *, nan_policy: NanPolicy = "propagate"
) -> Any:
    """Return each column's standard deviation in percent of its mean.

    >>> coefficient_of_variation([9, 10, 11])
    10.0
    """
    return _by_column(_core.coefficient_of_variation, x, options(nan_policy, ddof))


def standard_error(x: Data, ddof: float = 1, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return the standard error of each column's mean: `std` over the root of the count.

    >>> standard_error([1, 3])
    1.0
    """
    return _by_column(_core.standard_error, x, options(nan_policy, ddof))


def mean_absolute_deviation(x: Data, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return each column's mean distance from its mean.

    >>> mean_absolute_deviation([1, 2, 3, 10])
    3.0
    """
    return _by_column(_core.mean_absolute_deviation, x, options(nan_policy))


def median_absolute_deviation(x: Data, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return each column's median distance from its median.

    For normal values, 1.4826 times this estimates the standard deviation.

    >>> median_absolute_deviation([1, 2, 3, 4, 1000])
    1.0
    """
    return _by_column(_core.median_absolute_deviation, x, options(nan_policy))


def zscore(x: Data, ddof: float = 1, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return each value's distance from its column's mean, in standard deviations.

    A missing value gives NaN, and so does all of a constant column.

    >>> zscore([1, 2, 3])
    array([-1.,  0.,  1.])
    """
    settings = options(nan_policy, ddof)
    scores = map_columns("x", x, lambda table: _core.zscore(table, settings, context()))
    return scores.like(scores.table)


def sample_means(
    x: Data,
    sample_size: int = 30,
    n_samples: int = 1000,
    *,
    random_state: RandomState = None,
    nan_policy: NanPolicy = "propagate",
) -> Any:
    """Return the means of `n_samples` random samples of each column, drawn with replacement.

    By the central limit theorem they are close to normal about the column's mean, with a standard
    deviation of ``std(x, ddof=0) / sqrt(sample_size)``.

    >>> round(std(sample_means([0, 1], 100, 10_000, random_state=0)), 2)
    0.05
    """
    columns = read_columns("x", x)
    settings = {
        "sample_size": integer("sample_size", sample_size),
        "samples": integer("n_samples", n_samples),
        "seed": seed(random_state),
        "nan_policy": options(nan_policy)["nan_policy"],
    }
    return columns.layout.by_row(_core.sample_means(columns.table, settings, context()))
