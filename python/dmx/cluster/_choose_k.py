"""How many clusters a table has."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from dmx import _core
from dmx._runtime.config import context
from dmx._runtime.warn import warn
from dmx._types import Data, Floats, RandomState
from dmx._validation.arguments import flag, integer, refuse, seed
from dmx._validation.calls import checked
from dmx._validation.input import read_table


class ChoiceOfK(NamedTuple):
    """What `choose_k` found. Printing it gives a small table."""

    #: The suggestion: the count with the largest silhouette.
    best_k: int
    #: The counts that were tried, rising.
    k: NDArray[np.int64]
    inertia: Floats
    #: From -1 to 1, and NaN for one cluster. Below about 0.25, the rows hardly form clusters.
    silhouette: Floats

    def __str__(self) -> str:
        lines = [f"{'k':>4}{'inertia':>14}{'silhouette':>12}"]
        for k, inertia, silhouette in zip(self.k, self.inertia, self.silhouette, strict=True):
            mark = "  <- best" if k == self.best_k else ""
            lines.append(f"{k:>4}{inertia:>14.6g}{silhouette:>12.3f}{mark}")
        if self.best_k == self.k[-1]:
            lines.append("The best is the largest that was tried: try more, with k=.")
        return "\n".join(lines)


@checked
def choose_k(
    X: Data,
    k: Iterable[int] | None = None,
    *,
    max_silhouette_rows: int = 5000,
    standardize: bool = False,
    random_state: RandomState = 0,
) -> ChoiceOfK:
    """Fit `KMeans` for several numbers of clusters, and suggest one by the silhouette score.

    Parameters
    ----------
    X : table
    k : sequence of int, optional
        The numbers to try. By default 2 to 10, as far as the rows allow.
    max_silhouette_rows : int, default=5000
        Silhouettes take time in the square of the rows, so they use at most this many.
    standardize : bool, default=False
    random_state : int, generator or None, default=0

    Examples
    --------
    >>> from dmx.cluster import choose_k
    >>> print(choose_k([[0], [1], [10], [11], [20], [21]], range(2, 5)))
       k       inertia  silhouette
       2         101.5       0.627
       3           1.5       0.898  <- best
       4             1       0.597
    """
    table, _ = read_table(X, "choose_k")
    counts = [integer("each of k", count) for count in k] if isinstance(k, Iterable) else []
    if k is not None and not counts:
        refuse("k", k, "None or a sequence of at least one count, such as range(2, 11)")
    options = {
        "candidates": counts,
        "max_silhouette_rows": integer("max_silhouette_rows", max_silhouette_rows),
        "seed": seed(random_state),
        "standardize": flag("standardize", standardize),
    }
    best, tried, inertia, silhouette, late = _core.choose_k(table, options, context())
    if late:
        warn(f"choose_k stopped at the time limit, after k={tried[-1]}", ConvergenceWarning)
    return ChoiceOfK(best, tried, inertia, silhouette)
