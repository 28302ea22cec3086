"""Statistics and fits on Dask arrays and frames, whose rows need never be in one place.

Workers run dmx on their blocks and return small summaries. Dask schedules them: on its threads, or
on the `distributed.Client` in use.
"""

from importlib.util import find_spec

if find_spec("dask") is None:
    raise ImportError("dmx.dask needs Dask: pip install 'dmx-mining[dask]'", name="dask")

from dmx.dask._estimators import (
    AutoKernelClassifier,
    AutoKernelRegressor,
    FisherDiscriminant,
    KernelFisherDiscriminant,
    KernelRidge,
    KMeans,
    LinearRegression,
    Ridge,
)
from dmx.dask._predict import predict
from dmx.dask._rolling import rolling_zscore
from dmx.dask._stats import correlation, covariance, describe

__all__ = [
    "AutoKernelClassifier",
    "AutoKernelRegressor",
    "FisherDiscriminant",
    "KMeans",
    "KernelFisherDiscriminant",
    "KernelRidge",
    "LinearRegression",
    "Ridge",
    "correlation",
    "covariance",
    "describe",
    "predict",
    "rolling_zscore",
]

for _name in __all__:
    globals()[_name].__module__ = __name__
