"""Turn what users hold into the arrays that the core reads. The core checks their values."""

import sys
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from dmx._runtime.warn import warn
from dmx._types import CoreTable, Data, Floats, Labels
from dmx._validation.arguments import ArgumentError
from dmx._validation.columns import FLOATS, is_from, warn_if_copied


def is_plain(X: Data) -> bool:
    """Say whether the core can read X as it is, so that validation has nothing to add."""
    return (
        type(X) is np.ndarray and X.ndim == 2 and X.dtype in FLOATS and X.flags.aligned
    ) and X.size > 0


def read_table(
    X: Data, owner: str, *, name: str = "X", accept_sparse: bool = False, accept_dates: bool = True
) -> tuple[Data, Labels | None]:
    """Return X as an array or CSR matrix of floats, and its column names if it has any."""
    if is_plain(X):
        return X, None
    _refuse_masked(name, X)
    warn_if_copied(name, X)
    if sparse.issparse(X) and not accept_sparse:
        raise TypeError(f"{owner} does not take sparse input: pass {name}.toarray()")
    dated = _has_dates(name, X, accept_dates)
    notes = BaseEstimator()
    validate_data(notes, X, skip_check_array=True)
    try:
        table = check_array(
            X, accept_sparse="csr", dtype=list(FLOATS), ensure_all_finite=False, estimator=owner
        )
    except (TypeError, ValueError):
        _refuse_other_columns(name, X)
        raise
    if not sparse.issparse(table):
        table = np.require(table, requirements=["ALIGNED", "ENSUREARRAY"])
    return _without_nat(table) if dated else table, getattr(notes, "feature_names_in_", None)


def read_rows(
    estimator: Any, X: Data, *, accept_sparse: bool = False, accept_dates: bool = True
) -> Data:
    """Read the input of a prediction, whose columns must be those of the fit."""
    if (
        is_plain(X)
        and X.shape[1] == estimator.n_features_in_
        and "feature_names_in_" not in estimator.__dict__
    ):
        return X
    if hasattr(X, "columns"):  # Wrong names say more than what reindexing made of them.
        validate_data(estimator, X, reset=False, skip_check_array=True)
    table, _ = read_table(
        X, type(estimator).__name__, accept_sparse=accept_sparse, accept_dates=accept_dates
    )
    if not hasattr(X, "columns"):
        validate_data(estimator, table, reset=False, skip_check_array=True)
    return table


def core_table(table: Data) -> CoreTable:
    """Give the core a table from `read_table`."""
    if isinstance(table, np.ndarray):
        return table
    if max(table.nnz, table.shape[1]) >= 2**31:
        raise ValueError(
            f"a sparse table has {table.nnz} entries and {table.shape[1]} columns, "
            "but must have fewer than 2**31 of each"
        )
    if not table.has_canonical_format:
        table = table.copy()
        table.sum_duplicates()
    return (
        np.require(table.data, requirements=("C", "A")),
        np.require(table.indices, np.int32, ("C", "A")),
        np.require(table.indptr, np.int32, ("C", "A")),
        table.shape[1],
    )


def read_floats(
    name: str, values: Data, *, dimensions: tuple[int, ...] = (1,), accept_dates: bool = True
) -> Floats:
    """Read a vector or matrix of numbers that goes with a table."""
    _refuse_masked(name, values)
    if type(values) is not np.ndarray or values.dtype.kind not in "biuf":
        dated = _has_dates(name, values, accept_dates)
        try:
            values = check_array(
                values,
                ensure_2d=False,
                allow_nd=True,
                dtype=np.float64,
                ensure_all_finite=False,
                ensure_min_samples=0,
            )
        except (TypeError, ValueError) as error:
            raise ArgumentError(f"{name} must hold real numbers: {error}") from error
        values = _without_nat(values) if dated else values
    if values.ndim not in dimensions:
        allowed = " or ".join(map(str, dimensions))
        raise ValueError(f"{name} has {values.ndim} dimensions, but must have {allowed}")
    return np.require(values, np.float64, ("C", "A", "E"))


def read_weights(sample_weight: Data, rows: int) -> Floats | None:
    """Read one weight a row. A single number weighs every row."""
    if sample_weight is None:
        return None
    weights = read_floats("sample_weight", sample_weight, dimensions=(0, 1))
    if weights.ndim == 0:
        return np.full(rows, weights)
    if len(weights) != rows:
        raise ValueError(f"sample_weight has {len(weights)} rows, but X has {rows}")
    return weights


def require_target(y: Data, owner: str) -> None:
    if y is None:
        raise ValueError(f"{owner} requires y to be passed, but the target y is None")
    _refuse_masked("y", y)


def _refuse_masked(name: str, values: Data) -> None:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        first = np.argwhere(np.atleast_1d(values.mask))[0]
        place = ", ".join(
            f"{axis} {at}" for axis, at in zip(("row", "column"), first, strict=False)
        )
        raise ValueError(f"{name} has a masked value at {place}: fill or drop it")


def _has_dates(name: str, values: Data, accept: bool) -> bool:
    """Say whether there are dates or durations, which scikit-learn reads as ticks of their unit."""
    if is_from("polars", values, "Series", "DataFrame"):
        types = values.dtypes if hasattr(values, "columns") else [values.dtype]
        dated = [dtype for dtype in types if dtype.is_temporal()]
    elif is_from("pyarrow", values, "Table", "RecordBatch"):
        dated = list(filter(sys.modules["pyarrow"].types.is_temporal, values.schema.types))
    else:
        is_frame = is_from("pandas", values, "DataFrame")
        types = set(values.dtypes) if is_frame else [getattr(values, "dtype", None)]
        dated = [dtype for dtype in types if getattr(dtype, "kind", None) in ("m", "M")]
    if dated and not accept:
        raise ArgumentError(
            f"{name} holds {dated[0]}, but must hold real numbers: convert it, as to seconds"
        )
    if dated:
        warn(
            f"{name} holds {dated[0]}, which is read as a count of its unit, so the same times in "
            "another unit give other answers: convert it, as to seconds"
        )
    return bool(dated)


def _without_nat(ticks: Floats) -> Floats:
    return np.where(ticks == np.iinfo(np.int64).min, np.nan, ticks)


def _refuse_other_columns(name: str, frame: Data) -> None:
    """Name the first column of a frame that does not hold numbers."""
    for column in getattr(frame, "columns", ()):
        values = np.asarray(frame[column])
        try:
            values.astype(np.float64, casting="unsafe" if values.dtype == object else "same_kind")
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"column {column!r} of {name} does not hold real numbers ({error}): "
                "encode or drop it"
            ) from None
