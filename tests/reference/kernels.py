import numpy as np


def gram(X, Y, kernel, gamma=1.0, degree=3, coef0=1.0):
    X, Y = np.asarray(X, dtype=float), np.asarray(Y, dtype=float)
    if kernel in ("rbf", "laplacian"):
        power = 2 if kernel == "rbf" else 1
        return np.exp(-gamma * np.array([(np.abs(x - Y) ** power).sum(axis=1) for x in X]))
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
