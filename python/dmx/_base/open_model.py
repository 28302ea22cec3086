"""The core's checked view of an estimator's record."""

import weakref
from typing import Any

from dmx import _core
from dmx._types import RecordParts

_LARGEST_KEPT = 2**20  # Bytes of rows.

# Opening a small model takes longer than predicting a row with it. The views are kept here by their
# owners' identity, so that no estimator holds a compiled object.
_kept: dict[int, tuple[RecordParts, Any]] = {}


def check_record(record: RecordParts) -> None:
    """Let the core check the sizes and indices of a model. A stream does when it is restored."""
    kind, _, arrays = record
    if _core.kinds[kind].role != "stream":
        _core.kinds[kind](record)
    if "linkage" in arrays:
        _core.cut(record, 1, None)


def open_model(owner: object, record: RecordParts) -> Any:
    kept = _kept.get(id(owner))
    if kept is not None and kept[0] is record:
        return kept[1]
    kind, _, arrays = record
    model = _core.kinds[kind](record)
    # Other kinds of basis rest on indices that users can reach, which each call must check anew.
    # A transform, and a model that has one, copy theirs.
    rows = arrays.get("basis", arrays.get("points"))
    if "steps" in arrays or (rows is not None and rows.nbytes <= _LARGEST_KEPT):
        if kept is None:
            weakref.finalize(owner, _kept.pop, id(owner), None)
        _kept[id(owner)] = record, model
    return model
