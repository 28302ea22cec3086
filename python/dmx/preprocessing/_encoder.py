"""An encoder that chooses its steps from the data."""

from collections.abc import Sequence
from functools import reduce
from importlib import import_module
from typing import Any, Literal, Self

import numpy as np

from dmx import _core
from dmx._base.open_model import open_model
from dmx._base.raw_input import is_lazy, read_categorical, with_columns
from dmx._base.record import Record
from dmx._base.report import Report
from dmx._runtime.config import context
from dmx._types import Data, Options, RecordParts
from dmx._validation.arguments import choice, integer
from dmx._validation.input import read_weights
from dmx._validation.raw import RawTable
from dmx.preprocessing._transform import InputTransform

_SCALES = ("standard", "rank", "none")


class TableEncoder(InputTransform):
    """Turn a raw table into numbers: scaling, imputation and one-hot encoding in one step.

    It takes pandas, Polars, Arrow and Dask frames, arrays, and rows that are dicts. Numbers are
    scaled. Text and categoricals are one-hot encoded by value, and ordered ones become their
    position. A date becomes its time and its place in the year, week and day. A missing number
    becomes the mean, and a column with missing values gains an indicator. Constant and empty
    columns are left out, and so, with a warning, are identifiers and free text.

    `transform` finds a frame's columns by name, and ignores others. An unseen level counts as a
    rare one, with a warning.

    Parameters
    ----------
    categorical : list of str or int, optional
        More columns to take as categories, such as integer codes, by name or position. A column
        may have 100,000 levels, of 1,000 bytes each.
    max_categories : int, default 64
        The most one-hot columns for a column's levels. With more levels, the rarest share one.
    scale : {"standard", "rank"} or None, default "standard"
        Numbers get mean 0 and standard deviation 1. "rank" does that to their ranks, which tames
        skew and outliers. Columns of zeros and ones are never scaled.

    See Also
    --------
    dmx.save : Stores a pipeline that begins with this encoder, for Python or C++.
    sklearn.compose.ColumnTransformer : To choose each column's steps yourself.

    References
    ----------
    Kuhn and Johnson (2019), Feature Engineering and Selection, chapters 5, 6 and 8.

    Examples
    --------
    >>> rows = [{"age": 20, "city": "Lyon"}, {"age": 40, "city": "Oslo"}, {"age": None, "city": ""}]
    >>> encoder = TableEncoder().fit(rows)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'age (missing)', 'city=Lyon', 'city=Oslo', 'city (missing)']
    >>> encoder.transform({"city": "Oslo", "age": 50})
    array([[2., 0., 0., 1., 0.]])
    """

    def __init__(
        self,
        *,
        categorical: Sequence[str | int] | None = None,
        max_categories: int = 64,
        scale: Literal["standard", "rank"] | None = "standard",
    ) -> None:
        self.categorical = categorical
        self.max_categories = max_categories
        self.scale = scale

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Choose the steps for each column. `y` is ignored."""
        if is_lazy(X):
            on_dask = import_module("dmx.dask._encoder")
            table = on_dask.columns_of(X)
            options = self._read_options(table)
            profile = on_dask.profile_blocks(X, options, sample_weight)
        else:
            table = X if isinstance(X, RawTable) else RawTable(X, for_fit=True)
            options = self._read_options(table)
            profile = profile_of(table, options, sample_weight)
        self._adopt(with_columns(Record(*_core.fit_table_encoder(profile, options)), table))
        return self

    def fit_transform(self, X: Data, y: Data = None, sample_weight: Data = None) -> Any:  # type: ignore[override]
        """Fit, and return the encoded rows."""
        if is_lazy(X):
            return self.fit(X, y, sample_weight).transform(X)
        table = RawTable(X, for_fit=True)
        return self.fit(table, y, sample_weight)._encode(table)

    def summary(self) -> Report:
        """Return a table of what became of each column."""
        record = self._fitted()
        origins = np.array(open_model(self, record).origins(), int)
        outputs = np.bincount(origins, minlength=self.n_features_in_).tolist()
        return Report.of(self._treatments() | {"outputs": outputs}, record.texts("notices"))

    def _read_options(self, table: RawTable) -> Options:
        scale: Any = "none" if self.scale is None else self.scale
        return {
            "categorical": read_categorical(self.categorical, table),
            "max_categories": integer("max_categories", self.max_categories),
            "scale": choice("scale", scale, _SCALES),
            "sample_weight": None,
        }


def profile_of(table: RawTable, options: Options, sample_weight: Data) -> RecordParts:
    weights = read_weights(sample_weight, table.rows)
    categorical = set(options["categorical"])
    profiles = (
        _core.profile_table(
            table.read(rows, categorical=categorical),
            options | {"sample_weight": None if weights is None else weights[rows]},
            context(),
        )
        for rows in table.blocks()
    )
    return reduce(_core.merge_profiles, profiles)
