"""Clusters about centres, and along flats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dmx._types import Data, Floats, Table
from dmx._validation.arguments import integer, refuse
from dmx.cluster import ChoiceOfK, LinearManifoldClustering, Manifold
from dmx.plot._canvas import (
    BLUE,
    GREY,
    RED,
    add_key,
    labelled_axes,
    look,
    name_groups,
    scatter_groups,
)
from dmx.plot._table import labelled_rows, read_shown, require_model

_MANIFOLDS = "a LinearManifoldClustering"
_KINDS = ("point", "line", "plane")


def clusters(
    model: Any, X: Data, *, columns: Sequence[Any] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the rows by their clusters, with the centres of k-means or the means of a hierarchy.

    Parameters
    ----------
    model
        A fitted clusterer.
    X : table
    columns : two names or positions, optional
        Those to draw, if X has more than two.
    """
    require_model(model, "predict", "a clusterer")
    if model.__sklearn_tags__().estimator_type != "clusterer":
        refuse("model", model, "a clusterer: for classes, see decision_regions")
    shown = read_shown(X, model)
    plane = shown.plane(columns)
    rows, labels = labelled_rows(model, shown)
    centres = getattr(model, "cluster_centers_", None)
    if hasattr(model, "linkage_"):
        centres = np.array([rows[labels == label].mean(axis=0) for label in np.unique(labels)])
    ax = labelled_axes(ax, *(shown.names[j] for j in plane))
    names = [f"cluster {label}" for label in range(labels.max() + 1)]
    entries = scatter_groups(ax, rows[:, plane], labels, names)
    if centres is not None:
        x, y = centres[:, plane].T
        entries.append(ax.scatter(x, y, 110, "white", marker="X", ec="black", label="centres"))
    name_groups(ax, rows[:, plane], labels, range(len(names)))
    add_key(ax, entries)
    return ax


def choice_of_k(choice: ChoiceOfK, *, ax: Axes | None = None) -> Axes:
    """Draw the inertia and the silhouette of each count of clusters, and mark the suggestion.

    Parameters
    ----------
    choice
        What `dmx.cluster.choose_k` returned.
    """
    if not isinstance(choice, ChoiceOfK):
        raise TypeError(f"choice is a {type(choice).__name__}: pass dmx.cluster.choose_k(X)")
    ax = labelled_axes(ax, "clusters", "inertia")
    right = ax.twinx()
    right.set_ylabel("silhouette")
    best = f"best: {choice.best_k}" + ", the last tried" * int(choice.best_k == choice.k[-1])
    entries = [
        *ax.plot(choice.k, choice.inertia, "o-", color=BLUE, label="inertia"),
        *right.plot(choice.k, choice.silhouette, "^--", color=RED, mfc="white", label="silhouette"),
        ax.axvline(choice.best_k, color="black", lw=1, ls=":", label=best),
    ]
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(handles=entries, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return ax


def manifolds(
    model: LinearManifoldClustering,
    X: Data,
    *,
    columns: Sequence[Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows by their manifolds. Each flat is outlined as far as its rows reach.

    Parameters
    ----------
    model
        A fitted `LinearManifoldClustering`.
    X : table
    columns : two names or positions, optional
        Those to draw, if X has more than two.
    """
    require_model(model, "manifolds_", _MANIFOLDS)
    shown = read_shown(X, model)
    plane = shown.plane(columns)
    rows, labels = labelled_rows(model, shown)
    ax = labelled_axes(ax, *(shown.names[j] for j in plane))
    names = [_title(number, flat) for number, flat in enumerate(model.manifolds_)]
    entries = scatter_groups(ax, rows[:, plane], labels, names)
    factors = model._fitted().arrays["factors"]
    for number, flat in enumerate(model.manifolds_):
        if (labels == number).any():
            outline = _outline(flat, rows[labels == number], factors)[:, plane]
            marker = "X" if flat.dimension == 0 else ""
            style: Any = {"color": "black", "lw": 1, "ls": look(number).dashes, "marker": marker}
            entries += ax.plot(*outline.T, **style, label=f"flat {number}")
    add_key(ax, entries)
    return ax


def _title(number: int, flat: Manifold) -> str:
    kind = _KINDS[flat.dimension] if flat.dimension < 3 else f"{flat.dimension}-flat"
    return f"{number}: {kind}"


def _outline(flat: Manifold, rows: Table, factors: Floats) -> Floats:
    """Return the corners of the box about the rows, along the flat's two widest directions."""
    directions = np.vstack([flat.basis, np.zeros((2, len(factors)))])[:2]
    places = (rows - flat.origin) * factors @ directions.T
    (left, bottom), (right, top) = places.min(axis=0), places.max(axis=0)
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])
    steps = np.divide(directions, factors, out=np.zeros_like(directions), where=factors != 0)
    return np.asarray(flat.origin + corners[: 5 if flat.dimension > 1 else 2] @ steps)


def manifold_histogram(
    model: LinearManifoldClustering, index: int = 0, *, ax: Axes | None = None
) -> Axes:
    """Draw the training rows by their distance from one manifold, with its threshold and any cut.

    Parameters
    ----------
    model
        A fitted `LinearManifoldClustering`.
    index : int, default=0
        The manifold's place in `manifolds_`.
    """
    require_model(model, "manifolds_", _MANIFOLDS)
    if not model.manifolds_:
        raise ValueError("the model found only noise, so it has no histogram: set n_clusters")
    if not 0 <= integer("index", index) < len(model.manifolds_):
        refuse("index", index, f"from 0 to {len(model.manifolds_) - 1}")
    flat = model.manifolds_[index]
    counts, edges = flat.histogram
    ax = labelled_axes(ax, f"distance from manifold {_title(index, flat)}", "rows")
    ax.stairs(counts, edges, fill=True, color=GREY)
    entries: list[Artist] = []
    if flat.cut is not None:
        entries.append(ax.axvline(flat.cut, color=RED, label="cut"))
    if flat.threshold <= edges[-1]:
        entries.append(ax.axvline(flat.threshold, color="black", lw=1, ls="--", label="threshold"))
    add_key(ax, entries)
    return ax
