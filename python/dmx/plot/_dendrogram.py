"""The top of a tree of merges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from dmx._types import Floats
from dmx._validation.arguments import integer, refuse
from dmx.plot._canvas import BLUE, RED, add_key, as_typed, labelled_axes
from dmx.plot._table import require_model

_WANTED = "an AgglomerativeClustering, a DivisiveClustering or what linkage returns"


def dendrogram(
    tree: Any,
    labels: Sequence[object] | None = None,
    *,
    max_leaves: int = 40,
    ax: Axes | None = None,
) -> Axes:
    """Draw the last merges of a hierarchy, and where a fitted model cuts it.

    Parameters
    ----------
    tree
        A fitted hierarchy, or the matrix that `dmx.cluster.linkage` returns.
    labels : sequence, optional
        A name for each row. By default, its position.
    max_leaves : int, default=40
        A larger tree ends in branches, each marked with its count of rows in brackets.
    """
    if not isinstance(tree, np.ndarray):
        require_model(tree, "linkage_", _WANTED)
    merges = _read_merges(getattr(tree, "linkage_", tree))
    rows = len(merges) + 1
    if integer("max_leaves", max_leaves) < 2:
        refuse("max_leaves", max_leaves, "at least 2")
    names = range(rows) if labels is None else list(labels)
    if len(names) != rows:
        raise ValueError(f"labels has {len(names)} names, but the tree has {rows} rows")

    first = max(rows - max_leaves, 0)  # Of the merges that are drawn.
    leaves = _leaves(merges, first)
    tips = {node: (float(place), 0.0) for place, node in enumerate(leaves)}
    links = []
    for node, (left, right, height, _) in enumerate(merges[first:], rows + first):
        (a, below_a), (b, below_b) = tips[int(left)], tips[int(right)]
        links.append([(a, below_a), (a, height), (b, height), (b, below_b)])
        tips[node] = ((a + b) / 2, height)

    ax = labelled_axes(ax, "row, or (count of rows)" if first else "row", "height")
    ax.add_collection(LineCollection(links, colors=BLUE, linewidths=1.2))
    texts = [
        as_typed(names[node]) if node < rows else f"({merges[node - rows, 3]:,.0f})"
        for node in leaves
    ]
    ax.set_xticks(range(len(leaves)), texts, rotation=90, fontsize="x-small")
    ax.set(xlim=(-1, len(leaves)), ylim=(0, 1.05 * merges[:, 2].max() or 1))
    if 1 < (count := getattr(tree, "n_clusters_", 0)) < len(leaves):
        height = merges[rows - count - 1 : rows - count + 1, 2].mean()
        add_key(ax, [ax.axhline(height, color=RED, lw=1, ls="--", label=f"{count} clusters")])
    return ax


def _read_merges(merges: Any) -> Floats:
    if merges.shape == (0, 4):
        raise ValueError("the tree has one row, so there are no merges to draw")
    if merges.ndim == 2 and merges.shape[1] == 4 and merges.dtype.kind in "iuf":
        rows, children = len(merges) + 1, merges[:, :2]
        each_once = np.array_equal(np.sort(children, axis=None), np.arange(2 * rows - 2))
        in_order = (children.max(axis=1) < np.arange(rows, 2 * rows - 1)).all()
        if each_once and in_order and np.isfinite(merges).all():
            return np.asarray(merges, np.float64)
    raise ValueError(f"tree is not a matrix of merges: pass {_WANTED}")


def _leaves(merges: Floats, first: int) -> list[int]:
    """Return the nodes at which the drawn part ends, from left to right."""
    rows = len(merges) + 1
    leaves, waiting = [], [2 * rows - 2]
    while waiting:
        node = waiting.pop()
        if node < rows + first:
            leaves.append(node)
        else:
            waiting += [int(child) for child in merges[node - rows, 1::-1]]
    return leaves
