"""Statistics of columns, right far from the origin and at any magnitude.

Each function takes a vector, or a table with a row for each observation: a list, a NumPy array, or
a pandas or Polars series or frame, whose labels the result keeps. Sums are taken in more than
double precision, whatever the input's type.

NaN, None, masked values and nulls are all missing. `nan_policy` says what they do: "propagate"
makes their column's result NaN, "omit" leaves them out, and "raise" refuses them. A statistic of
too few values is NaN.
"""

from dmx.stats._describe import Description, describe
from dmx.stats._moments import Moments
from dmx.stats._pairs import Line, correlation, covariance, fit_line
from dmx.stats._single import (
    coefficient_of_variation,
    iqr,
    mean,
    mean_absolute_deviation,
    median,
    median_absolute_deviation,
    percentile,
    sample_means,
    standard_error,
    std,
    variance,
    zscore,
)

__all__ = [
    "Description",
    "Line",
    "Moments",
    "coefficient_of_variation",
    "correlation",
    "covariance",
    "describe",
    "fit_line",
    "iqr",
    "mean",
    "mean_absolute_deviation",
    "median",
    "median_absolute_deviation",
    "percentile",
    "sample_means",
    "standard_error",
    "std",
    "variance",
    "zscore",
]

# Pickles then hold the public names, whichever file defines them.
for _name in __all__:
    globals()[_name].__module__ = __name__
