"""The names of a frame's columns. Columns go by position, so the same names keep their order."""

from collections.abc import Iterator, Sequence
from typing import Any

from dmx._types import Data
from dmx._validation.columns import as_array, is_from


def column_labels(X: Data) -> list[Any] | None:
    """Return a frame's own names, of any type."""
    if is_from("pyarrow", X, "Table", "RecordBatch"):
        return list(X.column_names)
    if hasattr(X, "collect") or (labels := getattr(X, "columns", None)) is None:
        return None
    return labels.tolist() if hasattr(labels, "tolist") else list(labels)


def spelled_labels(X: Data) -> list[str] | None:
    """Return them as text, which a record can hold."""
    labels = column_labels(X)
    return None if labels is None else list(map(str, labels))


def each_column(X: Data) -> Iterator[tuple[Any, Data]]:
    """Yield the name or position of each column, and the column as its library holds it."""
    labels = column_labels(X)
    if labels is None:
        array = as_array("X", X)
        yield from enumerate(array.T if array.ndim == 2 else [array] * (array.ndim == 1))
    elif is_from("pyarrow", X, "Table", "RecordBatch"):
        yield from zip(labels, X.columns, strict=True)
    else:
        for j, label in enumerate(labels):
            yield label, X.iloc[:, j] if hasattr(X, "iloc") else X[label]


def require_order(name: str, X: Data, known: Sequence[str] | None, source: str) -> None:
    """Refuse a frame whose columns are the `known` ones of `source`, in another order."""
    labels = None if known is None else spelled_labels(X)
    if known is None or labels is None or labels == list(known) or sorted(labels) != sorted(known):
        return
    at = next(j for j, label in enumerate(labels) if label != known[j])
    raise ValueError(
        f"{name} has the columns of {source} in another order: column {at} is {labels[at]!r}, "
        f"where {source} had {known[at]!r}. Columns go by position, so give them in the same order"
    )
