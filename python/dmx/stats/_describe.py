"""A table that summarises each column."""

import math
from collections.abc import Iterator
from html import escape
from importlib import import_module
from typing import Any

from dmx import _core
from dmx._runtime.config import context
from dmx._types import Data, Floats
from dmx._validation.columns import read_columns
from dmx._validation.layout import Layout
from dmx.stats._options import Method, NanPolicy, options

_STATISTICS = ("count", "missing", "mean", "std", "min", "25%", "50%", "75%", "max")
_COUNTS = 2
_MOST_LINES = 60


class Description:
    """What `describe` gives. It prints as a table, with a line for each column of the data.

    ``description["mean"]`` is that statistic, labelled like the result of `mean`.

    Attributes
    ----------
    statistics : tuple of str
        "count" (of the values that are there), "missing", "mean", "std", "min", "25%", "50%",
        "75%" and "max".
    columns : list
        The names of the data's columns, or their positions.
    values : ndarray
        A row for each of `columns`, and a column for each of `statistics`.
    """

    statistics = _STATISTICS

    def __init__(self, values: Floats, layout: Layout) -> None:
        self.values = values
        self.columns = list(range(len(values)) if layout.names is None else layout.names)
        self._layout = layout

    def keys(self) -> tuple[str, ...]:
        """Return `statistics`, so that ``dict(description)`` works."""
        return _STATISTICS

    def __iter__(self) -> Iterator[str]:
        return iter(_STATISTICS)

    def __getitem__(self, statistic: str) -> Any:
        if statistic not in _STATISTICS:
            raise KeyError(f"{statistic!r} is not one of {', '.join(_STATISTICS)}")
        return self._layout.by_column(self._arrays()[statistic])

    def to_pandas(self) -> Any:
        """Return the table as a pandas frame, with the data's columns as its index."""
        return import_module("pandas").DataFrame(self._arrays(), index=self._layout.pandas_names())

    def to_polars(self) -> Any:
        """Return the table as a Polars frame, with the data's columns under "column"."""
        table = {"column": list(map(str, self.columns))} | self._arrays()
        return import_module("polars").DataFrame(table, nan_to_null=True)

    def __repr__(self) -> str:
        lines = self._cells()
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in lines
        )

    def _repr_html_(self) -> str:
        head, *lines = self._cells()
        titles = "".join(f"<th>{title}</th>" for title in head)
        body = "".join(
            f"<tr><th>{escape(name)}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
            for name, *cells in lines
        )
        return f"<table><thead><tr>{titles}</tr></thead><tbody>{body}</tbody></table>"

    def _arrays(self) -> dict[str, Any]:
        return {
            name: self.values[:, j].astype(int if j < _COUNTS else float)
            for j, name in enumerate(_STATISTICS)
        }

    def _cells(self) -> list[list[str]]:
        lines = [
            ["" if name is None else str(name), *_formatted(*row)]
            for name, row in zip(self.columns, self.values.tolist(), strict=True)
        ]
        if len(lines) > _MOST_LINES:
            gap = [f"({len(lines) - _MOST_LINES} more)", *["..."] * len(_STATISTICS)]
            lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = [gap]
        return [["", *_STATISTICS], *lines]


def _formatted(count: float, missing: float, mean: float, std: float, *ranks: float) -> list[str]:
    # Far from the origin, it takes more digits to tell the values apart.
    digits = 12
    if 0 < std < math.inf:
        digits = min(17, 4 + math.ceil(math.log10(max(abs(mean) / std, 100))))
    places = [f"{value:.{digits}g}" for value in (mean, *ranks)]
    return [f"{count:.0f}", f"{missing:.0f}", places[0], f"{std:.6g}", *places[1:]]


def describe(
    X: Data, *, ddof: float = 1, method: Method = "linear", nan_policy: NanPolicy = "omit"
) -> Description:
    """Return the count, mean, standard deviation, range and quartiles of each column.

    Missing values are left out and counted.

    >>> describe([[1, 10], [2, None], [3, 30]])
       count  missing  mean      std  min  25%  50%  75%  max
    0      3        0     2        1    1  1.5    2  2.5    3
    1      2        1    20  14.1421   10   15   20   25   30
    """
    columns = read_columns("X", X)
    values = _core.describe(columns.table, options(nan_policy, ddof, method), context())
    return Description(values, columns.layout)
