"""Nystroem approximations: against the exact fits, and against their defining equations."""

import re
import tracemalloc

import numpy as np
import pytest
from catalogue import answers, assert_same, over, problem, refit, same_partition
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_circles, make_friedman1

import dmx
from reference.kernels import gram
from reference.low_rank import features, ridge

EXACT = [
    dmx.KernelRidge(),
    dmx.KernelRidge(0.1, kernel="poly", degree=2),
    dmx.KernelRidge(1e-3, kernel="rbf", fit_intercept=True, standardize=True),
    dmx.KernelRidge(0, kernel="laplacian", fit_intercept=True),
    dmx.KernelRidgeCV(),
    dmx.LeastSquaresDiscriminator(),
    dmx.LeastSquaresDiscriminator(kernel="cosine", fit_intercept=False),
    dmx.KernelFisherDiscriminant(),
    dmx.KernelFisherDiscriminant(kernel="linear", penalty="coef"),
    dmx.KernelFisherDiscriminant(penalty="coef", class_weight="balanced"),
    dmx.KernelFisherCV(),
    dmx.KernelFisherCV(penalty="coef", kernels=["rbf", "poly"]),
    dmx.KernelKMeans(3, random_state=0),
    dmx.KernelKMeans(3, init=problem(150)[0][:3]),
]


@over(EXACT)
@pytest.mark.parametrize("weighted", [False, True])
def test_at_full_rank_it_is_the_exact_fit(model, weighted):
    X, y = problem(150)
    weights = np.random.default_rng(0).integers(0, 4, 150) if weighted else None
    exact = refit(model, X, y, weights)
    model.set_params(rank=150).fit(X, y, weights)
    assert_same(answers(model, X + 0.1), answers(exact, X + 0.1), 1e-6)
    for name in ("alpha_", "inertia_", "separations_", "loo_error_", "loo_residuals_"):
        if hasattr(exact, name):
            assert_allclose(getattr(model, name), getattr(exact, name), 1e-6, 1e-6, err_msg=name)
    if hasattr(exact, "loo_hit_rates_"):
        assert model.loo_hit_rates_.total == pytest.approx(exact.loo_hit_rates_.total)
    if hasattr(exact, "cv_results_"):
        assert_allclose(model.cv_results_["loo_error"], exact.cv_results_["loo_error"], 1e-5)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(
    ("rows", "rank", "targets", "tolerance"),
    [(500, 30, 2, 1e-9), (30_000, 700, 1, 2e-5), (40_000, 1100, 5, 2e-5)],
    ids=["direct", "gradients", "gradients with several targets"],
)
def test_it_is_ridge_on_the_nystroem_features(rows, rank, targets, tolerance, intercept):
    X, y = make_friedman1(rows, 6, noise=1, random_state=0)
    y = np.c_[y, X][:, :targets]
    weights = np.random.default_rng(0).uniform(0.5, 2, rows)
    model = dmx.KernelRidge(0.1, kernel="rbf", gamma=2, fit_intercept=intercept, rank=rank)
    model.fit(X, y, weights)
    assert model.rank_ == rank
    assert_array_equal(model.X_fit_, X[model.support_])
    F = features(X, model.X_fit_, 2)
    assert_allclose(
        model.predict(X[:999]), ridge(F, y, weights, 0.1, intercept)(F[:999]), 0, 15 * tolerance
    )


@pytest.mark.parametrize(("gamma", "alpha"), [(0.3, 1e-4), (1, 10), (8, 1e-3)])
def test_refinement_in_single_precision_reaches_the_tolerance(gamma, alpha):
    X, y = make_friedman1(40_000, 6, noise=1, random_state=0)
    model = dmx.KernelRidge(alpha, kernel="rbf", gamma=gamma, fit_intercept=True, rank=400)
    F = features(X, model.fit(X, y).X_fit_, gamma)
    expected = ridge(F, y[:, None], np.ones(len(y)), alpha, True)(F).ravel()
    assert np.std(model.predict(X) - expected) < 1.5e-6 * expected.std()


def test_a_hyperparameter_search_is_leave_one_out_on_all_rows():
    X, y = make_friedman1(400, 5, noise=1, random_state=0)
    model = dmx.KernelRidgeCV(rank=25, max_search_rows=50, standardize=False).fit(X, y)
    assert model.n_search_rows_ == 400
    assert model.loo_error_ == pytest.approx(np.mean(model.loo_residuals_**2))
    F = features(X, model.X_fit_, model.gamma_)
    for row in (0, 17, model.support_[3]):
        without = ridge(F, y, 1.0 * (np.arange(400) != row), model.alpha_, True)
        assert model.loo_residuals_[row] == pytest.approx(y[row] - without(F[[row]]).item(), 1e-5)
    plain = dmx.KernelRidge(**model.best_params_, fit_intercept=True, rank=25).fit(X, y)
    assert_allclose(plain.predict(X), model.predict(X), 1e-8)


@over([model for model in EXACT if model.get_params().get("kernel") in ("rbf", "laplacian")])
def test_a_rank_above_the_distinct_rows_is_capped(model):
    X, y = problem(150)
    rows = np.r_[np.arange(5000) % 8, 8:12]  # Four rows are too rare for any subsample.
    model.set_params(rank=40).fit(X[rows], y[rows])
    assert model.rank_ == 12
    assert sorted(rows[model.support_]) == list(range(12))
    assert model.set_params(rank=10**30).fit(X[:20], y[:20]).rank_ == 20


def test_a_linear_kernel_finds_a_column_that_one_row_has():
    X, y = problem(20_000)
    X = np.c_[X, np.arange(len(X)) == 777]
    model = dmx.KernelRidge(fit_intercept=True, rank=50).fit(X, y)
    assert model.rank_ == 5
    assert_allclose(model.coef_, dmx.Ridge().fit(X, y).coef_, 1e-8)


def test_the_landmarks_cover_the_kernel_better_than_a_uniform_draw():
    X = np.random.default_rng(0).standard_t(3, size=(2000, 3))
    chosen = dmx.KernelRidge(kernel="rbf", gamma=0.5, rank=200).fit(X, X[:, 0]).X_fit_
    missed = [np.mean(1 - np.sum(features(X, B, 0.5) ** 2, axis=1)) for B in (chosen, X[:200])]
    assert missed[0] < 0.75 * missed[1]


def test_k_means_ends_with_each_row_at_its_nearest_mean():
    X, _ = problem(9000, classes=5)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X))
    model = dmx.KernelKMeans(7, gamma=0.1, rank=60, n_init=2, random_state=0).fit(X, None, weights)
    F = features(X, X[model.support_], 0.1)
    means = [np.average(F, 0, weights * (model.labels_ == c)) for c in range(7)]
    distances = 1 - 2 * F @ np.transpose(means) + np.sum(np.square(means), axis=1)
    assert_array_equal(distances.argmin(axis=1), model.labels_)
    assert model.inertia_ == pytest.approx(weights @ distances.min(axis=1))


def test_k_means_separates_rings_of_many_rows():
    X, ring = make_circles(50_000, factor=0.2, noise=0.03, random_state=0)
    assert same_partition(
        dmx.KernelKMeans(2, gamma=4, rank=50, random_state=0).fit_predict(X), ring
    )


def test_a_precomputed_kernel_is_read_at_its_landmarks_alone():
    X, y = problem(200)
    model = dmx.KernelRidge(kernel="precomputed", rank=20).fit(K := gram(X, X, "rbf", 0.1), y)
    expected = dmx.KernelRidge(kernel="rbf", gamma=0.1, rank=20).fit(X, y).predict(X)
    assert_allclose(model.predict(K * np.isin(np.arange(200), model.support_)), expected, 1e-8)
    with pytest.raises(ValueError, match="not positive semi-definite"):
        model.fit(np.ones((200, 200)) - 0.5 * np.eye(200), y)


@over([*EXACT[4:6], EXACT[2], EXACT[7], dmx.KernelFisherCV(kernels="rbf", gammas=1), EXACT[12]])
def test_a_refusal_names_a_rank_that_fits(model):
    X, y = problem(4000, 10)
    with dmx.config_context(memory_limit=20e6):
        with pytest.raises(MemoryError, match=r"pass rank=\d+") as caught:
            model.fit(X, y)
        rank = int(re.search(r"rank=(\d+)", str(caught.value))[1])
        assert model.set_params(rank=rank).fit(X, y).rank_ <= rank
        with pytest.raises(MemoryError, match=f"at rank 3000 .* take rank={rank}"):
            model.set_params(rank=3000).fit(X, y)


@over([EXACT[0], *EXACT[4:6], EXACT[7], EXACT[10], EXACT[12]])
@pytest.mark.parametrize("rank", [0, -3, 2.5, "10", True])
def test_a_bad_rank_is_named(model, rank):
    with pytest.raises(ValueError, match=f"rank is {rank!r}"):
        model.set_params(rank=rank).fit(*problem())


def test_an_indefinite_kernel_has_no_nystroem_approximation():
    with pytest.raises(ValueError, match=r"rank.*sigmoid|sigmoid.*rank"):
        dmx.KernelRidge(kernel="sigmoid", rank=5).fit(*problem())


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@over([dmx.KernelRidge(rank=9), dmx.KernelFisherDiscriminant(rank=9), dmx.Ridge(), dmx.KMeans(2)])
def test_a_memory_map_is_read_in_place(model, dtype, tmp_path):
    X, y = problem(20_000, 100)
    np.save(tmp_path / "X.npy", X.astype(dtype))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    tracemalloc.start()
    try:
        found = model.fit(mapped, y).predict(mapped)
        dmx.stats.mean(mapped)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < mapped.nbytes / 4
    assert_array_equal(found, model.predict(np.array(mapped)))


def test_a_large_memory_map_that_must_be_converted_says_so(tmp_path):
    mapped = np.memmap(tmp_path / "X", np.uint8, "w+", shape=(1_100_000, 10))
    for call in (dmx.stats.sample_means, dmx.ZScoreDetector().fit):
        with pytest.warns(UserWarning, match="memory map of uint8.*dmx.dask"):
            call(mapped)
