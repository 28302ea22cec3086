"""Every estimator, and small tables for the suites that run over all of them."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

import dmx

ESTIMATORS = [
    dmx.KernelRidge(),
    dmx.KernelRidge(kernel="rbf", fit_intercept=True, standardize=True),
    dmx.KernelRidgeCV(),
    dmx.KernelInterpolator(kernel="laplacian"),
    dmx.LeastSquaresDiscriminator(),
    dmx.KernelFisherDiscriminant(),
    dmx.KernelFisherDiscriminant(penalty="coef"),
    dmx.SparseKernelFisher(),
    dmx.KernelFisherCV(),
    dmx.SVC(),
    dmx.SVC(probability=True, random_state=0),
    dmx.SVR(),
    dmx.SVR(kernel="linear"),
    dmx.OneClassSVM(),
    dmx.MaxMarginClassifier(kernel="laplacian"),
]
KERNELS = ["linear", "poly", "rbf", "laplacian", "sigmoid", "cosine"]
METHODS = ("predict", "decision_function", "predict_proba", "transform")


def over(estimators):
    """Run a test for each of these, which it gets as a fresh `model`."""
    return pytest.mark.parametrize("model", estimators, ids=repr, indirect=True)


every_estimator = over(ESTIMATORS)
every_classifier = over([model for model in ESTIMATORS if is_classifier(model)])
every_class_weighted = over([model for model in ESTIMATORS if "class_weight" in model.get_params()])
every_kernel = pytest.mark.parametrize("kernel", KERNELS)


def problem(rows=60, columns=4, classes=3, seed=0):
    """Overlapping classes, whose labels serve as a regression's targets too."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    return random.normal(size=(rows, columns)) + 1.5 * random.normal(size=(classes, columns))[y], y


def answers(model, X):
    return {name: getattr(model, name)(X) for name in METHODS if hasattr(model, name)}


def refit(model, *data, **keywords):
    return clone(model).fit(*data, **keywords)


def assert_same(ours, theirs, tolerance=0.0):
    """Compare two results of `answers`: to the bit, unless there is a tolerance."""
    assert ours.keys() == theirs.keys()
    for name, values in ours.items():
        if tolerance and values.dtype.kind == "f":
            np.testing.assert_allclose(values, theirs[name], tolerance, tolerance, err_msg=name)
        else:
            np.testing.assert_array_equal(values, theirs[name], err_msg=name)


def run_python(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
