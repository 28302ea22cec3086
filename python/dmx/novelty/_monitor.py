"""Scores for a stream of values."""

from datetime import datetime
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmx import _core
from dmx._base.accumulator import Accumulator
from dmx._runtime.config import context
from dmx._runtime.warn import warn
from dmx._types import Data
from dmx._validation.arguments import number
from dmx._validation.columns import read_columns
from dmx.novelty._times import NUMBERS, Span, read_moment, read_times
from dmx.novelty._window import clock_of, read_window

_FLOATS = frozenset((float, np.float64, np.float32))
_EXACT = 2**53


class NoveltyMonitor(Accumulator):
    """Online anomaly detection: the z-score of each value against the rolling window before it.

    Any split of the stream into batches gives the scores of `rolling_zscore`, bit for bit. The
    monitor holds only its window, and can be pickled at any point. A batch that is refused or
    interrupted changes nothing.

    Parameters
    ----------
    window, span, min_periods, robust
        As in `rolling_zscore`.
    threshold : float, default=3.0
        A value is novel if its absolute score is above this.
    false_alarm_rate : float, optional
        In place of `threshold`: the share of independent normal values to call novel. The limit
        then comes from Student's t, and follows the number of values in the window.

    See Also
    --------
    rolling_zscore : The same scores for a whole series.
    ZScoreDetector : For rows in no order.

    References
    ----------
    Youngs and Cramer (1971), Some results relevant to choice of sum and sum-of-product algorithms.

    Examples
    --------
    >>> from dmx.novelty import NoveltyMonitor
    >>> monitor = NoveltyMonitor(3)
    >>> monitor.update([1, 2, 3])
    (array([nan, nan, nan]), array([False, False, False]))
    >>> monitor.update(10)
    (8.0, True)
    """

    _record_kind = "novelty_monitor"
    _state: _core.NoveltyMonitor

    def __init__(
        self,
        window: int | None = None,
        *,
        span: Span | None = None,
        threshold: float = 3.0,
        false_alarm_rate: float | None = None,
        min_periods: int | None = None,
        robust: bool = False,
    ) -> None:
        super().__init__(
            window=window,
            span=span,
            threshold=threshold,
            false_alarm_rate=false_alarm_rate,
            min_periods=min_periods,
            robust=robust,
        )
        limit = number("threshold", threshold)
        rate = None if false_alarm_rate is None else number("false_alarm_rate", false_alarm_rate)
        if rate is not None and limit != 3:
            raise ValueError("give either threshold or false_alarm_rate, but not both")
        self._span = span
        self._kind: str | None = None
        options = read_window(window, span, min_periods, robust)
        self._state = _core.NoveltyMonitor(options | {"threshold": limit, "false_alarm_rate": rate})

    @staticmethod
    def _parameters_in(arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
        limit = "false_alarm_rate" if "false_alarm_rate" in arrays else "threshold"
        names = [name for name in ("window", "span", "min_periods", limit) if name in arrays]
        return {name: arrays[name].item() for name in names} | {"robust": bool(arrays["robust"])}

    def update(self, values: Data, times: Data = None) -> tuple[Any, Any]:
        """Score values and take them in. Return their scores, and whether each is novel.

        `values` is a number, a vector of successive values, or a table with a row for each time.
        Both results have its shape and labels. A missing value scores NaN and is not novel.
        """
        kind = type(values)
        if kind in _FLOATS or (kind is int and abs(values) <= _EXACT):
            if times is None:
                with self._lock:
                    return self._state.step(values, None)
            return self._step(values, times)
        batch = read_columns("values", values)
        if batch.table.size == 1 and np.ndim(values) == 0:
            if isinstance(values, Integral) and int(values) != batch.table.item():
                warn("values is an integer beyond 2**53, and is rounded: subtract an offset first")
            return self.update(batch.table.item(), times)
        clock = clock_of(batch, times, self._span)
        if not len(batch.table):
            return batch.like(np.empty(batch.table.shape)), batch.like(batch.table > 0)
        with self._taking(batch.layout):
            self._check_kind(clock.kind)
            z, is_novel = self._state.update(batch.table, clock.times, context())
            self._kind = clock.kind or self._kind
        return batch.like(z), batch.like(is_novel)

    def _step(self, value: float, time: Data) -> tuple[float, bool]:
        kind = type(time)
        with self._lock:
            is_number = kind in _FLOATS or (kind is int and abs(time) <= _EXACT)
            if is_number and self._kind == NUMBERS:
                return self._state.step_at(value, time)
            is_moment = kind is datetime and self._kind is not None
            clock = read_moment(time) if is_moment else read_times(time, 1, self._span)
            self._check_kind(clock.kind)
            score = self._state.step(value, clock.times)
            self._kind = clock.kind
            return score

    def _check_kind(self, kind: str | None) -> None:
        if kind and self._kind and kind != self._kind:
            raise ValueError(f"times holds {kind}, but before it held {self._kind}")

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return super().__getstate__() | {"times": self._kind}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._kind = state["times"]

    @property
    def n_seen(self) -> int:
        """The number of rows so far."""
        with self._lock:
            return self._state.rows_seen()
