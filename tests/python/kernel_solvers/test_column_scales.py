"""Columns of very different sizes: a linear kernel keeps them all, and any other says so."""

import pickle
import warnings

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from catalogue import over, problem, refit
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.linalg import LinAlgWarning
from sklearn import datasets

import dmx
import dmx.dask
from reference import kernel_ridge as kernel_reference
from reference.linear_model import exact_ridge

seeds = pytest.mark.parametrize("seed", range(8))
any_rank = pytest.mark.parametrize("rank", [None, 100])
any_intercept = pytest.mark.parametrize("intercept", [False, True])


def houses(rows=1000):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": random.uniform(18, 80, rows),
            "price": 5e6 * random.lognormal(0, 0.5, rows),
            "flag": random.integers(2, size=rows).astype(float),
            "share": random.random(rows),
        }
    )
    return X, X.to_numpy() @ [0.02, 0.3 / 5e6, 2, 3] + random.normal(0, 0.1, rows)


def graded(seed, rows=80, columns=5):
    """Columns from 1 to 1e12 in size, some far from 0, that all count in the target."""
    random = np.random.default_rng(seed)
    Z = random.normal(size=(rows, columns))
    sizes = 10 ** random.permutation(
        np.r_[0, random.uniform(7, 12), random.uniform(0, 6, columns)][:columns]
    )
    X = (Z + random.choice([0, 3, 1000], columns)) * sizes
    if seed % 2:
        X = np.c_[X, X[:, sizes.argmax()] + random.normal(size=rows) * 1e-5 * sizes.max()]
    return X, Z.sum(axis=1) + random.normal(0, 0.1, rows), random.integers(0, 4, rows)


def in_blocks(model, X, y):
    return model.fit(
        da.from_array(X, chunks=(len(X) // 3, -1)), da.from_array(y, chunks=len(X) // 3)
    )


@over(
    [
        dmx.KernelRidge(),
        dmx.KernelRidge(rank=100),
        dmx.KernelRidge([1e-3], fit_intercept=True),
        dmx.KernelRidgeCV(kernel="linear", standardize=False),
        dmx.KernelRidgeCV(kernel="linear", standardize=False, rank=100),
        dmx.dask.KernelRidge(),
    ]
)
def test_one_large_column_does_not_hide_the_rest(model, tmp_path):
    X, y = houses()
    X = X.to_numpy()
    in_blocks(model, X, y) if isinstance(model, dmx.dask.KernelRidge) else model.fit(X, y)
    assert model.score(X, y) > 0.99
    dmx.save(model, tmp_path / "model.npz")
    for again in (dmx.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert_allclose(again.predict(X[:1]), model.predict(X)[:1], 1e-12)


@seeds
@any_intercept
@pytest.mark.parametrize("route", ["exact", "rank", "blocks", "few rows", "wide"])
def test_a_linear_kernel_gives_the_exact_ridge_solution(seed, intercept, route):
    X, y, weights = graded(seed, *{"few rows": (12, 5), "wide": (8, 12)}.get(route, (80, 5)))
    if route == "blocks":
        model, weights = in_blocks(dmx.dask.KernelRidge(0.5, fit_intercept=intercept), X, y), None
    else:
        model = dmx.KernelRidge(0.5, fit_intercept=intercept, rank=9 if route == "rank" else None)
        model.fit(X, y, weights)
    exact = exact_ridge(X, y, 0.5, weights, intercept)
    assert_allclose(model.predict(X), np.c_[np.ones((len(X), int(intercept))), X] @ exact, 0, 1e-6)


@seeds
def test_the_dual_coefficients_are_the_weighted_residuals_over_alpha(seed):
    X, y, weights = graded(seed)
    Y, alphas = np.c_[y, -2 * y], [0.5, 3]
    model = dmx.KernelRidge(alphas).fit(X, Y, weights)
    assert_allclose(model.dual_coef_, weights[:, None] * (Y - model.predict(X)) / alphas, 0, 1e-6)
    assert_allclose(model.coef_[1], exact_ridge(X, Y[:, 1], 3, weights, False), 1e-6)


@any_intercept
def test_the_landmarks_coefficients_give_the_primal_ones(intercept):
    X, y = problem(300)
    model = dmx.KernelRidge(fit_intercept=intercept, rank=9).fit(X, y)
    centre = model._record.arrays.get("centre", 0)
    assert_allclose(model.dual_coef_ @ (model.X_fit_ - centre), model.coef_, 1e-10)


@any_rank
def test_repeated_and_constant_columns_beside_a_large_one(rank):
    X, y = houses()
    X = np.c_[X, X.price, 1 - X.flag, np.ones(len(X)), np.zeros(len(X)), np.arange(len(X)) == 7]
    model = dmx.KernelRidge(fit_intercept=True, rank=rank).fit(X, y)
    assert_allclose(model.predict(X), dmx.Ridge().fit(X, y).predict(X), 0, 1e-8)


def test_a_rare_small_column_is_found_beside_a_large_one():
    X, y = houses(20_000)
    X = np.c_[X, np.arange(len(X)) == 777]
    model = dmx.KernelRidge(fit_intercept=True, rank=50).fit(X, y)
    assert_allclose(model.coef_, dmx.Ridge().fit(X, y).coef_, 1e-8)


def test_a_linear_interpolant_meets_linear_targets():
    X = houses()[0].to_numpy()
    assert dmx.KernelInterpolator(kernel="linear").fit(X, X @ [1, 1e-6, 2, 3]).residual_ < 1e-12


def test_a_linear_kernel_needs_no_matrix_of_the_rows():
    X, y = problem(50_000)
    with dmx.config_context(memory_limit=20e6):
        model = dmx.KernelRidge(fit_intercept=True).fit(X, y)
    assert_allclose(model.coef_, dmx.Ridge().fit(X, y).coef_, 1e-10)


@seeds
@any_rank
def test_leave_one_out_on_graded_columns_equals_refits(seed, rank):
    X, y, _ = graded(seed, 50)
    search = dmx.KernelRidgeCV(kernel="linear", alphas=[0.5], standardize=False, rank=rank)
    rest = [np.arange(50) != row for row in range(50)]
    refits = [y[~some] - dmx.Ridge(0.5).fit(X[some], y[some]).predict(X[~some]) for some in rest]
    assert_allclose(search.fit(X, y).loo_residuals_, np.ravel(refits), 0, 1e-6)
    assert search.loo_error_ == pytest.approx(np.mean(np.square(refits)), 1e-5)


@any_intercept
@pytest.mark.parametrize("size", [2, 20])
def test_groups_left_out_on_the_columns_equal_refits(size, intercept):
    X, y = problem(60)
    weights, groups = np.random.default_rng(0).uniform(0.5, 2, 60), np.arange(60) // size
    search = dmx.KernelRidgeCV(
        kernel="linear", alphas=[2], standardize=False, fit_intercept=intercept
    )
    search.fit(X, y, weights, groups)
    for out in (groups == 0, groups == 2):
        dual, offset = kernel_reference.solve(
            X[~out] @ X[~out].T, y[~out, None], 2, weights[~out], intercept
        )
        assert_allclose(
            search.loo_residuals_[out], y[out] - (X[out] @ X[~out].T @ dual + offset)[:, 0], 1e-8
        )


@seeds
@over(
    [
        *(dmx.LeastSquaresDiscriminator(1e-3, kernel="linear", rank=rank) for rank in (None, 9)),
        *(dmx.KernelFisherDiscriminant(1e-3, kernel="linear", rank=rank) for rank in (None, 9)),
        *(
            dmx.KernelFisherDiscriminant(1, kernel="linear", penalty="coef", rank=rank)
            for rank in (None, 9)
        ),
        *(dmx.KernelFisherCV(kernels="linear", standardize=False, rank=rank) for rank in (None, 9)),
        dmx.SparseKernelFisher(alpha=1e-3, kernel="linear"),
        dmx.dask.KernelFisherDiscriminant(1e-3, kernel="linear"),
    ]
)
def test_a_linear_classifier_on_graded_columns_is_fishers(model, seed):
    X, y, _ = graded(seed, 300)
    labels = y > np.median(y)
    fit_anywhere(model, X, labels)
    scores = [
        each.decision_function(X) for each in (model, dmx.FisherDiscriminant().fit(X, labels))
    ]
    assert np.corrcoef(scores)[0, 1] > 0.999


def timestamps(span, wide=0):
    random = np.random.default_rng(0)
    U, Z = random.random((1000, 2)), random.normal(size=(1000, 3))
    X = np.c_[1.7e9 + span * U[:, 0], 1.7e9 * bool(wide) + (wide or 1) * U[:, 1], Z]
    return X, 3 * U.sum(axis=1) + Z[:, 0] > 3


UNCENTRED = [
    dmx.KernelFisherDiscriminant(1e-6, kernel="linear", penalty="coef"),
    dmx.KernelFisherDiscriminant(1e-6, kernel="linear", penalty="coef", rank=100),
    dmx.dask.KernelFisherDiscriminant(1e-6, kernel="linear", penalty="coef"),
]


def fit_anywhere(model, X, y):
    return in_blocks(model, X, y) if type(model).__module__ == "dmx.dask" else model.fit(X, y)


@over(UNCENTRED)
@pytest.mark.parametrize("span", [1, 60, 3600])
def test_penalised_coefficients_keep_a_narrow_timestamp(model, span):
    X, y = timestamps(span)
    fitted = (fit_anywhere(model, X, y), dmx.FisherDiscriminant().fit(X, y))
    assert np.corrcoef([each.decision_function(X) for each in fitted])[0, 1] > 0.999


@over(UNCENTRED)
@pytest.mark.parametrize("size", [1, 1e3, 1e7, 1.7e9 + 0.1, 1e12])
def test_penalised_coefficients_do_not_fit_the_rounding_of_a_constant(model, size):
    X, y = timestamps(1)
    X[:, 0] = size
    y = X[:, 1] + X[:, 2] > 0.5
    fitted = fit_anywhere(model, X, y).decision_function(X)
    plain = dmx.FisherDiscriminant().fit(X[:, 1:], y).decision_function(X[:, 1:])
    assert np.corrcoef(fitted, plain)[0, 1] > 0.99999


@over(UNCENTRED)
def test_a_narrow_timestamp_that_a_wide_one_hides_is_named(model):
    with pytest.warns(LinAlgWarning, match="column 1 of X .* column 0 .* standardize=True"):
        fit_anywhere(model, *timestamps(1, wide=3e8))


NOTICING = [
    *(dmx.KernelRidge(kernel=name) for name in ("rbf", "laplacian", "cosine", "sigmoid")),
    dmx.KernelRidge(kernel="poly", rank=50),
    dmx.KernelRidgeCV(standardize=False),
    dmx.KernelFisherDiscriminant(),
    dmx.SparseKernelFisher(10),
    dmx.LeastSquaresDiscriminator(),
    dmx.SVC(),
    dmx.SVR(),
    dmx.OneClassSVM(),
    dmx.KernelKMeans(2, random_state=0),
]


def losses(model, *data):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        refit(model, *data)
    return [str(each.message) for each in caught if "loses" in str(each.message)]


@over(NOTICING)
def test_another_kernel_names_the_columns_that_it_loses(model):
    X, y = houses(200)
    (message,) = losses(model, X, y > 4)
    assert message.startswith("column 'price' of X")
    assert "'flag', 'share'" in message
    assert message.endswith("pass standardize=True")
    assert not losses(model.set_params(standardize=True), X, y > 4)


@seeds
@over(NOTICING[::3])
def test_the_loss_is_noticed_wherever_the_column_stands(model, seed):
    X, y, weights = graded(seed)
    assert losses(model, X, y > 0, weights)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "cosine"])
def test_the_loss_is_noticed_on_blocks(kernel):
    X, y = houses()
    with pytest.warns(LinAlgWarning, match="column 1 of X .* standardize=True"):
        in_blocks(dmx.dask.KernelRidge(kernel=kernel, rank=50), X.to_numpy(), y)


def test_the_loss_is_noticed_in_a_sparse_table():
    X, y = houses(200)
    with pytest.warns(LinAlgWarning, match="column 1 of X .* MaxAbsScaler"):
        dmx.SVC().fit(sparse.csr_matrix(X), y > 4)


@over([dmx.SVC(), dmx.KernelRidge(kernel="poly")])
@pytest.mark.parametrize("name", ["breast_cancer", "wine", "digits", "iris", "diabetes"])
def test_ordinary_tables_raise_no_alarm(model, name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    assert not losses(model, X[:600], y[:600] > y.mean())


def test_constants_residues_outliers_and_own_gammas_raise_no_alarm():
    X, y = problem(100)
    X = np.c_[X, np.full(100, 1.7e9), 1e-17 * X[:, 0], 0.1 * y / np.maximum(y, 1) + 0.1 * (y == 0)]
    X[0, 0] = 1e12
    assert not losses(dmx.SVC(gamma=1), X, y)
    X, y = houses(200)
    assert not losses(dmx.KernelRidge(kernel="rbf", gamma=1 / X.var().to_numpy()), X, y)


def test_a_kernel_matrix_that_swamps_alpha_gets_the_right_advice():
    X, y = datasets.load_wine(return_X_y=True)
    with pytest.warns(LinAlgWarning, match="singular .* standardize=True"):
        dmx.KernelRidge(kernel="poly").fit(X, y)
