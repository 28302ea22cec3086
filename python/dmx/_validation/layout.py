"""Give results the shape and the labels of the data that they came from."""

from importlib import import_module
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmx._types import Floats


class Layout(NamedTuple):
    """How the user held some columns."""

    library: Literal["numpy", "pandas", "polars"]
    is_vector: bool
    names: Any = None

    def by_column(self, values: NDArray[Any]) -> Any:
        """Label one value for each column."""
        if self.is_vector:
            return values[0] if values.dtype == object else float(values[0])
        if self.library == "polars" and values.dtype == object:
            cells = {name: [value] for name, value in zip(self.names, values, strict=True)}
            return import_module("polars").DataFrame(cells).fill_nan(None)
        if self.library == "pandas":
            return import_module("pandas").Series(values, index=self.pandas_names(), copy=False)
        return self.by_row(values[None]) if self.library == "polars" else values

    def by_row(self, table: NDArray[Any], index: Any = None) -> Any:
        """Label rows that have these columns."""
        if self.library == "numpy":
            return table[:, 0] if self.is_vector else table
        frames = import_module(self.library)
        if self.library == "pandas":
            if self.is_vector:
                return frames.Series(table[:, 0], index=index, name=self.names[0], copy=False)
            return frames.DataFrame(table, index=index, columns=self.pandas_names(), copy=False)
        # Polars ranks NaN above every number, so a filter for large scores would keep it.
        series = [
            frames.Series(name, np.ascontiguousarray(column), nan_to_null=True)
            for name, column in zip(self.names, table.T, strict=True)
        ]
        return series[0] if self.is_vector else frames.DataFrame(series)

    def by_pair(self, matrix: Floats) -> Any:
        """Label one value for each pair of columns."""
        if self.is_vector:
            return float(matrix[0, 0])
        return self.by_row(matrix, self.pandas_names() if self.library == "pandas" else None)

    def pandas_names(self) -> Any:
        """Return the names as an index, with levels if they are tuples."""
        return import_module("pandas").Index(self.names) if type(self.names) is list else self.names

    def followed_by(self, later: "Layout") -> "Layout":
        """Return the layout of a stream after a batch. Named columns must stay in their places."""
        if self.names is None or self.is_vector:
            return self if later.names is None or self.names is not None else later
        if (
            later.names is not None
            and not later.is_vector
            and list(later.names) != list(self.names)
        ):
            raise ValueError(
                f"the columns are {list(later.names)}, but before they were {list(self.names)}"
            )
        return self

    def parts(self) -> tuple[str, bool, list[Any] | None]:
        """Return the fields without any object of a frame library, for a pickle."""
        return self.library, self.is_vector, None if self.names is None else list(self.names)
