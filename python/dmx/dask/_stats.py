"""Statistics of all blocks together. Each is computed at once, since its result is small."""

from functools import reduce
from itertools import repeat
from typing import Any

from dmx import _core
from dmx._base.stream import NO_ROWS
from dmx._runtime.config import context
from dmx._types import Data, RecordParts
from dmx._validation.columns import read_columns
from dmx.dask._blocks import Blocks, constant
from dmx.dask._rows import reduce_partials
from dmx.dask._tasks import merged, on_blocks
from dmx.stats import Description, Moments
from dmx.stats._options import Method, NanPolicy, options


def describe(
    X: Data, *, ddof: float = 1, method: Method = "linear", nan_policy: NanPolicy = "omit"
) -> Description:
    """Return what `dmx.stats.describe` does. The quartiles are exact, and take a few passes.

    >>> import dask.array as da
    >>> describe(da.arange(101, chunks=10))
       count  missing  mean      std  min  25%  50%  75%  max
    0    101        0    50  29.3002    0   25   50   75  100
    """
    settings, blocks = options(nan_policy, ddof, method), Blocks.of("X", X)
    layout = read_columns("X", blocks.meta).layout

    def map_reduce(request: RecordParts) -> Any:
        return merged(
            on_blocks(_map_block, blocks.parts, repeat(constant(request))), reduce_partials
        )

    return Description(_core.describe_blockwise(map_reduce, settings, context()), layout)


def covariance(X: Data, ddof: float = 1, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return what `dmx.stats.covariance` does, in one pass.

    >>> import dask.array as da
    >>> covariance(da.from_array([[1, 2], [2, 4], [3, 9]], chunks=1))
    array([[ 1. ,  3.5],
           [ 3.5, 13. ]])
    """
    return _moments(X, {"ddof": ddof, "nan_policy": nan_policy}).covariance


def correlation(X: Data, *, nan_policy: NanPolicy = "propagate") -> Any:
    """Return what `dmx.stats.correlation` does, in one pass.

    >>> import dask.array as da
    >>> correlation(da.from_array([[1, 6], [2, 4], [3, 2]], chunks=1))
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    return _moments(X, {"nan_policy": nan_policy}).correlation


def _map_block(number: int, block: Data, request: RecordParts) -> Any:
    if block.shape[0] == 0:
        return tuple(NO_ROWS)
    table = read_columns("X", block).table
    return _core.map_block(request, table, None, None, None, number, context())


def _moments(X: Data, parameters: dict[str, Any]) -> Moments:
    Moments(**parameters)  # It checks them.
    parts = on_blocks(_moments_of, Blocks.of("X", X).parts, repeat(constant(parameters)))
    moments: Moments = merged(parts, _merge_moments)
    if moments._layout is None:
        raise ValueError("X is empty, but needs at least one row")
    return moments


def _moments_of(_: int, block: Data, parameters: dict[str, Any]) -> Moments:
    return Moments(**parameters).update(block)


def _merge_moments(*parts: Moments) -> Moments:
    """Leave the parts as they are, since Dask may need them again."""
    parameters: dict[str, Any] = parts[0]._parameters
    return reduce(Moments.merge, parts, Moments(**parameters))
