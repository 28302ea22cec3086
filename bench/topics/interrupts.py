"""How long Ctrl-C takes to end a long fit."""

import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import dmx
from bench.measure import Result, Workload, duration

FITS = [
    (dmx.KernelRidge(kernel="rbf"), 16_000),
    (dmx.KernelRidge(0, kernel="sigmoid"), 10_000),
    (dmx.KernelFisherDiscriminant(penalty="coef"), 10_000),
    (dmx.KernelRidgeCV(), 3000),
    (dmx.KernelInterpolator(kernel="laplacian"), 16_000),
    (dmx.LeastSquaresDiscriminator(), 16_000),
    (dmx.KernelFisherCV(), 3000),
    (dmx.SparseKernelFisher(1000), 100_000),
    (dmx.KernelRidge(kernel="rbf", rank=2000), 1_000_000),
    (dmx.KernelFisherDiscriminant(rank=2000), 1_000_000),
    (dmx.KernelRidgeCV(rank=500), 1_000_000),
    (dmx.KernelKMeans(rank=500), 1_000_000),
    (dmx.SVC(), 200_000),
    (dmx.SVC(kernel="linear", C=1e4), 1_000_000),
    (dmx.SVR(), 200_000),
    (dmx.OneClassSVM(), 200_000),
    (dmx.MaxMarginClassifier(kernel="poly"), 10_000),
    (dmx.KMeans(1000), 1_000_000),
    (dmx.KernelKMeans(), 20_000),
    (dmx.AgglomerativeClustering(), 300_000),
    (dmx.AgglomerativeClustering(linkage="single"), 300_000),
    (dmx.AgglomerativeClustering(linkage="average"), 30_000),
    (dmx.DivisiveClustering(), 50_000),
    (dmx.DivisiveClustering(method="bisecting"), 1_000_000),
    (dmx.LinearManifoldClustering(min_cluster_fraction=0.001), 3_000_000),
    (dmx.LinearManifoldClustering(24), 1_000_000),
    (dmx.MeanClassifier(), 3_000_000),
    (dmx.ZScoreDetector(robust=True), 3_000_000),
]
CALLS: list[tuple[str, Callable[[Any, Any], object], int]] = [
    ("describe", lambda X, _: dmx.stats.describe(X.ravel()), 3_000_000),
    ("percentile", lambda X, _: dmx.stats.percentile(X.ravel(), range(101)), 3_000_000),
    ("covariance", lambda X, _: dmx.stats.covariance(X.reshape(-1, 5000)), 3_000_000),
    ("sample_means", lambda X, _: dmx.stats.sample_means(X, 10**9), 1000),
    (
        "least squares",
        lambda X, y: dmx.LinearRegression().fit(X.reshape(-1, 4000), y[::200]),
        3_000_000,
    ),
    (
        "collinear least squares",
        lambda X, y: dmx.Ridge(1e-9).fit(X.reshape(-1, 1000).repeat(2, 1), y[::50]),
        300_000,
    ),
    ("RidgeCV", lambda X, y: dmx.RidgeCV().fit(X.reshape(-1, 3000), y[::150]), 1_500_000),
    ("graded ridge", lambda X, y: dmx.Ridge().fit(X.reshape(1000, -1) ** 21, y[:1000]), 100_000),
    (
        "FisherDiscriminant",
        lambda X, y: dmx.FisherDiscriminant("auto").fit(X.reshape(-1, 4000), y[::200]),
        3_000_000,
    ),
    ("PolynomialFit", lambda X, y: dmx.PolynomialFit(20).fit(X[:, 0], y), 3_000_000),
    (
        "ExponentialFit",
        lambda X, _: dmx.ExponentialFit("squared").fit(X[:, :5].ravel(), X[:, 5:10].ravel() + 5),
        2_000_000,
    ),
    ("PowerFit", lambda X, y: dmx.PowerFit("squared").fit(np.abs(X[:, 0]), y + 1), 3_000_000),
    (
        "rolling_zscore",
        lambda X, _: dmx.novelty.rolling_zscore(X.ravel(), 10**6, robust=True),
        3_000_000,
    ),
]


def longest_wait(task: Callable[[Any, Any], object], rows: int) -> Result:
    random = np.random.default_rng(0)
    X, y = random.normal(size=(rows, 20)), random.integers(2, size=rows)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    waits = []
    for delay in (0.1, 0.3, 0.7, 1.3, 2.1):
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
        due = time.perf_counter() + delay
        try:
            while True:
                task(X, y)
        except KeyboardInterrupt:
            waits.append(time.perf_counter() - due)
    return Result(max(waits), duration(max(waits)), f"the longest of {len(waits)}, {rows} rows")


WORKLOADS = [
    Workload(f"Ctrl-C, {name}", partial(longest_wait, task, rows), 0.5, lower_is_better=True)
    for name, task, rows in [*((model, model.fit, rows) for model, rows in FITS), *CALLS]
]
