"""Statistics in exact rational arithmetic, rounded once at the end."""

import math
from fractions import Fraction

import numpy as np

MADS = Fraction(1.482602218505602)


def rounded(value):
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def root(value):
    """Within a relative 2**-100."""
    return Fraction(
        math.isqrt(value.numerator * value.denominator << 200), value.denominator << 100
    )


def exact(values):
    return [Fraction(float(value)) for value in values]


def mean(values):
    return sum(values) / len(values)


def covariance(x, y, ddof=1):
    centre_x, centre_y = mean(x), mean(y)
    return sum((a - centre_x) * (b - centre_y) for a, b in zip(x, y, strict=True)) / (len(x) - ddof)


def variance(values, ddof=1):
    return covariance(values, values, ddof)


def percentile(values, q):
    ordered, place = sorted(values), Fraction(q) * (len(values) - 1) / 100
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return low + (high - low) * (place % 1)


def median(values):
    return percentile(values, 50)


def median_absolute_deviation(values):
    centre = median(values)
    return median([abs(value - centre) for value in values])


def ulps(found, value):
    """How far a double is from an exact value, in units of that value's last place."""
    if found == rounded(value):
        return 0.0
    if not np.isfinite(found) or not np.isfinite(rounded(value)):
        return math.inf
    return rounded(abs(Fraction(float(found)) - value) / Fraction(math.ulp(rounded(value))))
