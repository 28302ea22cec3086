"""Kernel ridge regression, and choosing its settings."""

from typing import Any

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV

import dmx
from bench import data
from bench.measure import Race, Result, Workload, peak_bytes


def fit(alpha: float) -> Race:
    X, y = data.letter_halves(8000)
    return Race(
        lambda: dmx.KernelRidge(alpha, kernel="rbf").fit(X, y),
        {"scikit-learn": lambda: KernelRidge(alpha, kernel="rbf").fit(X, y)},
        lambda ours, theirs: np.testing.assert_allclose(
            ours.predict(X[:500]), theirs.predict(X[:500]), atol=1e-8
        ),
    )


def search() -> Race:
    X, y, X_test, y_test = next(data.raetsch_splits("image"))
    gammas, alphas = 2.0 ** np.arange(-2, 4) / X.shape[1], np.logspace(-4, 2, 13)
    ours = dmx.KernelRidgeCV(gammas=gammas, alphas=alphas, fit_intercept=False, standardize=False)
    peer = GridSearchCV(KernelRidge(kernel="rbf"), {"gamma": gammas, "alpha": alphas})

    def check(chosen: Any, theirs: Any) -> None:
        same = KernelRidge(**chosen.best_params_).fit(X, y)
        np.testing.assert_allclose(chosen.predict(X_test), same.predict(X_test), atol=1e-7)
        errors = [np.mean((model.predict(X_test) - y_test) ** 2) for model in (chosen, theirs)]
        assert errors[0] <= 1.05 * errors[1], f"test errors are {errors}"

    # With n_jobs=2 the peer is slower: its products already use both cores.
    return Race(lambda: ours.fit(X, y), {"GridSearchCV": lambda: peer.fit(X, y)}, check)


def fit_memory(model: Any, rows: int) -> Result:
    X, y = data.letter_halves(rows)
    _, peak = peak_bytes(lambda: model.fit(X, y))
    matrices = peak / (8 * rows**2)
    return Result(matrices, f"{matrices:.2f}", f"{peak / 1e6:.0f} MB for {rows} rows")


def prediction_memory() -> Result:
    X, y = data.letter_halves(None)
    model = dmx.KernelRidge(kernel="rbf").fit(X[:8000], y[:8000])
    rows = np.tile(X, (25, 1))
    answer, peak = peak_bytes(lambda: model.predict(rows))
    megabytes = (peak - answer.nbytes) / 1e6
    return Result(megabytes, f"{megabytes:.0f}", "500,000 rows against 8,000, beyond the answer")


WORKLOADS = [
    Workload("Kernel ridge fit, letter, 8,000 rows", lambda: fit(1), floor=1.3, goal=3),
    Workload("The same with alpha = 1e-4", lambda: fit(1e-4)),
    Workload("Choose among 6 widths x 13 ridge terms, image, 1,300 rows", search, 15, 40),
    Workload(
        "Memory of a kernel ridge fit, in n x n matrices",
        lambda: fit_memory(dmx.KernelRidge(1e-6, kernel="rbf"), 8000),
        floor=1.2,
        lower_is_better=True,
    ),
    Workload(
        "Memory of a search, in n x n matrices",
        lambda: fit_memory(dmx.KernelRidgeCV(gammas=[0.1, 0.2, 0.4, 0.8]), 3000),
        floor=3,
        lower_is_better=True,
    ),
    Workload("Memory of a prediction, in MB", prediction_memory, floor=100, lower_is_better=True),
]
