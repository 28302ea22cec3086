"""The axes, their text, and the looks that tell groups apart without colour."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from numpy.typing import NDArray

from dmx._validation.arguments import refuse

BLUE, ORANGE, RED, GREY = "#0b4f8a", "#e8901a", "#b5241b", "#8c8c8c"
# Neighbours differ in lightness. The three lengths share no factor, so their triples seldom repeat.
_COLOURS = (BLUE, ORANGE, "#1b8a5a", "#7cc4ef", RED, "#d9a3cf", "#3b3b3b", "#b8b83c")
_MARKERS = ("o", "^", "s", "X", "D", "v", "P", "*", "<")
_DASHES: tuple[Any, ...] = ("-", "--", ":", "-.", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
_MOST_LOOKS = 5
_MOST_KEYS = 30
_MOST_NAMES = 50


class Look(NamedTuple):
    colour: str
    marker: str
    dashes: Any


def look(group: int) -> Look:
    return Look(*(cycle[group % len(cycle)] for cycle in (_COLOURS, _MARKERS, _DASHES)))


def as_typed(name: object) -> str:
    """Keep Matplotlib from reading a name as mathematics."""
    return str(name).replace("$", r"\$") if mpl.rcParams["text.parse_math"] else str(name)


def labelled_axes(ax: Axes | None, across: object, up: object) -> Axes:
    """Call it when the input has passed every check, so that an error leaves no figure behind."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    elif not isinstance(ax, Axes):
        refuse("ax", ax, "one Matplotlib Axes, or None")
    ax.set(xlabel=as_typed(across), ylabel=as_typed(up))
    return ax


def add_key(ax: Axes, entries: Sequence[Artist]) -> None:
    """Put the legend beside the axes, where it hides no data. Too many entries get none."""
    if 0 < len(entries) <= _MOST_KEYS:
        legend = ax.legend(
            entries,
            [str(entry.get_label()) for entry in entries],
            loc="upper left",
            bbox_to_anchor=(1.01, 1),
            borderaxespad=0,
            frameon=False,
            fontsize="small",
            ncols=1 + len(entries) // 21,
        )
        for handle in legend.legend_handles:
            if isinstance(handle, PathCollection):
                handle.set_sizes([40])


def dot_size(count: int) -> float:
    return float(np.clip(350 / np.sqrt(count + 1), 6, 30))


def scatter_groups(
    ax: Axes, points: NDArray[Any], groups: NDArray[Any], names: Sequence[object]
) -> list[Artist]:
    """Draw the rows of each group in its look. Group -1 is noise."""
    size = dot_size(len(points))
    entries: list[Artist] = []
    for group in np.unique(groups).tolist():
        x, y = points[groups == group].T
        if group < 0:
            dots = ax.scatter(x, y, size, GREY, marker="+", linewidths=0.5, label="noise")
        else:
            colour, marker, _ = look(group)
            label = as_typed(names[group])
            dots = ax.scatter(x, y, size, colour, marker=marker, linewidths=0, label=label)
        entries.append(dots)
    return entries


def name_groups(
    ax: Axes, points: NDArray[Any], groups: NDArray[Any], names: Sequence[object]
) -> None:
    """Write each group's name on it, if there are too many to tell apart by their looks."""
    present = np.unique(groups[groups >= 0]).tolist()
    backing = {"boxstyle": "round,pad=0.15", "fc": "white", "lw": 0, "alpha": 0.8}
    for group in present if _MOST_LOOKS < len(present) <= _MOST_NAMES else ():
        x, y = np.median(points[groups == group], axis=0)
        ax.annotate(
            as_typed(names[group]), (x, y), (7, 7), textcoords="offset points", bbox=backing
        )
