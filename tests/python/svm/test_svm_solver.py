"""Each SVM meets its optimality conditions, by every route that the solver takes."""

import numpy as np
import pytest
from catalogue import answers, assert_same, every_kernel, over, problem, refit
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, sparse
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning

import dmx
from reference import svm as reference
from reference.kernels import gram

every_svm = over([dmx.SVC(C=3), dmx.SVR(C=3, epsilon=0.2), dmx.OneClassSVM(nu=0.3)])
seeds = st.integers(0, 10**6)


def conditions(model, y, weights):
    """Yield each binary SVM's rows, multipliers, targets, bounds and sum."""
    if isinstance(model, dmx.SVC):
        for rows, beta, targets in reference.binary_svms(model, y):
            bounds = model.C * weights[rows] * targets
            yield rows, beta, targets, np.minimum(bounds, 0), np.maximum(bounds, 0), 0
        return
    rows, beta = np.arange(len(y)), reference.multipliers(model, len(y))
    if isinstance(model, dmx.SVR):
        yield rows, beta, y, -model.C * weights, model.C * weights, 0
    else:
        yield rows, beta, 0 * y, 0 * weights, weights, model.nu * weights.sum()


def assert_optimal(model, K, y, weights=None, rounding=1e-8):
    weights = np.ones(len(y)) if weights is None else weights
    epsilon = getattr(model, "epsilon", 0)
    gaps, objectives = [], []
    for rows, beta, targets, lower, upper, total in conditions(model, y, weights):
        own = K[np.ix_(rows, rows)]
        assert ((lower <= beta) & (beta <= upper)).all()
        assert abs(beta.sum() - total) <= 1e-11 * np.abs(beta).sum()
        gaps.append(reference.violation(own, beta, targets, lower, upper, epsilon))
        objectives.append(reference.objective(own, beta, targets, epsilon))
    assert model.kkt_violation_ <= model.tol
    assert max(gaps) == pytest.approx(model.kkt_violation_, abs=rounding)
    if not isinstance(model, dmx.OneClassSVM) or model.kernel != "linear":  # That one is 0.
        assert_allclose(model.objective_, objectives, rtol=100 * rounding)


@every_svm
@every_kernel
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_each_svm_and_kernel_is_optimal(model, kernel, form):
    X, y = problem(400)
    X[np.abs(X) < 0.5] = 0
    weights = np.random.default_rng(0).uniform(0.2, 2, len(X))
    model.set_params(kernel=kernel, gamma=0.05, coef0=0.5).fit(form(X), y, weights)
    assert_optimal(model, gram(X, X, kernel, 0.05, 3, 0.5), y, weights)


ROUTES = {
    "streamed": (3, {}),
    "without shrinking": (3, {"shrinking": False}),
    "beyond single precision": (3, {"tol": 1e-9}),
    "cached": (70, {}),
    "with evictions": (70, {"cache_size": 3}),
    "with no room for a cache": (70, {"cache_size": 0.01}),
    "linear": (70, {"kernel": "linear"}),
}


@every_svm
@pytest.mark.parametrize("route", ROUTES)
def test_each_route_is_optimal_and_ignores_the_threads(model, route):
    columns, settings = ROUTES[route]
    random = np.random.default_rng(0)
    X = random.normal(size=(2300, columns)) + 0.3
    y = np.sign(X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=len(X)))
    with dmx.config_context(threads=3):
        model.set_params(gamma=1 / columns, **settings).fit(X, y)
    K = X @ X.T
    if model.kernel == "rbf":
        K = np.exp((2 * K - K.diagonal() - K.diagonal()[:, None]) / columns)
    assert_optimal(model, K, y)
    with dmx.config_context(threads=1):
        assert_same(answers(refit(model, X, y), X), answers(model, X))


@every_svm
@pytest.mark.parametrize("shape", [(200, 3000), (1500, 300), (2300, 300)])
def test_a_linear_svm_of_many_columns_is_optimal_and_ignores_the_threads(model, shape):
    random = np.random.default_rng(0)
    X = (random.normal(size=shape) + 0.3) / shape[1] ** 0.5
    y = np.sign(X[:, 0] + X[:, 1] * random.normal(size=len(X)))
    with dmx.config_context(threads=3):
        model.set_params(kernel="linear").fit(X, y)
    assert_optimal(model, X @ X.T, y)
    with dmx.config_context(threads=1):
        assert_same(answers(refit(model, X, y), X), answers(model, X))


def test_single_precision_gives_way_at_a_tolerance_far_below_epsilon():
    X, y = np.random.default_rng(0).normal(size=(400, 1000)) / 30, np.arange(400) % 40
    model = dmx.SVR(kernel="linear", tol=1e-10).fit(X, y)
    assert_optimal(model, X @ X.T, y)
    assert model.n_iter_ < 2000


def test_a_large_fit_of_alike_violators_is_optimal():
    X, y = problem(7000, 2, 2, seed=3)
    model = dmx.SVC(C=10, gamma=0.2).fit(X, y)
    beta, targets = reference.multipliers(model, len(y)), 2.0 * y - 1
    K = gram(X[model.support_], X, "rbf", 0.2).T
    margins = targets * (K @ beta[model.support_] + model.intercept_)
    assert margins[np.abs(beta) < 10].min() > 1 - 1e-3
    assert margins[beta != 0].max() < 1 + 1e-3


@over([dmx.SVC(C=30), dmx.SVR(C=10), dmx.SVC(C=30, kernel="laplacian")])
@pytest.mark.parametrize("shape", ["plain", "outliers", "repeated", "wide", "remote pair"])
def test_rows_that_the_last_check_screens_out_meet_the_conditions(model, shape):
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 100 if shape == "wide" else 4))
    X[:, 4:] /= 20
    y = np.sign(X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=len(X)) / 2)
    if shape == "outliers":
        X[::50] *= 8
    if shape == "repeated":
        X = X.round()
    if shape == "remote pair":  # They are one row in single precision.
        X[:2], y[:2] = [[2e7, 0, 0, 0], [2e7 + 0.9, 0, 0, 0]], [1, -1]
    model.set_params(gamma=0.3).fit(X, y)
    K = np.concatenate([gram(some, X, model.kernel, 0.3) for some in np.split(X, 30)])
    assert_optimal(model, K, y)
    beta = reference.multipliers(model, len(y))
    exact = reference.objective(K, beta, y, getattr(model, "epsilon", 0))
    assert model.objective_ == pytest.approx(exact, 1e-9)


def test_the_multipliers_are_those_of_a_plain_solver():
    X, y = problem(40, classes=2)
    expected = reference.classify(gram(X, X, "rbf", 0.3), 2.0 * y - 1, 2.0)
    assert_allclose(reference.multipliers(dmx.SVC(C=2, gamma=0.3).fit(X, y), 40), expected, 0, 1e-7)


@over([dmx.SVC(), dmx.SVR()])
@pytest.mark.parametrize("kernel", ["linear", "precomputed"])
def test_columns_in_their_raw_units_converge(model, kernel):
    X, y = load_breast_cancer(return_X_y=True)
    K = X @ X.T
    model.set_params(kernel=kernel).fit(X if kernel == "linear" else K, y)
    assert_optimal(model, K, y, rounding=1e-5)
    assert np.sum(model.n_iter_) < 2e6


@settings(max_examples=15)
@given(seed=seeds, C=st.sampled_from([0.01, 1, 100]))
def test_a_linear_svm_on_any_scales_closes_the_duality_gap(seed, C):
    X, y = problem(300, 5, 2, seed)
    X *= 10.0 ** np.random.default_rng(seed).integers(-3, 8, 5)
    model = dmx.SVC(C=C, kernel="linear", tol=1e-5).fit(X, y)
    losses = np.maximum(1 - (2 * y - 1) * (X @ model.coef_[0] + model.intercept_), 0)
    primal = np.sum(model.coef_**2) / 2 + C * losses.sum()
    assert primal + model.objective_[0] == pytest.approx(0, abs=10 * C * 1e-5)


@given(seed=seeds, shift=st.floats(0, 6))
def test_a_hard_margin_exists_exactly_when_a_linear_program_finds_one(seed, shift):
    random = np.random.default_rng(seed)
    y = np.arange(random.integers(8, 900)) % 2
    X = random.normal(size=(len(y), 3)) + shift * y[:, None]
    signed = (2 * y - 1)[:, None] * np.c_[X, np.ones(len(y))]
    program = optimize.linprog(np.zeros(4), -signed, -np.ones(len(y)), bounds=(None, None))
    tables = {"linear": X * 10.0 ** random.integers(-3, 5, 3), "precomputed": X @ X.T}
    for kernel, table in tables.items():
        model = dmx.MaxMarginClassifier(kernel=kernel)
        if program.success:
            margins = (2 * y - 1) * model.fit(table, y).decision_function(table)
            assert margins.min() == pytest.approx(1, abs=1e-3)
        else:
            with pytest.raises(ValueError, match=r"0 and 1 cannot be separated.*use SVC"):
                model.fit(table, y)


def test_far_from_the_origin():
    X = 5e4 + np.array([[0], [1], [3], [4]])
    scores = dmx.SVC(kernel="linear").fit(X, [0, 0, 1, 1]).decision_function(X)
    assert_allclose(scores, [-2, -1, 1, 2], atol=1e-9)


@pytest.mark.parametrize("scale", [1e5, 1e12])
def test_overlapping_classes_on_a_huge_scale(scale):
    X = scale * np.arange(4.0)[:, None]
    scores = dmx.SVC(kernel="linear").fit(X, [0, 1, 0, 1]).decision_function(X)
    assert_allclose(scores, [-1, -1 / 3, 1 / 3, 1], atol=1e-6)


def test_targets_far_from_zero():
    X, y = problem(400)
    assert_allclose(
        dmx.SVR().fit(X, y + 1e12).predict(X) - 1e12, dmx.SVR().fit(X, y).predict(X), 0, 1e-3
    )


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_a_scale_beyond_single_precision_changes_nothing(scale):
    X, y = problem(400)
    expected = dmx.SVC().fit(X, y).decision_function(X)
    assert_allclose(dmx.SVC().fit(scale * X, y).decision_function(scale * X), expected, atol=3e-3)


@every_svm
def test_a_warm_start_gives_the_same_model_in_fewer_iterations(model):
    X, y = problem(900)
    change = {"nu": 0.31} if isinstance(model, dmx.OneClassSVM) else {"C": 3.1}
    model.set_params(warm_start=True).fit(X, y)
    cold = refit(model.set_params(**change), X, y)
    assert_optimal(model.fit(X, y), gram(X, X, "rbf", model.kernel_.gamma), y)
    assert np.sum(model.n_iter_) < np.sum(cold.n_iter_)


@every_svm
def test_a_warm_start_from_other_data_is_harmless(model):
    model.set_params(warm_start=True, gamma=0.2)
    for X, y in (problem(300), problem(500, seed=1), problem(100, 2, 2), problem(100, 2, 4)):
        weights = np.arange(len(y)) % 5 * 0.5
        assert_optimal(model.fit(X, y, weights), gram(X, X, "rbf", 0.2), y, weights)


@every_svm
def test_each_limit_leaves_a_model_and_a_warning_with_the_gap(model):
    X, y = problem(3000)
    with pytest.warns(ConvergenceWarning, match=r"\(max_iter=5\). The gap is \d.*raise it"):
        model.set_params(max_iter=5).fit(X, y)
    assert (np.max(model.n_iter_), model.fit_status_) == (5, 1)
    assert np.isfinite(model.predict(X)).all()

    model.set_params(max_iter=-1, tol=1e-6)
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="time limit"):
        model.fit(X, y)
    assert model.kkt_violation_ > model.tol
    assert len(model.support_) > 0


@pytest.mark.parametrize("nu", [0.2, 0.7])
def test_a_boundary_that_runs_out_of_time_still_leaves_its_share_outside(nu):
    X, _ = problem(round(32_000 / nu**0.5), 40)
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="time limit"):
        model = dmx.OneClassSVM(nu=nu).fit(X)
    assert np.mean(model.predict(X[:4000]) < 0) == pytest.approx(nu, abs=0.03)


def test_a_fit_that_runs_out_of_time_reports_its_true_objective():
    X, y = problem(5000, classes=2)
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="time limit"):
        model = dmx.SVC(gamma=0.5).fit(X, y)
    beta, basis = model.dual_coef_[0], model.support_vectors_
    expected = beta @ dmx.kernels.gram(basis, kernel="rbf", gamma=0.5) @ beta / 2 - abs(beta).sum()
    assert model.objective_ == pytest.approx(expected, rel=1e-5)


@over([dmx.SVC(), dmx.SVR(), dmx.SVR(kernel="linear")])
def test_a_tolerance_below_rounding_ends_with_a_warning(model):
    with pytest.warns(ConvergenceWarning, match=r"\(rounding\).*so small a tol"):
        # A linear SVM in few columns rests on so few rows that they may agree to the last bit.
        model.set_params(tol=1e-300).fit(*problem(300, 20))
    assert model.kkt_violation_ < 1e-9


def test_a_warning_names_the_scale():
    X, y = load_breast_cancer(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="scale of X.*standardize=True"):
        dmx.SVC(kernel="linear", max_iter=1000).fit(X, y)
