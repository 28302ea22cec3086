"""Kernel least squares: smooth regression, its self-tuning form, and interpolation."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.linalg import LinAlgWarning

from dmx import _core
from dmx._base.docs import documented
from dmx._base.kernel_model import KernelRegressor, Training, is_function
from dmx._base.record import Record
from dmx._base.search import KernelSearch
from dmx._base.solve import review_solve
from dmx._runtime.warn import warn
from dmx._types import Data, Floats, Options, RandomState
from dmx._validation.arguments import flag, numbers, refuse, seed
from dmx.kernels import KernelLike

__all__ = ["KernelInterpolator", "KernelRidge", "KernelRidgeCV"]


@documented
class KernelRidge(KernelRegressor):
    """Kernel ridge regression, with scikit-learn's arguments and defaults.

    It minimises ``sum(w * (y - f(x))**2) + alpha * |f|**2``.

    Parameters
    ----------
    alpha : float or array, default=1
        The ridge term, or one for each target. Larger is smoother.
    kernel : str, Kernel or callable, default="linear"
        "linear", "poly" or "polynomial", "rbf", "laplacian", "sigmoid", "cosine", "precomputed", a
        kernel from `dmx.kernels`, or a function of two *rows*, as in scikit-learn.
    gamma : float, optional
        Of a named kernel. By default 1 over the number of columns.
    degree : float, default=3
    coef0 : float, default=1
        Of the named kernels that have them.
    kernel_params : dict, optional
        Keyword arguments of a callable kernel.
    fit_intercept : bool, default=False
        Whether to add a constant that is not penalised.
    $standardize
    $rank
    $basis_state

    Attributes
    ----------
    $expansion_attributes

    Examples
    --------
    >>> from dmx import KernelRidge
    >>> model = KernelRidge(1e-3, kernel="rbf").fit([[0], [1], [2]], [0, 1, 4])
    >>> model.predict([[1], [2]]).round(2)
    array([1., 4.])
    """

    def __init__(
        self,
        alpha: Data = 1,
        *,
        kernel: KernelLike = "linear",
        gamma: float | None = None,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        fit_intercept: bool = False,
        standardize: bool = False,
        rank: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.rank = rank
        self.random_state = random_state

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to one target, or to a column for each of several."""
        training, targets = self._read(X, y, sample_weight)
        return self._fit(_core.fit_kernel_ridge, training, self._read_options(training), targets)

    def _read_options(self, training: Training) -> Options:
        alphas = numbers("alpha", self.alpha)
        if not isinstance(self.kernel_params, dict | None):
            refuse("kernel_params", self.kernel_params, "a dict or None")
        kernel: Any = self.kernel
        if is_function(kernel):
            kernel = partial(_between_rows, kernel, dict(self.kernel_params or {}))
        gamma = 1 / training.table.shape[1] if self.gamma is None else self.gamma
        return {
            "alpha": alphas[0],
            "target_alphas": alphas if len(alphas) > 1 else [],
            "fit_intercept": flag("fit_intercept", self.fit_intercept),
            "rank": self._read_rank(training, self.rank),
            "seed": seed(self.random_state),
            "kernel": self._read_kernel(training, kernel, gamma),
        }

    def _review(self, record: Record) -> None:
        review_solve(record)


def _between_rows(
    function: Callable[..., float], parameters: dict[str, Any], X: Data, Y: Data
) -> Floats:
    """Make a kernel of two rows one of two tables. Pickles refer to this name."""
    return np.array([[function(x, y, **parameters) for y in Y] for x in X], dtype=np.float64)


@documented
class KernelRidgeCV(KernelSearch, KernelRegressor):
    """Kernel ridge regression that chooses its width and ridge term by exact leave-one-out.

    Parameters
    ----------
    kernel : str, Kernel or callable, default="rbf"
        As in `KernelInterpolator`. A kernel with a gamma of its own is tried at that alone.
    $grid
    degree : float, default=3
    coef0 : float, default=1
        Of the named kernels that have them.
    $fit_intercept

    Attributes
    ----------
    $search_attributes
    loo_residuals_ : ndarray shaped like y
        Each target less its prediction by a fit without its row. NaN for rows not searched.
    $expansion_attributes

    Examples
    --------
    >>> import numpy as np
    >>> from dmx import KernelRidgeCV
    >>> x = np.linspace(0, 6, 50)[:, None]
    >>> KernelRidgeCV().fit(x, np.sin(x[:, 0])).predict([[np.pi / 2]]).round(2)
    array([1.])
    """

    def __init__(
        self,
        *,
        kernel: KernelLike = "rbf",
        gammas: Data = None,
        alphas: Data = None,
        max_search_rows: int = 3000,
        random_state: RandomState = 0,
        standardize: bool = True,
        degree: float = 3,
        coef0: float = 1,
        fit_intercept: bool = True,
        rank: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.gammas = gammas
        self.alphas = alphas
        self.max_search_rows = max_search_rows
        self.random_state = random_state
        self.standardize = standardize
        self.degree = degree
        self.coef0 = coef0
        self.fit_intercept = fit_intercept
        self.rank = rank

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Search, then fit the best setting to all rows. Several targets share one setting."""
        training, targets = self._read(X, y, sample_weight)
        options = {
            "fit_intercept": flag("fit_intercept", self.fit_intercept),
            "rank": self._read_rank(training, self.rank),
            **self._read_grid(training, [self.kernel]),
        }
        return self._fit(_core.fit_kernel_ridge_cv, training, options, targets)

    def _review(self, record: Record) -> None:
        super()._review(record)
        review_solve(record)

    def _attributes(self, record: Record) -> dict[str, Any]:
        residuals = record.arrays["loo_residuals"]
        shaped = residuals[:, 0] if record.arrays["target_dimensions"] == 1 else residuals
        return super()._attributes(record) | {"loo_residuals_": shaped}


@documented
class KernelInterpolator(KernelRegressor):
    """The smoothest function that passes through the targets. Duplicate rows take their mean.

    It reproduces the targets to 1e-8 of the largest, or warns with its miss.

    Parameters
    ----------
    $kernel
    $fit_intercept
    $standardize

    Attributes
    ----------
    residual_ : float
        The largest miss of a target, over the largest target.
    $expansion_attributes

    Examples
    --------
    >>> from dmx import KernelInterpolator
    >>> KernelInterpolator().fit([[0], [1], [1], [3]], [5, 1, 3, 7]).predict([[0], [1]]).round(6)
    array([5., 2.])
    """

    def __init__(
        self,
        *,
        kernel: KernelLike = "rbf",
        gamma: float | None = None,
        degree: float = 3,
        coef0: float = 1,
        fit_intercept: bool = True,
        standardize: bool = False,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.fit_intercept = fit_intercept
        self.standardize = standardize

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to one target or several. Weights drop rows, and weigh the targets of duplicates."""
        training, targets = self._read(X, y, sample_weight)
        options = {
            "fit_intercept": flag("fit_intercept", self.fit_intercept),
            "kernel": self._read_kernel(training, self.kernel, self.gamma),
        }
        return self._fit(_core.fit_kernel_interpolator, training, options, targets)

    def _review(self, record: Record) -> None:
        if (miss := float(record.arrays["residual"])) > 1e-8:
            warn(
                f"the interpolant misses its targets by {miss:.2g} of the largest, because the "
                "kernel cannot tell the rows apart: raise gamma, use kernel='laplacian', or "
                "smooth with KernelRidgeCV",
                LinAlgWarning,
            )

    def _attributes(self, record: Record) -> dict[str, Any]:
        return super()._attributes(record) | {"residual_": float(record.arrays["residual"])}
