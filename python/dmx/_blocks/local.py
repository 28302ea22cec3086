"""Fits to a table in this process that is converted to floats a block at a time."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmx import _core
from dmx._base.kernel_model import is_function
from dmx._base.scoring import target_arrays
from dmx._base.stream import Batch
from dmx._blocks import fits
from dmx._runtime.config import context
from dmx._types import ClassWeight, Codes, Data, Floats, Labels, RecordParts
from dmx._validation.copies import cut, join_blocks, map_blocks
from dmx._validation.input import read_table, read_weights, require_target
from dmx._validation.labels import read_classes, weigh_classes
from dmx.cluster import KMeans
from dmx.discriminant import KernelFisherDiscriminant
from dmx.discriminant._linear import LinearClassifier
from dmx.kernel_ridge import KernelRidge
from dmx.linear_model._base import StreamingModel, read_targets


class LocalRows:
    def __init__(self, owner: str, X: Data, sample_weight: Data) -> None:
        self.X, self._owner = X, owner
        self.count, self.cols = X.shape
        head, self.names = read_table(cut(X, 0, slice(1)), owner, accept_dates=False)
        self.dtype = head.dtype
        self.weights = read_weights(sample_weight, self.count)
        self._targets: Floats | None = None
        self._codes: Codes | None = None

    def add_targets(self, y: Data) -> dict[str, NDArray[Any]]:
        require_target(y, self._owner)
        self._targets, dimensions = read_targets(y)
        if len(self._targets) != self.count:
            raise ValueError(f"y has {len(self._targets)} rows, but X has {self.count}")
        return target_arrays(y, dimensions)

    def add_classes(self, y: Data, class_weight: ClassWeight) -> tuple[Labels, Floats]:
        require_target(y, self._owner)
        names, self._codes = read_classes(y, self.count)
        factors = weigh_classes(class_weight, names, self._codes, self.weights)
        if class_weight is not None:
            self.weights = factors[self._codes] * (1 if self.weights is None else self.weights)
        return names, factors

    def read(self, block: Data) -> Data:
        return read_table(block, self._owner)[0]

    def map_reduce(self, request: RecordParts) -> RecordParts:
        def map_block(block: Data, part: slice) -> RecordParts:
            sides: Any = (self._targets, self._codes, self.weights)
            batch = Batch(self.read(block), *(None if s is None else s[part] for s in sides))
            return _core.map_block(request, *batch, part.start, context())

        partials = map_blocks(self.X, 0, map_block)
        return reduce(lambda total, more: _core.reduce_partials(total, more, context()), partials)


def can_fit(model: Any) -> bool:
    if isinstance(model, KernelRidge | KernelFisherDiscriminant):
        is_built_in = not is_function(model.kernel) and not model._is_precomputed()
        return is_built_in and model.rank is not None and not getattr(model, "intervals", False)
    if isinstance(model, KMeans):
        return not callable(model.init) and model.metric == "euclidean"
    return isinstance(model, StreamingModel | LinearClassifier) and hasattr(model, "partial_fit")


def fit(model: Any, X: Data, y: Data = None, sample_weight: Data = None) -> None:
    rows = LocalRows(type(model).__name__, X, sample_weight)
    if isinstance(model, KMeans):
        _fit_kmeans(model, rows)
    elif isinstance(model, KernelRidge):
        fits.fit_kernel_ridge(model, rows, y)
    elif isinstance(model, KernelFisherDiscriminant):
        fits.fit_kernel_fisher(model, rows, y)
    elif isinstance(model, StreamingModel):
        fits.fit_regression(model, rows, y)
    else:
        fits.fit_linear_classifier(model, rows, y)


def _fit_kmeans(model: KMeans, rows: LocalRows) -> None:
    record = fits.kmeans_record(model._read_options(None, None), rows)
    centres = _core.Prototypes(record)
    labels = join_blocks(rows.X, 0, lambda block: centres.predict(rows.read(block), context()))
    model._finish(record.adding({"labels": labels}), np.dtype(rows.dtype))
