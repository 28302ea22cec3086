"""Gram matrices."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from bench import data
from bench.measure import Race, Workload
from dmx.kernels import gram


def gaussian_gram(X: data.Array) -> Race:
    return Race(
        lambda: gram(X),
        {"scikit-learn": lambda: rbf_kernel(X)},
        lambda ours, theirs: np.testing.assert_allclose(ours[::7], theirs[::7], atol=1e-12),
    )


WORKLOADS = [
    Workload(
        "Gaussian Gram matrix, letter, 10,000 x 16",
        lambda: gaussian_gram(data.prepared("classification/letter", 10_000)[0]),
        floor=2.2,
        goal=4,
    ),
    Workload(
        "Gaussian Gram matrix, Fashion-MNIST, 8,000 x 784",
        lambda: gaussian_gram(data.fashion(8000)[0]),
        floor=1.2,
        goal=1.5,
    ),
]
