"""Outliers by the z-scores of their columns."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from dmx import _core
from dmx._base.estimator import Estimator
from dmx._base.open_model import open_model
from dmx._base.record import Record
from dmx._runtime.config import context
from dmx._types import Data, Floats, Labels
from dmx._validation.arguments import flag, number
from dmx._validation.input import read_rows, read_table, read_weights


class ZScoreDetector(OutlierMixin, Estimator):
    """Outlier detection by z-scores.

    A row is an outlier if any column is more than `threshold` standard deviations from its mean.

    Parameters
    ----------
    threshold : float, default=3.0
    robust : bool, default=False
        Whether to use the median and 1.4826 median absolute deviations, which outliers among the
        training rows hardly move.

    Attributes
    ----------
    location_, scale_ : ndarray
        The mean and the standard deviation of each column, or their robust counterparts. Where the
        scale is 0, the location scores 0 and any other value is infinite.
    offset_ : float
        Minus the threshold. `decision_function` is `score_samples` less this.
    n_features_in_ : int
    feature_names_in_ : ndarray
        If X had column names.

    See Also
    --------
    NoveltyMonitor : For a time series, against a rolling window.
    dmx.svm.OneClassSVM : Judges the columns together.

    References
    ----------
    Iglewicz and Hoaglin (1993), How to Detect and Handle Outliers.

    Examples
    --------
    >>> from dmx import ZScoreDetector
    >>> ZScoreDetector().fit([[1], [2], [3]]).predict([[4], [10]])
    array([ 1, -1])
    """

    _record_kind = "zscore_detector"
    location_: Floats
    scale_: Floats
    offset_: float

    def __init__(self, threshold: float = 3.0, *, robust: bool = False) -> None:
        self.threshold = threshold
        self.robust = robust

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Fit to the rows of X. `y` is ignored, and a weight counts as so many repeats."""
        table, names = read_table(X, type(self).__name__)
        options = {
            "threshold": number("threshold", self.threshold),
            "robust": flag("robust", self.robust),
        }
        weights = read_weights(sample_weight, len(table))
        fit = _core.fit_zscore_detector(table, options, weights, context())
        self._adopt(Record(*fit).with_features(names))
        return self

    def zscores(self, X: Data) -> Floats:
        """Return the score of each value, which shows the column that makes a row an outlier."""
        return _core.ZScoreDetector.zscores(
            open_model(self, self._fitted()), read_rows(self, X), context()
        )

    def score_samples(self, X: Data) -> Floats:
        """Return minus the largest absolute z-score of each row. Lower is more unusual."""
        return _core.ZScoreDetector.score_samples(
            open_model(self, self._fitted()), read_rows(self, X), context()
        )

    def decision_function(self, X: Data) -> Floats:
        """Return a score for each row, which is negative for an outlier."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Data) -> Labels:
        """Return -1 for each outlier, and 1 for any other row."""
        model = open_model(self, self._fitted())
        return _core.ZScoreDetector.predict(model, read_rows(self, X), context()).astype(np.intp)

    def _attributes(self, record: Record) -> dict[str, Any]:
        return super()._attributes(record) | {
            "location_": record.arrays["location"],
            "scale_": record.arrays["scale"],
            "offset_": -float(record.arrays["threshold"]),
        }
