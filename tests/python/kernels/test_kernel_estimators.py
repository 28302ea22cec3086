"""Each kernel estimator takes each kind of distance kernel, and stores it."""

import pickle

import dask.array as da
import numpy as np
import pytest
from catalogue import ESTIMATORS, name_of, problem
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC, OneClassSVM

import dmx
from dmx.kernels import AdditiveChiSquared, ChiSquared, Gaussian, Laplacian, Matern, gram
from reference import kernels as reference

X, y = problem(90)
X, NEW = np.abs(X), np.abs(problem(20, seed=1)[0])
GAMMAS = [0.4, 0.0, 0.1, 0.25]
KERNELS = [
    Matern(0.5, 0.3),
    Matern(1.5, 0.3),
    Matern(2.5, GAMMAS),
    Gaussian(GAMMAS),
    Laplacian(GAMMAS) + 0.5 * Matern(1.5, GAMMAS[::-1]),
    Laplacian(GAMMAS),
    ChiSquared(0.7),
    ChiSquared(GAMMAS),
    AdditiveChiSquared(definite=True),
]
KERNEL_MODELS = [model for model in ESTIMATORS if {"kernel", "kernels"} & set(model.get_params())]
every_model = pytest.mark.parametrize("model", KERNEL_MODELS, ids=name_of)


def given_kernel(model, kernel):
    model = clone(model).set_params(standardize=False)
    if "tol" in model.get_params():
        model.set_params(tol=1e-9)
    if "kernels" in model.get_params():
        return model.set_params(kernels=[kernel])
    return model.set_params(kernel=kernel)


def rows_for(model):
    """A chi-squared kernel on four columns spans too few functions to pass through many rows."""
    count = 12 if isinstance(model, dmx.KernelInterpolator | dmx.MaxMarginClassifier) else None
    return X[:count], y[:count]


def outputs(model, rows):
    return getattr(model, "decision_function", model.predict)(rows)


@every_model
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_a_kernel_gives_the_model_of_its_matrix(model, kernel, tmp_path):
    rows, labels = rows_for(model)
    fitted = given_kernel(model, kernel).fit(rows, labels)
    ours = outputs(fitted, NEW)
    by_matrix = given_kernel(model, "precomputed").fit(kernel(rows), labels)
    assert_allclose(ours, outputs(by_matrix, kernel(NEW, rows)), 1e-5, 1e-5)
    assert_allclose(outputs(fitted, NEW[:1]), ours[:1], 1e-8, 1e-8)
    assert fitted.kernel_ == kernel

    dmx.save(fitted, tmp_path / "model.npz")
    for restored in (dmx.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(fitted))):
        assert restored.kernel_ == kernel
        assert_array_equal(outputs(restored, NEW), ours)


@every_model
@pytest.mark.parametrize("name", ["matern", "chi2", "additive_chi2"])
@pytest.mark.parametrize("standardize", [False, True])
def test_each_name_fits_with_its_default_gamma(model, name, standardize):
    model = given_kernel(model, name).set_params(standardize=standardize)
    fitted = model.fit(*rows_for(model))
    ours = outputs(fitted, NEW)
    assert np.ptp(ours) > 0
    assert_allclose(outputs(fitted, NEW[:1]), ours[:1], 1e-7, 1e-7)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (dmx.KernelRidge(), KernelRidge()),
        (dmx.SVC(tol=1e-9), SVC(tol=1e-9)),
        (dmx.OneClassSVM(tol=1e-9), OneClassSVM(tol=1e-9)),
    ],
    ids=name_of,
)
@pytest.mark.filterwarnings("ignore:Singular matrix")  # Of scikit-learn, at an indefinite one.
def test_additive_chi_squared_gives_scikit_learns_model(ours, theirs):
    ours = clone(ours).set_params(kernel="additive_chi2").fit(X, y)
    theirs = clone(theirs).set_params(kernel="precomputed")
    theirs.fit(reference.gram(X, X, "additive_chi2"), y)
    expected = outputs(theirs, reference.gram(NEW, X, "additive_chi2"))
    assert_allclose(outputs(ours, NEW), expected, 1e-4, 1e-4)


def test_with_an_intercept_both_forms_of_additive_chi_squared_give_one_model():
    first, second = (
        dmx.KernelRidge(kernel=AdditiveChiSquared(definite=form), fit_intercept=True).fit(X, y)
        for form in (False, True)
    )
    assert_allclose(first.predict(NEW), second.predict(NEW), 1e-8)
    fisher = dmx.KernelFisherDiscriminant(kernel="additive_chi2").fit(X, y)
    assert fisher.kernel_ == AdditiveChiSquared(definite=True)


@pytest.mark.parametrize("model", [dmx.SVC(), dmx.KernelFisherDiscriminant()], ids=name_of)
@pytest.mark.parametrize("total", [10, 10_000])
def test_the_default_gamma_of_chi_squared_suits_sparse_and_full_histograms(model, total):
    histograms = np.random.default_rng(0).multinomial(total, np.full(50, 0.02), 90) / total
    kernel = clone(model).set_params(kernel="chi2").fit(histograms, y).kernel_
    assert 0.5 < np.median(-np.log(kernel(histograms))) < 3


@pytest.mark.parametrize("kernel", [Matern(), ChiSquared(), AdditiveChiSquared(), *KERNELS[2:5]])
def test_a_fit_on_dask_is_the_fit_in_memory(kernel):
    settings = {"kernel": kernel, "rank": 20, "fit_intercept": True, "random_state": 0}
    lazy = dmx.dask.KernelRidge(**settings).fit(da.from_array(X, (25, 4)), da.from_array(y, 25))
    assert_allclose(lazy.predict(NEW), dmx.KernelRidge(**settings).fit(X, y).predict(NEW), 1e-6)


@pytest.mark.parametrize("kernel", ["matern", Matern(0.5), "chi2", "additive_chi2"], ids=repr)
def test_best_params_give_a_plain_estimator_the_same_model(kernel):
    search = dmx.KernelRidgeCV(kernel=kernel, standardize=False).fit(X, y)
    plain = dmx.KernelRidge(fit_intercept=True, **search.best_params_).fit(X, y)
    assert_allclose(plain.predict(NEW), search.predict(NEW), 1e-6, 1e-8)


def test_gammas_for_the_columns_apply_after_standardising():
    model = dmx.SVR(gamma=GAMMAS, standardize=True, tol=1e-9).fit(X, y)
    train, new = ((rows - X.mean(axis=0)) / X.std(axis=0) for rows in (X, NEW))
    expected = dmx.SVR(kernel="precomputed", tol=1e-9).fit(gram(train, gamma=GAMMAS), y)
    assert_allclose(model.predict(NEW), expected.predict(gram(new, train, gamma=GAMMAS)), 1e-6)
    assert_allclose(model.predict(NEW[:1]), model.predict(NEW)[:1], 1e-10)


@every_model
def test_bad_input_names_the_cause(model):
    with pytest.raises(ValueError, match="gamma has 2 values, but X has 4 columns"):
        given_kernel(model, Gaussian([1, 2])).fit(X, y)
    with pytest.raises(ValueError, match="no negative values"):
        given_kernel(model, "chi2").fit(X - 1, y)
    with pytest.raises(ValueError, match="no negative values"):
        given_kernel(model, "chi2").fit(X, y).predict(-NEW[:1])
