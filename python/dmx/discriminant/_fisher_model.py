"""What every kernel Fisher discriminant can do once it is fitted."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from dmx import _core
from dmx._base.decisions import without_class_weights
from dmx._base.kernel_model import KernelClassifier, Training
from dmx._base.lost_columns import review_offsets
from dmx._base.record import Record
from dmx._types import Data, Floats, Options, RecordParts
from dmx.discriminant._rule import read_rule
from dmx.metrics import HitRates

PENALTIES = ("rkhs", "coef")


class FisherModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelClassifier):
    """Projects rows, and scores the classes by a calibrated affine rule on those projections."""

    _solves_on_columns = True
    priors: Data
    n_components: int | None

    def _review_linear(self, record: Record, training: Training) -> None:
        if "centre" not in record.arrays:
            review_offsets(record, training.table, training.weights)

    def transform(self, X: Data) -> Floats:
        """Return Fisher's projections of each row, the most telling first."""
        return self._infer(_core.KernelClassifier.transform, X)

    def predict_proba(self, X: Data) -> Floats:
        """Return the probability of each class, for each row."""
        return self._infer(_core.KernelClassifier.predict_proba, X)

    def predict_log_proba(self, X: Data) -> Floats:
        """Return the logarithms of `predict_proba`, which stay finite where those round to 0."""
        return self._infer(_core.KernelClassifier.predict_log_proba, X)

    def _read_rule(self) -> Options:
        return read_rule(self.priors, self.n_components)

    def _finish(self, training: Training, parts: RecordParts) -> None:
        factors = training.notes["class_weights"]
        super()._finish(training, without_class_weights(Record(*parts), factors, self.priors))

    def _attributes(self, record: Record) -> dict[str, Any]:
        arrays = record.arrays
        attributes = super()._attributes(record)
        rates = arrays["loo_class_hit_rates"]
        by_class = dict(zip(attributes["classes_"].tolist(), rates.tolist(), strict=True))
        if "coef_" in attributes:  # As in every linear classifier, these give the scores.
            mixing = arrays["score_weights"].T
            attributes["scalings_"] = attributes["coef_"].T
            attributes["coef_"] = mixing @ attributes["coef_"]
            attributes["intercept_"] = mixing @ attributes["intercept_"] + arrays["score_offsets"]
        return attributes | {
            "alpha_": float(arrays["alpha"]),
            "priors_": arrays["priors"],
            "centroids_": arrays["class_means"],
            "separations_": arrays["separations"],
            "loo_hit_rates_": HitRates(
                float(arrays["loo_hit_rate"]), by_class, float(np.mean(rates))
            ),
            "_n_features_out": int(arrays["n_components"]),
        }
