"""Read the arguments that say what a window holds."""

from dmx._types import Data, Options
from dmx._validation.arguments import flag, integer, refuse
from dmx._validation.columns import Columns
from dmx._validation.indexes import has_index, mismatches, warn_of_order
from dmx.novelty._times import Clock, Span, is_duration, read_span, read_times

_TIMES = ("date", "datetime", "period", "timedelta")


def read_window(
    window: int | None, span: Span | None, min_periods: int | None, robust: bool
) -> Options:
    if is_duration(window) or isinstance(window, str):
        refuse("window", window, "a count of values: pass a length of time as span")
    return {
        "count": None if window is None else integer("window", window),
        "span": None if span is None else read_span(span),
        "min_periods": None if min_periods is None else integer("min_periods", min_periods),
        "robust": flag("robust", robust),
    }


def index_times(columns: Columns) -> Data:
    """Return a pandas index if it holds times, or else None."""
    index = columns.index
    timed = index is not None and (index.dtype.kind in "mM" or index.inferred_type in _TIMES)
    return index if timed else None


def clock_of(columns: Columns, times: Data, span: Span | None) -> Clock:
    """Read the times of some rows. For a span, a pandas index of times stands in for them."""
    if times is None and span is not None:
        times = index_times(columns)
    elif columns.index is not None and has_index(times):
        warn_of_order(mismatches({"x": columns.like(columns.table), "times": times}))
    return Clock() if times is None else read_times(times, len(columns.table), span)
