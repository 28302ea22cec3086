"""k-means in a kernel's space."""

from typing import Literal, Self

import numpy as np

from dmx import _core
from dmx._base.docs import documented
from dmx._base.kernel_model import KernelModel
from dmx._types import Codes, Data, Floats, RandomState
from dmx._validation.arguments import integer, refuse
from dmx._validation.input import read_floats
from dmx.cluster._partition import PartitionModel
from dmx.kernels import KernelLike


@documented
class KernelKMeans(PartitionModel, KernelModel):
    """k-means in a kernel's space, where clusters need not be convex.

    Parameters
    ----------
    n_clusters : int, default=8
    $kernel
    init : "k-means++", "random" or array, default="k-means++"
        How to draw the starts, or one start: a point for each cluster, or a cluster for each row.
    n_init : int, default=10
        How many starts to draw.
    max_iter : int, default=300
        The most steps in one run.
    refine : bool or "auto", default="auto"
        Whether to go on from Lloyd's steps by moving single rows, which narrow kernels need. "auto"
        does unless `init` is an array.
    random_state : int, generator or None, default=None
    $standardize
    $rank

    Attributes
    ----------
    kernel_ : Kernel or str
        The kernel with its gamma filled in, "precomputed" or "callable".
    $partition_attributes

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from dmx import KernelKMeans
    >>> X, ring = make_circles(200, factor=0.2, noise=0.03, shuffle=False, random_state=0)
    >>> model = KernelKMeans(2, gamma=4, random_state=0).fit(X)
    >>> bool((model.labels_ == ring).all()), model.predict([[0, 0], [0, 1]]).tolist()
    (True, [1, 0])
    """

    _record_kind = "kernel_clusterer"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        kernel: KernelLike = "rbf",
        gamma: float | None = None,
        degree: float = 3,
        coef0: float = 1,
        init: Literal["k-means++", "random"] | Data = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        refine: bool | Literal["auto"] = "auto",
        random_state: RandomState = None,
        standardize: bool = False,
        rank: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.refine = refine
        self.random_state = random_state
        self.standardize = standardize
        self.rank = rank

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Fit to the rows of X. `y` is ignored."""
        training = self._read_training(X, sample_weight)
        drawn = isinstance(self.init, str)
        options = self._read_shared_options(integer("n_init", self.n_init), refines=drawn)
        labels, points = (None, None) if drawn else self._read_start()
        options |= {
            "start_labels": labels,
            "start_points": points,
            "rank": self._read_rank(training, self.rank),
            "kernel": self._read_kernel(training, self.kernel, self.gamma),
        }
        return self._fit(_core.fit_kernel_kmeans, training, options)

    def predict(self, X: Data) -> Codes:
        """Return the cluster with the nearest centre, for each row."""
        return self._infer(_core.KernelClusterer.predict, X)

    def _read_start(self) -> tuple[Codes | None, Floats | None]:
        start = read_floats("init", self.init, dimensions=(1, 2))
        if start.ndim == 2:
            return None, start
        labels = np.nan_to_num(start).clip(-1, 2**31 - 1).astype(np.int32)
        if len(start) == 0 or not np.array_equal(labels, start):
            refuse(
                "init", self.init, "a point for each cluster, or a cluster's number for each row"
            )
        return labels, None
