"""A model's `score`, from a few numbers for each block."""

from itertools import repeat
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor

from dmx._types import Data, Floats
from dmx._validation.input import read_weights, require_target
from dmx._validation.labels import plain_labels
from dmx._validation.names import require_order
from dmx.dask._blocks import Blocks, constant
from dmx.dask._rows import labels_to_cut
from dmx.dask._tasks import compare_indexes, merged, on_blocks
from dmx.linear_model._base import read_targets


def score(model: Any, X: Data, y: Data, sample_weight: Data) -> float:
    require_order("y", y, model._fitted().labels("target"), "the fit")
    if is_classifier(model):
        y = labels_to_cut(y)
    if is_classifier(model) or is_regressor(model):
        require_target(y, type(model).__name__)
    blocks = Blocks.of("X", X)
    sides = blocks.beside("y", y), blocks.beside("sample_weight", sample_weight)
    parts = on_blocks(_sum_up, blocks.parts, *sides, repeat(constant(model)))
    indexes = compare_indexes(
        {"X": X, "y": y, "sample_weight": sample_weight}, blocks.parts, *sides
    )
    if not (rows := merged(parts, _join, indexes)):
        raise ValueError("X has no rows of positive weight, but needs at least one")
    weights, *sums = map(np.array, zip(*rows, strict=True))
    if not is_regressor(model):
        return float(
            np.average(sums[0], weights=weights) if is_classifier(model) else sums[0].sum()
        )
    means, variances, errors = sums
    spread = np.average(variances + (means - np.average(means, 0, weights)) ** 2, 0, weights)
    error = np.average(errors, 0, weights)
    # As in scikit-learn, a constant target scores 1 if it is met, and else 0.
    return float(np.mean(1 - np.divide(error, spread, out=1.0 * (error > 0), where=spread > 0)))


def _join(*parts: list[Any]) -> list[Any]:
    return [row for part in parts for row in part]


def _sum_up(_: int, X: Data, y: Data, sample_weight: Data, model: Any) -> list[Any]:
    weights = read_weights(sample_weight, len(X))
    total = len(X) if weights is None else weights.sum()
    if total == 0:
        return []
    if not is_regressor(model):
        return [(total, model.score(X, plain_labels("y", y), weights))]
    targets: Floats = read_targets(y)[0]
    if len(targets) != len(X) or not np.isfinite(targets).all():
        raise ValueError(f"y must have a finite value for each of X's {len(X)} rows")
    errors = targets - model.predict(X).reshape(targets.shape)
    mean = targets[0] + np.average(targets - targets[0], 0, weights)
    return [(total, mean, *(np.average(each**2, 0, weights) for each in (targets - mean, errors)))]
