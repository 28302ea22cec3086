"""The least-squares discriminator."""

from typing import Self

from dmx import _core
from dmx._base.docs import documented
from dmx._base.kernel_model import KernelClassifier
from dmx._base.record import Record
from dmx._base.solve import review_solve
from dmx._types import ClassWeight, Data, RandomState
from dmx._validation.arguments import flag, number, seed
from dmx.kernels import KernelLike


@documented
class LeastSquaresDiscriminator(KernelClassifier):
    """The least-squares SVM: kernel ridge on targets of 1 for a class and -1 for the rest.

    Parameters
    ----------
    $alpha
    $kernel
    $fit_intercept
    $class_weight
    $standardize
    $rank
    $basis_state

    Attributes
    ----------
    classes_ : ndarray
    $expansion_attributes

    Examples
    --------
    >>> from dmx import LeastSquaresDiscriminator
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
    >>> LeastSquaresDiscriminator(kernel="poly", degree=2, alpha=1e-3).fit(X, y).score(X, y)
    1.0
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        kernel: KernelLike = "rbf",
        gamma: float | None = None,
        degree: float = 3,
        coef0: float = 1,
        fit_intercept: bool = True,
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
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.standardize = standardize
        self.rank = rank
        self.random_state = random_state

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to two classes or more."""
        training, codes = self._read(X, y, sample_weight)
        options = {
            "alpha": number("alpha", self.alpha),
            "fit_intercept": flag("fit_intercept", self.fit_intercept),
            "rank": self._read_rank(training, self.rank),
            "seed": seed(self.random_state),
            "kernel": self._read_kernel(training, self.kernel, self.gamma),
        }
        return self._fit(_core.fit_least_squares_discriminator, training, options, codes)

    def _review(self, record: Record) -> None:
        review_solve(record)
