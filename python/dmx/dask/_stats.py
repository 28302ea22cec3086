"""Statistics of all blocks together. Each is computed at once, since its result is small."""

from collections import Counter
from functools import reduce
from itertools import repeat
from typing import Any

from dmx import _core
from dmx._base.stream import NO_ROWS
from dmx._runtime.config import context
from dmx._types import Data, Floats, Options, RecordParts
from dmx._validation.columns import is_from, read_columns
from dmx.dask._blocks import Blocks, constant
from dmx.dask._rows import reduce_partials
from dmx.dask._tasks import merged, on_blocks
from dmx.stats import Description, Moments
from dmx.stats._mixed import Kind, common_kinds, kinds_of, layout_of, read_mixed, summary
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
    kinds: list[Kind] = []
    if not _holds_numbers(blocks.meta):
        kinds = merged(on_blocks(_kinds_of, blocks.parts), common_kinds)
    if all(kind.name == "number" for kind in kinds):
        return Description(_describe(blocks.parts, settings), layout_of(blocks.meta))
    mixed = on_blocks(_read_mixed, blocks.parts, repeat(constant(kinds)))
    values = _describe([part[0] for part in mixed], settings)
    counts = [Counter[str]()] * len(kinds)
    if any(kind.name == "text" for kind in kinds):
        counts = merged([part[1] for part in mixed], _add_counts)
    return Description(summary(values, kinds, counts), layout_of(blocks.meta))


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


def _holds_numbers(meta: Data) -> bool:
    """Say whether the types alone show it."""
    if is_from("polars", meta, "Series", "DataFrame"):
        return all(kind.name == "number" for kind in kinds_of(meta))
    types = meta.dtypes if hasattr(meta, "columns") else [meta.dtype]
    return all(each.kind in "biufc" for each in types)


def _describe(parts: list[Any], settings: Options) -> Floats:
    def map_reduce(request: RecordParts) -> Any:
        return merged(on_blocks(_map_block, parts, repeat(constant(request))), reduce_partials)

    return _core.describe_blockwise(map_reduce, settings, context())


def _kinds_of(_: int, block: Data) -> list[Kind]:
    return kinds_of(block)


def _read_mixed(_: int, block: Data, kinds: list[Kind]) -> tuple[Floats, list[Counter[str]]]:
    return read_mixed(block, kinds)


def _add_counts(*blocks: list[Counter[str]]) -> list[Counter[str]]:
    return [sum(counts, Counter[str]()) for counts in zip(*blocks, strict=True)]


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
