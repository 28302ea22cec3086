"""The state of a fitted model: a kind, a format version and named arrays."""

import inspect
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmx import _core
from dmx._types import Names

#: The newest format of each kind that this release reads.
VERSIONS = {kind: core_class.version for kind, core_class in _core.kinds.items()}


class Record(NamedTuple):
    """No array holds Python objects, so a record can be stored without pickle."""

    kind: str
    version: int
    arrays: dict[str, NDArray[Any]]

    def adding(self, arrays: dict[str, NDArray[Any]]) -> "Record":
        return Record(self.kind, self.version, self.arrays | arrays)

    def with_features(self, names: Names) -> "Record":
        """Add the names of the columns, if they have any."""
        return self if names is None else self.adding(feature_arrays(names))

    def features(self) -> Names:
        """Read what `with_features` added."""
        named = "feature_names_text" in self.arrays
        return self.names("feature_names") if named else self.labels("column")

    def labels(self, role: str) -> list[str] | None:
        """Read what `label_arrays` stored."""
        return self.texts(f"{role}_labels") if f"{role}_labels" in self.arrays else None

    def check_version(self) -> None:
        if self.kind not in VERSIONS:
            raise ValueError(f"this release has no model of kind {self.kind!r}: upgrade dmx")
        if self.version > VERSIONS[self.kind]:
            raise ValueError(
                f"this {self.kind} record has format version {self.version}, which a newer "
                "release wrote: upgrade dmx"
            )

    def names(self, key: str) -> NDArray[Any]:
        """Read what `name_arrays` stored."""
        if f"{key}_text" in self.arrays:
            return self.arrays[f"{key}_text"].astype(object)
        return self.arrays[key]

    def texts(self, key: str) -> list[str]:
        """Read what `text_array` or the core stored."""
        codes = self.arrays[key]
        return [part.decode() for part in codes.astype(np.uint8).tobytes().split(b"\xff")[:-1]]


def text_array(texts: list[str]) -> NDArray[np.int32]:
    """Store texts as the core does: their bytes of UTF-8, with -1 after each."""
    codes = np.frombuffer(b"".join(text.encode() + b"\xff" for text in texts), np.uint8)
    return np.where(codes == 0xFF, -1, codes.astype(np.int32))


def require_known(model_class: type, parameters: dict[str, Any]) -> None:
    """Refuse stored parameters that this release's class does not have."""
    known = inspect.signature(model_class).parameters
    if any(each.kind is each.VAR_KEYWORD for each in known.values()):
        return
    if unknown := parameters.keys() - known.keys():
        raise ValueError(
            f"this {model_class.__name__} has a parameter {min(unknown)!r}, which a newer release "
            "gave it: upgrade dmx"
        )


def feature_arrays(names: Names) -> dict[str, NDArray[Any]]:
    if isinstance(names, np.ndarray):
        return name_arrays("feature_names", names)
    return label_arrays("column", names)


def label_arrays(role: str, labels: list[str] | None) -> dict[str, NDArray[Any]]:
    """Store the names of a frame's columns, which serve only to check their order."""
    return {} if labels is None else {f"{role}_labels": text_array(labels)}


def name_arrays(key: str, names: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Store labels. Python strings become text, under a key that says to turn them back."""
    if names.dtype.kind in "OT":
        return {f"{key}_text": np.array(names.tolist(), dtype=str)}
    return {key: names}
