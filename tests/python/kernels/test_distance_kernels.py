"""The Matern and chi-squared kernels, and a gamma for each column."""

import numpy as np
import pytest
from catalogue import problem
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise_kernels

from dmx.kernels import AdditiveChiSquared, ChiSquared, Gaussian, Laplacian, Linear, Matern, gram
from reference import kernels as reference

every_nu = pytest.mark.parametrize("nu", [0.5, 1.5, 2.5])
SHAPES = st.integers(1, 260), st.integers(1, 260), st.sampled_from([1, 3, 16, 70, 300])


def counts(rows, columns, seed=0):
    return np.random.default_rng(seed).poisson(0.8, size=(rows, columns)).astype(float)


@every_nu
@given(*SHAPES)
def test_matern_is_scikit_learns_at_any_shape(nu, n, m, columns):
    random = np.random.default_rng(n * m)
    X, Y = random.normal(size=(n, columns)), random.normal(size=(m, columns))
    for length in (np.sqrt(columns), random.uniform(0.5, 2, columns) * np.sqrt(columns)):
        assert_allclose(Matern(nu, length**-2)(X, Y), gp.Matern(length, nu=nu)(X, Y), 1e-12, 1e-13)


@every_nu
@pytest.mark.parametrize("columns", [2, 100])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_matern_keeps_its_digits_between_equal_and_nearly_equal_rows(nu, columns, form):
    X = problem(230, columns)[0]
    Y = np.concatenate([X[:50], X[50:100] + 1e-9, X[100:] + 1e-4])
    expected = reference.gram(X, Y, "matern", 1 / columns, nu=nu)
    assert_allclose(Matern(nu)(form(X), Y), expected, 0, 1e-13)


@every_nu
def test_matern_far_from_the_origin_and_at_extreme_gammas(nu):
    X = np.concatenate([np.arange(5.0) + shift for shift in (-1e12, 1e12)])[:, None]
    assert_allclose(Matern(nu)(X), reference.gram(X, X, "matern", nu=nu), 1e-11)
    huge = np.array([[1e200], [-1e200], [0]])
    assert_array_equal(Matern(nu)(huge), np.eye(3))
    assert_array_equal(Matern(nu, 0)(huge), np.ones((3, 3)))
    assert_array_equal(Matern(nu, 1e308)(X, X.copy()), np.eye(10))


@pytest.mark.parametrize("kernel", ["chi2", "additive_chi2"])
@given(*SHAPES)
def test_chi_squared_is_scikit_learns_at_any_shape(kernel, n, m, columns):
    X, Y = counts(n, columns, n), counts(m, columns, m + 1)
    expected = pairwise_kernels(X, Y, metric=kernel)
    assert_allclose(gram(X, Y, kernel=kernel), expected, 1e-12)
    assert_allclose(gram(sparse.csr_array(X), Y, kernel=kernel), expected, 1e-12)
    assert_allclose(gram(X, kernel=kernel), pairwise_kernels(X, metric=kernel), 1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_definite_form_of_additive_chi_squared_adds_the_sums_of_the_rows(form):
    X = counts(210, 9)
    K = AdditiveChiSquared(definite=True)(form(X))
    sums = X.sum(axis=1)
    assert_allclose(K, reference.gram(X, X, "additive_chi2") + sums + sums[:, None], 1e-12, 1e-12)
    assert np.linalg.eigvalsh(K).min() > -1e-10


@pytest.mark.parametrize("kernel", ["rbf", "laplacian", "matern", "chi2"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("columns", [1, 7, 90])
def test_a_gamma_for_each_column(kernel, form, columns):
    X, Y = counts(200, columns), counts(450, columns, 1)
    gamma = np.random.default_rng(0).uniform(size=columns) / columns
    gamma[1::3] = 0
    expected = reference.gram(X, Y, kernel, gamma)
    assert_allclose(gram(form(X), Y, kernel=kernel, gamma=gamma), expected, 1e-12)
    assert_array_equal(gram(form(X), kernel=kernel, gamma=0 * gamma), 1)


def test_a_small_gamma_tames_a_huge_column():
    X = problem()[0]
    units = np.array([1e12, 1, 1e-9, 1])
    assert_allclose(Gaussian(0.2 / units**2)(X * units), Gaussian(0.2)(X), 1e-12)


def test_each_term_has_its_own_gammas():
    X, Y = problem(210)[0], problem(30, seed=1)[0]
    a, b = np.array([0.1, 0, 0.3, 0.2]), np.array([0, 0.5, 0.01, 1])
    kernel = Laplacian(a) * Gaussian(0.1) + 2 * Matern(2.5, b) + Linear()
    expected = reference.gram(X, Y, "laplacian", a) * reference.gram(X, Y, "rbf", 0.1)
    expected += 2 * reference.gram(X, Y, "matern", b, nu=2.5) + X @ Y.T
    assert_allclose(kernel(X, Y), expected, 1e-12, 1e-12)


def test_kernels_compare_by_their_values():
    assert Gaussian(np.array([1.0, 2.0])) == Gaussian([1, 2]) == Gaussian((1, 2))
    assert Gaussian(np.array([1.0, 2.0])) != Gaussian(1)
    assert Matern(0.5) != Matern(1.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Matern(1)([[1]]), "nu is 1, but must be 0.5, 1.5 or 2.5"),
        (lambda: Matern("smooth")([[1]]), "nu is 'smooth'"),
        (lambda: ChiSquared()([[1, -2]]), "no negative values, but column 1 holds -2"),
        (lambda: AdditiveChiSquared()([[1]], sparse.csr_array([[-1]])), "no negative values"),
        (lambda: gram([[1, 2]], gamma=[1]), "gamma has 1 values, but X has 2 columns"),
        (lambda: gram([[1, 2]], gamma=[1, -1]), "each gamma is -1"),
        (lambda: gram([[1, 2]], gamma=[1, np.nan]), "a number for each column"),
        (lambda: gram([[1, 2]], gamma=[[1, 2]]), "gamma is"),
        (lambda: gram([[1, 2]], gamma=[]), "gamma is"),
        (lambda: gram([[1, 2]], kernel="poly", gamma=[1, 1]), "poly kernel cannot have a gamma"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
