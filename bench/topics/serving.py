"""Model files, and one row at a time from C++."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn import cluster, discriminant_analysis, linear_model, svm
from sklearn.datasets import load_iris

import dmx
from bench import data
from bench.measure import Race, Result, Workload, duration, seconds


@cache
def folder() -> tempfile.TemporaryDirectory[str]:
    """It is beside the build, since the usual place for temporary files may be in memory."""
    return tempfile.TemporaryDirectory(dir=data.BUILD)


def one_row(ours: Any, theirs: Any, table: Callable[[], tuple[Any, Any]]) -> Result:
    program = data.program("dmx-one-row")
    X, y = table()
    row, path = X[:1], Path(folder().name, "model.npz")
    dmx.save(ours.fit(X, y), path)
    theirs.fit(X, y)
    printed = subprocess.check_output([program, path, *map(repr, row[0].tolist())])
    answer, each = map(float, printed.split())
    np.testing.assert_allclose(answer, ours.predict(row)[0], 1e-12)
    python, peer = (seconds(partial(model.predict, row), 500) for model in (ours, theirs))
    return Result(
        each, duration(each), f"from Python: dmx {duration(python)}, scikit-learn {duration(peer)}"
    )


@cache
def large_model() -> dmx.KernelRidge:
    """Its basis is 100 MB."""
    X = np.random.default_rng(0).normal(size=(2500, 5000))
    return dmx.KernelRidge(kernel="rbf").fit(X, X[:, 0])


def dump(model: Any, path: Path, to_disk: bool) -> Path:
    with path.open("wb") as file:
        joblib.dump(model, file)
        if to_disk:
            file.flush()
            os.fsync(file.fileno())
    return path


def same_model(ours: Any, theirs: Any) -> None:
    np.testing.assert_array_equal(ours.X_fit_, theirs.X_fit_)


def saving(to_disk: bool) -> Race:
    model, path = large_model(), Path(folder().name, "large.npz")
    return Race(
        partial(dmx.save, model, path),
        {"joblib": partial(dump, model, path.with_suffix(".joblib"), to_disk)},
        lambda _, theirs: same_model(dmx.load(path), joblib.load(theirs)),
    )


def loading() -> Race:
    path = Path(folder().name, "large.npz")
    dmx.save(large_model(), path)
    theirs = dump(large_model(), path.with_suffix(".joblib"), True)
    return Race(partial(dmx.load, path), {"joblib": partial(joblib.load, theirs)}, same_model)


iris = partial(load_iris, return_X_y=True)
letter = data.letter_halves
ROWS = [
    ("SVC, iris", dmx.SVC(), svm.SVC(), iris),
    ("SVC, letter", dmx.SVC(C=10), svm.SVC(C=10), letter),
    ("KMeans(256), letter", dmx.KMeans(256, random_state=0), cluster.KMeans(256), letter),
    ("Ridge, letter", dmx.Ridge(), linear_model.Ridge(), letter),
    (
        "Fisher, iris",
        dmx.FisherDiscriminant(),
        discriminant_analysis.LinearDiscriminantAnalysis(),
        iris,
    ),
]
WORKLOADS = [
    *(Workload(f"One row from C++, {name}", partial(one_row, *rest)) for name, *rest in ROWS),
    Workload("Save 100 MB, with joblib's file forced to the disk too", partial(saving, True)),
    Workload("Save 100 MB, with joblib's file left in the cache", partial(saving, False)),
    Workload("Load 100 MB", loading),
]
