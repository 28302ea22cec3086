"""Describe a table that has text, categories or dates beside its numbers."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import compress
from typing import Any, Literal, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from dmx._types import Data, Floats
from dmx._validation.arguments import ArgumentError
from dmx._validation.cells import level_text
from dmx._validation.columns import as_array, is_from, is_gap_type, read_columns
from dmx._validation.layout import Layout
from dmx._validation.names import column_labels, each_column
from dmx._validation.raw import RawTable

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_STD = 3  # Its place among the statistics, after the two counts and the mean.


class Kind(NamedTuple):
    """What a column holds."""

    name: Literal["number", "date", "duration", "text"]
    zone: tzinfo | None = None


def is_table(X: Data) -> bool:
    """Say whether X has columns that may hold more than numbers."""
    if _is_series(X) or column_labels(X) is not None:
        return True
    array = as_array("X", X)
    return array.ndim in (1, 2) and array.dtype.kind in "OUSTMm"


def layout_of(X: Data) -> Layout:
    library: Any = "numpy"
    for each in ("pandas", "polars"):
        library = each if is_from(each, X, "Series", "DataFrame") else library
    if _is_series(X):
        return Layout(library, True, None if library == "numpy" else [X.name])
    if (labels := column_labels(X)) is None:
        return Layout(library, as_array("X", X).ndim == 1)
    return Layout(library, False, X.columns if library == "pandas" else labels)


def kinds_of(X: Data) -> list[Kind]:
    return [_kind_of(column) for _, column in _columns(X)]


def common_kinds(*blocks: list[Kind]) -> list[Kind]:
    """Join the kinds of blocks of rows. In one where a column is empty, it counts as numbers."""
    joined = []
    for kinds in zip(*blocks, strict=True):
        found = [kind for kind in kinds if kind.name != "number"] or [kinds[0]]
        agree = len({kind.name for kind in found}) == 1
        joined.append(max(found, key=lambda kind: kind.zone is not None) if agree else Kind("text"))
    return joined


def read_mixed(X: Data, kinds: Sequence[Kind]) -> tuple[Floats, list[Counter[str]]]:
    """Return the numbers, with times in seconds and text as 0, and how often each text occurs."""
    table, counts = [], []
    for (label, column), kind in zip(_columns(X), kinds, strict=True):
        count: Counter[str] = Counter()
        if kind.name == "number" or len(column) == 0:
            place = "X" if hasattr(column, "name") else f"column {label!r}"
            values = read_columns(place, column).table[:, 0] if len(column) else np.empty(0)
        elif kind.name == "text":
            values, count = _count(*_read_raw(label, column))
        else:
            values = _seconds(_read_raw(label, column)[0])
        table.append(values)
        counts.append(count)
    return np.array(table, np.float64).T, counts


def summary(values: Floats, kinds: Sequence[Kind], counts: Sequence[Counter[str]]) -> NDArray[Any]:
    """Turn the statistics of `read_mixed` back into dates, and add those of text."""
    rows = []
    for row, kind, count in zip(values.tolist(), kinds, counts, strict=True):
        of_text: list[Any] = [None] * 3 * any(each.name == "text" for each in kinds)
        if kind.name == "text":
            if row[0] == 0:
                of_text[0] = 0
            elif row[2] == 0:  # Its mean is NaN where a missing value propagates.
                of_text = [len(count), *min(count.items(), key=lambda item: (-item[1], item[0]))]
            row[2:] = [None] * len(row[2:])
        elif kind.name != "number":
            spread = Kind("duration")
            row[2:] = [_time(row[j], spread if j == _STD else kind) for j in range(2, len(row))]
        rows.append([int(row[0]), int(row[1]), *row[2:], *of_text])
    return np.array(rows, dtype=object)


def _is_series(X: Data) -> bool:
    return (
        is_from("pandas", X, "Series")
        or is_from("polars", X, "Series")
        or is_from("pyarrow", X, "Array", "ChunkedArray")
    )


def _columns(X: Data) -> list[tuple[Any, Data]]:
    return [(getattr(X, "name", None) or 0, X)] if _is_series(X) else list(each_column(X))


def _series(column: Data) -> nw.Series[Any]:
    if is_from("pyarrow", column, "Array"):
        column = nw.dependencies.get_pyarrow().chunked_array([column])
    series: nw.Series[Any] = nw.from_native(column, series_only=True)
    return series


def _kind_of(column: Data) -> Kind:
    series = None if isinstance(column, np.ndarray) else _series(column)
    with suppress(ArgumentError):
        read_columns("X", column)
        return Kind("number")
    if series is None and column.dtype.kind in "Mm":
        return Kind("date" if column.dtype.kind == "M" else "duration")
    if series is None or series.dtype == nw.Object:
        return _kind_of_cells(column.tolist())
    if series.dtype in (nw.Datetime, nw.Date):
        return Kind("date", _zone(series.drop_nulls().head(1).to_list()))
    return Kind("duration" if series.dtype in (nw.Duration, nw.Time) else "text")


def _kind_of_cells(cells: list[Any]) -> Kind:
    present = [cell for cell in cells if not (is_gap_type(type(cell)) or _is_nan(cell))]
    types = set(map(type, present))
    if all(issubclass(each, date | np.datetime64) for each in types):
        return Kind("date", _zone(present))
    is_duration = all(issubclass(each, timedelta | time | np.timedelta64) for each in types)
    return Kind("duration" if is_duration else "text")


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and cell != cell


def _zone(dates: list[Any]) -> tzinfo | None:
    return getattr(dates[0], "tzinfo", None) if dates else None


def _read_raw(label: Any, column: Data) -> tuple[Any, list[str] | None]:
    """Return codes and their levels, or else numbers or cells."""
    if isinstance(column, np.ndarray):
        table = RawTable(column[:, None])
    else:
        table = RawTable(_series(column).alias(str(label)).to_frame().to_native(), for_fit=True)
    table.names = [str(label)]
    _, _, values, levels = table.read()[0][0]
    return values, levels


def _count(values: Any, levels: list[str] | None) -> tuple[Floats, Counter[str]]:
    if levels is None:
        cells = values[:, 0].tolist() if isinstance(values, np.ndarray) else values
        present = np.array([cell is not None and cell == cell for cell in cells])
        count = Counter(level_text(cell) for cell in compress(cells, present))
    else:
        present, count = values >= 0, Counter()
        for level, rows in zip(levels, np.bincount(values[present]).tolist(), strict=False):
            count[level] += rows
    return np.where(present, 0, np.nan), +count


def _seconds(values: Any) -> Floats:
    if isinstance(values, np.ndarray):
        return values[:, 0]
    return np.array([_parsed(cell) if isinstance(cell, str) else cell for cell in values], float)


def _parsed(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _time(seconds: float, kind: Kind) -> Any:
    if seconds != seconds:
        return None
    try:
        length = timedelta(seconds=seconds)
        if kind.name == "duration":
            return length
        moment = _EPOCH + length
        return moment.replace(tzinfo=None) if kind.zone is None else moment.astimezone(kind.zone)
    except OverflowError:  # Python's years go from 1 to 9999.
        return (np.datetime64 if kind.name == "date" else np.timedelta64)(int(seconds), "s")
