"""Encoding a raw table."""

from typing import Any

import numpy as np
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import dmx
from bench import data
from bench.measure import Race, Result, Workload, peak_bytes

ROWS = 1_000_000


def adult(text_type: Any = None) -> Any:
    X = data.raw_table("adult").X
    X = X.iloc[np.arange(ROWS) % len(X)].reset_index(drop=True)
    return X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), text_type)) if text_type else X


def column_transformer(sparse: bool) -> Any:
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    texts = OneHotEncoder(handle_unknown="ignore", sparse_output=sparse)
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (texts, make_column_selector(dtype_exclude="number")),
    )


def same_columns(ours: data.Array, theirs: Any) -> None:
    """The two have their columns in different orders."""
    theirs = theirs[::997].toarray() if hasattr(theirs, "toarray") else theirs[::997]
    np.testing.assert_allclose(np.sort(ours[::997]), np.sort(theirs), atol=1e-9)


def encoding(X: Any) -> Race:
    peers = {
        "ColumnTransformer": lambda: column_transformer(False).fit_transform(X),
        "the same, sparse": lambda: column_transformer(True).fit_transform(X),
    }
    return Race(lambda: dmx.TableEncoder().fit_transform(X), peers, same_columns)


def memory() -> Result:
    X = adult()
    encoded, peak = peak_bytes(lambda: dmx.TableEncoder().fit_transform(X))
    beyond = (peak - encoded.nbytes) / 1e6
    return Result(beyond, f"{beyond:.0f} MB", f"beyond an output of {encoded.nbytes / 1e6:.0f} MB")


WORKLOADS = [
    Workload("TableEncoder, adult repeated to 1e6 rows", lambda: encoding(adult()), 3, 10),
    Workload("The same, with its text as objects", lambda: encoding(adult(object)), 3, 10),
    Workload("TableEncoder's memory there", memory, 100, lower_is_better=True),
]
