"""Gram matrices."""

import numpy as np
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel

from bench import data
from bench.measure import Race, Workload
from dmx.kernels import Matern, gram


def gaussian_gram(X: data.Array) -> Race:
    return Race(
        lambda: gram(X),
        {"scikit-learn": lambda: rbf_kernel(X)},
        lambda ours, theirs: np.testing.assert_allclose(ours[::7], theirs[::7], atol=1e-12),
    )


def matern_gram(X: data.Array, nu: float) -> Race:
    """Race the Gaussian's Gram matrix, and check against scikit-learn's Matern."""
    expected = gp.Matern(np.sqrt(X.shape[1]), nu=nu)(X[::97], X)
    return Race(
        lambda: gram(X, kernel=Matern(nu)),
        {"dmx's Gaussian": lambda: gram(X)},
        lambda ours, _: np.testing.assert_allclose(ours[::97], expected, atol=1e-12),
    )


def ard_gram(X: data.Array) -> Race:
    gammas = np.linspace(0.1, 2, X.shape[1]) / X.shape[1]
    expected = rbf_kernel(X[::97] * np.sqrt(gammas), X * np.sqrt(gammas), gamma=1)
    return Race(
        lambda: gram(X, gamma=gammas),
        {"one gamma": lambda: gram(X)},
        lambda ours, _: np.testing.assert_allclose(ours[::97], expected, atol=1e-12),
    )


def chi2_gram(X: data.Array) -> Race:
    X = np.abs(X) / np.abs(X).sum(axis=1, keepdims=True)
    return Race(
        lambda: gram(X, kernel="chi2"),
        {"scikit-learn": lambda: chi2_kernel(X)},
        lambda ours, theirs: np.testing.assert_allclose(ours[::7], theirs[::7], atol=1e-12),
    )


def letter() -> data.Array:
    return data.prepared("classification/letter", 10_000)[0]


WORKLOADS = [
    Workload(
        "Gaussian Gram matrix, letter, 10,000 x 16",
        lambda: gaussian_gram(letter()),
        floor=2.2,
        goal=4,
    ),
    Workload(
        "Gaussian Gram matrix, Fashion-MNIST, 8,000 x 784",
        lambda: gaussian_gram(data.fashion(8000)[0]),
        floor=1.2,
        goal=1.5,
    ),
    *(
        Workload(
            f"Matern {nu} over the Gaussian, {name}",
            lambda nu=nu, table=table: matern_gram(table(), nu),
            floor=0.5,
        )
        for name, table in [("letter", letter), ("Fashion-MNIST", lambda: data.fashion(8000)[0])]
        for nu in (0.5, 1.5, 2.5)
    ),
    Workload("A gamma a column over one gamma, letter", lambda: ard_gram(letter())),
    Workload("Chi-squared Gram matrix, letter", lambda: chi2_gram(letter())),
]
