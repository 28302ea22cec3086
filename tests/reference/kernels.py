import numpy as np


def distances(X, Y, kernel, gamma):
    def parts(x):
        if kernel == "laplacian":
            return np.abs(x - Y)
        if kernel in ("chi2", "additive_chi2"):
            return (x - Y) ** 2 / np.where(x + Y > 0, x + Y, 1)
        return (x - Y) ** 2

    return np.array([(gamma * parts(x)).sum(axis=1) for x in X])


def gram(X, Y, kernel, gamma=1.0, degree=3, coef0=1.0, nu=1.5):
    X, Y = np.asarray(X, dtype=float), np.asarray(Y, dtype=float)
    if kernel in ("rbf", "laplacian", "chi2"):
        return np.exp(-distances(X, Y, kernel, gamma))
    if kernel == "additive_chi2":
        return -distances(X, Y, kernel, 1)
    if kernel == "matern":
        t = np.sqrt(2 * nu * distances(X, Y, kernel, gamma))
        return {0.5: 1, 1.5: 1 + t, 2.5: 1 + t + t**2 / 3}[nu] * np.exp(-t)
    products = X @ Y.T
    if kernel == "cosine":
        lengths = np.outer(np.linalg.norm(X, axis=1), np.linalg.norm(Y, axis=1))
        return products / np.where(lengths > 0, lengths, 1)
    if kernel == "linear":
        return products
    affine = gamma * products + coef0
    return np.tanh(affine) if kernel == "sigmoid" else affine**degree


def default_gamma(X, kernel, weights=None):
    power = 1 if kernel == "laplacian" else 2
    deviations = np.abs(X - np.average(X, axis=0, weights=weights)) ** power
    return 1 / np.average(deviations, axis=0, weights=weights).sum()
