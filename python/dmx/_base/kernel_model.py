"""What all kernel estimators share: reading a fit's input, and predicting from its record."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from dmx import _core
from dmx._base.callable_kernel import CallableKernel, read_items
from dmx._base.estimator import Estimator
from dmx._base.lost_columns import review_columns
from dmx._base.open_model import open_model
from dmx._base.record import Record, feature_arrays, name_arrays
from dmx._base.regression import Interval
from dmx._base.scoring import Classifier, Regressor, target_arrays
from dmx._runtime.config import context
from dmx._types import (
    ClassWeight,
    Codes,
    Context,
    CoreTable,
    Data,
    Floats,
    Labels,
    Options,
    RecordParts,
)
from dmx._validation.arguments import flag, integer, number
from dmx._validation.input import (
    core_table,
    read_floats,
    read_rows,
    read_table,
    read_weights,
    require_target,
)
from dmx._validation.labels import read_classes, weigh_classes
from dmx.kernels import Kernel, KernelLike, Linear, _decode, _encode


@dataclass
class Training:
    """The input of a fit as the core takes it, and what Python adds to the core's record."""

    table: Data
    weights: Floats | None
    standardize: bool
    notes: dict[str, NDArray[Any]] = field(default_factory=dict)
    function: CallableKernel | None = None

    def options(self) -> Options:
        """Return the options that every kernel fit of the core has."""
        return {"standardize": self.standardize, "sample_weight": self.weights}

    def use_function(self, function: Callable[..., Any]) -> None:
        """Replace the table with the matrix of a callable kernel."""
        self.function = CallableKernel.fit(function, self.table, self.weights, self.standardize)
        self.notes["callable_features"] = np.array(
            self.table.shape[1] if self.table.ndim == 2 else 0
        )
        self.table, self.standardize = self.function.matrix(), False


def is_function(kernel: object) -> bool:
    return callable(kernel) and not isinstance(kernel, Kernel)


class KernelModel(Estimator):
    """An estimator whose model is a kernel expansion."""

    _takes_sparse: ClassVar[bool] = False
    #: Whether it solves a linear kernel on the columns, and so loses none of them.
    _solves_on_columns: ClassVar[bool] = False
    kernel: KernelLike
    gamma: Any
    degree: float
    coef0: float
    standardize: bool

    #: The record as the core reads it, and the parts of a `CallableKernel` if there is one.
    _model: RecordParts
    _function: tuple[Any, ...] | None

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.pairwise = self._is_precomputed()
        tags.input_tags.sparse = self._takes_sparse and not self._is_precomputed()
        return tags

    def _is_precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    def _read_training(self, X: Data, sample_weight: Data) -> Training:
        table, names = read_table(X, type(self).__name__, accept_sparse=self._takes_sparse)
        weights = read_weights(sample_weight, table.shape[0])
        return Training(
            table, weights, flag("standardize", self.standardize), feature_arrays(names)
        )

    def _read_kernel(self, training: Training, kernel: Any, gamma: object) -> Floats:
        """Encode a kernel. A callable one is evaluated here, and changes `training`."""
        if is_function(kernel):
            training.use_function(kernel)
            kernel = "precomputed"
        return _encode(kernel, gamma, self.degree, self.coef0)

    def _read_rank(self, training: Training, rank: object) -> int | None:
        if rank is None:
            return None
        training.notes["low_rank"] = np.array(1)
        return integer("rank", rank)

    def _fit(
        self, fit: Callable[..., RecordParts], training: Training, options: Options, *y: Data
    ) -> Self:
        """Run one of the core's fits, and adopt its model."""
        options |= training.options()
        self._finish(training, fit(core_table(training.table), *y, options, context()))
        return self

    def _finish(self, training: Training, parts: RecordParts) -> None:
        """Warn and then adopt a fit, so that a warning raised as an error changes nothing."""
        record = Record(*parts).adding(training.notes)
        if self._solves_on_columns and isinstance(_decode(record.arrays["kernel"]), Linear):
            self._review_linear(record, training)
        else:
            review_columns(record, training.table, training.weights)
        self._review(record)
        function = training.function and tuple(training.function.keeping(record.arrays["support"]))
        self._adopt(record, _function=function)

    def _review_linear(self, record: Record, training: Training) -> None:
        """Warn of what a solve on the columns still loses."""

    def _review(self, record: Record) -> None:
        """Warn of what the fit's summary shows."""

    def _attributes(self, record: Record) -> dict[str, Any]:
        arrays = record.arrays
        attributes = super()._attributes(record)
        attributes["kernel_"] = _decode(arrays["kernel"])
        attributes["support_"] = arrays["support"]
        attributes["_model"] = tuple(record)
        if "low_rank" in arrays:
            attributes["rank_"] = len(arrays["support"])
        if "callable_features" in arrays:  # The function is evaluated on the support alone.
            terms = len(arrays["support"])
            narrow = {"support": np.arange(terms), "n_features": np.array(max(terms, 1))}
            attributes["_model"] = tuple(record.adding(narrow))
            attributes["n_features_in_"] = int(arrays["callable_features"])
            attributes["kernel_"] = "callable"
            if attributes["n_features_in_"] == 0:  # X held items, and no table.
                del attributes["n_features_in_"]
        return attributes

    def _infer(
        self, method: Callable[[Any, CoreTable, Context], NDArray[Any]], X: Data
    ) -> NDArray[Any]:
        self._fitted()
        model = open_model(self, self._model)
        if self._function is None:
            table = read_rows(self, X, accept_sparse=self._takes_sparse)
            return method(model, core_table(table), context())
        function = CallableKernel(*self._function)
        if function.basis.ndim == 1:
            blocks = function.blocks(read_items(X))
        else:
            blocks = function.blocks(read_rows(self, X, accept_sparse=self._takes_sparse))
        return np.concatenate([method(model, block, context()) for block in blocks])


def expansion_attributes(record: Record) -> dict[str, Any]:
    """Return the dual coefficients, a row an output, and a linear kernel's `coef_` in X's units."""
    arrays = record.arrays
    attributes = {"dual_coef_": arrays["coefficients"].T, "intercept_": arrays["offsets"]}
    if "basis" in arrays:
        attributes["X_fit_"] = arrays["basis"]
    if "weights" in arrays:
        attributes["coef_"] = arrays["weights"].T / arrays.get("scale", 1.0)
        if "centre" in arrays:
            attributes["intercept_"] = arrays["offsets"] - attributes["coef_"] @ arrays["centre"]
    return attributes


class WithIntervals(KernelModel):
    """A kernel regressor that may hold its out-of-sample residuals' quantiles."""

    def predict_interval(self, X: Data, level: float = 0.95) -> Interval:
        """Return the conformal interval, in which a new target falls with probability `level`.

        It comes from out-of-sample residuals, and is wider where those are larger. Only a search
        has them by default: fit any other with ``intervals=True``.
        """
        share = number("level", level)
        sides = self._infer(
            lambda model, rows, limits: np.stack(model.predict_interval(rows, share, limits), 1), X
        )
        if self._record.arrays.get("target_dimensions", 1) == 1:
            sides = sides[:, :, 0]
        return Interval(sides[:, 0], sides[:, 1])


class KernelRegressor(Regressor, WithIntervals):
    """A kernel expansion with an output for each target."""

    _record_kind = "kernel_regressor"

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.target_tags.multi_output = True
        return tags

    def predict(self, X: Data) -> Floats:
        """Return the model's value for each row, with a column a target if `y` had columns."""
        values = self._infer(_core.KernelRegressor.predict, X)
        return values[:, 0] if self._record.arrays["target_dimensions"] == 1 else values

    def _read(self, X: Data, y: Data, sample_weight: Data) -> tuple[Training, Floats]:
        require_target(y, type(self).__name__)
        training = self._read_training(X, sample_weight)
        targets = read_floats("y", y, dimensions=(1, 2))
        training.notes |= target_arrays(y, targets.ndim)
        return training, targets[:, None] if targets.ndim == 1 else targets

    def _attributes(self, record: Record) -> dict[str, Any]:
        terms = expansion_attributes(record)
        if record.arrays["target_dimensions"] == 1:
            terms |= {name: terms[name][0] for name in terms.keys() - {"X_fit_"}}
        terms["dual_coef_"] = terms["dual_coef_"].T
        return super()._attributes(record) | terms


class KernelClassifier(Classifier, KernelModel):
    """A kernel expansion, and a rule that turns its outputs into a class."""

    _record_kind = "kernel_classifier"
    class_weight: ClassWeight
    classes_: Labels
    _class_names: Labels

    def decision_function(self, X: Data) -> Floats:
        """Return a score for each class. Two classes have one, which is positive for the second."""
        scores = self._infer(_core.KernelClassifier.decision_function, X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Data) -> Labels:
        """Return the class with the best score, for each row."""
        codes = self._infer(_core.KernelClassifier.predict, X)
        return self._class_names.take(codes)

    def _read_classes(
        self, X: Data, y: Data, sample_weight: Data
    ) -> tuple[Training, Labels, Codes]:
        require_target(y, type(self).__name__)
        training = self._read_training(X, sample_weight)
        names, codes = read_classes(y, training.table.shape[0])
        training.notes |= name_arrays("class_names", names)
        return training, names, codes

    def _read(self, X: Data, y: Data, sample_weight: Data) -> tuple[Training, Codes]:
        """Read a fit's input, with the weights of the classes folded into those of the rows."""
        training, names, codes = self._read_classes(X, y, sample_weight)
        factors = weigh_classes(self.class_weight, names, codes, training.weights)
        if self.class_weight is not None:
            weights = 1.0 if training.weights is None else training.weights
            training.weights = weights * factors[codes]
        training.notes["class_weights"] = factors
        return training, codes

    def _attributes(self, record: Record) -> dict[str, Any]:
        names = record.names("class_names")
        classes = {"_class_names": names, "classes_": names[record.arrays["classes"]]}
        return super()._attributes(record) | expansion_attributes(record) | classes
