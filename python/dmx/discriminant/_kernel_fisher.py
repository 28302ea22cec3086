"""Kernel Fisher discriminants: dense, sparse and self-tuning."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Literal, Self

import numpy as np
from scipy.linalg import LinAlgWarning

from dmx import _core
from dmx._base.docs import documented
from dmx._base.kernel_model import Training
from dmx._base.record import Record
from dmx._base.search import KernelSearch
from dmx._runtime.warn import warn
from dmx._types import ClassWeight, Data, Options, RandomState
from dmx._validation.arguments import choice, integer, number, refuse, seed
from dmx.discriminant._fisher_model import PENALTIES, FisherModel
from dmx.kernels import KernelLike


@documented
class KernelFisherDiscriminant(FisherModel):
    """Fisher's discriminant in a kernel's feature space.

    It finds the functions that most separate the class means, relative to the scatter about them.
    Probabilities come from the spread of leave-one-out projections, since those of the training
    rows themselves are too tight.

    Parameters
    ----------
    $alpha
    $kernel
    $penalty
    $fisher
    $class_weight
    $standardize
    $rank
    $basis_state

    Attributes
    ----------
    $fisher_attributes
    alpha_ : float
        The ridge term as used: at least 1e-12 of the kernel matrix's trace.
    $expansion_attributes

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from dmx import KernelFisherDiscriminant
    >>> X, y = load_iris(return_X_y=True)
    >>> model = KernelFisherDiscriminant().fit(X, y)
    >>> model.transform(X).shape, model.loo_hit_rates_.total > 0.95
    ((150, 2), True)
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        kernel: KernelLike = "rbf",
        gamma: float | None = None,
        degree: float = 3,
        coef0: float = 1,
        penalty: Literal["rkhs", "coef"] = "rkhs",
        priors: Data = None,
        n_components: int | None = None,
        class_weight: ClassWeight = None,
        standardize: bool = False,
        rank: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.penalty = penalty
        self.priors = priors
        self.n_components = n_components
        self.class_weight = class_weight
        self.standardize = standardize
        self.rank = rank
        self.random_state = random_state

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to two classes or more."""
        training, codes = self._read(X, y, sample_weight)
        return self._fit(_core.fit_kernel_fisher, training, self._read_options(training), codes)

    def _read_options(self, training: Training) -> Options:
        return {
            "alpha": number("alpha", self.alpha),
            "penalty": choice("penalty", self.penalty, PENALTIES),
            **self._read_rule(),
            "rank": self._read_rank(training, self.rank),
            "seed": seed(self.random_state),
            "kernel": self._read_kernel(training, self.kernel, self.gamma),
        }

    def _review(self, record: Record) -> None:
        if 0 < self.alpha < (used := float(record.arrays["alpha"])):
            warn(
                f"alpha={self.alpha:.3g} is lost in the rounding of this kernel matrix, and was "
                f"raised to {used:.3g}: standardize the columns, or raise alpha",
                LinAlgWarning,
            )


@documented
class SparseKernelFisher(FisherModel):
    """A kernel Fisher discriminant that keeps only a few training rows, and so predicts quickly.

    Each row is chosen in turn to add the most separation.

    Parameters
    ----------
    n_terms : int or float, default=100
        The most rows that the model keeps, or their share of all rows.
    $alpha
    $kernel
    $fisher
    max_candidates : int, default=2000
        Terms are chosen among this many rows, or four times `n_terms` if that is more.
    random_state : int, generator or None, default=0
        Draws those rows.
    $class_weight
    $standardize

    Attributes
    ----------
    n_terms_ : int
        Fewer than `n_terms` if further rows would add nothing.
    $fisher_attributes
    $expansion_attributes

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from dmx import SparseKernelFisher
    >>> X, y = load_iris(return_X_y=True)
    >>> model = SparseKernelFisher(n_terms=10).fit(X, y)
    >>> model.X_fit_.shape, model.score(X, y) > 0.95
    ((10, 4), True)
    """

    def __init__(
        self,
        n_terms: float = 100,
        *,
        alpha: float = 1.0,
        kernel: KernelLike = "rbf",
        gamma: float | None = None,
        degree: float = 3,
        coef0: float = 1,
        priors: Data = None,
        n_components: int | None = None,
        max_candidates: int = 2000,
        random_state: RandomState = 0,
        class_weight: ClassWeight = None,
        standardize: bool = False,
    ) -> None:
        self.n_terms = n_terms
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.priors = priors
        self.n_components = n_components
        self.max_candidates = max_candidates
        self.random_state = random_state
        self.class_weight = class_weight
        self.standardize = standardize

    @property
    def n_terms_(self) -> int:
        return len(self._fitted().arrays["support"])

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Choose the terms, and fit them to all rows."""
        training, codes = self._read(X, y, sample_weight)
        options = {
            "n_terms": self._count_terms(training),
            "alpha": number("alpha", self.alpha),
            **self._read_rule(),
            "max_candidates": integer("max_candidates", self.max_candidates),
            "seed": seed(self.random_state),
            "kernel": self._read_kernel(training, self.kernel, self.gamma),
        }
        return self._fit(_core.fit_sparse_kernel_fisher, training, options, codes)

    def _count_terms(self, training: Training) -> int:
        if isinstance(self.n_terms, Integral):
            return integer("n_terms", self.n_terms)
        if not 0 < number("n_terms", self.n_terms) <= 1:
            refuse("n_terms", self.n_terms, "an integer, or a share above 0 and at most 1")
        weights = training.weights
        rows = training.table.shape[0] if weights is None else np.count_nonzero(weights)
        return max(math.floor(self.n_terms * rows + 1e-9), 1)


@documented
class KernelFisherCV(KernelSearch, FisherModel):
    """A kernel Fisher discriminant that chooses its kernel, width and ridge term.

    It needs no arguments on a raw table. The choice is by exact leave-one-out on the class
    indicators, so the winner's ``loo_hit_rates_`` are a selection score, and a little optimistic.

    Parameters
    ----------
    kernels : list of str or Kernel, optional
        By default the linear, quadratic, Gaussian and Laplacian kernels. One kernel may be given
        alone, and then be "precomputed" or a callable.
    $grid
    degree : float, default=2
    coef0 : float, default=1
        Of the named kernels that have them.
    $penalty
    $fisher
    $class_weight

    Attributes
    ----------
    $search_attributes
    $fisher_attributes
    $expansion_attributes

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from dmx import KernelFisherCV
    >>> KernelFisherCV().fit(*load_wine(return_X_y=True)).loo_hit_rates_.total > 0.98
    True
    """

    def __init__(
        self,
        *,
        kernels: Sequence[KernelLike] | KernelLike | None = None,
        gammas: Data = None,
        alphas: Data = None,
        max_search_rows: int = 3000,
        random_state: RandomState = 0,
        standardize: bool = True,
        degree: float = 2,
        coef0: float = 1,
        penalty: Literal["rkhs", "coef"] = "rkhs",
        priors: Data = None,
        n_components: int | None = None,
        class_weight: ClassWeight = None,
        rank: int | None = None,
    ) -> None:
        self.kernels = kernels
        self.gammas = gammas
        self.alphas = alphas
        self.max_search_rows = max_search_rows
        self.random_state = random_state
        self.standardize = standardize
        self.degree = degree
        self.coef0 = coef0
        self.penalty = penalty
        self.priors = priors
        self.n_components = n_components
        self.class_weight = class_weight
        self.rank = rank

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Search, then fit the best setting to all rows."""
        training, codes = self._read(X, y, sample_weight)
        if not self._families():
            refuse("kernels", self.kernels, "None, or hold at least one kernel")
        options = {
            "penalty": choice("penalty", self.penalty, PENALTIES),
            **self._read_rule(),
            "rank": self._read_rank(training, self.rank),
            **self._read_grid(training, self._families()),
        }
        return self._fit(_core.fit_kernel_fisher_cv, training, options, codes)

    def _families(self) -> list[object]:
        if self.kernels is None:
            return ["linear", "poly", "rbf", "laplacian"]
        several = isinstance(self.kernels, list | tuple | np.ndarray)
        return [*self.kernels] if several else [self.kernels]  # type: ignore[misc]

    def _is_precomputed(self) -> bool:
        return self._families() == ["precomputed"]
