"""Take apart what scikit-learn wraps around an estimator: pipelines, searches and thresholds."""

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from dmx._validation.arguments import ArgumentError

SCORES = ("predict_proba", "decision_function")


class Threshold(NamedTuple):
    value: float
    #: Positions in `SCORES`, and among the classes.
    score: int
    positive: int


class Unwrapped(NamedTuple):
    #: With their names. The last is the model.
    steps: list[tuple[str, Any]]
    threshold: Threshold | None = None


def unwrap(model: Any, name: str = "model") -> Unwrapped:
    if type(model) is FrozenEstimator:
        return unwrap(model.estimator, name)
    if type(model) is Pipeline:
        used = [(key, step) for key, step in model.steps if step not in (None, "passthrough")]
        parts = [unwrap(step, key) for key, step in used]
        steps = [step for part in parts for step in part.steps]
        return Unwrapped(steps, parts[-1].threshold if parts else None)
    if type(model) in (FixedThresholdClassifier, TunedThresholdClassifierCV):
        steps = unwrap(getattr(model, "estimator_", model.estimator), name).steps
        return Unwrapped(steps, _threshold_of(model, steps[-1][1]))
    if hasattr(model, "best_estimator_"):
        return unwrap(model.best_estimator_, name)
    if type(model).__module__.startswith("sklearn.model_selection") and hasattr(model, "refit"):
        check_is_fitted(model)
        raise ArgumentError(f"this {type(model).__name__} kept no model: fit it with refit=True")
    return Unwrapped([(name, model)])


def with_threshold(model: Any, threshold: Threshold) -> Any:
    """Undo `unwrap`."""
    wrapper = FixedThresholdClassifier(
        model,
        threshold=threshold.value,
        pos_label=model.classes_.tolist()[threshold.positive],
        response_method=SCORES[threshold.score],
    )
    vars(wrapper).update(estimator_=model, n_features_in_=model.n_features_in_)
    if hasattr(model, "feature_names_in_"):
        vars(wrapper).update(feature_names_in_=model.feature_names_in_)
    return wrapper


class _Certain(ClassifierMixin, BaseEstimator):
    """Scores both classes above any threshold, so that a wrapper predicts its positive one."""

    def __init__(self, classes_: NDArray[Any]) -> None:
        self.classes_ = classes_

    def fit(self, X: Any, y: Any) -> "_Certain":
        return self

    def predict_proba(self, X: Any) -> NDArray[Any]:
        return np.full((1, 2), np.inf)


def _threshold_of(wrapper: Any, model: Any) -> Threshold:
    is_tuned = type(wrapper) is TunedThresholdClassifierCV
    check_is_fitted(wrapper if is_tuned else model)
    if len(getattr(model, "classes_", ())) != 2:
        raise ArgumentError(f"a {type(wrapper).__name__} needs a classifier of two classes")
    method = wrapper.response_method
    if method == "auto":
        method = next(each for each in SCORES if hasattr(model, each))
    value = wrapper.best_threshold_ if is_tuned else wrapper.threshold
    if value == "auto":
        value = 0.5 if method == "predict_proba" else 0
    # A tuned wrapper's positive class lies within its scorer, which has no public way to say it.
    probe = copy.copy(wrapper)
    probe.estimator = probe.estimator_ = _Certain(model.classes_)
    probe.response_method = "predict_proba"
    positive = model.classes_.tolist().index(probe.predict([[0]])[0])
    return Threshold(float(value), SCORES.index(method), positive)
