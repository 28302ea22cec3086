"""How long each picture of a million rows takes to draw and to save as PNG."""

import io
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import make_moons

import dmx.plot
from bench.measure import Result, Workload, duration, seconds


@cache
def moons() -> tuple[Any, Any]:
    return make_moons(1_000_000, noise=0.25, random_state=0)


# The arguments of each picture, given the rows and their classes.
PICTURES: dict[str, Callable[[Any, Any], tuple[Any, ...]]] = {
    "decision_regions": lambda X, y: (dmx.SVC().fit(X[:50_000], y[:50_000]), X, y),
    "discriminant_values": lambda X, y: (dmx.SVC().fit(X[:50_000], y[:50_000]), X, y),
    "projection": lambda X, y: (dmx.KernelFisherDiscriminant(rank=100).fit(X, y), X, y),
    "clusters": lambda X, _: (dmx.KMeans(8, random_state=0).fit(X), X),
    "dendrogram": lambda X, _: (dmx.AgglomerativeClustering(8).fit(X),),
    "manifolds": lambda X, _: (dmx.LinearManifoldClustering(4, random_state=0).fit(X), X),
    "curve": lambda X, _: (dmx.PolynomialFit(5).fit(*X.T), *X.T),
    "novelties": lambda X, _: (np.cumsum(X[:, 0] - 0.5), 100),
    "correlation": lambda X, _: (np.tile(X, 5),),
    "sample_means": lambda X, _: (X[:, 0],),
}


def drawing(name: str) -> Result:
    arguments = PICTURES[name](*moons())

    def draw() -> None:
        figure = Figure(layout="constrained")
        getattr(dmx.plot, name)(*arguments, ax=figure.subplots())
        figure.savefig(io.BytesIO())

    elapsed = seconds(draw)
    return Result(elapsed, duration(elapsed), "")


WORKLOADS = [Workload(f"Picture, 1e6 rows, {name}", partial(drawing, name)) for name in PICTURES]
