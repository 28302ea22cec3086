"""The Gaussian processes of a learned kernel, as their equations have them."""

import numpy as np
from scipy.stats import norm


def covariance(A, B, shape, codes, weights):
    """One more than the kernel. Points are rows, whose first features are categories."""
    differences = A[:, None] - B[None]
    parts = differences**2 if shape == 1 else np.abs(differences)
    parts[..., :codes] = differences[..., :codes] != 0
    distances = parts @ weights
    t = np.sqrt(3 * distances)
    return 1 + ((1 + t) * np.exp(-t) if shape == 1 else np.exp(-distances))


def partially_independent(K, K_landmarks, K_cross, leaf_of_row, leaf_of_column):
    """Exact within a leaf, and Nystroem's approximation between leaves."""
    left, right = K_cross
    between = left @ np.linalg.solve(K_landmarks, right.T)
    return np.where(leaf_of_row[:, None] == leaf_of_column, K, between)


def ridge(K, z, noise):
    """Return the coefficients, and each row's leave-one-out mean and variance."""
    inverse = np.linalg.inv(K + np.diag(np.broadcast_to(noise, len(K))))
    coefficients = inverse @ z
    return coefficients, z - coefficients / np.diag(inverse), 1 / np.diag(inverse) - noise


def probit(K, signs, sweeps=60):
    """The same for classes, at the fixed point of expectation propagation."""
    mean, variance = np.zeros(len(K)), np.diag(K)
    precision, shift = np.zeros(len(K)), np.zeros(len(K))
    for _ in range(sweeps):
        z = signs * mean / np.sqrt(1 + variance)
        ratio = np.exp(norm.logpdf(z) - norm.logcdf(z))
        tilted_mean = mean + signs * variance * ratio / np.sqrt(1 + variance)
        tilted_variance = variance - variance**2 * ratio * (z + ratio) / (1 + variance)
        precision += (np.maximum(1 / tilted_variance - 1 / variance, 1e-9) - precision) / 2
        shift += (tilted_mean / tilted_variance - mean / variance - shift) / 2
        coefficients, mean, variance = ridge(K, shift / precision, 1 / precision)
    return coefficients, mean, variance


def negative_log_likelihood(K, z, alpha):
    """With the amplitude at its best."""
    C = K + alpha * np.eye(len(K))
    return (len(K) * np.log(z @ np.linalg.solve(C, z)) + np.linalg.slogdet(C)[1]) / 2
