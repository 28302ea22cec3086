"""A kernel Fisher discriminant with few terms."""

import math
from numbers import Integral
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dmx import _core
from dmx._base.kernel_model import Training
from dmx._base.record import Record
from dmx._runtime.warn import warn
from dmx._types import ClassWeight, Data, RandomState
from dmx._validation.arguments import integer, number, refuse, seed
from dmx.discriminant._fisher_model import FisherModel
from dmx.kernels import KernelLike, _Gamma


class SparseKernelFisher(FisherModel):
    """A sparse kernel Fisher discriminant, which keeps few training rows and so predicts quickly.

    They come from greedy forward selection: each in turn adds the most separation.

    Parameters
    ----------
    n_terms : int or float, default=100
        The most rows that the model keeps, or their share of all rows.
    alpha : float, default=1.0
        Regularisation strength. Larger is smoother.
    kernel : str, Kernel or callable, default="rbf"
        "linear", "poly" or "polynomial", "rbf", "laplacian", "matern", "chi2", "additive_chi2",
        "cosine", "precomputed", a kernel from `dmx.kernels`, or a function of two matrices. It must
        be positive semi-definite, so "additive_chi2" is taken in its definite form.
    gamma : float or array, optional
        Kernel coefficient. By default 1 over the sum of the column variances, or of their mean
        absolute deviations for "laplacian" and, adjusted, "chi2". An array has one for each column
        (ARD).
    degree : float, default=3
    coef0 : float, default=1
        Of the named kernels that have them.
    priors : array or "uniform", optional
        Class priors, in the order of ``classes_``. By default their shares of the weight. "uniform"
        puts the threshold midway between two class means.
    n_components : int, optional
        How many projections `transform` gives. `predict` uses all: one fewer than the classes.
    max_candidates : int, default=2000
        Terms are chosen among this many rows, or four times `n_terms` if that is more.
    random_state : int, generator or None, default=0
        Seeds the choice of those candidates.
    class_weight : dict or "balanced", optional
        Multiplies each row's weight by its class's. "balanced" gives all classes the same total.
    standardize : bool, default=False
        Whether to scale each column to mean 0 and standard deviation 1. The model stores that step.

    Attributes
    ----------
    n_terms_ : int
        Fewer than `n_terms` if further rows would add nothing.
    classes_, priors_ : ndarray
    centroids_ : ndarray of shape (n_classes, n_classes - 1)
        The class means in the space of `transform`.
    separations_ : ndarray
        For each projection, the share of its scatter that lies between the classes.
    loo_hit_rates_ : HitRates
        Leave-one-out accuracy: each training row is classified by its leave-one-out projection.
    kernel_ : Kernel or str
        The kernel with its gamma filled in, "precomputed" or "callable".
    support_ : ndarray
        The indices of the training rows that the model holds.
    X_fit_ : ndarray
        Those rows. Absent for a precomputed or callable kernel.
    dual_coef_, intercept_ : ndarray
        Their dual coefficients, and the intercept.
    coef_ : ndarray
        With the linear kernel only: the primal coefficients, in the units of X.
    n_features_in_ : int
    feature_names_in_ : ndarray
        If X had column names.

    See Also
    --------
    KernelFisherDiscriminant : Keeps all rows, or Nystroem landmarks.

    References
    ----------
    Mika, Smola and Schoelkopf (2001), An improved training algorithm for kernel Fisher
    discriminants.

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
        gamma: _Gamma = None,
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

    def _review(self, record: Record) -> None:
        if record.arrays["solve_termination"] != 0:
            warn(
                "the selection of terms reached time_limit, so the model is fitted to the random "
                f"part of the rows that it had read, with {len(record.arrays['support'])} terms: "
                "raise the limit, or lower max_candidates and n_terms",
                ConvergenceWarning,
            )

    def _count_terms(self, training: Training) -> int:
        if isinstance(self.n_terms, Integral):
            return integer("n_terms", self.n_terms)
        if not 0 < number("n_terms", self.n_terms) <= 1:
            refuse("n_terms", self.n_terms, "an integer, or a share above 0 and at most 1")
        weights = training.weights
        rows = training.table.shape[0] if weights is None else np.count_nonzero(weights)
        return max(math.floor(self.n_terms * rows + 1e-9), 1)
