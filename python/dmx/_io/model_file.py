"""Save and load models, in a file that C++ and NumPy read too."""

import json
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import dmx
from dmx import _core
from dmx._base.accumulator import Accumulator
from dmx._base.open_model import check_record
from dmx._base.record import Record
from dmx._io.plain import Arrays, NotPlainError, from_plain, to_plain
from dmx._runtime.config import context
from dmx._validation.arguments import ArgumentError, refuse

Path: TypeAlias = str | os.PathLike[str]

_CLASSES = frozenset(name for name in dmx.__all__ if name[0].isupper())
# Of what an estimator holds beside its parameters and its record, these bear on its answers.
_OTHERS = ("_function", "_seen", "_sklearn_output_config")
_NO_CODE = "which a model file cannot hold, because loading one runs no code"


def save(model: Any, path: Path) -> None:
    """Write a fitted model or a stream to a file, which `load` and C++ read.

    The file is an uncompressed ``.npz`` with no pickle in it. It takes the place of an old one only
    once it is whole and on the disk.

    Examples
    --------
    >>> import pathlib, tempfile, dmx
    >>> model = dmx.SVC().fit([[0], [1], [5], [6]], ["low", "low", "high", "high"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     dmx.save(model, pathlib.Path(folder, "model.npz"))
    ...     dmx.load(pathlib.Path(folder, "model.npz")).predict([[7]]).tolist()
    ['high']
    """
    name = _class_name(model)
    if not isinstance(model, Accumulator):
        model._fitted()
    state = model.__getstate__()
    kind, version, arrays = state.pop("record")
    if name != "FittedModel":
        arrays = _with_labels(arrays) | _python_part(name, state)
    arrays = {key: np.asarray(array, order="C") for key, array in arrays.items()}
    _core.save_record(kind, version, arrays, _checked(path), context())


def load(path: Path) -> Any:
    """Return the model or stream in a file. Loading runs no code from it.

    A model that Python saved comes back as the estimator it was, and one that C++ saved as a
    `FittedModel`. A file that is cut short, altered, foreign or newer raises `ValueError`.
    """
    path = _checked(path)
    try:
        record = Record(*_core.load_record(path, context()))
        record.check_version()
        check_record(record)
        return _model_of(record)
    except ValueError as error:
        raise ValueError(f"cannot load {path!r}: {error}") from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError) as error:
        raise ValueError(
            f"cannot load {path!r}: the file was altered, and its parts do not fit ({error!r})"
        ) from error


def _checked(path: Path) -> str:
    if not isinstance(path, str | bytes | os.PathLike) or "\0" in os.fsdecode(path) or not path:
        refuse("path", path, "the name of a file")
    return os.fsdecode(path)


def _class_name(model: Any) -> str:
    name = type(model).__name__
    if name in _CLASSES and (
        type(model) is getattr(dmx, name) or type(model).__module__ == "dmx.dask"
    ):
        return name
    if hasattr(model, "steps"):
        raise ArgumentError(
            "a Pipeline's steps are not dmx's to save: in place of a scaler, pass standardize=True "
            "to the estimator and save that, or pickle the whole Pipeline"
        )
    if hasattr(model, "best_estimator_"):
        raise ArgumentError(f"a {name} is not a dmx model: save its best_estimator_")
    if any(base.__module__.startswith("dmx.") for base in type(model).__mro__[1:]) and hasattr(
        model, "_record"
    ):
        raise ArgumentError(f"{name} is a class of your own, {_NO_CODE}: pickle it")
    raise ArgumentError(
        f"model is a {type(model).__module__}.{name}, but must be one of dmx's models or streams, "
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


def _model_of(record: Record) -> Any:
    arrays = record.arrays
    if "python" not in arrays:
        core_class = _core.kinds[record.kind]
        name = core_class.__name__ if core_class.role == "stream" else "FittedModel"
        return getattr(dmx, name)._of(record)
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
