"""Least squares, ridge, curves and Fisher's discriminant, against oneDAL and scikit-learn."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import linear_model as sklearn
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import NearestCentroid

import dmx
from bench import data
from bench.measure import Race, Result, Workload, peak_bytes

ALPHAS = np.logspace(-3, 3, 13)


def planted(rows: int, columns: int, order: Any = "C") -> tuple[data.Array, data.Array]:
    random = np.random.default_rng(0)
    X = np.asarray(random.normal(size=(rows, columns)), order=order)
    return X, X @ random.normal(size=columns) + random.normal(size=rows)


def same_planes(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-6 * abs(ours.coef_).max())


def regression(name: str, *shape: Any, **options: Any) -> Race:
    X, y = planted(*shape)
    modules = {"scikit-learn": sklearn, "oneDAL": data.peer("sklearnex.linear_model")}
    # oneDAL has no search, no dual and no bounds.
    if name == "RidgeCV" or X.shape[1] > 10_000 or "positive" in options:
        del modules["oneDAL"]
    peers = {k: partial(getattr(v, name)(**options).fit, X, y) for k, v in modules.items()}
    return Race(partial(getattr(dmx, name)(**options).fit, X, y), peers, same_planes)


def collinear() -> Race:
    X, y = planted(20_000, 1000)
    X[:, :8] = np.eye(8)[np.arange(len(X)) % 8]

    def fit() -> Any:
        with warnings.catch_warnings(action="ignore"):
            return dmx.LinearRegression().fit(X, y)

    return Race(fit, {"scikit-learn": partial(sklearn.LinearRegression().fit, X, y)}, same_planes)


def graded_ridge() -> Race:
    """The peer loses the small columns, so dmx is checked by its normal equations."""
    X, y = planted(500, 50_000)
    X[:, 0] *= 1e12

    def theirs() -> Any:
        with warnings.catch_warnings(action="ignore"):
            return sklearn.Ridge().fit(X, y)

    def check(ours: Any, _: Any) -> None:
        np.testing.assert_allclose(X[:, 1:].T @ (y - ours.predict(X)), ours.coef_[1:], atol=1e-8)

    return Race(partial(dmx.Ridge().fit, X, y), {"scikit-learn": theirs}, check)


def reviews() -> tuple[Any, data.Array]:
    """Read the reviews as TF-IDF, with targets of 1 and -1."""
    with np.load(data.path("classification/reviews.npz")) as parts:
        counts = sparse.csr_array((parts["data"].astype(float), parts["indices"], parts["indptr"]))
        return TfidfTransformer().fit_transform(counts), 2.0 * parts["y"] - 1


def one_hot(rows: int = 300_000) -> tuple[Any, data.Array]:
    """Make six columns of categories, of up to 10,000 levels that follow a power law."""
    random = np.random.default_rng(0)
    levels = np.array([3, 12, 50, 300, 2000, 10_000])
    codes = (levels ** random.random((rows, 6))).astype(int) + np.cumsum(levels) - levels
    parts = (
        np.ones(codes.size),
        codes.ravel().astype(np.int32),
        6 * np.arange(rows + 1, dtype=np.int32),
    )
    X = sparse.csr_array(parts)
    return X, X @ random.normal(size=X.shape[1]) + random.normal(size=rows)


def sparse_ridge(load: Callable[[], tuple[Any, data.Array]]) -> Race:
    """Race to the residual of scikit-learn's default. Its LSQR gets the loosest tol that does."""
    X, y = load()

    def residual(model: Any) -> float:
        errors = y - model.predict(X)
        return float(np.linalg.norm(X.T @ (errors - errors.mean()) - model.alpha * model.coef_))

    default = sklearn.Ridge()
    bound = residual(default.fit(X, y))
    trials = (sklearn.Ridge(solver="lsqr", tol=tol) for tol in np.geomspace(1e-3, 1e-9, 25))
    lsqr = next(model for model in trials if residual(model.fit(X, y)) <= bound)
    return Race(
        partial(dmx.Ridge().fit, X, y),
        {
            "scikit-learn CG": partial(default.fit, X, y),
            "scikit-learn LSQR": partial(lsqr.fit, X, y),
        },
        lambda ours, theirs: np.testing.assert_array_less(residual(ours), residual(theirs)),
    )


def sparse_memory() -> Result:
    shares = {}
    tables = {"reviews": reviews, "w8a": partial(data.libsvm, "w8a"), "one-hot": one_hot}
    for name, load in tables.items():
        X, y = load()
        size = X.data.nbytes + X.indices.nbytes + X.indptr.nbytes
        peak = peak_bytes(partial(dmx.Ridge().fit, X, y))[1]
        shares[name] = (peak, size, peak / (size + 64 * sum(X.shape)))
    most = max(share for *_, share in shares.values())
    parts = (
        f"{k} {peak / 1e6:.0f} MB on {size / 1e6:.0f} MB" for k, (peak, size, _) in shares.items()
    )
    return Result(most, f"{most:.2f}", "; ".join(parts))


def prediction(rows: int, repeats: int) -> Race:
    X, y = planted(max(rows, 1000), 50)
    ours, theirs = (
        partial(module.LinearRegression().fit(X, y).predict, X[:rows]) for module in (dmx, sklearn)
    )
    return Race(ours, {"scikit-learn": theirs}, partial(np.testing.assert_allclose), repeats)


def classes(rows: int, columns: int, count: int) -> tuple[data.Array, data.Array]:
    random = np.random.default_rng(0)
    y = random.integers(count, size=rows)
    return random.normal(size=(rows, columns)) + random.normal(size=(count, columns))[y] / 3, y


def classifier(
    ours: Any, peers: dict[str, Any], load: Callable[[], tuple[data.Array, data.Array]]
) -> Race:
    X, y = load()

    def check(first: Any, second: Any) -> None:
        np.testing.assert_array_less(np.mean(first.predict(X) != second.predict(X)), 1e-3)

    fits = {name: partial(peer.fit, X, y) for name, peer in peers.items()}
    return Race(partial(ours.fit, X, y), fits, check)


def fisher(load: Callable[[], tuple[data.Array, data.Array]], shrinkage: Any = None) -> Race:
    solvers = ("lsqr", "eigen") if shrinkage else ("svd", "lsqr", "eigen")
    peers = {f"scikit-learn {s}": LinearDiscriminantAnalysis(s, shrinkage) for s in solvers}
    return classifier(dmx.FisherDiscriminant(shrinkage), peers, load)


def polynomial(rows: int, degree: int) -> Race:
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, rows))
    return Race(
        lambda: dmx.PolynomialFit(degree).fit(x, y).coef_,
        {"NumPy": lambda: np.polynomial.polynomial.polyfit(x, y, degree)},
        partial(np.testing.assert_allclose, atol=1e-9),
    )


def exponential(rows: int) -> Race:
    random = np.random.default_rng(0)
    x = random.uniform(0, 3, rows)
    y = 2 * np.exp(0.7 * x) + random.normal(size=rows)
    curve_fit = data.peer("scipy.optimize").curve_fit
    return Race(
        lambda: dmx.ExponentialFit("squared").fit(x, y).coef_,
        {"SciPy": lambda: curve_fit(lambda x, b, a: b * np.exp(a * x), x, y)[0]},
        partial(np.testing.assert_allclose, rtol=1e-6),
    )


def certified(name: str) -> tuple[data.Array, data.Array, data.Array]:
    """Read one of NIST's sets: X, y and the certified parameters."""
    lines = data.path(f"nist/{name}.dat").read_text().splitlines()
    values = [line.split()[-2] for line in lines[:60] if re.match(r"\s*[Bb]\d+ +[-=\d]", line)]
    table = np.loadtxt(lines[60:])
    return table[:, 1:], table[:, 0], np.array(values, dtype=float)


def digits(found: data.Array, wanted: data.Array) -> float:
    return float(np.clip(-np.log10(max(abs(found / wanted - 1).max(), 1e-15)), 0, None))


def nist_linear() -> Result:
    found: dict[str, dict[str, float]] = {"dmx": {}, "NumPy": {}}
    for path in data.path("nist/linear").glob("*.dat"):
        X, y, wanted = certified(f"linear/{path.stem}")
        if X.shape[1] > 1:
            model = dmx.LinearRegression().fit(X, y)
            ours, terms = np.r_[model.intercept_, model.coef_], np.c_[np.ones(len(X)), X]
        else:
            powers = np.arange(len(wanted)) + path.stem.startswith("NoInt")
            curve = dmx.PolynomialFit(powers[-1], fit_intercept=powers[0] == 0).fit(X, y)
            ours, terms = curve.coef_[powers], X**powers
        found["dmx"][path.stem] = digits(ours, wanted)
        found["NumPy"][path.stem] = digits(np.linalg.lstsq(terms, y)[0], wanted)
    worst = {k: min((count, name) for name, count in v.items()) for k, v in found.items()}
    details = "; ".join(f"{k} {count:.1f} on {name}" for k, (count, name) in worst.items())
    return Result(worst["dmx"][0], f"{worst['dmx'][0]:.1f}", f"of {len(found['dmx'])}: {details}")


def danwood() -> Result:
    x, y, wanted = certified("nonlinear/DanWood")
    count = digits(dmx.PowerFit(loss="squared").fit(x, y).coef_, wanted)
    return Result(count, f"{count:.1f}", "NIST certifies 11")


def tall_memory() -> Result:
    peaks = {}
    for order, dtype in [("C", "float64"), ("F", "float64"), ("C", "float32")]:
        X, y = planted(10**6, 50, order)
        X = X.astype(dtype)
        peaks[f"{order} {dtype}"] = peak_bytes(partial(dmx.LinearRegression().fit, X, y))[1] / 1e6
    most = max(peaks.values())
    return Result(most, f"{most:.1f} MB", "; ".join(f"{k} {v:.1f} MB" for k, v in peaks.items()))


least_squares = partial(regression, "LinearRegression")
search = partial(regression, "RidgeCV", alphas=ALPHAS)
tall_classes = partial(classes, 10**6, 50, 10)
WORKLOADS = [
    Workload("least squares, 1e6 x 50", partial(least_squares, 10**6, 50), 1, 2),
    Workload("least squares, 1e6 x 50 by column", partial(least_squares, 10**6, 50, "F")),
    Workload("least squares, 1e7 x 3", partial(least_squares, 10**7, 3)),
    Workload("least squares, 20,000 x 1,000", partial(least_squares, 20_000, 1000)),
    Workload("least squares, 5,000 x 20", partial(least_squares, 5000, 20)),
    Workload("ridge, 500 x 50,000", partial(regression, "Ridge", 500, 50_000), 1),
    Workload("sparse ridge, TF-IDF of the reviews", partial(sparse_ridge, reviews), 1.2, 4),
    Workload("sparse ridge, a9a", partial(sparse_ridge, partial(data.libsvm, "a9a")), 1.2, 4),
    Workload("sparse ridge, w8a", partial(sparse_ridge, partial(data.libsvm, "w8a")), 1.2, 4),
    Workload("sparse ridge, 300,000 one-hot rows", partial(sparse_ridge, one_hot), 1),
    Workload(
        "non-negative least squares, 20,000 x 300",
        partial(least_squares, 20_000, 300, positive=True),
        1,
    ),
    Workload("by QR: collinear least squares, 20,000 x 1,000", collinear, 0.9, 1.5),
    Workload("by QR: ridge, 500 x 50,000", graded_ridge, 0.9, 1.5),
    Workload("RidgeCV, 200,000 x 50", partial(search, 200_000, 50), 1),
    Workload("RidgeCV, 5,000 x 1,000", partial(search, 5000, 1000), 1),
    Workload("RidgeCV, 500 x 50,000", partial(search, 500, 50_000), 1),
    Workload("RidgeCV with 5 folds, 50,000 x 200", partial(search, 50_000, 200, cv=5), 1),
    Workload("predict, 1e6 x 50", partial(prediction, 10**6, 1)),
    Workload("predict, one row", partial(prediction, 1, 1000)),
    Workload("Fisher, 1e6 x 50, 10 classes", partial(fisher, tall_classes), 1),
    Workload("Fisher, letter", partial(fisher, partial(data.prepared, "classification/letter")), 1),
    Workload("Fisher, 20,000 x 1,000", partial(fisher, partial(classes, 20_000, 1000, 10)), 1),
    Workload("Fisher, 1e6 x 50, shrunk", partial(fisher, tall_classes, "auto"), 1),
    Workload(
        "MeanClassifier, 1e6 x 50",
        partial(
            classifier, dmx.MeanClassifier(), {"scikit-learn": NearestCentroid()}, tall_classes
        ),
    ),
    Workload("polynomial of degree 5, 1e6 points", partial(polynomial, 10**6, 5)),
    Workload("exponential by least squares, 1e6 points", partial(exponential, 10**6)),
    Workload("NIST linear sets, fewest digits", nist_linear, 12, 13),
    Workload("NIST DanWood, digits", danwood, 9),
    Workload("memory of least squares, 1e6 x 50", tall_memory, 40, lower_is_better=True),
    Workload(
        "memory of sparse ridge, over X and eight vectors a side",
        sparse_memory,
        1,
        lower_is_better=True,
    ),
]
