"""Fast, careful data mining: a C++ core behind scikit-learn's interface.

Every estimator is ``dmx.Name`` and every module ``dmx.module``. Each loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dmx import cluster as cluster
    from dmx import curves as curves
    from dmx import dask as dask
    from dmx import discriminant as discriminant
    from dmx import kernel_ridge as kernel_ridge
    from dmx import kernels as kernels
    from dmx import linear_model as linear_model
    from dmx import metrics as metrics
    from dmx import novelty as novelty
    from dmx import plot as plot
    from dmx import stats as stats
    from dmx import svm as svm
    from dmx._base.fitted_model import FittedModel as FittedModel
    from dmx._io.model_file import load as load
    from dmx._io.model_file import save as save
    from dmx._runtime.config import config_context as config_context
    from dmx._runtime.config import get_config as get_config
    from dmx._runtime.config import set_config as set_config
    from dmx._runtime.info import build_info as build_info
    from dmx.cluster import AgglomerativeClustering as AgglomerativeClustering
    from dmx.cluster import DivisiveClustering as DivisiveClustering
    from dmx.cluster import KernelKMeans as KernelKMeans
    from dmx.cluster import KMeans as KMeans
    from dmx.cluster import LinearManifoldClustering as LinearManifoldClustering
    from dmx.curves import ExponentialFit as ExponentialFit
    from dmx.curves import PolynomialFit as PolynomialFit
    from dmx.curves import PowerFit as PowerFit
    from dmx.discriminant import FisherDiscriminant as FisherDiscriminant
    from dmx.discriminant import KernelFisherCV as KernelFisherCV
    from dmx.discriminant import KernelFisherDiscriminant as KernelFisherDiscriminant
    from dmx.discriminant import LeastSquaresDiscriminator as LeastSquaresDiscriminator
    from dmx.discriminant import MeanClassifier as MeanClassifier
    from dmx.discriminant import SparseKernelFisher as SparseKernelFisher
    from dmx.kernel_ridge import KernelInterpolator as KernelInterpolator
    from dmx.kernel_ridge import KernelRidge as KernelRidge
    from dmx.kernel_ridge import KernelRidgeCV as KernelRidgeCV
    from dmx.linear_model import LinearRegression as LinearRegression
    from dmx.linear_model import Ridge as Ridge
    from dmx.linear_model import RidgeCV as RidgeCV
    from dmx.novelty import NoveltyMonitor as NoveltyMonitor
    from dmx.novelty import ZScoreDetector as ZScoreDetector
    from dmx.stats import Moments as Moments
    from dmx.svm import SVC as SVC
    from dmx.svm import SVR as SVR
    from dmx.svm import MaxMarginClassifier as MaxMarginClassifier
    from dmx.svm import OneClassSVM as OneClassSVM

    __version__: str

_NAMES = {
    "_runtime.config": ["config_context", "get_config", "set_config"],
    "_base.fitted_model": ["FittedModel"],
    "_runtime.info": ["__version__", "build_info"],
    "_io.model_file": ["load", "save"],
    "cluster": [
        "AgglomerativeClustering",
        "DivisiveClustering",
        "KernelKMeans",
        "KMeans",
        "LinearManifoldClustering",
    ],
    "curves": ["ExponentialFit", "PolynomialFit", "PowerFit"],
    "discriminant": [
        "FisherDiscriminant",
        "KernelFisherCV",
        "KernelFisherDiscriminant",
        "LeastSquaresDiscriminator",
        "MeanClassifier",
        "SparseKernelFisher",
    ],
    "kernel_ridge": ["KernelInterpolator", "KernelRidge", "KernelRidgeCV"],
    "kernels": [],
    "linear_model": ["LinearRegression", "Ridge", "RidgeCV"],
    "metrics": [],
    "novelty": ["NoveltyMonitor", "ZScoreDetector"],
    "stats": ["Moments"],
    "svm": ["MaxMarginClassifier", "OneClassSVM", "SVC", "SVR"],
}
# These need packages that may be missing, so `from dmx import *` leaves them out.
_EXTRAS = ("dask", "plot")
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = sorted(name for name in (*_NAMES, *_HOMES) if not name.startswith("_"))

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _NAMES or name in _EXTRAS:
            return import_module(f"dmx.{name}")
        if name in _HOMES:
            return getattr(import_module(f"dmx.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'dmx' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
