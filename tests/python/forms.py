"""The ways in which users hold a table or a column."""

import numpy as np
import pandas as pd
import polars as pl
from hypothesis import strategies as st


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"x" + X.tobytes(), offset=1).reshape(X.shape)


def named(X):
    return {f"x{j}": column for j, column in enumerate(X.T)}


def in_pandas(X):
    return pd.Series(X) if X.ndim == 1 else pd.DataFrame(named(X))


# These hold any doubles.
FORMS = {
    "array": np.array,
    "list": np.ndarray.tolist,
    "column-major": np.asfortranarray,
    "read-only": read_only,
    "unaligned": unaligned,
    "strided": lambda X: np.repeat(X[::-1], 2, axis=-1)[::-1][..., ::2],
    "big-endian": lambda X: X.astype(">f8"),
    "long double": lambda X: X.astype(np.longdouble),
    "objects": lambda X: X.astype(object),
    "masked": np.ma.array,
    "pandas": in_pandas,
    "pandas, unnamed": lambda X: pd.Series(X) if X.ndim == 1 else pd.DataFrame(X),
    "pandas, nullable": lambda X: in_pandas(X).astype("Float64"),
    "pandas, Arrow": lambda X: in_pandas(X).astype("float64[pyarrow]"),
    "Polars": lambda X: pl.Series(X) if X.ndim == 1 else pl.DataFrame(named(X)),
}
# These hold whole numbers from 0 to 127.
NARROW_FORMS = {
    **{
        kind: lambda X, kind=kind: X.astype(kind)
        for kind in ("float16", "float32", "int8", "uint8", "int32", "int64", "uint64")
    },
    "pandas, nullable integers": lambda X: in_pandas(X).convert_dtypes(),
}
forms = st.sampled_from(list(FORMS)).map(FORMS.get)
