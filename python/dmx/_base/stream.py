"""What `partial_fit` keeps between batches: the partial result of their rows, and their names."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmx import _core
from dmx._base.estimator import Estimator
from dmx._base.record import Record, name_arrays
from dmx._runtime.config import context
from dmx._runtime.warn import warn
from dmx._types import Codes, Data, Floats, Labels, MapReduce, RecordParts, Table
from dmx._validation.arguments import ArgumentError
from dmx._validation.input import read_rows, read_table
from dmx._validation.labels import all_labels, positions_in, read_classes, read_labels
from dmx._validation.names import spelled_labels

#: The partial result of no rows. Its kind is stored in pickles and model files.
NO_ROWS = Record("answer", 1, {})


class Batch(NamedTuple):
    """Some rows, as the core takes a block."""

    table: Table
    targets: Floats | None
    codes: Codes | None
    weights: Floats | None


class _TooFewClassesError(Exception):
    """The rows so far are kept, but make no model yet."""


def is_empty(X: Data) -> bool:
    if not hasattr(X, "shape"):
        return isinstance(X, list | tuple) and not X
    if hasattr(X, "npartitions") and not isinstance(X.shape[0], int):
        raise ArgumentError(
            "partial_fit takes a batch in memory: for Dask, use the fit of dmx.dask"
        )
    return bool(X.shape[:1] == (0,))


class Stream:
    """One call of `partial_fit`. The estimator takes `seen` only if the call succeeds."""

    def __init__(self, estimator: Estimator, X: Data) -> None:
        name, fitted = type(estimator).__name__, estimator.__sklearn_is_fitted__()
        self._estimator = estimator
        kept = vars(estimator).get("_seen")
        self.seen = Record(*kept) if kept else NO_ROWS
        if kept and not fitted:
            estimator = type(estimator)()
            vars(estimator).update(Estimator._attributes(estimator, self.seen))
        if kept or fitted:
            self.table = read_rows(estimator, X, accept_dates=False)
        if kept:
            if self.seen.features() is None:  # Array batches came first.
                self.seen = self.seen.with_features(spelled_labels(X))
            self.names = self.seen.features()
            return
        self.table, self.names = read_table(X, name, accept_dates=False)
        self.note({"n_features": np.array(self.table.shape[1])})
        self.seen = self.seen.with_features(self.names)
        if fitted:
            warn(
                f"this {name} keeps no summary of the rows that fit gave it, so partial_fit starts "
                "again from this batch: use partial_fit for the first batch too"
            )

    def note(self, arrays: dict[str, NDArray[Any]]) -> None:
        self.seen = self.seen.adding(arrays)

    def read_classes(self, y: Data, allowed: Data) -> tuple[Labels, Codes]:
        """Return all labels so far, and the positions of the batch's among them."""
        own, codes = read_classes(y, len(self.table))
        if allowed is not None:
            self.note(name_arrays("allowed", read_labels("classes", allowed)))
        if (allowed := self.allowed()) is not None and (
            others := set(own.tolist()) - set(allowed.tolist())
        ):
            raise ValueError(f"y has the label {min(others)!r}, which is not among classes")
        before = self._names("class_names")
        names = own if before is None else all_labels([before, own])
        if before is not None and "labels" in self.seen.arrays:
            self.note({"labels": positions_in(names, before)[self.seen.arrays["labels"]]})
        self.note(name_arrays("class_names", names))
        return names, positions_in(names, own)[codes]

    def allowed(self) -> Labels | None:
        return self._names("allowed")

    def _names(self, key: str) -> Labels | None:
        return self.seen.names(key) if {key, f"{key}_text"} & self.seen.arrays.keys() else None

    def fit(
        self, fit: Callable[[MapReduce], RecordParts], batch: Batch, classes: int
    ) -> RecordParts | None:
        """Add the batch to those before it. Until they hold so many classes, only keep them."""
        estimator, allowed = self._estimator, self.allowed()
        if allowed is not None:
            classes = min(classes, len(allowed))

        def map_reduce(request: RecordParts) -> RecordParts:
            partial = _core.map_block(request, *batch, 0, context())
            self.note(_core.reduce_partials(self.seen, partial, context())[2])
            found = len(self.seen.arrays.get("labels", ()))
            if found < classes and not estimator.__sklearn_is_fitted__():
                raise _TooFewClassesError
            return self.seen

        try:
            return fit(map_reduce)
        except _TooFewClassesError:
            vars(estimator)["_seen"] = tuple(self.seen)
            return None
