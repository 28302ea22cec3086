"""A function of one variable, among its data."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from dmx._types import Data, Floats
from dmx._validation.arguments import numbers, refuse
from dmx._validation.calls import checked
from dmx.plot._canvas import BLUE, GREY, RED, add_key, dot_size, labelled_axes
from dmx.plot._table import read_shown, read_vector, require_model, some_rows

_DOTS = "#9a9a9a"  # Much lighter than the line, which must show on them in greyscale.


@checked
def curve(
    model: Any,
    x: Data,
    y: Data,
    *,
    x_range: tuple[float, float] | None = None,
    level: float | None = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Draw a fitted curve with its data and its interval. Beyond the data it is dashed and hatched.

    Parameters
    ----------
    model
        A fitted curve, or any regressor of one column and one target.
    x, y : vector
        Where y is missing, the model's value is marked as a filled gap.
    x_range : two numbers, optional
        How far to draw the curve. By default, over x.
    level : float or None, default=0.95
        That of `predict_interval`, if the model has it. None draws no interval.
    """
    require_model(model, "predict", "a curve, or a regressor of one column")
    if model.__sklearn_tags__().estimator_type != "regressor":
        refuse("model", model, "a curve, or a regressor of one column")
    if (count := getattr(model, "n_features_in_", 1)) != 1:
        raise ValueError(f"the model has {count} columns: pass one that is fitted on one column")
    (places, x_name), (targets, y_name) = read_vector("x", x), read_vector("y", y)
    if len(places) != len(targets):
        raise ValueError(f"y has {len(targets)} rows, but x has {len(places)}")
    named = hasattr(model, "feature_names_in_") and hasattr(x, "to_frame")
    shown = read_shown(x.to_frame() if named else x, model)
    known, gaps = np.flatnonzero(~np.isnan(targets)), np.flatnonzero(np.isnan(targets))
    low, high = getattr(model, "x_range_", (places[known].min(), places[known].max()))
    grid = _grid(places, x_range, (low, high))
    known, gaps = known[some_rows(len(known))], gaps[some_rows(len(gaps), 500)]
    values = np.asarray(model.predict(shown.as_given(np.r_[grid, places[gaps]][:, None])))
    if values.size != len(values):
        raise ValueError(f"the model has {values.shape[1]} targets: pass one that is fitted to one")
    line, fills = np.split(values.ravel(), [len(grid)])
    has_interval = level is not None and hasattr(model, "predict_interval")
    try:
        sides = model.predict_interval(shown.as_given(grid[:, None]), level) if has_interval else ()
    except ValueError as error:
        raise ValueError(f"{error}. To draw no interval, pass level=None") from None

    ax = labelled_axes(ax, x_name, y_name)
    size = dot_size(len(known))
    inside = np.where((low <= grid) & (grid <= high), line, np.nan)
    entries: list[Artist] = [
        ax.scatter(places[known], targets[known], size, _DOTS, lw=0, zorder=2, label="data"),
        *ax.plot(grid, inside, color=BLUE, zorder=3, label="fit"),
    ]
    if sides and level:
        lower, upper = map(np.ravel, sides)
        label = f"{100 * level:g}% interval"
        entries.append(ax.fill_between(grid, lower, upper, color=(BLUE, 0.2), lw=0, label=label))
    if len(gaps):
        marks = ax.scatter(places[gaps], fills, 28, "white", marker="D", ec=RED, zorder=4)
        marks.set_label("filled gaps")
        entries.append(marks)
    beyond = [(grid[0], min(low, grid[-1])), (max(high, grid[0]), grid[-1])]
    zones = [_set_apart(ax, grid, line, ends) for ends in beyond if ends[0] < ends[1]]
    add_key(ax, entries + zones[:1])
    return ax


def _grid(places: Floats, x_range: object, borders: tuple[float, float]) -> Floats:
    ends = [places.min(), places.max()] if x_range is None else numbers("x_range", x_range)
    if x_range is not None and not (len(ends) == 2 and -np.inf < ends[0] < ends[1] < np.inf):
        refuse("x_range", x_range, "two finite numbers, rising")
    return np.union1d(np.linspace(ends[0], ends[1], 1000), np.clip(borders, ends[0], ends[1]))


def _set_apart(ax: Axes, grid: Floats, line: Floats, ends: tuple[float, float]) -> Artist:
    part = (ends[0] <= grid) & (grid <= ends[1])
    ax.plot(grid[part], line[part], color=BLUE, ls="--", zorder=3)
    return ax.axvspan(*ends, fill=False, hatch="//", ec=(GREY, 0.4), lw=0, label="extrapolation")
