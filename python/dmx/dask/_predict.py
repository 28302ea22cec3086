"""Lazy predictions with any fitted model."""

import copy
from itertools import repeat
from typing import Any

import numpy as np

from dmx._base.estimator import Estimator
from dmx._types import Data
from dmx._validation.arguments import refuse
from dmx._validation.layout import Layout
from dmx.dask._blocks import Blocks, constant, is_dask_frame
from dmx.dask._tasks import on_blocks, run_block


def predict(model: Any, X: Data, *, method: str = "predict") -> Any:
    """Return a fitted dmx model's answers, lazily: an array, or for a frame, one with its index.

    `method` may name another, such as "predict_proba", "decision_function" or "transform".

    >>> import dask.array as da, dmx
    >>> model = dmx.SVC().fit([[0], [1], [5], [6]], ["low", "low", "high", "high"])
    >>> predict(model, da.arange(0, 8, 2, chunks=2)[:, None]).compute().tolist()
    ['low', 'low', 'high', 'high']
    """
    if not isinstance(model, Estimator):
        refuse("model", model, "a fitted dmx estimator")
    model._fitted()
    if not isinstance(method, str) or "fit" in method or not callable(getattr(model, method, None)):
        refuse("method", method, f"the name of a method with which {type(model).__name__} answers")
    blocks = Blocks.of("X", X)
    # One made-up row shows the shape of an answer, and whether the columns are the model's.
    row: Any = np.ones((1, *blocks.meta.shape[1:]), blocks.dtype())
    if hasattr(blocks.meta, "columns"):
        row = type(blocks.meta)(dict(zip(blocks.meta.columns, row.T, strict=True)))
    like = getattr(model, method)(row)
    if isinstance(like, tuple):
        refuse("method", method, "one that gives a single array")
    like = np.asarray(like)
    shared = copy.copy(model), method, like[:0]  # A later fit must not reach the model.
    if is_dask_frame(X):
        meta = _labelled(like[:0], blocks.meta, method)
        return X.map_partitions(_predict_frame, constant(shared), meta=meta, enforce_metadata=False)
    return blocks.as_array(on_blocks(_predict, blocks.parts, repeat(constant(shared))), like)


def _labelled(values: Any, block: Data, name: str) -> Any:
    layout = Layout("pandas", values.ndim == 1, [name] if values.ndim == 1 else None)
    return layout.by_row(values[:, None] if values.ndim == 1 else values, block.index)


def _predict_frame(block: Data, shared: tuple[Any, str, Any], partition_info: Any = None) -> Any:
    values = run_block(_predict, (partition_info or {}).get("number", 0), block, shared)
    return _labelled(values, block, shared[1])


def _predict(_: int, block: Data, shared: tuple[Any, str, Any]) -> Any:
    model, method, nothing = shared
    return np.asarray(getattr(model, method)(block)) if block.shape[0] else nothing
