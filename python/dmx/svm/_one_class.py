"""Novelty detection with a support vector machine."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import OutlierMixin

from dmx import _core
from dmx._base.docs import documented
from dmx._base.record import Record
from dmx._types import Data, Floats, Labels
from dmx._validation.arguments import number
from dmx.kernels import KernelLike
from dmx.svm._base import SupportVectorModel


@documented
class OneClassSVM(OutlierMixin, SupportVectorModel):
    """A boundary around most of the rows. New rows outside it are novel.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of the rows lie outside, and at least this share are support vectors.
    $svm_kernel
    $svm_solver
    $warm_start
    $standardize

    Attributes
    ----------
    offset_ : ndarray of shape (1,)
        `decision_function` is `score_samples` less this.
    $svm_attributes

    Examples
    --------
    >>> from dmx import OneClassSVM
    >>> OneClassSVM(gamma=0.1).fit([[0], [1], [2], [3], [4]]).predict([[2], [9]])
    array([ 1, -1])
    """

    _record_kind = "kernel_detector"
    offset_: Floats

    def __init__(
        self,
        *,
        kernel: KernelLike = "rbf",
        degree: float = 3,
        gamma: float | Literal["scale", "auto"] | None = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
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
        self.nu = nu
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.standardize = standardize

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Fit to the rows of X. `y` is ignored."""
        training = self._read_training(X, sample_weight)
        options = {"nu": number("nu", self.nu), **self._read_soft_margin_options(training)}
        return self._fit(_core.fit_one_class_svm, training, options)

    def decision_function(self, X: Data) -> Floats:
        """Return a score for each row, which is negative outside the boundary."""
        return self._infer(_core.KernelDetector.decision_function, X)[:, 0]

    def score_samples(self, X: Data) -> Floats:
        """Return the scores without their threshold. Lower is more novel."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Data) -> Labels:
        """Return -1 for each novel row, and 1 for any other."""
        return self._infer(_core.KernelDetector.predict, X).astype(np.intp)

    def _attributes(self, record: Record) -> dict[str, Any]:
        attributes = super()._attributes(record)
        return attributes | {"offset_": -attributes["intercept_"]}
