"""k-means, against scikit-learn, oneDAL and faiss."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import cluster
from sklearn.datasets import make_blobs

import dmx
from bench import data
from bench.measure import Race, Result, Workload, duration, peak_bytes, seconds

Load = Callable[[], data.Array]
STEPS = 50
SMALL = ("a2", "a3", "s3", "d31", "unbalance")


def blobs() -> data.Array:
    return data.standardized(make_blobs(1_000_000, 8, centers=64, random_state=0)[0])


def clumps() -> data.Array:
    """Four dense clumps. One row in 200 is thrown far out."""
    random = np.random.default_rng(0)
    X = random.normal(size=(4, 10))[random.integers(4, size=100_000)]
    X += 0.1 * random.normal(size=X.shape)
    X[::200] += 10 * random.standard_t(2, size=X[::200].shape)
    return X


def magic() -> data.Array:
    return data.prepared("classification/magic")[0]


def letter() -> data.Array:
    return data.prepared("classification/letter")[0]


def fashion() -> data.Array:
    return data.fashion(60_000)[0]


def inertia(X: data.Array, centres: data.Array) -> float:
    """Measure any library's centres in one way, and in double precision."""
    centres = centres.astype(float)
    total = 0.0
    for rows in np.array_split(X, len(X) // 5000 + 1):
        nearest = ((centres**2).sum(axis=1) - 2 * rows @ centres.T).argmin(axis=1)
        total += ((rows - centres[nearest]) ** 2).sum()
    return total


def lloyd(load: Load, count: int, dtype: type = np.float32) -> Race:
    X: data.Array = load().astype(dtype)
    start = X[np.random.default_rng(0).choice(len(X), count, replace=False)]

    def fit(estimator: Any) -> data.Array:
        with warnings.catch_warnings(action="ignore"):  # Of stopping at max_iter.
            model = estimator(count, init=start, n_init=1, max_iter=STEPS, tol=0)
            return model.fit(X).cluster_centers_

    def fit_faiss(faiss: Any) -> data.Array:
        model = faiss.Kmeans(X.shape[1], count, niter=STEPS, max_points_per_centroid=len(X))
        model.train(X, init_centroids=start)
        return model.centroids

    def check(ours: data.Array, theirs: data.Array) -> None:
        # The peers' single precision sends a few rows elsewhere, and the paths drift apart.
        np.testing.assert_allclose(inertia(X, ours), inertia(X, theirs), rtol=2e-3)

    peers = {
        "scikit-learn": partial(fit, cluster.KMeans),
        "oneDAL": partial(fit, data.peer("sklearnex.cluster").KMeans),
    }
    if dtype is np.float32:
        peers["faiss"] = partial(fit_faiss, data.peer("faiss"))
    return Race(partial(fit, dmx.KMeans), peers, check)


def defaults(load: Load, count: int) -> Result:
    """Compare the median times over five seeds. Each of dmx's fits must have a good inertia."""
    X = load().astype(np.float32)
    libraries = {"dmx": dmx, "scikit-learn": cluster, "oneDAL": data.peer("sklearnex.cluster")}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in libraries}
    for seed in range(5):
        for name, library in libraries.items():
            model = library.KMeans(count, random_state=seed)
            runs[name].append((seconds(partial(model.fit, X)), inertia(X, model.cluster_centers_)))
    times, errors = (
        {name: np.median([run[part] for run in runs[name]]) for name in runs} for part in (0, 1)
    )
    usual = errors["scikit-learn"]
    worst = max(error for _, error in runs["dmx"]) / usual - 1
    assert worst <= 0.005, f"an inertia is {worst:.2%} above scikit-learn's median"
    ratio = min(times[name] for name in times if name != "dmx") / times["dmx"]
    parts = (f"{k} {duration(times[k])}, inertia {errors[k] / usual - 1:+.2%}" for k in runs)
    return Result(ratio, f"{ratio:.3g}x", "; ".join(parts))


def best_partitions() -> Result:
    """Count the runs within 0.1% of the least inertia of any run, or of the true clusters'."""
    hits, time = {"dmx": 0, "scikit-learn": 0}, {"dmx": 0.0, "scikit-learn": 0.0}
    for name in SMALL:
        X, y = data.table(f"clustering/sipu_{name}")
        means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
        found = {}
        for library, estimator in zip(hits, (dmx.KMeans, cluster.KMeans), strict=True):
            models = [estimator(len(means), random_state=seed) for seed in range(20)]
            time[library] += seconds(lambda: [model.fit(X) for model in models])  # noqa: B023
            found[library] = np.array([inertia(X, model.cluster_centers_) for model in models])
        known = cluster.KMeans(len(means), init=means, tol=0).fit(X).inertia_
        best = min(known, *map(min, found.values()))
        for library in hits:
            hits[library] += int(np.sum(found[library] <= 1.001 * best))
    parts = (f"{k} {hits[k]}, {duration(time[k] / 100)} a fit" for k in hits)
    return Result(hits["dmx"], str(hits["dmx"]), "; ".join(parts))


def small_fits() -> Race:
    tables = [data.table(f"clustering/sipu_{name}") for name in SMALL]

    def fit(estimator: Any) -> float:
        fits = (estimator(len(np.unique(y)), random_state=0).fit(X) for X, y in tables)
        return float(np.mean([np.log(model.inertia_) for model in fits]))

    def check(ours: float, theirs: float) -> None:
        assert ours <= theirs + 0.005

    return Race(partial(fit, dmx.KMeans), {"scikit-learn": partial(fit, cluster.KMeans)}, check, 5)


def memory(load: Load, count: int) -> Result:
    X = load().astype(np.float32)
    model, peak = peak_bytes(partial(dmx.KMeans(count, random_state=0).fit, X))
    peak -= model.labels_.nbytes
    allowed = max(100e6, 2 * X.nbytes)
    return Result(
        peak / allowed, f"{peak / allowed:.2f}", f"{peak / 1e6:.0f} of {allowed / 1e6:.0f} MB"
    )


TABLES = [
    ("1e6 x 8 blobs, k = 64", blobs, 64, 4, 8),
    ("letter, k = 256", letter, 256, 2.2, 5),
    ("Fashion-MNIST, k = 64", fashion, 64, 1.6, 4),
]
WORKLOADS = [
    *(Workload(f"{STEPS} Lloyd steps, {t}", partial(lloyd, x, k), *at) for t, x, k, *at in TABLES),
    *(
        Workload(f"KMeans at defaults, {t}", partial(defaults, x, k), 1, 3)
        for t, x, k, *_ in TABLES
    ),
    # In float32 the peers lose their way here, and end 1% from where they do in float64.
    Workload(
        f"{STEPS} Lloyd steps, clumps with outliers, k = 64", partial(lloyd, clumps, 64, np.float64)
    ),
    Workload("KMeans at defaults, clumps with outliers, k = 64", partial(defaults, clumps, 64)),
    Workload("KMeans at defaults, magic, k = 8", partial(defaults, magic, 8)),
    Workload("KMeans at defaults, five small sets", small_fits, 0.9, 1.5),
    Workload("Best known partition, runs of 100", best_partitions, 97, 100),
    *(
        Workload(f"Memory over its bound, {t}", partial(memory, x, k), 1, lower_is_better=True)
        for t, x, k, *_ in TABLES
    ),
]
