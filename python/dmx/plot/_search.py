"""The settings that a kernel search tried."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from dmx._base.search import KernelSearch
from dmx._types import Floats
from dmx.plot._canvas import GREY, add_key, as_typed, labelled_axes
from dmx.plot._table import require_model

_WANTED = "a KernelFisherCV or a KernelRidgeCV"


def kernel_search(model: KernelSearch, *, ax: Axes | None = None) -> Axes:
    """Draw a hyperparameter search: the leave-one-out error of each kernel, gamma and alpha.

    Lighter is better, and the best is marked. The scale ends at the median error, so that it tells
    the good settings apart. What was not tried on all searched rows is hatched.

    Parameters
    ----------
    model
        A fitted `KernelFisherCV` or `KernelRidgeCV`.
    """
    require_model(model, "n_search_rows_", _WANTED)
    results = model.cv_results_
    titles = _titles(results)
    strips = list(dict.fromkeys(titles))
    errors = np.maximum(results["loo_error"], 1e-300)
    scored = errors[np.isfinite(errors)]
    scale = LogNorm(scored.min(), max(float(np.median(scored)), 1.01 * scored.min()))
    alphas = results["alpha"]

    ax = labelled_axes(ax, "alpha", "kernel, gamma")
    ax.set_xscale("log")
    ax.patch.set(hatch="//", edgecolor=GREY)  # White would pass for the best, not for untried.
    ends: list[float] = []
    for place, strip in enumerate(strips):
        trials = np.flatnonzero([title == strip for title in titles])
        trials = trials[np.unique(alphas[trials], return_index=True)[1]]
        edges = _edges(alphas[trials]), [place - 0.5, place + 0.5]
        cells = ax.pcolormesh(*edges, errors[None, trials], cmap="viridis_r", norm=scale)
        ends.extend(edges[0])
    dropped = model.dropped_results_
    last_rows = dict(zip(_titles(dropped), dropped["n_rows"], strict=True))
    strips += [
        f"{t} (dropped on {last_rows[t]} rows)"
        for t in sorted(last_rows, key=lambda t: -last_rows[t])
    ]
    ax.set_xlim(min(ends), max(ends))
    ax.set_yticks(range(len(strips)), map(as_typed, strips), fontsize="small")
    ax.set_ylim(len(strips) - 0.5, -0.5)
    figure: Any = ax.figure
    bar = figure.colorbar(
        cells, ax=ax, label="leave-one-out error", extend="max", location="bottom"
    )
    bar.ax.xaxis.set_major_formatter("{x:.3g}")
    bar.set_ticks(np.geomspace(scale.vmin or 0, scale.vmax or 0, 5))
    bar.minorticks_off()
    best = alphas[model.best_index_], strips.index(titles[model.best_index_])
    add_key(ax, [ax.scatter(*best, 140, "white", marker="*", ec="black", label="best")])
    return ax


def _titles(results: dict[str, Any]) -> list[str]:
    pairs = zip(results["kernel"], results["gamma"], strict=True)
    return [name if np.isnan(gamma) else f"{name}, {gamma:.3g}" for name, gamma in pairs]


def _edges(centres: Floats) -> Floats:
    logs = np.log(centres)
    beyond = (
        np.pad(logs, 1, "reflect", reflect_type="odd") if len(logs) > 1 else logs + np.r_[-2, 0, 2]
    )
    return np.asarray(np.exp((beyond[1:] + beyond[:-1]) / 2))
