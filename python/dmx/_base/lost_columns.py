"""Notice columns that a kernel rounds away. Each kernel adds up terms from all columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import LinAlgWarning

from dmx._base.record import Record
from dmx._runtime.warn import warn
from dmx._types import Data, Floats
from dmx.kernels import Gaussian, Kernel, Laplacian, Matern, _decode

# Shares of a sum of squares. A column under the first keeps fewer than four digits. If all but the
# largest are under the second, the kernel is that column's alone. scikit-learn's breast cancer
# table, unscaled, reaches 4e-12 and 0.3.
_LOST, _ALL_HIDDEN = 1e-12, 1e-9
# A spread below this, of a column's own size or of 1, is taken to be a residue of rounding.
_RESIDUE = 1e-13
_MOST_ROWS, _LEAST_ROWS, _MOST_VALUES = 128, 12, 2**16
_MOST_NAMED = 5


def review_columns(record: Record, table: Data, weights: Floats | None) -> None:
    """Warn of such columns, from a few rows of the table. If it has none, the model's serve."""
    arrays = record.arrays
    has_own_gammas = arrays["kernel"].shape[1] > 4
    if "scale" in arrays or has_own_gammas:
        return
    if not isinstance(kernel := _decode(arrays["kernel"]), Kernel):
        return
    rows, columns = _some_rows(record, table, weights)
    if rows.shape[1] == 0:
        return
    with np.errstate(all="ignore"):
        # Distances ignore a shift, even those of a sparse table, which has no centre.
        by_distances = isinstance(kernel, Gaussian | Laplacian | Matern)
        sizes = abs(rows - arrays.get("centre", np.median(rows, axis=0) if by_distances else 0))
        # The upper quartile, so that a few wild values do not count.
        sizes = np.sort(sizes, axis=0)[3 * len(rows) // 4]
        largest = int(sizes.argmax())
        spreads = (rows / sizes[largest]).std(axis=0) if len(rows) > 1 else sizes / sizes[largest]
        varies = spreads * sizes[largest] > _RESIDUE * np.maximum(
            abs(rows[0]), min(sizes[largest], 1)
        )
        shares = np.where(varies, spreads**2 / np.sum((sizes / sizes[largest]) ** 2), 0)
    others = np.arange(len(shares)) != largest
    hidden = others & (shares[others].sum() < _ALL_HIDDEN * shares[largest])
    lost = columns[varies & (hidden | (shares < _LOST))]
    if sizes[largest] > 0 and len(lost) > 0:
        _warn(record, lost.tolist(), int(columns[largest]), sparse.issparse(table))


def review_offsets(record: Record, table: Data, weights: Floats | None) -> None:
    """Warn of narrow columns far from 0 that the axes of uncentred rows mix with a wide one."""
    rows, _ = _some_rows(record, table, weights)
    with np.errstate(all="ignore"):
        sizes, spreads = abs(rows).max(axis=0), rows.std(axis=0)
        widest = int(spreads.argmax())
        mixed_in = spreads[widest] * np.minimum(sizes / sizes[widest], 1)
        lost = (spreads > _RESIDUE * sizes) & (spreads**2 < _LOST * mixed_in**2)
    if lost.any():
        _warn(record, np.flatnonzero(lost).tolist(), widest, is_sparse=False)


def _some_rows(
    record: Record, table: Data, weights: Floats | None
) -> tuple[Floats, NDArray[np.intp]]:
    """Return evenly spaced rows that have weight, and which columns they hold."""
    if table.shape[0] == 0:
        table = record.arrays["basis"]
    kept = None if weights is None else np.flatnonzero(weights)
    total = table.shape[0] if kept is None else len(kept)
    width = table.size // table.shape[0] + 1
    most = _MOST_ROWS // 4 if sparse.issparse(table) else _MOST_ROWS
    count = min(max(min(_MOST_VALUES // width, most), _LEAST_ROWS), total)
    spaced = np.arange(count) * total // count
    rows = table[spaced if kept is None else kept[spaced]]
    if isinstance(rows, np.ndarray):
        return rows.astype(np.float64), np.arange(table.shape[1])
    columns, places = np.unique(rows.indices, return_inverse=True)
    narrow = sparse.csr_array((rows.data, places, rows.indptr), shape=(count, len(columns) + 1))
    return narrow.toarray()[:, :-1].astype(np.float64), columns


def _warn(record: Record, lost: list[int], largest: int, is_sparse: bool) -> None:
    features = record.features()
    names: Any = features if isinstance(features, np.ndarray) else range(max(largest, *lost) + 1)
    listed = ", ".join(repr(names[j]) for j in lost[:_MOST_NAMED])
    more = f" and {len(lost) - _MOST_NAMED} more" if len(lost) > _MOST_NAMED else ""
    remedy = (
        "scale the columns first, as with MaxAbsScaler, or pass a dense X with standardize=True"
        if is_sparse
        else "pass standardize=True"
    )
    warn(
        f"column {names[largest]!r} of X is so large that the kernel loses the variation of "
        f"column{'s' * (len(lost) > 1)} {listed}{more} to rounding: {remedy}",
        LinAlgWarning,
    )
