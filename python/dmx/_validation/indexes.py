"""Rows are paired by position. Notice where their pandas indexes would pair them otherwise."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from dmx._runtime.warn import warn
from dmx._types import Data
from dmx._validation.columns import is_from

_SHOWN = 4


class Mismatch(NamedTuple):
    """Two arguments whose indexes differ, in all rows or in a block of them."""

    names: tuple[str, str]
    #: Of the sums of the labels' hashes. Over all rows it is 0 if they differ only in order.
    difference: int
    #: Of each, from the first row that differs.
    labels: tuple[list[Any], list[Any]]


def mismatches(arguments: Mapping[str, Data]) -> list[Mismatch]:
    """Compare each index with the first."""
    indexed = [(k, v.index) for k, v in arguments.items() if has_index(v)]
    found = []
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) != len(first) or index.equals(first):
            continue
        ours, theirs = _hashes(first), _hashes(index)
        if (differs := ours != theirs).any():
            rows = slice(at := int(differs.argmax()), at + _SHOWN)
            labels = first[rows].tolist(), index[rows].tolist()
            found.append(Mismatch((first_name, name), int((ours - theirs).sum()), labels))
    return found


def has_index(values: Data) -> bool:
    return is_from("pandas", values, "Series", "DataFrame")


def warn_of_order(found: Iterable[Mismatch]) -> None:
    """Other labels, as after `reset_index` or for a lag, say nothing about the order."""
    by_names: dict[tuple[str, str], list[Mismatch]] = {}
    for each in found:
        by_names.setdefault(each.names, []).append(each)
    for (first, second), blocks in by_names.items():
        if sum(block.difference for block in blocks) % 2**64 == 0:
            ours, theirs = blocks[0].labels
            warn(
                f"the indexes of {first} and {second} have the same labels in another order: "
                f"{first} has {ours} where {second} has {theirs}. Rows are paired by position: to "
                f"pair them by label, pass {second}.loc[{first}.index], or else {second}.to_numpy()"
            )


def _hashes(index: Any) -> Any:
    return np.asarray(sys.modules["pandas"].util.hash_pandas_object(index, categorize=False))
