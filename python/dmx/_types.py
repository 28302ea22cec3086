"""The types that cross between Python and the compiled core, and those of shared arguments."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.int32]
Labels: TypeAlias = NDArray[Any]
Table: TypeAlias = NDArray[np.floating[Any]]

#: A dense table, or the values, columns, row offsets and width of a sparse one.
CoreTable: TypeAlias = Table | tuple[Table, Codes, Codes, int]
#: Threads, memory limit, time limit, and the class that reports progress.
Context: TypeAlias = tuple[int, int, float, Callable[[], object] | None]
#: Kind, format version and named arrays.
RecordParts: TypeAlias = tuple[str, int, dict[str, NDArray[Any]]]
#: Puts a question to all blocks of rows, and gives their merged answers.
Ask: TypeAlias = Callable[[RecordParts], RecordParts]
#: A kernel fit's rank, if it has one, and its seed.
Rank: TypeAlias = tuple[int | None, int]
#: Kernels, gammas, alphas, the most rows, and a seed.
SearchGrid: TypeAlias = tuple[list[Floats], list[float], list[float], int, int]
#: Priors, whether they are uniform, and the number of components.
FisherRule: TypeAlias = tuple[list[float], bool, int | None]
#: tol, max_iter, cache_size and shrinking.
SvmSolver: TypeAlias = tuple[float, int, float, bool]
#: n_clusters, the seeding, n_init, max_iter, whether to refine, and a seed.
PartitionSearch: TypeAlias = tuple[int, int, int, int, bool, int]
#: nan_policy, ddof and the method of percentiles.
StatsOptions: TypeAlias = tuple[int, float, int]
#: window, span, min_periods and robust.
CoreWindow: TypeAlias = tuple[int | None, float | None, int | None, bool]
#: Numbers, or ticks and the length of one.
CoreTimes: TypeAlias = tuple[Floats | None, NDArray[np.int64] | None, float] | None

#: What users pass as data: an array, a list, a frame or a sparse matrix.
Data: TypeAlias = Any
ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None
RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
