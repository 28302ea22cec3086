"""Each dense kernel's share of the machine's peak rate, timed through a whole public call."""

import statistics
import subprocess
import warnings
from collections.abc import Callable
from functools import cache, partial

import numpy as np

import dmx
from bench import data
from bench.measure import Result, Workload, duration, seconds
from dmx.kernels import gram

# A call, and the operations of its dense kernel.
Work = tuple[Callable[[], object], float]


@cache
def peak() -> float:
    return float(subprocess.check_output([data.program("dmx-peak")]))


def normal(rows: int, cols: int) -> data.Array:
    return np.random.default_rng(0).normal(size=(rows, cols))


def product(kernel: str) -> Work:
    X = normal(6000, 1000)
    return partial(gram, X[:3000], X[3000:], kernel=kernel), 2 * 3000**2 * 1000


def symmetric_product(rows: int, cols: int) -> Work:
    return partial(dmx.stats.covariance, normal(rows, cols)), rows * cols * (cols + 1)


def narrow_gaussian() -> Work:
    X = normal(100_000, 16)
    model = dmx.KernelRidge(kernel="rbf").fit(X[:2000], X[:2000, 0])
    return partial(model.predict, X), 100_000 * 2000 * (2 * 16 + 2 + 24)


def factor() -> Work:
    X = normal(10_000, 8)
    return partial(dmx.KernelRidge(kernel="rbf").fit, X, X[:, 0]), 10_000**3 / 3


def reduction() -> Work:
    X = normal(2000, 8)
    search = dmx.KernelRidgeCV(gammas=[0.1, 0.2, 0.3, 0.4])
    return partial(search.fit, X, X[:, 0]), 4 * 8 / 3 * 2000**3


def qr() -> Work:
    X = normal(40_000, 250).repeat(2, axis=1)
    return partial(dmx.LinearRegression().fit, X, X[:, 0]), 3 * 40_000 * 500**2


def features() -> Work:
    X = normal(50_000, 10)
    model = dmx.KernelFisherDiscriminant(rank=1000)
    return partial(model.fit, X, X[:, 0] > 0), 3 * 50_000 * 1000**2


def nearest() -> Work:
    X = normal(200_000, 128).astype(np.float32)
    model = dmx.KMeans(512, init=X[:512]).fit(X[:512])
    return partial(model.predict, X), 2 * 200_000 * 128 * 512


def share(prepare: Callable[[], Work], single: bool = False) -> Result:
    most = peak() * (2 if single else 1)
    task, operations = prepare()
    with warnings.catch_warnings(action="ignore", category=dmx.linear_model.CollinearityWarning):
        elapsed = statistics.median(seconds(task) for _ in range(5))
    rate = operations / elapsed
    details = f"{rate / 1e9:.0f} of {most / 1e9:.0f} Gflop/s, in {duration(elapsed)}"
    return Result(rate / most, f"{rate / most:.0%}", details)


WORKLOADS = [
    Workload("Product, 3,000 x 1,000 x 3,000", partial(share, partial(product, "linear"))),
    Workload("Gaussian tiles of that size", partial(share, partial(product, "rbf"))),
    Workload("Gaussian tiles on 16 columns, summed", partial(share, narrow_gaussian)),
    Workload(
        "Symmetric product, 20,000 x 1,000",
        partial(share, partial(symmetric_product, 20_000, 1000)),
    ),
    Workload("Symmetric product, 1e6 x 50", partial(share, partial(symmetric_product, 10**6, 50))),
    Workload("LDLT in single precision, 10,000 rows", partial(share, factor, True)),
    Workload("Tridiagonal reduction and its Q, 2,000 rows", partial(share, reduction)),
    Workload("Products and then QR, 40,000 x 500", partial(share, qr)),
    Workload("Features at rank 1,000, 50,000 rows", partial(share, features)),
    Workload("Nearest of 512 centres, single precision", partial(share, nearest, True)),
]
