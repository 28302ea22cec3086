"""Fill the missing values of a series from a model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError
from sklearn.utils import _safe_indexing

from dmx._base.estimator import Estimator
from dmx._types import Data
from dmx._validation.arguments import refuse
from dmx._validation.calls import checked
from dmx._validation.columns import read_columns
from dmx._validation.names import require_order


@checked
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
    targets = read_columns("y", y)
    if isinstance(model, Estimator) and model.__sklearn_is_fitted__():
        require_order("x", x, model._column_order, "the fit")
        require_order("y", y, model._fitted().labels("target"), "the fit")
    # A model that was fitted on a frame gets one as it is, which may hold text.
    named = hasattr(model, "feature_names_in_")
    places = x if named and hasattr(x, "columns") else read_columns("x", x).table
    if len(places) != len(targets.table):
        raise ValueError(f"y has {len(targets.table)} rows, but x has {len(places)}")
    filled = targets.table.copy()
    rows = np.flatnonzero(np.isnan(filled).any(axis=1))
    if len(rows) == 0:
        return targets.like(filled)
    places = _safe_indexing(places, rows)
    if isinstance(places, np.ndarray):
        _refuse_rows(rows, places, "x is missing or infinite")
        if named and getattr(x, "name", None):
            places = _safe_indexing(x.to_frame(), rows)
    try:
        values = np.reshape(model.predict(places), (len(rows), -1))
    except NotFittedError as error:
        raise NotFittedError(f"{error}, on the rows where y is known") from None
    except ValueError as error:
        error.add_note("The model was given only the rows where y has a gap.")
        raise
    if values.shape[1] != filled.shape[1]:
        raise ValueError(f"y has {filled.shape[1]} columns, but the model gives {values.shape[1]}")
    _refuse_rows(rows, values, "the model has no finite value")
    filled[rows] = np.where(np.isnan(filled[rows]), values, filled[rows])
    return targets.like(filled)


def _refuse_rows(rows: NDArray[np.intp], values: NDArray[Any], fault: str) -> None:
    if (bad := ~np.isfinite(values).all(axis=1)).any():
        raise ValueError(f"{fault} at row {rows[bad][0]}, where y has a gap")
