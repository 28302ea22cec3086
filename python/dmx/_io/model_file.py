"""Save and load models, in a file that C++ and NumPy read too."""

import os
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np

from dmx import _core
from dmx._base.open_model import check_record
from dmx._base.record import Record
from dmx._io.estimators import is_own, model_of, record_of
from dmx._runtime.config import context
from dmx._validation.arguments import refuse

Path: TypeAlias = str | os.PathLike[str]


def save(model: Any, path: Path) -> None:
    """Write a fitted model or a stream to a file, which `load` and C++ read.

    The file is an uncompressed ``.npz`` with no pickle in it. It takes the place of an old one only
    once it is whole and on the disk.

    The model may be a `Pipeline` that ends in a dmx estimator, after a `TableEncoder`, a
    `ColumnTransformer`, or scikit-learn's `StandardScaler`, `MinMaxScaler`, `RobustScaler`,
    `SimpleImputer`, `OneHotEncoder` and `OrdinalEncoder`. It may be within a fitted search, whose
    best estimator is saved, or within a `FixedThresholdClassifier` or `TunedThresholdClassifierCV`.

    Examples
    --------
    >>> import pathlib, tempfile, dmx
    >>> model = dmx.SVC().fit([[0], [1], [5], [6]], ["low", "low", "high", "high"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     dmx.save(model, pathlib.Path(folder, "model.npz"))
    ...     dmx.load(pathlib.Path(folder, "model.npz")).predict([[7]]).tolist()
    ['high']
    """
    if is_own(model):
        kind, version, arrays = record_of(model)
    else:  # A stream is saved without scikit-learn, which is slow to import.
        kind, version, arrays = import_module("dmx._io.pipelines").pipeline_record(model)
    arrays = {key: np.asarray(array, order="C") for key, array in arrays.items()}
    _core.save_record(kind, version, arrays, _checked(path), context())


def load(path: Path) -> Any:
    """Return the model or stream in a file. Loading runs no code from it.

    A model that Python saved comes back as the estimator it was, and one that C++ saved as a
    `FittedModel`. A pipeline comes back as a `Pipeline` of one transform and its estimator, within
    a `FixedThresholdClassifier` if it has a threshold. A file that is cut short, altered, foreign
    or newer raises `ValueError`.
    """
    path = _checked(path)
    try:
        record = Record(*_core.load_record(path, context()))
        record.check_version()
        check_record(record)
        if record.kind == "pipeline":
            return import_module("dmx._io.pipelines").pipeline_of(record)
        return model_of(record)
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
