"""Classifiers whose borders are planes among the columns."""

from collections.abc import Callable
from typing import Any, Literal, Self

from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from dmx import _core
from dmx._arguments import choice, flag, number
from dmx._config import context
from dmx._docs import documented
from dmx._estimator import Estimator
from dmx._input import read_rows, read_table, read_weights, require_target
from dmx._labels import read_classes, weigh_classes
from dmx._open_model import open_model
from dmx._record import Record, name_arrays
from dmx._types import ClassWeight, Data, Floats, Labels, RecordParts
from dmx.discriminant._rule import read_rule

_THRESHOLDS = ("midpoint", "std_ratio", "variance_ratio")


class LinearClassifier(ClassifierMixin, Estimator):
    """A plane for each class, or one between two."""

    _record_kind = "linear_classifier"
    classes_: Labels
    coef_: Floats
    intercept_: Floats
    means_: Floats
    _class_names: Labels

    def decision_function(self, X: Data) -> Floats:
        """Return a score for each class. Two classes have one, which is positive for the second."""
        scores = self._answer(_core.linear_scores, X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Data) -> Labels:
        """Return the class with the best score, for each row."""
        codes = self._answer(_core.linear_labels, X)
        return self._class_names.take(codes)

    def _answer(self, answer: Callable[..., NDArray[Any]], X: Data) -> NDArray[Any]:
        return answer(
            open_model(self, self._fitted()), read_rows(self, X, accept_dates=False), context()
        )

    def _fit(
        self,
        fit: Callable[..., RecordParts],
        data: tuple[Data, Data, Data],
        *options: object,
        class_weight: ClassWeight = None,
    ) -> Self:
        X, y, sample_weight = data
        require_target(y, type(self).__name__)
        table, columns = read_table(X, type(self).__name__, accept_dates=False)
        weights = read_weights(sample_weight, len(table))
        names, codes = read_classes(y, len(table))
        if class_weight is not None:
            factors = weigh_classes(class_weight, names, codes, weights)[codes]
            weights = factors if weights is None else weights * factors
        record = Record(*fit(table, codes, weights, *options, context()))
        self._adopt(record.adding(name_arrays("class_names", names)).with_features(columns))
        return self

    def _attributes(self, record: Record) -> dict[str, Any]:
        arrays, names = record.arrays, record.names("class_names")
        return super()._attributes(record) | {
            "_class_names": names,
            "classes_": names[arrays["classes"]],
            "coef_": arrays["coefficients"].copy(),
            "intercept_": arrays["intercepts"],
            "means_": arrays["means"],
        }


@documented
class MeanClassifier(LinearClassifier):
    """Gives a row the class whose mean is nearest.

    Parameters
    ----------
    threshold : {"midpoint", "std_ratio", "variance_ratio"}, default="midpoint"
        Where the plane cuts the line between two means. A ratio divides that line as the classes'
        deviations or variances along it do, and needs exactly two classes.
    $standardize

    Attributes
    ----------
    $classifier_attributes

    Examples
    --------
    >>> from dmx import MeanClassifier
    >>> X, y = [[-1], [1], [7], [13]], ["near", "near", "far", "far"]
    >>> [str(MeanClassifier(t).fit(X, y).predict([[4]])[0]) for t in ("midpoint", "std_ratio")]
    ['near', 'far']
    """

    def __init__(
        self,
        threshold: Literal["midpoint", "std_ratio", "variance_ratio"] = "midpoint",
        *,
        standardize: bool = False,
    ) -> None:
        self.threshold = threshold
        self.standardize = standardize

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        if tags.classifier_tags is not None:
            tags.classifier_tags.multi_class = self.threshold not in _THRESHOLDS[1:]
        return tags

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to the rows of X and their classes."""
        threshold = choice("threshold", self.threshold, _THRESHOLDS)
        standardize = flag("standardize", self.standardize)
        return self._fit(_core.fit_mean_classifier, (X, y, sample_weight), threshold, standardize)


@documented
class FisherDiscriminant(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LinearClassifier):
    """Linear discriminant analysis: the classes are taken to be normal, with one covariance.

    Parameters
    ----------
    shrinkage : float or "auto", optional
        From 0 to 1: how far that covariance moves toward its mean variance, which helps when rows
        are few. "auto" is Ledoit and Wolf's amount, which does not depend on the columns' units.
    $fisher
    $class_weight

    Attributes
    ----------
    priors_, shrinkage_ : ndarray
        One for each class.
    scalings_ : ndarray of shape (n_features, n_components)
    xbar_ : ndarray
        `transform` is ``(X - xbar_) @ scalings_``.
    explained_variance_ratio_ : ndarray
        Each projection's share of the scatter between the classes.
    $classifier_attributes

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from dmx import FisherDiscriminant
    >>> X, y = load_iris(return_X_y=True)
    >>> model = FisherDiscriminant().fit(X, y)
    >>> model.score(X, y), model.transform(X).shape
    (0.98, (150, 2))
    """

    def __init__(
        self,
        shrinkage: float | Literal["auto"] | None = None,
        *,
        priors: Data = None,
        n_components: int | None = None,
        class_weight: ClassWeight = None,
    ) -> None:
        self.shrinkage = shrinkage
        self.priors = priors
        self.n_components = n_components
        self.class_weight = class_weight

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit to the rows of X and their classes."""
        amount = self.shrinkage
        automatic = isinstance(amount, str) and choice("shrinkage", amount, ["auto"]) == 0
        return self._fit(
            _core.fit_fisher,
            (X, y, sample_weight),
            None if automatic or amount is None else number("shrinkage", amount),
            automatic,
            read_rule(self.priors, self.n_components),
            class_weight=self.class_weight,
        )

    def transform(self, X: Data) -> Floats:
        """Return Fisher's projections of each row, the most telling first."""
        return self._answer(_core.linear_projections, X)

    def predict_proba(self, X: Data) -> Floats:
        """Return the probability of each class, for each row."""
        return self._answer(_core.linear_probabilities, X)

    def predict_log_proba(self, X: Data) -> Floats:
        """Return the logarithms of `predict_proba`, which stay finite where those round to 0."""
        return self._answer(_core.linear_log_probabilities, X)

    def _attributes(self, record: Record) -> dict[str, Any]:
        arrays = record.arrays
        return super()._attributes(record) | {
            "priors_": arrays["priors"],
            "shrinkage_": arrays["shrinkages"],
            "scalings_": arrays["scalings"].T,
            "xbar_": arrays["priors"] @ arrays["means"],
            "explained_variance_ratio_": arrays["explained"],
            "_n_features_out": len(arrays["scalings"]),
        }
