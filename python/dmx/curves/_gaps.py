"""Fill the missing values of a series from a model."""

from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from dmx._arguments import refuse
from dmx._columns import read_columns
from dmx._types import Data


def fill_gaps(x: Data, y: Data, model: Any) -> Any:
    """Return a copy of y whose missing values are the model's at their x.

    Parameters
    ----------
    x : vector or table
        A row for each row of y, as the model takes them.
    y : vector or table
        NaN, None, masked values and nulls are missing. All others stay as they are, and so do the
        labels of a series or frame.
    model
        Any fitted regressor, such as a curve or a kernel model.

    Examples
    --------
    >>> from dmx.curves import PolynomialFit, fill_gaps
    >>> model = PolynomialFit(2).fit([0, 1, 3], [0, 1, 9])
    >>> fill_gaps([0, 1, 2, 3], [0, 1, None, 9], model)
    array([0., 1., 4., 9.])
    """
    if not hasattr(model, "predict"):
        refuse("model", model, "a fitted curve or another regressor")
    places, targets = read_columns("x", x), read_columns("y", y)
    if len(places.table) != len(targets.table):
        raise ValueError(f"y has {len(targets.table)} rows, but x has {len(places.table)}")
    filled = targets.table.copy()
    rows = np.flatnonzero(np.isnan(filled).any(axis=1))
    if len(rows) == 0:
        return targets.like(filled)
    if (unknown := ~np.isfinite(places.table[rows]).all(axis=1)).any():
        raise ValueError(f"x is missing or infinite at row {rows[unknown][0]}, where y has a gap")
    # A model that knows its columns' names checks them.
    named = hasattr(model, "feature_names_in_") and places.layout.names is not None
    layout = places.layout._replace(is_vector=False)
    try:
        values = model.predict(layout.by_row(places.table[rows]) if named else places.table[rows])
    except NotFittedError as error:
        raise NotFittedError(f"{error}, on the rows where y is known") from None
    values = np.reshape(values, (len(rows), -1))
    if values.shape[1] != filled.shape[1]:
        raise ValueError(f"y has {filled.shape[1]} columns, but the model gives {values.shape[1]}")
    filled[rows] = np.where(np.isnan(filled[rows]), values, filled[rows])
    return targets.like(filled)
