"""Hierarchies, against fastcluster and quitefastmst."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import dmx
from bench import data
from bench.measure import Race, Result, Workload, duration, peak_bytes, seconds

Load = Callable[[], data.Array]


def magic() -> data.Array:
    return data.prepared("classification/magic")[0]


def birch() -> data.Array:
    return data.prepared("clustering/sipu_birch1")[0]


def fashion() -> data.Array:
    return data.fashion(8000)[0]


def linkage(load: Load, method: str) -> Race:
    X, fastcluster = load(), data.peer("fastcluster")
    peers = {}
    if len(X) < 50_000:
        peers["fastcluster"] = lambda: fastcluster.linkage(X, method)[:, 2]
    if method in ("ward", "centroid"):
        peers["fastcluster's vector method"] = lambda: fastcluster.linkage_vector(X, method)[:, 2]
    if method == "single":
        peers["quitefastmst"] = lambda: data.peer("quitefastmst").mst_euclid(X)[0]

    def check(ours: data.Array, theirs: data.Array) -> None:
        np.testing.assert_allclose(np.sort(ours[:, 2]), np.sort(theirs), rtol=1e-6, atol=1e-12)

    return Race(partial(dmx.cluster.linkage, X, method), peers, check)


def memory(method: str) -> Result:
    X = np.random.default_rng(0).normal(size=(100_000, 10))
    task = partial(dmx.AgglomerativeClustering(linkage=method).fit, X)
    _, peak = peak_bytes(task)
    return Result(peak / 1e6, f"{peak / 1e6:.0f}", f"normal rows, {duration(seconds(task))}")


def alone(model: Any, load: Load) -> Result:
    time = np.median([seconds(partial(model.fit, X)) for X in [load()] * 3])
    return Result(time, duration(time), "no peer has it")


WORKLOADS = [
    Workload("Ward, magic", partial(linkage, magic, "ward"), 3.5, 20),
    Workload("Average linkage, magic", partial(linkage, magic, "average"), 2, 5),
    Workload("Single linkage, birch1", partial(linkage, birch, "single"), 0.7, 1.5),
    Workload("Single linkage, magic", partial(linkage, magic, "single")),
    Workload("Complete linkage, magic", partial(linkage, magic, "complete")),
    Workload("Centroid linkage, magic", partial(linkage, magic, "centroid")),
    Workload("Ward, Fashion-MNIST, 8,000 rows", partial(linkage, fashion, "ward")),
    Workload("DIANA, magic", partial(alone, dmx.DivisiveClustering(), magic)),
    Workload(
        "A whole bisecting tree, birch1",
        partial(alone, dmx.DivisiveClustering(method="bisecting"), birch),
    ),
    *(
        Workload(
            f"Memory of {m}, 100,000 x 10, in MB", partial(memory, m), 200, lower_is_better=True
        )
        for m in ("ward", "single")
    ),
]
