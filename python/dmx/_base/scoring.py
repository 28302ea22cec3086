"""scikit-learn's `score`, with y read as a fit reads it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from dmx._base.estimator import Estimator
from dmx._base.record import label_arrays
from dmx._types import Data
from dmx._validation.input import dense
from dmx._validation.labels import plain_labels
from dmx._validation.names import require_order, spelled_labels


def target_arrays(y: Data, dimensions: int) -> dict[str, NDArray[Any]]:
    """Return what a record notes of a regression's y."""
    return {"target_dimensions": np.array(dimensions)} | label_arrays("target", spelled_labels(y))


class Classifier(ClassifierMixin, Estimator):
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Return the accuracy: the share of rows whose label is predicted."""
        labels = plain_labels("y", y)
        return float(super().score(X, labels, sample_weight))  # type: ignore[no-untyped-call]


class Regressor(RegressorMixin, Estimator):
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Return the coefficient of determination, R^2, averaged over the targets."""
        require_order("y", y, self._fitted().labels("target"), "the fit")
        return float(super().score(X, dense(y), sample_weight))  # type: ignore[no-untyped-call]
