"""The three families of curves."""

from typing import Literal, Self

from dmx import _core
from dmx._types import Data
from dmx._validation.arguments import choice, flag, integer
from dmx.curves._curve import Curve

_LOSSES = ("log", "squared")


class PolynomialFit(Curve):
    """Polynomial regression in one variable, by least squares.

    Parameters
    ----------
    degree : int, default=2
        At most 100, and under the number of distinct x.
    fit_intercept : bool, default=True
        Without it the curve passes through (0, 0).

    Attributes
    ----------
    coef_ : ndarray
        From the constant up. Far from 0 these cancel each other, so use `predict` for values.
    x_range_ : tuple
        The least and the greatest x of the fit.
    n_features_in_ : int
    feature_names_in_ : ndarray
        If x was a frame.

    See Also
    --------
    ExponentialFit, PowerFit : Other curves.
    numpy.polynomial.Polynomial.fit : The same fit in NumPy.

    References
    ----------
    Bjorck (1996), Numerical Methods for Least Squares Problems.

    Examples
    --------
    >>> from dmx import PolynomialFit
    >>> print(PolynomialFit(2).fit([2018, 2019, 2021, 2022], [9, 5.5, 1.5, 1]))
    y = 3 - 2 (x - 2020) + 0.5 (x - 2020)^2
    """

    def __init__(self, degree: int = 2, *, fit_intercept: bool = True) -> None:
        self.degree = degree
        self.fit_intercept = fit_intercept

    def fit(self, x: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to the points (x, y)."""
        options = {
            "degree": integer("degree", self.degree),
            "fit_intercept": flag("fit_intercept", self.fit_intercept),
        }
        return self._fit(_core.fit_polynomial, (x, y, sample_weight), options)


class ExponentialFit(Curve):
    """Exponential regression: the curve y = B exp(A x).

    Parameters
    ----------
    loss : {"log", "squared"}, default="log"
        "log" fits a line to log y, which suits errors in proportion to y, and needs positive y.
        "squared" is the least squares of y itself. It needs no starting guess.

    Attributes
    ----------
    coef_ : ndarray
        (B, A). If x is far from 0, B may round to 0 or infinity, which `predict` does not mind.
    x_range_ : tuple
        The least and the greatest x of the fit.
    n_features_in_ : int
    feature_names_in_ : ndarray
        If x was a frame.

    See Also
    --------
    PolynomialFit, PowerFit : Other curves.
    scipy.optimize.curve_fit : Any curve, from an initial guess.

    References
    ----------
    Golub and Pereyra (1973), The differentiation of pseudo-inverses and nonlinear least squares
    problems whose variables separate.

    Examples
    --------
    >>> from dmx import ExponentialFit
    >>> print(ExponentialFit().fit([0, 1, 2], [5, 10, 20]))
    y = 5 exp(0.693147 x)
    """

    def __init__(self, loss: Literal["log", "squared"] = "log") -> None:
        self.loss = loss

    def fit(self, x: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to the points (x, y)."""
        loss = choice("loss", self.loss, _LOSSES)
        return self._fit(_core.fit_exponential, (x, y, sample_weight), {"loss": loss})


class PowerFit(Curve):
    """Power-law regression: the curve y = B x^A, for positive x.

    Parameters
    ----------
    loss : {"log", "squared"}, default="log"
        "log" fits a line to log y, which suits errors in proportion to y, and needs positive y.
        "squared" is the least squares of y itself. It needs no starting guess.

    Attributes
    ----------
    coef_ : ndarray
        (B, A).
    x_range_ : tuple
        The least and the greatest x of the fit.
    n_features_in_ : int
    feature_names_in_ : ndarray
        If x was a frame.

    See Also
    --------
    ExponentialFit, PolynomialFit : Other curves.
    scipy.optimize.curve_fit : Any curve, from an initial guess.

    References
    ----------
    Golub and Pereyra (1973), The differentiation of pseudo-inverses and nonlinear least squares
    problems whose variables separate.

    Examples
    --------
    >>> from dmx import PowerFit
    >>> print(PowerFit(loss="squared").fit([1, 4, 9], [3, 24, 81]))
    y = 3 x^1.5
    """

    def __init__(self, loss: Literal["log", "squared"] = "log") -> None:
        self.loss = loss

    def fit(self, x: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to the points (x, y)."""
        loss = choice("loss", self.loss, _LOSSES)
        return self._fit(_core.fit_power, (x, y, sample_weight), {"loss": loss})
