"""Class labels, as the codes that the core takes, and the weights of classes."""

from collections.abc import Mapping
from enum import Enum
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from dmx._types import ClassWeight, Codes, Data, Floats, Labels
from dmx._validation.arguments import number, refuse
from dmx._validation.columns import is_from


def plain_labels(name: str, y: Data) -> Data:
    """Return labels as an array of their own type, never rounded. Enums become their values."""
    if isinstance(y, list | tuple):  # NumPy would turn a NaN among strings into "nan".
        given = np.asarray(y, dtype=object)
        _refuse_missing(name, given.ravel())
        return _typed(name, _values(given.ravel().tolist())).reshape(given.shape)
    if is_from("polars", y, "DataFrame") and y.width == 1:
        return plain_labels(name, y.to_series())[:, None]
    if is_from("polars", y, "Series") and str(y.dtype).endswith("Int128"):
        return plain_labels(name, y.to_list())
    if not hasattr(y, "__array__"):
        return y
    labels = np.asarray(y)
    if labels.dtype != object:
        return labels if labels.dtype.isnative else labels.astype(labels.dtype.newbyteorder("="))
    cells = _values(labels.ravel().tolist())
    if all(issubclass(kind, Real | np.bool_) for kind in set(map(type, cells))):
        return _typed(name, cells).reshape(labels.shape)
    return np.fromiter(cells, object, len(cells)).reshape(labels.shape)


def _values(cells: list[Any]) -> list[Any]:
    kinds = set(map(type, cells)) - {str}
    return list(map(_value, cells)) if any(issubclass(k, Enum | str) for k in kinds) else cells


def _value(label: Any) -> Any:
    label = label.value if isinstance(label, Enum) else label
    return str.__str__(label) if isinstance(label, str) else label


def _typed(name: str, cells: list[Any]) -> Labels:
    labels = np.array(cells)
    if labels.dtype.kind in "fO" and cells and all(isinstance(each, Integral) for each in cells):
        least, largest = min(map(int, cells)), max(map(int, cells))
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= least and largest <= np.iinfo(dtype).max:
                return np.array(list(map(int, cells)), dtype)
        raise ValueError(
            f"{name} has labels from {least} to {largest}, which no integer of 64 bits holds: "
            "pass them as text"
        )
    return labels


def read_labels(name: str, y: Data) -> Labels:
    """Read one label a row, none of them missing."""
    y = plain_labels(name, y)
    plain = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind != "c"
    labels: Labels = y if plain else column_or_1d(y, warn=True)
    if labels.dtype.kind in "biuUS":
        return labels
    if labels.dtype.kind == "T":
        labels = labels.astype(object)
    _refuse_missing(name, labels)
    if labels.dtype == object:
        texts = [isinstance(label, str) for label in labels]
        if all(texts):
            return labels
        if any(texts):
            row = texts.index(not texts[0])
            raise ValueError(f"{name} mixes text with other labels: row {row} is {labels[row]!r}")
    check_classification_targets(labels)
    return labels


def encode(labels: Labels) -> tuple[Labels, Codes]:
    """Return the distinct labels in order, and each row's position among them."""
    names, codes = np.unique(labels, return_inverse=True)
    return names, codes.astype(np.int32)


def all_labels(parts: list[Labels]) -> Labels:
    """Return the distinct labels of several batches, in order."""
    if len({isinstance(part[0], str | bytes) for part in parts}) > 1:
        raise ValueError("y holds text in some rows and numbers in others, but must hold one kind")
    return np.unique(joined(parts))


def joined(parts: list[Labels]) -> Labels:
    """Concatenate labels. NumPy would round signed and unsigned integers to floats."""
    labels = np.concatenate(parts)
    if labels.dtype.kind == "f" and all(part.dtype.kind in "iu" for part in parts):
        return _typed("y", [label for part in parts for label in part.tolist()])
    return labels


def positions_in(names: Labels, labels: Labels) -> Codes:
    if names.dtype.kind in "iu":
        labels = labels.astype(names.dtype)
    return np.searchsorted(names, labels).astype(np.int32)


def read_classes(y: Data, rows: int) -> tuple[Labels, Codes]:
    """Read and encode the labels of a fit."""
    names, codes = encode(read_labels("y", y))
    if len(codes) != rows:
        raise ValueError(f"y has {len(codes)} rows, but X has {rows}")
    return names, codes


def read_groups(groups: Data, rows: int) -> Codes | None:
    """Read the label of each row's group, which may be of any type."""
    if groups is None:
        return None
    labels = np.asarray(groups, dtype=object)
    if labels.shape != (rows,):
        raise ValueError(f"groups has the shape {labels.shape}, but X has {rows} rows")
    _refuse_missing("groups", labels)
    codes: dict[Any, int] = {}
    return np.array([codes.setdefault(label, len(codes)) for label in labels.tolist()], np.int32)


def weigh_classes(
    class_weight: ClassWeight, names: Labels, codes: Codes, sample_weight: Floats | None
) -> Floats:
    """Return the factor that `class_weight` gives each class."""
    if class_weight is None:
        return np.ones(len(names))
    if isinstance(class_weight, Mapping):
        labels, class_weight = names.tolist(), by_value(class_weight)
        unknown = class_weight.keys() - set(labels)
        # A fold of a cross-validation may lack a class. Then every other class has its weight.
        if unknown and set(labels) - class_weight.keys():
            raise ValueError(
                f"class_weight names {unknown.pop()!r}, but the classes are {labels!r}"
            )
        return np.array([_factor(label, class_weight.get(label, 1.0)) for label in labels])
    if not isinstance(class_weight, str) or class_weight != "balanced":
        refuse("class_weight", class_weight, "None, 'balanced' or a dict from class to weight")
    # The core reports a bad weight, by its row.
    usable = None if sample_weight is None else np.nan_to_num(sample_weight, posinf=0).clip(0)
    totals = np.bincount(codes, usable, len(names))
    share = totals.sum() / max(np.count_nonzero(totals), 1)
    return np.where(totals > 0, share / np.where(totals > 0, totals, 1), 1.0)


def by_value(class_weight: Mapping[Any, float]) -> dict[Any, float]:
    return {_value(label): weight for label, weight in class_weight.items()}


def _factor(label: object, weight: object) -> float:
    name = f"class_weight[{label!r}]"
    factor = number(name, weight)
    if not 0 <= factor < np.inf:
        refuse(name, weight, "finite and not negative")
    return factor


def _is_missing(label: Any) -> bool:
    same = label == label  # Neither True nor False for pandas.NA.
    return label is None or not (isinstance(same, bool | np.bool_) and same)


def _refuse_missing(name: str, labels: Labels) -> None:
    if labels.dtype == object:
        bad = np.fromiter(map(_is_missing, labels), bool, len(labels))
    else:
        bad = ~np.isfinite(labels)
    if bad.any():
        row = int(bad.argmax())
        shown = {"nan": "NaN", "inf": "infinity"}.get(str(labels[row]), labels[row])
        raise ValueError(f"{name} contains {shown} at row {row}: every row needs a label")
