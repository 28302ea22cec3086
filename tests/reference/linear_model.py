"""Least squares by the textbook: in floats, and in exact rational arithmetic."""

from fractions import Fraction

import numpy as np
from scipy import stats


def ridge(X, y, alpha=0.0, weights=None, intercept=True):
    """The coefficients of least norm, and the intercept."""
    weights = np.ones(len(X)) if weights is None else weights
    middle, level = (intercept * np.average(v, axis=0, weights=weights) for v in (X, y))
    A = np.r_[np.sqrt(weights)[:, None] * (X - middle), np.sqrt(alpha) * np.eye(X.shape[1])]
    b = (np.sqrt(weights) * (y - level).T).T
    coefficients = np.linalg.pinv(A, 1e-11)[:, : len(X)] @ b
    return coefficients.T, level - middle @ coefficients


def exact_ridge(X, y, alpha=0, weights=None, intercept=True):
    """The intercept, if there is one, and then the coefficients, each rounded once."""
    exact = np.vectorize(Fraction, otypes=[object])
    A = exact(np.c_[np.ones((len(X), int(intercept)), int), X])
    weighted = A.T * exact(np.ones(len(X)) if weights is None else weights)
    system = np.c_[weighted @ A, weighted @ exact(y)]
    for j in range(int(intercept), len(system)):
        system[j, j] += Fraction(alpha)
    for j in range(len(system)):
        system[j] /= system[j, j]
        others = np.arange(len(system)) != j
        system[others] -= np.outer(system[others, j], system[j])
    return system[:, -1].astype(float)


def left_out(X, y, alpha, weights=None, intercept=True):
    """The residual of each row from a fit to the others."""
    residuals = []
    for row in range(len(X)):
        rest = np.arange(len(X)) != row
        some = None if weights is None else weights[rest]
        coefficients, offset = ridge(X[rest], y[rest], alpha, some, intercept)
        residuals.append(y[row] - coefficients @ X[row] - offset)
    return np.array(residuals)


def uncertainty(A, residuals, new, level=0.95, penalties=0.0):
    """The standard errors for a design A, and the half widths of the intervals at new rows."""
    inverse = np.linalg.inv(A.T @ A + penalties * np.eye(A.shape[1]))
    freedom = len(A) - np.trace(inverse @ A.T @ A)
    variance = residuals @ residuals / freedom
    spreads = np.sqrt(variance * (1 + ((new @ inverse) * new).sum(axis=1)))
    return np.sqrt(variance * inverse.diagonal()), stats.t.ppf((1 + level) / 2, freedom) * spreads
