"""Nystrom's features of the Gaussian kernel, and weighted ridge on them."""

import numpy as np
from scipy.spatial.distance import cdist

from reference.kernels import gram


def features(X, basis, gamma):
    values, vectors = np.linalg.eigh(gram(basis, basis, "rbf", gamma))
    kept = values > 1e-14 * values[-1]
    mixing = vectors[:, kept] / np.sqrt(values[kept])
    return np.exp(-gamma * cdist(X, basis, "sqeuclidean")) @ mixing


def ridge(F, y, weights, alpha, intercept):
    """Return the fitted function of features."""
    centre, level = (np.average(each, 0, weights) * intercept for each in (F, y))
    weighted = (F - centre).T * weights
    u = np.linalg.solve(
        weighted @ (F - centre) + alpha * np.eye(F.shape[1]), weighted @ (y - level)
    )
    return lambda rows: (rows - centre) @ u + level
