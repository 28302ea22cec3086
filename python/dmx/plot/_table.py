"""The rows and columns that a picture shows, and the checks of the model that it draws."""

import sys
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from dmx._types import Codes, Data, Labels, Table
from dmx._validation.arguments import ArgumentError, refuse
from dmx._validation.columns import is_from, read_columns
from dmx._validation.labels import read_classes
from dmx._validation.layout import Layout

MOST_DOTS = 4000


class Shown(NamedTuple):
    """A table, with a name for each column."""

    values: Table
    names: list[Any]
    layout: Layout
    is_arrow: bool

    def as_given(self, rows: NDArray[Any]) -> Data:
        """Hold rows as the user held the table, which is how the model takes them."""
        if self.is_arrow:
            return sys.modules["pyarrow"].table(list(rows.T), names=self.names)
        return rows if self.layout.is_vector else self.layout.by_row(rows)

    def plane(self, columns: Sequence[Any] | None) -> list[int]:
        """Return the places of the two columns to draw."""
        count = len(self.names)
        if count < 2:
            raise ValueError("X has one column, but this picture needs two")
        if columns is None and count > 2:
            raise ValueError(
                f"X has {count} columns, but a picture has room for two: choose them, as with "
                f"columns=({self.names[0]!r}, {self.names[1]!r}) or columns=(0, 1)"
            )
        if columns is None:
            return [0, 1]
        if isinstance(columns, str) or not np.iterable(columns) or len(columns) != 2:
            refuse("columns", columns, "two names or positions")
        return [self._place(column) for column in columns]

    def _place(self, column: object) -> int:
        if column in self.names:
            return self.names.index(column)
        if not isinstance(column, Integral) or not 0 <= int(column) < len(self.names):
            refuse("each of columns", column, f"a name in X, or a position below {len(self.names)}")
        return int(column)


def read_shown(X: Data, model: Any) -> Shown:
    """Read the rows that go with a fitted model."""
    columns = read_columns("X", X)
    table, names = columns.table, columns.layout.names
    if table.size == 0:
        raise ValueError("X is empty, so there is nothing to draw")
    if (expected := getattr(model, "n_features_in_", table.shape[1])) != table.shape[1]:
        raise ValueError(f"X has {table.shape[1]} columns, but the model was fitted on {expected}")
    if names is None:
        names = getattr(model, "feature_names_in_", [f"column {j}" for j in range(expected)])
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        raise ValueError(
            f"X contains NaN or infinity at row {row}, column {column}: fill it or drop the row"
        )
    return Shown(table, list(names), columns.layout, is_from("pyarrow", X, "Table", "RecordBatch"))


def read_vector(name: str, x: Data) -> tuple[NDArray[np.float64], object]:
    """Read one column, which may have gaps, and its name."""
    table, layout, _ = read_columns(name, x)
    if table.size == 0:
        raise ValueError(f"{name} is empty, so there is nothing to draw")
    if table.shape[1] != 1:
        raise ValueError(f"{name} has {table.shape[1]} columns, but this picture takes one of them")
    if np.isnan(table).all():
        raise ValueError(f"all of {name} is missing, so there is nothing to draw")
    own = None if layout.names is None else layout.names[0]
    return table[:, 0].astype(np.float64, copy=False), name if own in (None, "") else own


def read_groups(y: Data, rows: int, model: Any) -> tuple[Labels, Codes]:
    """Read labels as places among the model's classes, so a class keeps its look in any picture."""
    names, codes = read_classes(y, rows)
    known = list(getattr(model, "classes_", names))
    if strangers := [name for name in names.tolist() if name not in known]:
        raise ValueError(f"y holds {strangers[0]!r}, which is none of the model's classes")
    return np.asarray(known), np.array([known.index(name) for name in names], np.int32)[codes]


def require_model(model: Any, attribute: str, wanted: str) -> None:
    """Refuse a model that is not fitted, or that lacks what the picture shows."""
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise ArgumentError(f"model is a {type(model).__name__}, but must be {wanted}, fitted")
    check_is_fitted(
        model, msg="This %(name)s is not fitted yet: call fit, and pass what it returns"
    )
    if not hasattr(model, attribute):
        raise ArgumentError(f"a {type(model).__name__} has no {attribute}: pass {wanted}")


def some_rows(count: int, most: int = MOST_DOTS) -> NDArray[np.intp]:
    """Return all rows, or a sample that is the same each time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def some_of_each(groups: Codes, most: int = MOST_DOTS) -> NDArray[np.intp]:
    """Sample the groups in proportion, but keep up to 50 rows of a rare one."""
    chosen = []
    for rows in np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1]):
        chosen.append(rows[some_rows(len(rows), max(len(rows) * most // len(groups), 50))])
    return np.concatenate(chosen)


def labelled_rows(model: Any, shown: Shown) -> tuple[Table, Labels]:
    """Return some rows and their labels. Among the training rows, a rare cluster keeps its own."""
    own, count = getattr(model, "labels_", None), len(shown.values)
    if isinstance(own, np.ndarray) and len(own) == count:
        rows = shown.values[some_of_each(own + 1)]  # Noise is -1.
    else:
        rows = shown.values[some_rows(count)]
    return rows, np.asarray(model.predict(shown.as_given(rows)))
