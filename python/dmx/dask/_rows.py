"""The rows of a fit, over whose blocks the core's requests are mapped and reduced."""

from functools import reduce
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmx import _core
from dmx._base.scoring import target_arrays
from dmx._base.stream import NO_ROWS, Batch
from dmx._runtime.config import context
from dmx._types import ClassWeight, Data, Floats, Labels, Names, RecordParts
from dmx._validation.columns import is_from
from dmx._validation.input import read_table, read_weights, require_target
from dmx._validation.labels import (
    all_labels,
    encode,
    plain_labels,
    positions_in,
    read_classes,
    read_labels,
    weigh_classes,
)
from dmx._validation.names import require_order, spelled_labels
from dmx.dask._blocks import Blocks, constant
from dmx.dask._tasks import compare_indexes, merged, on_blocks
from dmx.linear_model._base import read_targets


class _Reader(NamedTuple):
    """What a task needs to read its block as every other does."""

    owner: str
    columns: list[str] | None
    order: list[str] | None
    target_order: list[str] | None = None
    classes: Labels | None = None
    class_factors: Floats | None = None

    def read(self, X: Data, y: Data, sample_weight: Data) -> Batch:
        table, names = read_table(X, self.owner, accept_dates=False)
        if (
            self.columns is not None
            and isinstance(names, np.ndarray)
            and list(names) != self.columns
        ):
            raise ValueError(f"the columns are {list(names)}, but the frame's are {self.columns}")
        require_order("X", X, self.order, "the frame")
        require_order("y", y, self.target_order, "the frame")
        require_aligned("y", y, len(table))
        require_aligned("sample_weight", sample_weight, len(table))
        weights = read_weights(sample_weight, len(table))
        if self.classes is None:
            return Batch(table, None if y is None else read_targets(y)[0], None, weights)
        own, codes = read_classes(y, len(table))
        codes = positions_in(self.classes, own)[codes]
        if self.class_factors is not None:
            weights = self.class_factors[codes] * (1 if weights is None else weights)
        return Batch(table, None, codes, weights)


class Rows:
    def __init__(self, owner: str, X: Data, sample_weight: Data) -> None:
        self.blocks = Blocks.of("X", X)
        meta = self.blocks.meta
        if len(meta.shape) != 2:
            raise ValueError(
                "X has one dimension, but must have two: for one column, pass X[:, None]"
            )
        self.cols: int = meta.shape[1]
        if self.cols == 0:
            raise ValueError("X has no columns, but needs at least one")
        columns = list(getattr(meta, "columns", [None]))
        named = all(isinstance(column, str) for column in columns)
        self.names: Names = np.array(columns, dtype=object) if named else spelled_labels(meta)
        self._reader = _Reader(owner, columns if named else None, spelled_labels(meta))
        self._unchecked = {"X": X, "y": None, "sample_weight": sample_weight}
        self._weights = self.blocks.beside("sample_weight", sample_weight)
        self._y = self.blocks.beside("y", None)

    def add_targets(self, y: Data) -> dict[str, NDArray[Any]]:
        """Return what a record notes of y."""
        require_target(y, self._reader.owner)
        self._y = self.blocks.beside("y", y)
        self._unchecked["y"] = y
        self._reader = self._reader._replace(target_order=spelled_labels(y))
        return target_arrays(y, np.ndim(y))

    def add_classes(self, y: Data, class_weight: ClassWeight) -> tuple[Labels, Floats]:
        """Return the distinct labels, and the factor that `class_weight` gives each."""
        self.add_targets(labels_to_cut(y))
        counts = merged(on_blocks(_count_classes, self._y, self._weights), merge_counts)
        if counts is None:
            raise ValueError("X has no rows, but needs at least one")
        names, totals = counts
        factors = weigh_classes(class_weight, names, np.arange(len(names), dtype=np.int32), totals)
        self._reader = self._reader._replace(
            classes=names, class_factors=None if class_weight is None else factors
        )
        return names, factors

    def map_reduce(self, request: RecordParts) -> RecordParts:
        shared = repeat(constant((request, self._reader)))
        partials = on_blocks(_map_block, self.blocks.parts, self._y, self._weights, shared)
        indexes = compare_indexes(self._unchecked, self.blocks.parts, self._y, self._weights)
        self._unchecked = {}  # One pass is enough.
        result: RecordParts = merged(partials, reduce_partials, indexes)
        return result


def labels_to_cut(y: Data) -> Data:
    """Read at once the labels that cutting into blocks would change."""
    is_fragile = isinstance(y, list | tuple) or is_from("polars", y, "Series")
    return plain_labels("y", y) if is_fragile else y


def reduce_partials(*partials: RecordParts) -> RecordParts:
    alone = (1, *context()[1:3], None)
    return reduce(lambda first, second: _core.reduce_partials(first, second, alone), partials)


def require_aligned(name: str, values: Data, rows: int) -> None:
    if np.ndim(values) > 0 and len(values) != rows:
        raise ValueError(
            f"{name} has {len(values)} rows, but X has {rows}: take both from one frame, or let "
            "Dask count the rows of arrays with compute_chunk_sizes()"
        )


def _map_block(
    number: int, X: Data, y: Data, sample_weight: Data, shared: tuple[RecordParts, _Reader]
) -> RecordParts:
    request, reader = shared
    if X.shape[0] == 0:
        require_aligned("y", y, 0)
        return tuple(NO_ROWS)  # type: ignore[return-value]
    return _core.map_block(request, *reader.read(X, y, sample_weight), number, context())


def _count_classes(_: int, y: Data, sample_weight: Data) -> tuple[Labels, Floats] | None:
    if len(y) == 0:
        return None
    names, codes = encode(read_labels("y", y))
    require_aligned("sample_weight", sample_weight, len(codes))
    return names, np.bincount(codes, read_weights(sample_weight, len(codes))).astype(float)


def merge_counts(*counts: Any) -> tuple[Labels, Floats] | None:
    if not (found := [each for each in counts if each is not None]):
        return None
    names = all_labels([own for own, _ in found])
    totals = np.zeros(len(names))
    for own, weights in found:
        totals[positions_in(names, own)] += weights
    return names, totals
