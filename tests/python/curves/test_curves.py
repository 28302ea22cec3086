"""Polynomials, exponential curves and power laws, and filling gaps from them."""

import pickle
import re
from fractions import Fraction

import nist
import numpy as np
import pandas as pd
import polars as pl
import pytest
from catalogue import CURVES, over, public_file
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import curve_fit
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.isotonic import IsotonicRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

import dmx
from dmx.curves import ExponentialFit, PolynomialFit, PowerFit, fill_gaps
from reference import linear_model as reference

every_curve = over(CURVES)
either_loss = pytest.mark.parametrize("loss", ["log", "squared"])
NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", *(f"Wampler{i}" for i in range(1, 6))]


def points(count=40, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 9, count)
    return x, 2 * np.exp(0.3 * x) + random.normal(0, 0.3, count)


@pytest.mark.parametrize("name", NIST)
def test_nist_polynomials(name):
    x, y, certified, errors = nist.read(f"linear/{name}")
    skipped = int(name.startswith("NoInt"))
    model = PolynomialFit(len(certified) - 1 + skipped, fit_intercept=not skipped).fit(x, y)
    assert nist.digits(model.coef_[skipped:], certified) >= 13
    assert nist.digits(model.standard_errors()[skipped:], errors) >= 12


def test_nist_danwood():
    x, y, certified, errors = nist.read("nonlinear/DanWood")
    model = PowerFit(loss="squared").fit(x, y)
    assert nist.digits(model.coef_, certified) >= 10
    assert nist.digits(model.standard_errors(), errors) >= 9


@pytest.mark.parametrize(
    ("degree", "intercept"), [(0, True), (1, True), (6, True), (1, False), (4, False)]
)
@pytest.mark.parametrize("shift", [0, 2000])
def test_a_polynomial_is_exact_arithmetic_rounded(degree, intercept, shift):
    x, y = points(15)
    x, weights = x + shift, np.arange(15) % 4
    model = PolynomialFit(degree, fit_intercept=intercept).fit(x, y, weights)
    powers = [[Fraction(value) ** k for k in range(1 - intercept, degree + 1)] for value in x]
    wanted = reference.exact_ridge(np.array(powers), y, 0, weights * 1.0, intercept=False)
    assert_allclose(model.coef_, np.r_[[0] * (1 - intercept), wanted], rtol=1e-15)


def test_a_high_degree():
    x = np.cos(np.linspace(0, np.pi, 500))
    assert_allclose(PolynomialFit(100).fit(x, np.sin(40 * x)).predict([0.3]), np.sin(12), 1e-12)


@either_loss
def test_no_starting_guess_is_needed(loss):
    x = np.arange(0.0, 101, 10)
    for factor, rate in [(5, 0.03), (1e-9, 1.0), (1e200, -2.0), (7, 0.0)]:
        found = ExponentialFit(loss).fit(x, factor * np.exp(rate * x)).coef_
        assert_allclose(found, [factor, rate], rtol=1e-12, atol=1e-16)
    assert_allclose(PowerFit(loss).fit(x[1:], 3 * x[1:] ** -2.5).coef_, [3, -2.5], rtol=1e-13)


@pytest.mark.parametrize("seed", range(30))
def test_the_squared_loss_finds_the_global_minimum(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, 12 if seed % 3 else 6000)
    y = random.normal() * np.exp(3 * random.normal() * x) + 2 * np.cos(random.uniform(2, 6) * x)
    y += random.normal(size=len(x))
    rates = np.sinh(np.linspace(-9, 9, 801))[:, None]
    shapes = np.exp(rates * x - (rates * x).max(axis=1, keepdims=True))
    errors = y @ y - (shapes @ y) ** 2 / (shapes**2).sum(axis=1)
    try:
        residuals = y - ExponentialFit("squared").fit(x, y).predict(x)
    except ValueError:
        assert min(errors[[0, -1]]) <= errors.min() * (1 + 1e-9)
    else:
        assert residuals @ residuals <= errors.min() * (1 + 1e-9)


def test_the_squared_loss_takes_zeros_and_negative_values():
    x = np.arange(6.0)
    assert_allclose(ExponentialFit("squared").fit(x, -3 * 0.5**x).coef_, [-3, np.log(0.5)])
    assert_array_equal(ExponentialFit("squared").fit(x, 0 * x).predict([9]), 0)
    with pytest.raises(ValueError, match="spike"):
        ExponentialFit("squared").fit(x, x == 5)


def test_polynomial_intervals_by_the_textbook():
    (x, y), new = points(), np.array([0.0, 4, 12])
    model = PolynomialFit(3).fit(x, y)
    A, B = (np.vander(values, 4, increasing=True) for values in (x, new))
    errors, half_width = reference.uncertainty(A, y - model.predict(x), B)
    assert_allclose(model.standard_errors(), errors)
    assert_allclose(
        model.predict_interval(new), B @ model.coef_ + np.array([-half_width, half_width])
    )


@pytest.mark.parametrize(("curve", "scale"), [(ExponentialFit, np.positive), (PowerFit, np.log)])
def test_growth_by_the_textbook(curve, scale):
    (x, y), new = points(), np.array([0.5, 4, 12])
    A, B = (np.vander(scale(values), 2, increasing=True) for values in (x, new))
    line = np.linalg.lstsq(A, np.log(y), None)[0]
    _, half_width = reference.uncertainty(A, np.log(y) - A @ line, B)
    model = curve().fit(x, y)
    assert_allclose(model.coef_, [np.exp(line[0]), line[1]])
    assert_allclose(
        model.predict_interval(new), np.exp(B @ line + np.array([-half_width, half_width]))
    )

    model = curve("squared").fit(x, y)
    found, covariance = curve_fit(lambda t, b, a: b * np.exp(a * t), scale(x), y, model.coef_ * 1.1)
    assert_allclose(model.coef_, found, rtol=1e-5)
    assert_allclose(model.standard_errors(), np.sqrt(covariance.diagonal()), rtol=1e-4)
    jacobians = A * model.predict(x)[:, None], B * model.predict(new)[:, None]
    assert_allclose(jacobians[0].T @ (y - model.predict(x)), 0, atol=1e-10)
    _, half_width = reference.uncertainty(jacobians[0], y - model.predict(x), jacobians[1])
    assert_allclose(
        model.predict_interval(new), model.predict(new) + np.array([-half_width, half_width])
    )


@every_curve
def test_prediction_intervals_have_nominal_coverage(model):
    x, random = np.linspace(1, 11, 9), np.random.default_rng(0)
    truth, hits = model.fit(*points()).predict(x), 0
    for noise in random.normal(0, 0.1, size=(2000, 9)):
        y = truth * np.exp(noise) if getattr(model, "loss", "") == "log" else truth + noise
        lower, upper = model.fit(x[:-1], y[:-1]).predict_interval(x[-1:], 0.9)
        hits += lower[0] < y[-1] < upper[0]
    assert hits / 2000 == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("start", [2000, 1.7e9])
@over([PolynomialFit(5), ExponentialFit(), ExponentialFit("squared")])
def test_years_and_unix_times(model, start):
    x, y = np.arange(40.0), np.sort(points()[1])
    wanted = clone(model).fit(x, y).predict_interval(x + 5)
    assert_allclose(model.fit(x + start, y).predict_interval(x + start + 5), wanted, rtol=1e-12)


@either_loss
def test_a_power_law_far_from_the_origin(loss):
    steps = np.arange(20.0)
    y = np.exp(1.7e8 * np.log1p(steps / 1.7e9))
    model = PowerFit(loss).fit(1.7e9 + steps, y)
    assert_allclose(model.predict(1.7e9 + steps), y, rtol=1e-13)
    assert str(model) == "y = 2.71828 (x / 1700000010)^1.7e+08"


def test_formulas():
    x = np.arange(5.0)
    assert str(PolynomialFit(3).fit(x, 1 - 2 * x**2)) == "y = 1 - 2 x^2"
    assert str(PolynomialFit(1).fit(x, 0 * x)) == "y = 0"
    assert str(PolynomialFit(1).fit(x - 500, x / 3).formula(3)) == "y = 0.667 + 0.333 (x + 498)"
    assert str(ExponentialFit().fit(x + 2020, 2**x)) == "y = 4 exp(0.693147 (x - 2022))"
    assert str(PolynomialFit(3)) == "PolynomialFit(degree=3)"


@every_curve
def test_as_an_estimator(model):
    x, y = points()
    wanted = model.fit(x, y).predict(x)
    for form in (
        list,
        pd.Series,
        pl.Series,
        lambda v: v[:, None],
        lambda v: pd.DataFrame({"t": v}),
    ):
        assert_array_equal(model.fit(form(x), form(y)).predict(form(x)), wanted)
    with pytest.raises(ValueError, match="column 'u', but the fit's was 't'"):
        model.predict(pd.DataFrame({"u": x}))
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict_interval(x), model.predict_interval(x))
    assert b"dmx._" not in pickle.dumps(model)
    assert model.is_extrapolation([0.5, x.min(), x.max(), 10]).tolist() == [1, 0, 0, 1]
    assert make_pipeline(MinMaxScaler((1, 9)), model).fit(x[:, None], y).score(x[:, None], y) > 0.8


def test_a_grid_search_chooses_the_degree():
    x, y = points(200)
    search = GridSearchCV(PolynomialFit(), {"degree": [1, 4, 60]}, cv=KFold(2), error_score="raise")
    assert search.fit(x, y).best_params_ == {"degree": 4}


@every_curve
def test_weights_are_repeats_and_threads_change_no_bit(model):
    x, y = points(30_000)
    counts = np.arange(len(x)) % 3
    wanted = model.fit(x.repeat(counts), y.repeat(counts)).predict_interval(x[:9])
    found = model.fit(np.where(counts, x, -1e9), np.where(counts, y, -1), counts).predict_interval(
        x[:9]
    )
    assert_allclose(found, wanted, rtol=1e-11)
    with dmx.config_context(threads=1):
        assert_array_equal(model.fit(x, y, counts).predict_interval(x[:9]), found)


@pytest.mark.parametrize(
    ("model", "x", "y", "cause"),
    [
        (ExponentialFit(), [1, 2, 3], [1, 0, 2], 'y is 0 at row 1.*loss="squared"'),
        (PowerFit(), [1, 2, 3], [1, 2, -2], 'y is -2 at row 2.*loss="squared"'),
        (PowerFit("squared"), [1, 0, 3], [1, 2, 3], "x is 0 at row 1.*shift it"),
        (ExponentialFit(), [2, 2, 2], [1, 2, 3], "1 distinct value"),
        (ExponentialFit("abs"), [1, 2], [1, 2], "loss is 'abs'"),
        (
            PolynomialFit(2),
            [1, 1, 2, 2],
            [1, 2, 3, 4],
            "degree 2 needs 3 distinct x, but there are 2",
        ),
        (PolynomialFit(2), [0, 1e-30, 1], [1, 2, 3], "more than these x can tell apart"),
        (PolynomialFit(-1), [1, 2], [1, 2], "degree is -1"),
        (PolynomialFit(10**9), [1, 2], [1, 2], "from 0 to 100"),
        (PolynomialFit(1), [1, 2, 3], [1, nan, 3], "y contains NaN at row 1"),
        (PolynomialFit(1), [1, 2, 3], [1, 2], "y has 2 rows, but x has 3"),
        (PolynomialFit(1), np.eye(3), [1, 2, 3], "x has 3 columns"),
        (PolynomialFit(1), pd.date_range("2020", periods=2), [1, 2], "datetime64"),
        (PolynomialFit(1), [], [], "x "),
    ],
    indirect=["model"],
)
def test_bad_fits(model, x, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(x, y)
    assert vars(model) == model.get_params()


def test_bad_predictions():
    model = PowerFit().fit([1, 2], [1, 4])
    assert model.predict([0]) == 0
    for call, cause in [
        (lambda: model.predict([1, -1]), "x is -1 at row 1"),
        (lambda: model.predict([1, nan]), "NaN at row 1"),
        (lambda: model.is_extrapolation([1, nan]), "NaN at row 1"),
        (lambda: model.predict([1e200]), "overflows"),
        (lambda: model.predict_interval([1]), "more rows than the 2 coefficients"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_fill_gaps():
    x = np.arange(5.0)
    y = pd.Series([0.1, None, 4.3, None, 16.0], list("abcde"), name="y")
    curve = PolynomialFit(2).fit(x, x**2)
    assert_allclose(fill_gaps(x, y, curve), [0.1, 1, 4.3, 9, 16])
    assert fill_gaps(x, y, curve).index.equals(y.index)
    assert y.isna().sum() == 2
    assert fill_gaps(x, pl.Series("y", y.to_numpy(), nan_to_null=True), curve).null_count() == 0
    assert_array_equal(fill_gaps(x, x, curve), x)
    frame, both = pd.DataFrame({"t": x, "u": -x}), np.ma.masked_equal(np.c_[x, 2 * x], 4)
    kernel = dmx.KernelInterpolator().fit(frame, both.data)
    assert_allclose(fill_gaps(frame, both, kernel), both.data)
    with pytest.raises(ValueError, match="x is missing or infinite at row 3"):
        fill_gaps([0, 1, 2, nan, 4], y, curve)
    with pytest.raises(NotFittedError, match="where y is known"):
        fill_gaps(x, y, PolynomialFit())


def test_fill_gaps_gives_a_model_its_own_kind_of_x():
    frame, y = pd.DataFrame({"t": [0, 1, 2, 3], "site": list("abab")}), [0, 11, 2, None]
    encoder = make_column_transformer(
        (OneHotEncoder(drop="first"), ["site"]), remainder="passthrough"
    )
    pipeline = make_pipeline(encoder, dmx.LinearRegression()).fit(frame[:3], y[:3])
    assert fill_gaps(frame, y, pipeline)[3] == pytest.approx(13)
    line = PolynomialFit(1).fit(frame[["t"]], frame.t)
    for x in (frame.t, pl.Series(range(4)), pl.DataFrame({"t": range(4)})):
        assert fill_gaps(x, y, line)[3] == pytest.approx(3)
    with pytest.raises(ValueError, match="no finite value at row 3"):
        fill_gaps(frame.t, y, IsotonicRegression().fit([0, 1, 2], y[:3]))


@pytest.mark.parametrize("degree", [2, 6, 10])
def test_the_printed_polynomial_is_the_curve_even_if_its_terms_cancel(degree):
    x = np.linspace(10, 20, 31)
    curve = PolynomialFit(degree).fit(x, np.sin(x))
    terms = re.findall(
        r"(-?[\d.e+-]+)( x(?:\^(\d+))?)?", str(curve)[4:].replace("- ", "-").replace("+ ", "")
    )
    values = sum(float(value) * x ** int(power or bool(base)) for value, base, power in terms)
    assert_allclose(values, curve.predict(x), atol=1e-4)


def test_the_gaps_of_mauna_loa():
    co2 = pd.read_csv(public_file("timeseries/mauna_loa_co2_weekly.csv"), index_col=0).co2
    years = 1970 + pd.to_datetime(co2.index).as_unit("s").to_numpy().astype(float) / 31_556_952
    known = co2.notna().to_numpy()
    assert not known.all()
    hidden = co2.where(np.arange(len(co2)) // 4 % 25 != 12)
    seen = hidden.notna().to_numpy()
    kernel = dmx.KernelRidge(0.01, kernel="rbf", gamma=8, fit_intercept=True)
    for model, error in [(PolynomialFit(3), 2.5), (kernel, 0.6)]:
        filled = fill_gaps(years, hidden, model.fit(years[seen, None], co2[seen]))
        assert_array_equal(filled[seen], co2[seen])
        assert np.sqrt(np.mean((filled - co2)[known & ~seen] ** 2)) < error
        assert abs(filled - co2.interpolate())[~known].max() < 4
