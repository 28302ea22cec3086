"""The optimality conditions of each binary SVM, and a slow solver, from a plain kernel matrix."""

from itertools import combinations

import numpy as np


def violation(K, beta, targets, lower, upper, epsilon=0.0):
    """The best gain from raising one multiplier and lowering another, per unit of step."""
    residuals = targets - K @ beta
    rises = (residuals - np.where(beta < 0, -epsilon, epsilon))[beta < upper]
    falls = (residuals - np.where(beta > 0, epsilon, -epsilon))[beta > lower]
    return max(rises.max(initial=-np.inf) - falls.min(initial=np.inf), 0)


def objective(K, beta, targets, epsilon=0.0):
    return beta @ K @ beta / 2 - targets @ beta + epsilon * np.abs(beta).sum()


def dense(values):
    return values.toarray() if hasattr(values, "toarray") else values


def multipliers(model, rows):
    """One for each training row, of a model with one binary SVM."""
    beta = np.zeros(rows)
    beta[model.support_] = dense(model.dual_coef_)[0]
    return beta


def binary_svms(model, y):
    """Yield the rows, multipliers and targets of each pair of classes."""
    classes = model.classes_
    coefficients = np.zeros((len(classes) - 1, len(y)))
    coefficients[:, model.support_] = dense(model.dual_coef_)
    for first, second in combinations(range(len(classes)), 2):
        rows = np.flatnonzero(np.isin(y, classes[[first, second]]))
        is_first = y[rows] == classes[first]
        beta = np.where(is_first, coefficients[second - 1, rows], coefficients[first, rows])
        yield rows, beta, np.where(is_first != (len(classes) == 2), 1.0, -1.0)


def classify(K, targets, C, steps=20_000):
    """Multipliers for two classes, by steps on the worst pair."""
    lower, upper = np.minimum(C * targets, 0), np.maximum(C * targets, 0)
    beta = np.zeros(len(K))
    for _ in range(steps):
        residuals = targets - K @ beta
        i = np.where(beta < upper, residuals, -np.inf).argmax()
        j = np.where(beta > lower, residuals, np.inf).argmin()
        if (gain := residuals[i] - residuals[j]) < 1e-10:
            break
        step = min(gain / (K[i, i] + K[j, j] - 2 * K[i, j]), upper[i] - beta[i], beta[j] - lower[j])
        beta[[i, j]] += step, -step
    return beta


def couple(pair_chances, classes):
    """Minimise the sum of (r_ji p_i - r_ij p_j)^2 over the pairs, for p that sums to 1."""
    rows = np.zeros((len(pair_chances), classes))
    for row, (i, j), r in zip(rows, combinations(range(classes), 2), pair_chances, strict=True):
        row[[i, j]] = 1 - r, -r
    system = np.block([[rows.T @ rows, np.ones((classes, 1))], [np.ones(classes), 0]])
    return np.linalg.solve(system, np.eye(classes + 1)[-1])[:-1]
