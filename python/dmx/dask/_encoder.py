"""The profile of a raw table, block by block, to which an encoder is fitted."""

from functools import reduce
from itertools import repeat

import numpy as np

from dmx import _core
from dmx._types import Data, Options, RecordParts
from dmx._validation.raw import RawTable
from dmx.dask._blocks import Blocks, constant
from dmx.dask._tasks import merged, on_blocks
from dmx.preprocessing._encoder import profile_of


def columns_of(X: Data) -> RawTable:
    """Return a row that has these columns, and no values."""
    meta = Blocks.of("X", X).meta
    row = np.full((1, *meta.shape[1:]), np.nan)
    return RawTable(type(meta)(row, columns=meta.columns) if hasattr(meta, "columns") else row)


def profile_blocks(X: Data, options: Options, sample_weight: Data) -> RecordParts:
    blocks = Blocks.of("X", X)
    weights = blocks.beside("sample_weight", sample_weight)
    profile: RecordParts | None = merged(
        on_blocks(_profile, blocks.parts, weights, repeat(constant(options))), _merge
    )
    if profile is None:
        raise ValueError("X has no rows, but needs at least one")
    return profile


def _profile(_: int, X: Data, sample_weight: Data, options: Options) -> RecordParts | None:
    return profile_of(RawTable(X, for_fit=True), options, sample_weight) if len(X) else None


def _merge(*profiles: RecordParts | None) -> RecordParts | None:
    found = [each for each in profiles if each is not None]
    return reduce(_core.merge_profiles, found) if found else None
