import numpy as np


def solve(K, y, alpha, weights=None, intercept=True):
    """Return the coefficients and the offset, from the bordered system."""
    n = len(K)
    system = np.ones((n + 1, n + 1))
    system[:n, :n] = K + np.diag(alpha / (np.ones(n) if weights is None else weights))
    system[n, n] = 0
    if not intercept:
        return np.linalg.solve(system[:n, :n], y), 0.0
    solution = np.linalg.solve(system, np.concatenate([y, np.zeros_like(y[:1])]))
    return solution[:n], solution[n]


def loo_residuals(K, y, alpha, weights=None, intercept=True):
    """Refit without each row in turn."""
    weights = np.ones(len(K)) if weights is None else weights
    residuals = np.empty(y.shape)
    for i in range(len(K)):
        rest = np.arange(len(K)) != i
        coefficients, offset = solve(K[rest][:, rest], y[rest], alpha, weights[rest], intercept)
        residuals[i] = y[i] - K[i, rest] @ coefficients - offset
    return residuals
