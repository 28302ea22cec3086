"""Read columns of numbers that may have gaps, without scikit-learn. A gap becomes NaN."""

import sys
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from dmx._arguments import ArgumentError
from dmx._layout import Layout
from dmx._types import Data, Table
from dmx._warn import warn

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_VECTOR, _MATRIX = Layout("numpy", is_vector=True), Layout("numpy", is_vector=False)


class Columns(NamedTuple):
    table: Table
    layout: Layout
    index: Any = None

    def like(self, table: NDArray[Any]) -> Any:
        """Label a result that has these rows and columns."""
        return self.layout.by_row(table, self.index)


def is_from(library: str, value: object, *classes: str) -> bool:
    """Say whether a value is of one of these classes, without importing their library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def is_gap(value: object) -> bool:
    return value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType")


def read_columns(name: str, x: Data) -> Columns:
    """Read a vector as one column, or a table with a row for each observation."""
    if type(x) is np.ndarray:
        return _read_array(name, x)
    if is_from("pandas", x, "Series"):
        column = _read_pandas(name if x.name is None else f"column {x.name!r}", x)
        return Columns(column[:, None], Layout("pandas", True, [x.name]), x.index)
    if is_from("pandas", x, "DataFrame"):
        if all(isinstance(dtype, np.dtype) and dtype in _FLOATS for dtype in x.dtypes):
            table = _floats(name, x.to_numpy())
        else:
            table = _stack([_read_pandas(f"column {c!r} of {name}", v) for c, v in x.items()])
        return Columns(table, Layout("pandas", False, x.columns), x.index)
    if is_from("polars", x, "Series"):
        column = _read_polars(f"column {x.name!r}" if x.name else name, x)
        return Columns(column[:, None], Layout("polars", True, [x.name]))
    if is_from("polars", x, "DataFrame"):
        table = _stack([_read_polars(f"column {c.name!r} of {name}", c) for c in x])
        return Columns(table, Layout("polars", False, x.columns))
    if hasattr(x, "toarray"):
        raise ArgumentError(f"{name} is sparse, but must be dense: pass {name}.toarray()")
    return _read_array(name, _as_array(name, x))


def _as_array(name: str, x: Data) -> NDArray[Any]:
    if isinstance(x, np.ma.MaskedArray):
        return x
    if isinstance(x, list | tuple) and np.ma.MaskedArray in set(map(type, x)):
        return np.ma.asarray(x)
    try:
        values = np.asarray(x)
    except ValueError as error:
        raise ValueError(f"the rows of {name} differ in length") from error
    # Beside text, numbers have become text too, which would hide the column at fault.
    return np.asarray(x, dtype=object) if values.dtype.kind in "US" else values


def _read_array(name: str, values: NDArray[Any]) -> Columns:
    if values.ndim > 2:
        raise ValueError(f"{name} has {values.ndim} dimensions, but must have 1 or 2")
    if isinstance(values, np.ma.MaskedArray):
        present = ~np.ma.getmaskarray(values)
        filler = None if values.dtype == object else np.zeros((), values.dtype)
        values = np.where(present, _floats(name, np.where(present, values.data, filler)), np.nan)
    table = _floats(name, values)
    return Columns(table, _MATRIX) if table.ndim == 2 else Columns(table.reshape(-1, 1), _VECTOR)


def _stack(columns: list[Table]) -> Table:
    return np.array(columns).T if columns else np.empty((0, 0))


def _read_pandas(name: str, series: Any) -> Table:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _floats(name, series.to_numpy())
    if dtype.kind not in "biuf":
        return _floats(name, series.to_numpy(dtype=object, na_value=None))
    if dtype.kind in "iu":
        _warn_if_rounded(name, series.dropna().to_numpy())
    return _floats(name, series.to_numpy(dtype=np.float64, na_value=np.nan))


def _read_polars(name: str, series: Any) -> Table:
    polars = sys.modules["polars"]
    if not series.dtype.is_numeric() and series.dtype not in (polars.Boolean, polars.Null):
        _refuse(name, f"has type {series.dtype}")
    if series.dtype in (polars.Int64, polars.UInt64):
        _warn_if_rounded(name, series.drop_nulls().to_numpy())
    floats = series if series.dtype == polars.Float32 else series.cast(polars.Float64)
    return _floats(name, floats.to_numpy())


def _refuse(name: str, fault: str) -> NoReturn:
    raise ArgumentError(f"{name} {fault}, but must hold real numbers: convert or drop it")


def _floats(name: str, values: NDArray[Any]) -> Table:
    if values.dtype in _FLOATS and values.flags.aligned:
        return values
    if values.dtype == object:
        return _floats_of_objects(name, values)
    if values.dtype.kind not in "biuf":
        _refuse(name, "holds text" if values.dtype.kind in "UST" else f"has type {values.dtype}")
    if values.dtype.kind in "iu" and values.itemsize == 8:
        _warn_if_rounded(name, values)
    return values.astype(np.float64)


def _floats_of_objects(name: str, values: NDArray[Any]) -> Table:
    floats = np.empty(values.shape)
    for place, value in np.ndenumerate(values):
        if is_gap(value):
            floats[place] = np.nan
        elif isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64):
            floats[place] = value
        elif place:
            column = f"column {place[1]} of {name}" if len(place) == 2 else name
            _refuse(column, f"has {value!r:.60} at row {place[0]}")
        else:
            raise ArgumentError(
                f"{name} is a {type(value).__name__}, but must be an array, a list or a frame"
            )
    return floats


def _warn_if_rounded(name: str, integers: NDArray[Any]) -> None:
    """Warn if float64 loses over a millionth of the usual gap between the values of a column."""
    if integers.size == 0 or max(-int(integers.min()), int(integers.max())) <= 2**53:
        return
    for column in integers.reshape(len(np.atleast_1d(integers)), -1).T:
        low, high = int(column.min()), int(column.max())
        unit = int(np.spacing(float(max(-low, high))))
        if unit > 1 and 0 < high - low < 10**6 * unit * len(column) and (column % unit).any():
            warn(
                f"{name} has integers beyond 2**53, which are rounded to multiples of {unit}: "
                "subtract a common offset first"
            )
            return
