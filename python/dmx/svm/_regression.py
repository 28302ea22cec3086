"""Support vector regression."""

from typing import Literal, Self

from sklearn.base import RegressorMixin
from sklearn.utils.validation import column_or_1d

from dmx import _core
from dmx._base.docs import documented
from dmx._types import Data, Floats
from dmx._validation.arguments import number
from dmx._validation.input import read_floats, require_target
from dmx.kernels import KernelLike
from dmx.svm._base import SupportVectorModel


@documented
class SVR(RegressorMixin, SupportVectorModel):
    """Regression that ignores small errors, and pays for large ones in proportion.

    Parameters
    ----------
    C : float, default=1.0
        The price of a unit of error beyond `epsilon`. Smaller is smoother.
    epsilon : float, default=0.1
        Errors up to this cost nothing. Larger gives fewer support vectors.
    $svm_kernel
    $svm_solver
    $warm_start
    $standardize

    Attributes
    ----------
    $svm_attributes

    Examples
    --------
    >>> from dmx import SVR
    >>> SVR(kernel="linear", C=10, epsilon=0.5).fit([[0], [1], [2]], [0, 2, 4]).coef_.round(3)
    array([[1.5]])
    """

    _record_kind = "kernel_regressor"

    def __init__(
        self,
        *,
        kernel: KernelLike = "rbf",
        degree: float = 3,
        gamma: float | Literal["scale", "auto"] | None = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        warm_start: bool = False,
        standardize: bool = False,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.standardize = standardize

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to one target. A row's weight multiplies its C."""
        require_target(y, type(self).__name__)
        training = self._read_training(X, sample_weight)
        targets = read_floats("y", y, dimensions=(1, 2))
        if targets.ndim == 2:
            targets = column_or_1d(targets, warn=True)
        options = {
            "C": number("C", self.C),
            "epsilon": number("epsilon", self.epsilon),
            **self._read_soft_margin_options(training),
        }
        return self._fit(_core.fit_svr, training, options, targets)

    def predict(self, X: Data) -> Floats:
        """Return the model's value for each row."""
        return self._infer(_core.KernelRegressor.predict, X)[:, 0]
