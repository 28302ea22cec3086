"""Successive halving and leave-group-out cross-validation."""

import numpy as np
import pandas as pd
import pytest
from catalogue import problem
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import dmx
from dmx import KernelFisherCV, KernelFisherDiscriminant, KernelRidgeCV, RidgeCV
from reference import kernel_ridge as reference
from reference.kernels import gram

ALPHAS = [0.01, 1, 30]


def grouped(rows, columns, count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = np.sin(X[:, :2]) + rng.normal(3, 0.3, (rows, 2))
    return X, y, rng.uniform(0.5, 2, rows), rng.integers(count, size=rows)


def refitted(K, y, alpha, weights, groups, intercept=True):
    residuals = np.empty(y.shape)
    for label in np.unique(groups):
        out, rest = groups == label, groups != label
        dual, offset = reference.solve(K[rest][:, rest], y[rest], alpha, weights[rest], intercept)
        residuals[out] = y[out] - K[out][:, rest] @ dual - offset
    return residuals


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("rows", "count"), [(30, 25), (230, 12), (420, 2)])
def test_kernel_ridge_leaves_groups_out_as_refits_do(rows, count, intercept):
    X, y, weights, groups = grouped(rows, 3, count)
    search = KernelRidgeCV(gammas=[0.3], alphas=ALPHAS, fit_intercept=intercept, standardize=False)
    search.fit(X, y, weights, [f"shop {label}" for label in groups])
    K = gram(X, X, "rbf", 0.3)
    residuals = [refitted(K, y, alpha, weights, groups, intercept) for alpha in ALPHAS]
    errors = [np.average((each**2).mean(axis=1), weights=weights) for each in residuals]
    assert_allclose(search.cv_results_["loo_error"], errors, 1e-7)
    assert_allclose(search.loo_residuals_, residuals[np.argmin(errors)], 1e-7, 1e-9)
    assert "Leave-group-out" in search.summary()


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("rows", "columns", "count"), [(60, 4, 3), (60, 8, 30), (20, 50, 6)])
def test_ridge_leaves_groups_out_as_refits_do(rows, columns, count, intercept):
    X, y, weights, groups = grouped(rows, columns, count)
    weights[3] = 0
    search = RidgeCV(ALPHAS, fit_intercept=intercept, store_cv_results=True)
    search.fit(X, y, weights, groups)
    X, y, groups, kept = (np.delete(each, 3, 0) for each in (X, y, groups, weights))
    residuals = np.stack([refitted(X @ X.T, y, a, kept, groups, intercept) for a in ALPHAS], 2)
    errors = kept[:, None, None] * residuals**2
    assert_allclose(np.delete(search.cv_results_, 3, 0), errors, 1e-6, 1e-10)
    assert search.alpha_ == ALPHAS[errors.sum(axis=(0, 1)).argmin()]


def test_ridge_refits_without_a_group_that_alone_fixes_a_coefficient():
    X, y, _, groups = grouped(60, 3, 5)
    X[:, 2] = 1e9 * (groups == 0)
    search = RidgeCV([1], store_cv_results=True).fit(X, y[:, 0], groups=groups)
    K = X[:, :2] @ X[:, :2].T
    residuals = refitted(K, y[:, 0], 1, np.ones(60), groups)
    assert_allclose(search.cv_results_[groups == 0, 0], residuals[groups == 0] ** 2, 1e-7)


@pytest.mark.parametrize("penalty", ["rkhs", "coef"])
def test_groups_of_one_row_change_nothing(penalty):
    X, y = problem(420)
    search = KernelFisherCV(kernels="rbf", gammas=[0.3], penalty=penalty)
    expected = search.fit(X, y).predict_proba(X)
    assert_allclose(search.fit(X, y, groups=np.arange(420)).predict_proba(X), expected, atol=1e-7)


def test_fisher_hit_rates_by_group_are_those_of_refits():
    X, y = problem(240, columns=2)
    groups = np.random.default_rng(0).integers(20, size=240)
    search = KernelFisherCV(kernels="rbf", gammas=[0.5], alphas=[1], standardize=False)
    plain = KernelFisherDiscriminant(gamma=0.5)
    hits = cross_val_predict(plain, X, y, groups=groups, cv=LeaveOneGroupOut()) == y
    total = search.fit(X, y, groups=groups).loo_hit_rates_.total
    assert total == pytest.approx(hits.mean(), abs=0.02)


def test_groups_stop_the_leak_between_the_rows_of_a_subject():
    subjects, figures = np.repeat(np.arange(40), 5), []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(40, 6))[subjects] + rng.normal(0, 0.01, (200, 6))
        y = rng.integers(2, size=40)[subjects]
        assert KernelFisherCV().fit(X, y).loo_hit_rates_.total == 1
        search = KernelFisherCV().fit(X, y, groups=subjects)
        confidence = search.predict_proba(rng.normal(size=(200, 6))).max(axis=1).mean()
        figures.append([search.loo_hit_rates_.total, confidence])
    assert_allclose(np.mean(figures, axis=0), 0.5, atol=0.15)


def test_a_subsample_keeps_a_second_group():
    X, y, _, _ = grouped(300, 3, 1)
    search = KernelRidgeCV(max_search_rows=10).fit(X, y, groups=np.arange(300) == 7)
    assert np.isfinite(search.loo_residuals_[7]).all()


@pytest.mark.parametrize("kind", [KernelFisherCV, KernelRidgeCV, RidgeCV])
def test_bad_groups_name_the_cause(kind):
    X, y = problem(30)
    with pytest.raises(ValueError, match="only one group"):
        kind().fit(X, y, np.arange(30) > 0, np.arange(30) > 0)
    with pytest.raises(ValueError, match="X has 30 rows"):
        kind().fit(X, y, groups=[0, 1])
    if kind is not RidgeCV:
        with pytest.raises(ValueError, match="groups cannot be combined with rank"):
            kind(rank=5).fit(X, y, groups=np.arange(30) % 3)


def test_halving_finds_the_winner_and_keeps_subsample_scores_apart():
    X, y = make_friedman1(800, noise=1, random_state=0)
    search = KernelRidgeCV().fit(X, y)
    kept, dropped = pd.DataFrame(search.cv_results_), pd.DataFrame(search.dropped_results_)
    assert (len(kept), len(dropped), set(dropped.n_rows)) == (6 * 13, 4 * 13, {400})
    assert search.best_index_ == kept.loo_error.argmin()
    assert "Dropped on 400 rows" in search.summary()
    whole = KernelRidgeCV(gammas=np.unique([*kept.gamma, *dropped.gamma])).fit(X, y)
    assert (len(whole.cv_results_["alpha"]), len(whole.dropped_results_["alpha"])) == (130, 0)
    assert whole.best_params_ == search.best_params_
    assert_array_equal(whole.loo_residuals_, search.loo_residuals_)


def test_each_kernel_that_was_named_is_scored_on_all_rows():
    X = np.random.default_rng(0).normal(size=(700, 2))
    y = X[:, 0] * X[:, 1] > 0
    assert "linear" in KernelFisherCV(kernels=["linear", "rbf"]).fit(X, y).cv_results_["kernel"]
    search = KernelFisherCV().fit(X, y)
    assert "linear" in search.dropped_results_["kernel"]
    pytest.importorskip("matplotlib")
    from matplotlib.figure import Figure

    ax = dmx.plot.kernel_search(search, ax=Figure().subplots())
    assert "linear (dropped on 350 rows)" in [label.get_text() for label in ax.get_yticklabels()]


def test_halving_out_of_time_reports_the_round_that_it_reached():
    X, y = make_friedman1(800, random_state=0)
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="time_limit"):
        search = KernelRidgeCV().fit(X, y)
    assert (search.n_search_rows_, len(search.support_)) == (400, 800)
