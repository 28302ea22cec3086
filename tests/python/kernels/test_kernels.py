import numpy as np
import pytest
from catalogue import every_kernel, problem
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import pairwise_kernels
from sklearn.model_selection import GridSearchCV

import dmx
from dmx.kernels import Gaussian, Laplacian, Linear, Polynomial, Sigmoid, gram
from reference import kernels as reference


@every_kernel
@given(st.integers(1, 420), st.integers(1, 420), st.sampled_from([1, 3, 16, 70, 300]))
def test_gram_equals_the_definition_at_any_shape(kernel, n, m, columns):
    random = np.random.default_rng(n * m)
    X, Y = random.normal(size=(n, columns)), random.normal(size=(m, columns))
    settings = {"gamma": 0.5 / columns, "degree": 3, "coef0": 0.7}
    expected = reference.gram(X, Y, kernel, **settings)
    assert_allclose(gram(X, Y, kernel=kernel, **settings), expected, 1e-12, 1e-12)


@every_kernel
def test_defaults_are_those_of_scikit_learn_and_one_table_is_symmetric(kernel):
    X, _ = problem(450)
    K = gram(X, kernel=kernel)
    assert_array_equal(K, K.T)
    assert_allclose(K, pairwise_kernels(X, metric=kernel), 1e-11, 1e-12)


@every_kernel
@pytest.mark.parametrize("density", [0.01, 0.4])
def test_sparse_input_gives_the_dense_answer(kernel, density):
    X = sparse.random(250, 90, density, format="csr", random_state=0)
    expected = reference.gram(X.toarray(), X.toarray(), kernel, 1 / 90)
    for left, right in [(X, None), (X.tocsc(), X.toarray()), (X.toarray(), X.tocoo())]:
        assert_allclose(gram(left, right, kernel=kernel), expected, 1e-12, 1e-12)


@pytest.mark.parametrize("density", [0, 0.02, 0.5])
def test_dense_input_of_mostly_zeros(density):
    X = sparse.random(700, 150, density, random_state=0).toarray()
    assert_allclose(gram(X), reference.gram(X, X, "rbf", 1 / 150), 1e-13)
    assert_allclose(gram(X[:50], X, kernel="linear"), X[:50] @ X.T, 1e-13)


def test_wide_sparse_input_is_never_made_dense():
    X = sparse.csr_array(([1.0, 2.0], [5, 2**31 - 3], [0, 1, 2]), shape=(2, 2**31 - 2))
    assert_allclose(gram(X, gamma=0.1)[0], [1, np.exp(-0.5)])


def test_float32_stays_float32_and_is_summed_in_double():
    X = problem(50, 300)[0].astype(np.float32)
    K = gram(X)
    assert K.dtype == np.float32
    assert_allclose(K, reference.gram(X, X, "rbf", 1 / 300), 1e-7)


@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
@pytest.mark.parametrize("shifts", [(1.7e9, 1.7e9), (-1e12, 1e12)])
def test_rows_far_from_the_origin_keep_their_distances(kernel, shifts):
    X = np.concatenate([np.arange(5.0) + shift for shift in shifts])[:, None]
    assert_allclose(gram(X, kernel=kernel), reference.gram(X, X, kernel), 1e-11)


def test_huge_values_give_the_answer_or_an_error():
    X = np.array([[1e200], [-1e200], [0]])
    assert_array_equal(gram(X), np.eye(3))
    assert_allclose(gram(X, kernel="cosine")[0], [1, -1, 0])
    with pytest.raises(ValueError, match="overflows"):
        gram(X, kernel="linear")


def test_sums_products_and_scalings():
    X, Y = problem(210)[0], problem(30, seed=1)[0]
    kernel = 2 * (Gaussian(sigma=2) + Linear()) * Polynomial(2, gamma=0.1) + Laplacian(1) * 0.5
    expected = 2 * (reference.gram(X, Y, "rbf", 1 / 8) + X @ Y.T)
    expected = expected * reference.gram(X, Y, "poly", 0.1, 2)
    assert_allclose(kernel(X, Y), expected + 0.5 * reference.gram(X, Y, "laplacian"), 1e-11, 1e-12)
    assert_allclose(np.diag(kernel(X)), np.diag(kernel(X, X.copy())), 1e-12)
    assert_allclose(Sigmoid(0.1, coef0=-1)(X, Y), np.tanh(0.1 * X @ Y.T - 1), 1e-12, 1e-14)


def test_a_search_reaches_the_parameters_of_a_kernel():
    model = dmx.KernelFisherDiscriminant(kernel=Gaussian())
    search = GridSearchCV(model, {"kernel__gamma": [1e3, 0.1]}, cv=3).fit(*problem())
    assert search.best_estimator_.kernel_ == Gaussian(0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gram([[1, 2]], [[1]]), "X has 2 columns, but Y has 1"),
        (lambda: gram([[1]], [[np.inf]]), "Y contains infinity at row 0, column 0"),
        (lambda: gram([[1]], kernel="sum"), "kernel is 'sum'"),
        (lambda: gram([[1]], gamma=-1), "gamma is -1"),
        (lambda: gram([[1]], gamma=np.nan), "gamma is nan"),
        (lambda: gram([[1], [-9]], kernel="poly", degree=0.5), "fractional degree"),
        (lambda: gram([[1]], kernel=lambda X, Y: 1.0), "takes two matrices"),
        (lambda: Gaussian(1, sigma=1)([[1]]), "sigma is 1"),
        (lambda: (-1 * Linear())([[1]]), "factor of a kernel is -1"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
