import numpy as np
import pandas as pd
import pytest
from catalogue import problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from dmx import (
    KernelFisherCV,
    KernelFisherDiscriminant,
    LeastSquaresDiscriminator,
    SparseKernelFisher,
)
from reference import discriminant as reference
from reference import kernel_ridge
from reference.kernels import gram

any_classes = pytest.mark.parametrize("classes", [2, 4])


def weights_for(X):
    return np.random.default_rng(1).uniform(0.5, 2, len(X))


@any_classes
def test_the_least_squares_discriminator_is_ridge_on_signs(classes):
    X, y = problem(80, classes=classes)
    weights = weights_for(X)
    model = LeastSquaresDiscriminator(0.2, gamma=0.3).fit(X, y, weights)
    signs = np.where(y[:, None] == np.arange(classes), 1.0, -1.0)
    coefficients, offsets = kernel_ridge.solve(gram(X, X, "rbf", 0.3), signs, 0.2, weights)
    scores = gram(X + 0.2, X, "rbf", 0.3) @ coefficients + offsets
    assert_allclose(model.decision_function(X + 0.2), scores[:, 1] if classes == 2 else scores)
    assert_array_equal(model.predict(X + 0.2), scores.argmax(axis=1))


@any_classes
@pytest.mark.parametrize("penalty", ["rkhs", "coef"])
def test_fisher_solves_its_eigenproblem(classes, penalty):
    X, y = problem(220, classes=classes)
    weights = weights_for(X)
    model = KernelFisherDiscriminant(0.4, kernel="laplacian", gamma=0.3, penalty=penalty)
    model.fit(X, y, weights)
    K = gram(X, X, "laplacian", 0.3)
    ridge = 0.4 * (K if penalty == "rkhs" else np.diag(1 / weights))
    directions, offsets, separations = reference.fisher(K, ridge, y, weights)
    expected = gram(X + 0.2, X, "laplacian", 0.3) @ directions + offsets
    assert_allclose(model.transform(X + 0.2), expected, 1e-7, 1e-8)
    assert_allclose(model.separations_, separations)
    projections = model.transform(X)
    means = [np.average(projections[y == c], 0, weights[y == c]) for c in range(classes)]
    assert_allclose(model.centroids_, means, atol=1e-9)


@any_classes
def test_sparse_fisher_is_fisher_on_the_rows_of_forward_selection(classes):
    X, y = problem(70, classes=classes)
    model = SparseKernelFisher(8, alpha=0.1, gamma=0.2).fit(X, y)
    K = gram(X, X, "rbf", 0.2)
    terms = reference.forward_selection(K, y, 0.1, 8)
    assert sorted(model.support_) == sorted(terms)
    assert_array_equal(model.X_fit_, X[model.support_])
    ridge = 0.1 * K[terms][:, terms]
    directions, offsets, _ = reference.fisher(K[:, terms], ridge, y, np.ones(len(X)))
    assert_allclose(model.transform(X), K[:, terms] @ directions + offsets, 1e-7, 1e-8)


def test_sparse_fisher_with_every_row_is_exact_fisher():
    X, y = problem()
    weights = weights_for(X)
    sparse = SparseKernelFisher(1.0, kernel="laplacian").fit(X, y, weights)
    dense = KernelFisherDiscriminant(kernel="laplacian").fit(X, y, weights)
    assert_allclose(sparse.predict_proba(X), dense.predict_proba(X), atol=1e-5)


def test_sparse_fisher_stops_when_no_row_adds_anything():
    assert SparseKernelFisher(20, kernel="linear").fit(*problem(columns=4)).n_terms_ == 4


def test_a_linear_kernel_gives_the_classical_discriminant():
    X, y = problem(600, classes=2)
    ours = KernelFisherDiscriminant(1e-6, kernel="linear").fit(X, y)
    theirs = LinearDiscriminantAnalysis().fit(X, y)
    assert_allclose(*(each.coef_ / np.linalg.norm(each.coef_) for each in (ours, theirs)), 1e-5)
    assert_allclose(X @ ours.coef_[0] + ours.intercept_, ours.decision_function(X), atol=1e-8)


@any_classes
def test_labels_scores_and_probabilities_agree(classes):
    X, y = problem(classes=classes)
    model = KernelFisherDiscriminant().fit(X, y)
    scores, probabilities = model.decision_function(X), model.predict_proba(X)
    expected = np.c_[expit(-scores), expit(scores)] if classes == 2 else softmax(scores, axis=1)
    assert_allclose(probabilities, expected)
    assert_array_equal(model.predict(X), probabilities.argmax(axis=1))


def test_priors_shift_the_scores_and_uniform_ones_cut_at_the_midpoint():
    X, y = problem(90)
    y = y > 0
    shares, uniform, given = (
        KernelFisherDiscriminant(priors=priors).fit(X, y) for priors in (None, "uniform", [9, 1])
    )
    scores = uniform.decision_function(X)
    assert np.ptp(shares.decision_function(X) - scores) < 1e-9
    assert_allclose(given.decision_function(X), shares.decision_function(X) - np.log(2 * 9))
    assert_array_equal(scores > 0, uniform.transform(X)[:, 0] > uniform.centroids_.mean())


def test_an_overfitted_model_still_reports_honest_rates_and_probabilities():
    y, figures = np.arange(2300) % 2, []
    for seed in range(10):
        X = np.random.default_rng(seed).normal(size=(len(y), 10)) + 0.6 * y[:, None]
        model = KernelFisherDiscriminant(0.02, gamma=0.25).fit(X[:300], y[:300])
        assert model.score(X[:300], y[:300]) == 1
        confidence = model.predict_proba(X[300:]).max(axis=1).mean()
        figures.append([model.score(X[300:], y[300:]), model.loo_hit_rates_.total, confidence])
    held_out, *claims = np.mean(figures, axis=0)
    assert_allclose(claims, held_out, atol=0.025)


@pytest.mark.parametrize("rank", [None, 50])
def test_probabilities_hold_where_the_projections_are_not_normal(rank):
    rng = np.random.default_rng(0)
    X = np.c_[rng.random(21_500) < 0.15, rng.normal(size=21_500)]
    y = rng.random(len(X)) < np.where(X[:, 0], 0.7, 0.05)
    model = KernelFisherDiscriminant(10, gamma=0.2, rank=rank).fit(X[:1500], y[:1500])
    said = model.predict_proba(X[1500:])[:, 1]
    top = said > np.quantile(said, 0.9)
    assert said[top].mean() == pytest.approx(y[1500:][top].mean(), abs=0.07)


def test_leave_one_out_hit_rates_are_those_of_refits():
    X, y = problem(150, columns=2)
    model = KernelFisherDiscriminant(gamma=0.5)
    refitted = np.mean(cross_val_predict(model, X, y, cv=LeaveOneOut()) == y)
    assert model.fit(X, y).loo_hit_rates_.total == pytest.approx(refitted, abs=0.015)


def test_n_components_narrows_the_projection_but_not_the_prediction():
    X, y = problem(classes=4)
    whole, narrow = (KernelFisherDiscriminant(n_components=n).fit(X, y) for n in (None, 1))
    assert_array_equal(narrow.transform(X), whole.transform(X)[:, :1])
    assert_array_equal(narrow.predict_proba(X), whole.predict_proba(X))


@pytest.mark.parametrize("penalty", ["rkhs", "coef"])
def test_the_hyperparameter_search_scores_real_refits_on_the_indicators(penalty):
    X, y = problem(50)
    search = KernelFisherCV(
        kernels="rbf", gammas=[0.1, 1], alphas=[0.01, 1], standardize=False, penalty=penalty
    )
    results = pd.DataFrame(search.fit(X, y).cv_results_)
    assert len(results) == 4
    indicators = np.eye(3)[y]
    for trial in results.itertuples():
        K = gram(X, X, "rbf", trial.gamma)
        K = K if penalty == "rkhs" else K @ K
        residuals = kernel_ridge.loo_residuals(K, indicators, trial.alpha)
        assert trial.loo_error == pytest.approx(np.mean(residuals**2))
        assert trial.loo_hit_rate == pytest.approx(np.mean((indicators - residuals).argmax(1) == y))
    assert search.best_index_ == results.loo_error.idxmin()


def test_the_hyperparameter_search_needs_no_arguments_on_a_raw_table():
    cancer = load_breast_cancer(as_frame=True)
    X, y = cancer.data, cancer.target_names[cancer.target]
    search = KernelFisherCV().fit(X[::2], y[::2])
    assert search.score(X[1::2], y[1::2]) > 0.95
    assert set(search.loo_hit_rates_.by_class) == {"benign", "malignant"}
    assert search.summary().splitlines()[1].startswith(search.best_params_["kernel"])
    plain = KernelFisherDiscriminant(standardize=True, **search.best_params_).fit(X[::2], y[::2])
    assert_allclose(plain.predict_proba(X), search.predict_proba(X), atol=1e-9)


def test_a_subsample_keeps_a_rare_class():
    X, y = problem(400, classes=2)
    X[:3], y[:3] = X[:3] + 20, 2
    search = KernelFisherCV(max_search_rows=60).fit(X, y)
    assert (search.n_search_rows_, len(search.support_)) == (60, 400)
    assert_array_equal(search.predict(X[:3]), 2)


@pytest.mark.parametrize("kind", [KernelFisherDiscriminant, SparseKernelFisher])
@pytest.mark.parametrize("alpha", [0, 1e-3, 1])
def test_no_within_class_variance(kind, alpha):
    X, y = [[0, 1], [0, 2], [0, 4], [1, 2], [1, 1], [1, 5]], [0, 0, 0, 1, 1, 1]
    assert_array_equal(kind(alpha=alpha, kernel="linear").fit(X, y).predict(X), y)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KernelFisherDiscriminant(kernel="sigmoid"), "positive semi-definite"),
        (KernelFisherDiscriminant(penalty="l1"), "penalty is 'l1'"),
        (KernelFisherDiscriminant(priors=[1, 1]), "priors has 2 values, but y has 3"),
        (KernelFisherDiscriminant(priors=[1, 1, -1]), "each of priors is -1"),
        (KernelFisherDiscriminant(n_components=3), "n_components is 3"),
        (LeastSquaresDiscriminator(kernel="sigmoid"), "positive semi-definite"),
        (SparseKernelFisher(0), "n_terms is 0"),
        (SparseKernelFisher(1.5), "n_terms is 1.5"),
        (KernelFisherCV(kernels=[]), "kernels is"),
    ],
)
def test_bad_settings_name_the_cause(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*problem())
