"""Kernel Fisher discriminants, alone and with a hyperparameter search."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from scipy.linalg import LinAlgWarning
from scipy.special import expit

from dmx import _core
from dmx._base.decisions import Thresholded, scored_rows
from dmx._base.kernel_model import Training
from dmx._base.record import Record
from dmx._base.search import KernelSearch
from dmx._runtime.warn import warn
from dmx._types import ClassWeight, Data, Floats, Options, RandomState
from dmx._validation.arguments import choice, number, refuse, seed
from dmx._validation.input import read_weights
from dmx.discriminant._fisher_model import PENALTIES, FisherModel
from dmx.kernels import KernelLike, _Gamma


class KernelFisherDiscriminant(FisherModel):
    """Kernel Fisher discriminant analysis (KFD): LDA in a kernel's feature space.

    It finds the projections that maximise the between-class scatter over the within-class scatter.
    Probabilities are calibrated on leave-one-out projections, since those of the training rows
    themselves are too tight.

    Parameters
    ----------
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
    penalty : {"rkhs", "coef"}, default="rkhs"
        What `alpha` penalises: the squared norm in feature space, or the squared dual coefficients.
    priors : array or "uniform", optional
        Class priors, in the order of ``classes_``. By default their shares of the weight. "uniform"
        puts the threshold midway between two class means.
    n_components : int, optional
        How many projections `transform` gives. `predict` uses all: one fewer than the classes.
    class_weight : dict or "balanced", optional
        Multiplies each row's weight by its class's. "balanced" gives all classes the same total.
    standardize : bool, default=False
        Whether to scale each column to mean 0 and standard deviation 1. The model stores that step.
    rank : int, optional
        Use a Nystroem approximation with at most this many landmark rows (``rank_``), in time and
        memory that are linear in the rows. By default the fit is exact, and holds an n x n matrix.
    random_state : int, generator or None, default=0
        Seeds the choice of those landmarks.

    Attributes
    ----------
    classes_, priors_ : ndarray
    centroids_ : ndarray of shape (n_classes, n_classes - 1)
        The class means in the space of `transform`.
    separations_ : ndarray
        For each projection, the share of its scatter that lies between the classes.
    loo_hit_rates_ : HitRates
        Leave-one-out accuracy: each training row is classified by its leave-one-out projection.
    alpha_ : float
        The regularisation strength as used: at least 1e-12 of the kernel matrix's trace, or for a
        linear kernel of the least column's share of it.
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
    KernelFisherCV : Chooses the kernel and alpha by cross-validation.
    SparseKernelFisher : Keeps only a few rows.
    FisherDiscriminant : The linear form.

    References
    ----------
    Mika et al. (1999), Fisher discriminant analysis with kernels.

    Hastie, Buja and Tibshirani (1995), Penalized discriminant analysis.

    Williams and Seeger (2001), Using the Nystroem method to speed up kernel machines.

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
        gamma: _Gamma = None,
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
                f"raised to {used:.3g}: pass standardize=True, or raise alpha",
                LinAlgWarning,
            )


class KernelFisherCV(Thresholded, KernelSearch, FisherModel):
    """A kernel Fisher discriminant with a built-in hyperparameter search.

    It chooses the kernel, gamma and the regularisation strength, and needs no arguments on a raw
    table. The choice is by exact leave-one-out cross-validation on the class indicators, so the
    winner's ``loo_hit_rates_`` are a selection score, and a little optimistic.

    Parameters
    ----------
    kernels : list of str or Kernel, optional
        By default the linear, quadratic, RBF and Laplacian kernels. "matern", "chi2",
        "additive_chi2", "cosine" and kernel objects can be tried too. One kernel may be given
        alone, and then be "precomputed" or a callable.
    gammas : array, optional
        Kernel coefficients to try. By default each kernel gets a grid about its default gamma.
        Unless these or `alphas` are given, poor widths are dropped early, on subsamples.
    alphas : array, optional
        Regularisation strengths to try, at almost no cost each. By default 13, scaled to the
        kernel.
    max_search_rows : int, default=3000
        A larger table is searched on a subsample of this size, and the best setting fitted to all.
    rank : int, optional
        In place of that, search and fit all rows by a Nystroem approximation with at most this many
        landmark rows.
    random_state : int, generator or None, default=0
        Seeds the subsample or the landmarks.
    standardize : bool, default=True
        Whether to scale each column to mean 0 and standard deviation 1. The model stores that step.
    degree : float, default=2
    coef0 : float, default=1
        Of the named kernels that have them.
    penalty : {"rkhs", "coef"}, default="rkhs"
        What `alpha` penalises: the squared norm in feature space, or the squared dual coefficients.
    priors : array or "uniform", optional
        Class priors, in the order of ``classes_``. By default their shares of the weight. "uniform"
        puts the threshold midway between two class means.
    n_components : int, optional
        How many projections `transform` gives. `predict` uses all: one fewer than the classes.
    class_weight : dict or "balanced", optional
        Multiplies each row's weight by its class's. "balanced" gives all classes the same total.

    Attributes
    ----------
    best_params_ : dict
        The best kernel and `alpha`, as arguments of the plain estimator. Give that this search's
        `standardize`, and its `fit_intercept` if it has one: their defaults differ.
    alpha_, gamma_, loo_error_ : float
        Its regularisation strength, its gamma (None if it has none) and its leave-one-out mean
        squared error.
    cv_results_ : dict of ndarray
        Every setting that was scored on all searched rows, ready for a data frame.
    dropped_results_ : dict of ndarray
        Those of the widths that were dropped early, with the ``n_rows`` that scored each. Scores
        compare only at equal ``n_rows``. `summary` prints the best of both.
    best_index_, n_search_rows_ : int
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
    KernelFisherDiscriminant : The model that it tunes.
    dmx.plot.kernel_search : Draws the scores.

    References
    ----------
    Mika et al. (1999), Fisher discriminant analysis with kernels.

    Rifkin and Lippert (2007), Notes on regularized least squares.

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

    def fit(self, X: Data, y: Data, sample_weight: Data = None, groups: Data = None) -> Self:
        """Search, then fit the best setting to all rows.

        Rows that share a label in `groups`, such as a customer's, are left out together.
        """
        training, codes = self._read(X, y, sample_weight)
        if not self._families():
            refuse("kernels", self.kernels, "None, or hold at least one kernel")
        options = {
            "penalty": choice("penalty", self.penalty, PENALTIES),
            **self._read_rule(),
            "rank": self._read_rank(training, self.rank),
            **self._read_grid(training, self._families(), groups),
            "may_drop_kernels": self.kernels is None,
        }
        used = slice(None) if training.weights is None else training.weights > 0
        weights = read_weights(sample_weight, len(codes))
        training.notes |= scored_rows(codes[used], None if weights is None else weights[used])
        return self._fit(_core.fit_kernel_fisher_cv, training, options, codes)

    def _oos_probabilities(self, record: Record) -> Floats:
        weights = record.arrays.get("score_class_weights", (1, 1))
        logits = record.arrays["loo_scores"] - np.log(weights[1] / weights[0])
        return np.asarray(expit(np.c_[-logits, logits]))

    def _families(self) -> list[object]:
        if self.kernels is None:
            return ["linear", "poly", "rbf", "laplacian"]
        several = isinstance(self.kernels, list | tuple | np.ndarray)
        return [*self.kernels] if several else [self.kernels]  # type: ignore[misc]

    def _is_precomputed(self) -> bool:
        return self._families() == ["precomputed"]
