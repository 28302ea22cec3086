"""A series against the band of its recent past."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from numpy.typing import NDArray

from dmx._types import Data
from dmx._validation.calls import checked
from dmx._validation.columns import read_columns
from dmx.novelty import rolling_band, rolling_zscore
from dmx.novelty._times import Span, as_array
from dmx.novelty._window import index_times
from dmx.plot._canvas import BLUE, RED, add_key, labelled_axes
from dmx.plot._table import read_vector

_STRETCHES = 1500


@checked
def novelties(
    x: Data,
    window: int | None = None,
    *,
    span: Span | None = None,
    times: Data = None,
    threshold: float = 3.0,
    min_periods: int | None = None,
    robust: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a series, the band that the window before each value allows, and the values outside it.

    The arguments are those of `dmx.novelty.rolling_band`. A long series is drawn in 1,500
    stretches, each with its extremes, its widest band and its most novel value. Times with a zone
    are shown in UTC.
    """
    values, name = read_vector("x", x)
    if times is None and (index := index_times(read_columns("x", x))) is not None:
        # A count needs no order, so rows that have none are drawn by position.
        times = index if span is not None or index.is_monotonic_increasing else None
    rule: dict[str, Any] = {"span": span, "times": times, "min_periods": min_periods}
    band = rolling_band(values, window, threshold=threshold, robust=robust, **rule)
    sizes = np.abs(rolling_zscore(values, window, robust=robust, **rule))
    places, zoned = as_array(np.arange(len(values)) if times is None else times)
    across = "row" if times is None else getattr(times, "name", None) or "time"
    if zoned:
        across = f"{across}, UTC"
    if places.dtype.kind == "m":
        places, across = places / np.timedelta64(1, "s"), f"{across}, in seconds"

    length = -(-len(values) // _STRETCHES)
    trace = np.union1d(_largest(values, length), _largest(-values, length))
    novel = _largest(sizes, length)
    novel = novel[sizes[novel] > threshold]
    starts = np.arange(0, len(values), length)
    lower, upper = np.fmin.reduceat(band.lower, starts), np.fmax.reduceat(band.upper, starts)

    ax = labelled_axes(ax, across, name)
    label = f"± {threshold:g} standard deviations"
    found = f"novelties: {np.count_nonzero(sizes > threshold):,}"
    entries = [
        *ax.plot(places[trace], values[trace], color=BLUE, lw=0.8, label="series"),
        ax.fill_between(places[starts], lower, upper, color=(BLUE, 0.2), lw=0, label=label),
        ax.scatter(places[novel], values[novel], 30, "none", ec=RED, zorder=3, label=found),
    ]
    if places.dtype.kind == "M":
        ticks = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(ticks)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ticks))  # type: ignore[no-untyped-call]
    _fit_series(ax, values[trace])
    add_key(ax, entries)
    return ax


def _fit_series(ax: Axes, values: NDArray[Any]) -> None:
    """Cut off a band that is so wide that it would flatten the series."""
    finite = values[np.isfinite(values)]
    if len(finite) and (room := np.ptp(finite) / 2) > 0:
        bottom, top = ax.get_ylim()
        ax.set_ylim(max(bottom, finite.min() - room), min(top, finite.max() + room))


def _largest(values: NDArray[Any], length: int) -> NDArray[np.intp]:
    """Return the row of the largest value in each stretch, or of a gap if it is all missing."""
    filled = np.pad(np.fmax(values, -np.inf), (0, -len(values) % length), constant_values=-np.inf)
    return np.asarray(filled.reshape(-1, length).argmax(axis=1) + np.arange(0, len(values), length))
