"""An estimator or a stream as the record of a model file, and back."""

import json
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

import dmx
from dmx import _core
from dmx._base.accumulator import Accumulator
from dmx._base.record import Record
from dmx._io.plain import Arrays, NotPlainError, from_plain, to_plain
from dmx._validation.arguments import ArgumentError

_CLASSES = frozenset(name for name in dmx.__all__ if name[0].isupper())
# These stand for a bare record.
_UNTRAINABLE = ("FittedModel", "FittedTransform")
# Of what an estimator holds beside its parameters and its record, these bear on its answers.
_OTHERS = ("_function", "_seen", "_sklearn_output_config")
_NO_CODE = "which a model file cannot hold, because loading one runs no code"


def is_own(model: Any) -> bool:
    name = type(model).__name__
    return name in _CLASSES and (
        type(model) is getattr(dmx, name) or type(model).__module__ == "dmx.dask"
    )


def record_of(model: Any, role: str = "model") -> Record:
    """Return the model's record, with its class and parameters. `role` names it in an error."""
    if not is_own(model):
        _refuse_foreign(model, role)
    if not isinstance(model, Accumulator):
        model._fitted()
    state = model.__getstate__()
    kind, version, arrays = state.pop("record")
    if type(model).__name__ not in _UNTRAINABLE:
        arrays = _with_labels(arrays) | _python_part(type(model).__name__, state)
    return Record(kind, version, dict(arrays))


def _refuse_foreign(model: Any, role: str) -> NoReturn:
    name = type(model).__name__
    if any(base.__module__.startswith("dmx.") for base in type(model).__mro__[1:]) and hasattr(
        model, "_record"
    ):
        raise ArgumentError(f"{name} is a class of your own, {_NO_CODE}: pickle it")
    raise ArgumentError(
        f"{role} is a {type(model).__module__}.{name}, but must be one of dmx's models or streams, "
        "as in save(model, path)"
    )


def _python_part(name: str, state: dict[str, Any]) -> Arrays:
    """Return the class and all of a pickle's state but the record, as JSON and arrays."""
    if "others" in state:
        state["others"] = {k: v for k, v in state["others"].items() if k in _OTHERS}
        if state["others"].get("_function") is not None:
            role = "metric" if "metric" in state["parameters"] else "kernel"
            raise ArgumentError(
                f"the {role} of this {name} is a Python callable, {_NO_CODE}: use a built-in "
                f"{role} or 'precomputed', or pickle the model"
            )
    arrays: Arrays = {}
    try:
        plain = {"class": name, "state": to_plain(state, arrays)}
    except NotPlainError as error:
        value = error.args[0]
        holders = [key for key, held in state["parameters"].items() if held is value]
        raise ArgumentError(
            f"{holders[0] if holders else 'a parameter or column name'} is {value!r}, {_NO_CODE}: "
            "replace it, or pickle the model"
        ) from None
    return arrays | {"python": np.array(json.dumps(plain))}


def model_of(record: Record) -> Any:
    arrays = record.arrays
    if "python" not in arrays:
        core_class = _core.kinds[record.kind]
        name = "FittedTransform" if core_class.role == "transformer" else core_class.__name__
        own_class = getattr(dmx, name) if name in _CLASSES else None
        return getattr(own_class, "_of", dmx.FittedModel._of)(record)
    plain = json.loads(arrays.pop("python").item())
    if plain["class"] not in _CLASSES:
        raise ValueError(f"it holds a {plain['class']!r}, which this release lacks: upgrade dmx")
    model_class = getattr(dmx, plain["class"])
    if model_class._record_kind != record.kind:
        raise ValueError(f"the file was altered: a {plain['class']} holds no {record.kind}")
    state = from_plain(plain["state"], arrays)
    if "others" in state:
        state["others"] = {k: v for k, v in state["others"].items() if k in _OTHERS}
    _restore_positions(arrays)
    model = model_class.__new__(model_class)
    model.__setstate__(state | {"record": tuple(record)})
    if hasattr(model, "feature_names_in_") and model.feature_names_in_.shape != (
        model.n_features_in_,
    ):
        raise ValueError("the file was altered: it does not name each column once")
    return model


def _class_names(arrays: Arrays) -> NDArray[Any] | None:
    return arrays.get("class_names", arrays.get("class_names_text"))


def _with_labels(arrays: Arrays) -> Arrays:
    """Let C++ predict the labels themselves if an int holds them, or else give it their texts."""
    names = _class_names(arrays)
    if names is None:
        return arrays
    if names.dtype.kind in "biuf" and all(-(2**31) <= label < 2**31 for label in names.tolist()):
        return arrays | {"classes": names[arrays["classes"]].astype(np.int32)}
    if names.dtype.kind == "S":
        names = np.array([name.decode(errors="backslashreplace") for name in names.tolist()])
    return arrays | {"label_texts": names.astype(str)}


def _restore_positions(arrays: Arrays) -> None:
    """Undo `_with_labels`."""
    if (names := _class_names(arrays)) is None:
        return
    labels = range(len(names)) if arrays.pop("label_texts", None) is not None else names.tolist()
    positions = {label: position for position, label in enumerate(labels)}
    arrays["classes"] = np.array([positions[c] for c in arrays["classes"].tolist()], np.int32)
