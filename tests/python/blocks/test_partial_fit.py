"""Batches give the model of one fit."""

import pickle
import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from catalogue import RELEASED, answers, assert_same, over, problem, refit
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError

import dmx
from dmx.linear_model import CollinearityWarning

REGRESSORS = [
    dmx.LinearRegression(),
    dmx.LinearRegression(fit_intercept=False),
    dmx.Ridge(),
    dmx.Ridge(30, fit_intercept=False),
]
CLASSIFIERS = [
    dmx.MeanClassifier(),
    dmx.MeanClassifier(standardize=True),
    dmx.FisherDiscriminant(),
    dmx.FisherDiscriminant(0.3, priors=[0.2, 0.3, 0.5], class_weight={0: 2, 2: 0.5}),
]
every_model = over(REGRESSORS + CLASSIFIERS)


def streamed(model, cuts, X, y, weights=None):
    model = clone(model)
    with warnings.catch_warnings(action="ignore", category=CollinearityWarning):
        for part in (slice(*ends) for ends in pairwise([0, *cuts, len(X)])):
            own = None if weights is None else weights[part]
            model.partial_fit(X[part], y[part], sample_weight=own)
    return model


def uncertainty(model, X):
    lower, upper = model.predict_interval(X)
    return lower, upper, upper - lower, np.r_[model.standard_errors()]


@every_model
@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), cuts=st.lists(st.integers(0, 200), max_size=6).map(sorted))
def test_any_batches_give_the_model_of_one_fit(model, seed, cuts):
    X, y = problem(200, seed=seed)
    order = np.argsort(-y, kind="stable")  # Each class comes late, and moves those before it.
    X, y = X[order], y[order]
    weights = np.random.default_rng(seed).integers(0, 4, 200) * np.geomspace(1, 100, 200)
    weights[0] = 1
    found, expected = streamed(model, cuts, X, y, weights), refit(model, X, y, weights)
    assert_same(answers(found, X), answers(expected, X), 1e-10)
    assert vars(found).keys() == vars(expected).keys()
    if not is_classifier(model):
        for ours, theirs in zip(uncertainty(found, X), uncertainty(expected, X), strict=True):
            assert_allclose(ours, theirs, 1e-9, 1e-10 * np.abs(theirs).max())  # One may be near 0.


@over([REGRESSORS[0], *CLASSIFIERS[1:3]])
@pytest.mark.parametrize(
    "change",
    [
        lambda X: np.round(X * 2**20) / 2**20 + 1.7e9,
        lambda X: X * [1e200, 1e-200, 1, 7],
        lambda X: X * np.where(np.arange(len(X)) < 50, 1e-250, 1)[:, None],
        lambda X: np.c_[X, X[:, 0] + X[:, 1], np.where(X[:, 0] > 0, 0.3, 0.1 + 0.2)],
        lambda X: np.c_[X, X[:, 0] / 3].astype(np.float32),
        lambda X: np.c_[X, np.arange(len(X)) // 50],
    ],
    ids=["far", "units", "growing", "collinear and level", "float32", "constant in each batch"],
)
def test_hard_tables(model, change):
    X, y = problem(200)
    X = change(X)
    with warnings.catch_warnings(action="ignore", category=CollinearityWarning):
        expected = refit(model, X, y)
    found = streamed(model, [1, 2, 50, 100, 150], X, y)
    assert_same(answers(found, X), answers(expected, X), 1e-6)
    assert getattr(found, "rank_", 0) == getattr(expected, "rank_", 0)


def test_an_ill_conditioned_stream_keeps_the_digits_that_products_would_lose():
    x = np.linspace(1, 2, 500)
    X = x[:, None] ** np.arange(1, 8)
    model = streamed(dmx.LinearRegression(), range(50, 500, 50), X, X.sum(axis=1) + 1)
    assert_allclose(np.r_[model.intercept_, model.coef_], 1, 1e-6)


@pytest.mark.parametrize("threshold", ["std_ratio", "variance_ratio"])
def test_ratio_thresholds(threshold):
    X, y = problem(90, classes=2)
    X[y == 1] *= 3
    model = dmx.MeanClassifier(threshold)
    assert_same(answers(streamed(model, [7, 40], X, y), X), answers(model.fit(X, y), X), 1e-10)


def test_several_targets_and_more_columns_than_rows():
    X, y = problem(12, 30)
    Y, model = np.c_[y, X[:, 0]], dmx.Ridge([0.5, 7])
    assert_allclose(streamed(model, [5], X, Y).coef_, model.fit(X, Y).coef_, atol=1e-12)
    with pytest.warns(CollinearityWarning, match="12 rows"):
        expected = dmx.LinearRegression().fit(X, Y).coef_
    assert_allclose(streamed(dmx.LinearRegression(), [5], X, Y).coef_, expected, atol=1e-10)


@every_model
def test_a_stream_goes_on_after_a_pickle_or_a_file_and_does_not_grow(model, path):
    X, y = problem(3000)
    X = pd.DataFrame(X, columns=list("abcd"))
    if is_classifier(model) and not getattr(model, "class_weight", None):
        y = np.array(["ant", "öl", "bee"])[y]
    dmx.save(model.partial_fit(X[:50], y[:50]), path)
    size = len(pickle.dumps(model))
    copies = [dmx.load(path), pickle.loads(pickle.dumps(model))]
    expected = answers(model.partial_fit(X[50:], y[50:]), X)
    for copy in copies:
        assert_same(answers(copy.partial_fit(X[50:], y[50:]), X), expected)
    assert len(pickle.dumps(model)) < size + 20


@pytest.mark.parametrize("file", sorted((RELEASED / "streams").glob("*.npz")), ids=lambda f: f.stem)
def test_a_stream_that_an_earlier_release_saved_goes_on(file):
    """Each has seen the first 30 rows."""
    X, y = problem()
    model = dmx.load(file)
    expected = answers(refit(model, X, y), X)
    assert_same(answers(model.partial_fit(X[30:], y[30:]), X), expected, 1e-10)


@every_model
def test_a_refused_batch_changes_nothing(model):
    X, y = problem()
    frame = pd.DataFrame(X, columns=list("abcd"))
    before = pickle.dumps(model.partial_fit(frame, y))
    for rows, targets, cause in [
        (frame.assign(c=np.nan), y, "NaN at row 0, column 2"),
        (frame[["b", "a", "c", "d"]], y, "same order"),
        (frame, y[:-1], "59 rows"),
        (frame, np.where(y, y, np.nan), "NaN"),
        (frame, y.astype(str) if is_classifier(model) else np.c_[y, y], "one kind|2 targets"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.partial_fit(rows, targets)
        assert pickle.dumps(model) == before


@over(CLASSIFIERS[::2])
def test_one_class_is_kept_until_another_comes(model):
    X, y = problem()
    model.partial_fit(X[y == 2], y[y == 2], classes=[0, 1, 2])
    with pytest.raises(NotFittedError, match="too few classes"):
        model.predict(X)
    model = pickle.loads(pickle.dumps(model))
    with pytest.raises(ValueError, match="expecting 4 features"):
        model.partial_fit(X[:, :3], y)
    with pytest.raises(ValueError, match="label 3, which is not among classes"):
        model.partial_fit(X, y + 1)
    model.partial_fit(X[y < 2], y[y < 2])
    assert_same(answers(model, X), answers(refit(model, X, y), X), 1e-10)


@every_model
def test_a_first_batch_may_have_no_weight(model):
    X, y = problem()
    found = streamed(model, [10], X, y, 1.0 * (np.arange(60) >= 10))
    assert_same(answers(found, X), answers(refit(model, X[10:], y[10:]), X), 1e-10)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_components", 2), ("priors", [0.2, 0.3, 0.5]), ("class_weight", {"0": 3})],
)
def test_settings_that_the_classes_rule_out_are_named(name, value):
    X, y = problem(classes=2)
    with pytest.raises(ValueError, match=name):
        dmx.FisherDiscriminant(**{name: value}).partial_fit(X, y, classes=[0, 1])
    model = dmx.FisherDiscriminant().partial_fit(X, y, classes=[0, 1])
    with pytest.raises(ValueError, match=name):
        model.set_params(**{name: value}).partial_fit(X, y)
    assert model.coef_.shape == (1, 4)


@every_model
def test_fit_ends_a_stream_and_a_later_batch_says_so(model):
    X, y = problem()
    model.partial_fit(X + 5, y).fit(X - 5, y)
    with pytest.warns(UserWarning, match="starts again"):
        model.partial_fit(X, y)
    assert_same(answers(model, X), answers(refit(model, X, y), X), 1e-10)


@over([dmx.FisherDiscriminant("auto"), dmx.FisherDiscriminant(class_weight="balanced")])
def test_what_needs_all_rows_has_no_partial_fit(model):
    with pytest.raises(AttributeError) as caught:
        model.partial_fit(*problem())
    assert "needs all rows at once" in str(caught.value.__cause__)
