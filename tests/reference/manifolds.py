"""Flats by their definitions, in plain NumPy, and tables with planted ones."""

import numpy as np


def fit_flat(rows, dimension):
    origin = rows.mean(axis=0)
    return origin, np.linalg.svd(rows - origin, full_matrices=False)[2][:dimension]


def distances(X, origin, basis):
    centred = X - origin
    return np.linalg.norm(centred - centred @ basis.T @ basis, axis=1)


def criterion(counts):
    """Return Kittler and Illingworth's J for a cut at each edge, or NaN where a side is empty."""
    middles, values = np.arange(len(counts)) + 0.5, np.full(len(counts) + 1, np.nan)
    for edge in range(1, len(counts)):
        sides = [np.repeat(middles[part], counts[part]) for part in np.s_[:edge, edge:]]
        if all(len(side) for side in sides):
            masses = np.array([len(side) for side in sides]) / counts.sum()
            deviations = np.sqrt([max(side.var(), 1 / 12) for side in sides])
            values[edge] = 1 + 2 * masses @ np.log(deviations) - 2 * masses @ np.log(masses)
    return values


def plant(random, columns, dimensions, sizes, outliers=0.0, noise=0.1):
    """Return shuffled rows and labels. `outliers` is the share of all rows that is uniform."""
    parts = []
    for dimension, size in zip(dimensions, sizes, strict=True):
        basis = np.linalg.qr(random.normal(size=(columns, dimension)))[0].T
        along = random.uniform(-10, 10, (size, dimension)) @ basis
        parts.append(random.uniform(-3, 3, columns) + along + random.normal(0, noise, along.shape))
    strays = round(sum(sizes) * outliers / (1 - outliers))
    X = np.vstack([*parts, random.uniform(-10, 10, (strays, columns))])
    y = np.repeat([*range(len(sizes)), -1], [*sizes, strays])
    order = random.permutation(len(X))
    return X[order], y[order]


def planted_problem(seed, outliers=0.0):
    """Return rows, labels and dimensions: 2 to 5 flats of unequal size, in 6 to 25 columns."""
    random = np.random.default_rng(seed)
    columns, count = random.integers(6, 26), random.integers(2, 6)
    dimensions, sizes = random.integers(1, 4, count), random.integers(300, 1501, count)
    return *plant(random, columns, dimensions, sizes, outliers), dimensions
