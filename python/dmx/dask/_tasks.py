"""Running a function on each block, and merging what they give in a fixed tree."""

import re
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from dask.delayed import delayed

from dmx._runtime.config import config_context
from dmx._validation.arguments import ArgumentError

_FAN_IN = 4


def on_blocks(function: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
    """Delay ``function(number, block, ...)`` for each block."""
    task = delayed(run_block, name=function.__name__.strip("_"), pure=False)
    return [
        task(function, number, *each) for number, each in enumerate(zip(*arguments, strict=False))
    ]


def merged(parts: list[Any], merge: Callable[..., Any]) -> Any:
    """Compute the parts, and merge neighbours until one is left."""
    while len(parts) > 1:
        groups = (parts[first : first + _FAN_IN] for first in range(0, len(parts), _FAN_IN))
        parts = [delayed(merge, pure=False)(*group) for group in groups]
    with warnings.catch_warnings():
        # Landmarks go in the graph, from where Dask can restore them if a worker is lost.
        warnings.filterwarnings("ignore", "Sending large graph")
        return parts[0].compute()


def run_block(function: Callable[..., Any], number: int, block: Any, *others: Any) -> Any:
    """Dask runs a task on each core, so each takes one thread."""
    try:
        with config_context(threads=1, progress=False):
            return function(number, block, *others)
    except (TypeError, ValueError) as error:
        text = f"in block {number}, {error}"
        if hasattr(block, "columns") and (found := re.search(r"X .* column (\d+)", text)):
            text = f"{text[: found.end()]} ({block.columns[int(found[1])]!r}){text[found.end() :]}"
        raise (ArgumentError if isinstance(error, TypeError) else ValueError)(text) from None
