"""Running a function on each block, and merging what they give in a fixed tree."""

import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from dask.base import compute
from dask.delayed import delayed

from dmx._runtime.config import config_context
from dmx._types import Data
from dmx._validation.arguments import ArgumentError
from dmx._validation.calls import with_column_name
from dmx._validation.indexes import Mismatch, has_index, mismatches, warn_of_order
from dmx.dask._blocks import constant, is_dask_frame

_FAN_IN = 4


def on_blocks(function: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
    """Delay ``function(number, block, ...)`` for each block."""
    task = delayed(run_block, name=function.__name__.strip("_"), pure=False)
    return [
        task(function, number, *each) for number, each in enumerate(zip(*arguments, strict=False))
    ]


def merged(parts: list[Any], merge: Callable[..., Any], indexes: Sequence[Any] = ()) -> Any:
    """Compute the parts, and merge neighbours until one is left.

    `indexes`, from `compare_indexes`, are computed in the same pass.
    """
    while len(parts) > 1:
        groups = (parts[first : first + _FAN_IN] for first in range(0, len(parts), _FAN_IN))
        parts = [delayed(merge, pure=False)(*group) for group in groups]
    with warnings.catch_warnings():
        # Landmarks go in the graph, from where Dask can restore them if a worker is lost.
        warnings.filterwarnings("ignore", "Sending large graph")
        result, *found = compute(parts[0], *indexes)
    warn_of_order(chain.from_iterable(found))
    return result


def compare_indexes(given: Mapping[str, Data], *parts: list[Any]) -> list[Any]:
    """Delay `mismatches` for each block of these arguments, if they are not all in memory."""
    lazy = sum(map(is_dask_frame, given.values()))
    if lazy == 0 or lazy + sum(map(has_index, given.values())) < 2:
        return []
    return on_blocks(_compare, repeat(constant(tuple(given))), *parts)


def _compare(_: int, names: tuple[str, ...], *blocks: Data) -> list[Mismatch]:
    return mismatches(dict(zip(names, blocks, strict=True)))


def run_block(function: Callable[..., Any], number: int, block: Any, *others: Any) -> Any:
    """Dask runs a task on each core, so each takes one thread."""
    try:
        with config_context(threads=1, progress=False):
            return function(number, block, *others)
    except (TypeError, ValueError) as error:
        text = f"in block {number}, {error}"
        if found := re.search(r"X .* column (\d+)", text):
            text = with_column_name(text, found, block)
        raise (ArgumentError if isinstance(error, TypeError) else ValueError)(text) from None
