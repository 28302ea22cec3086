"""Write the steps of an input transform, for a chain of fitted transformers."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dmx._base.raw_input import Operation
from dmx._base.record import Record, text_array
from dmx._validation.arguments import ArgumentError
from dmx._validation.cells import is_missing, level_text, plain_cell


class Feature(NamedTuple):
    """A column between two transformers."""

    name: str
    #: The raw column that it comes from.
    column: int
    #: The step that makes it. With none it is still raw, since only its user knows how to read it.
    step: int | None = None
    #: For a raw one, the values that imputers replace, and with what.
    fills: tuple[tuple[Any, Any], ...] = ()


def in_single_precision(value: Any) -> Any:
    """Return a number as a float32 column holds it."""
    is_real = isinstance(value, float) and abs(value) < 1e38
    return float(np.float32(value)) if is_real else value


def _key(value: Any) -> str | None:
    return None if is_missing(value) else level_text(value)


def _number(feature: Feature, value: Any) -> float:
    cell = plain_cell(value)
    if isinstance(cell, str):
        raise ArgumentError(
            f"column {feature.name!r} is read as numbers, but a step gives it the text {value!r}"
        )
    return math.nan if cell is None else float(cell)


class Program:
    def __init__(self, columns: list[str]) -> None:
        self.columns = columns
        self._steps: list[tuple[int, int, int]] = []
        self._parameters: list[float] = []
        self._levels: list[str] = []
        self._rounded: set[int] = set()
        self._counted: list[int] = []

    def inputs(self) -> list[Feature]:
        return [Feature(name, j) for j, name in enumerate(self.columns)]

    def apply(self, feature: Feature, operation: Operation, *parameters: Any) -> Feature:
        """Add a step that takes a feature's numbers."""
        values = [_number(feature, each) for each in parameters]
        step = self._add(operation, self._as_number(feature), values)
        if operation == Operation.AFFINE or feature.step in self._rounded:
            self._rounded.add(step)
        return Feature(feature.name, feature.column, step)

    def look_up(
        self, feature: Feature, results: Sequence[tuple[Any, float]], unknown: float | None
    ) -> Feature:
        """Add steps that give each category its result. With no `unknown`, others are refused."""
        if feature.step in self._rounded:
            raise ArgumentError(
                f"column {feature.name!r} is scaled before it is read as categories, which "
                "rounding would then change: encode it first"
            )
        if feature.step is not None:
            source, found = feature.step, {_number(feature, key): each for key, each in results}
        else:
            source, found = self._read_levels(feature, results)
        keys = sorted(found, key=lambda key: (math.isnan(key), key))
        parameters = [unknown is None, unknown or 0, *keys, *(found[key] for key in keys)]
        step = self._add(Operation.LOOKUP, source, parameters)
        return Feature(feature.name, feature.column, step)

    def splice(self, record: Record, features: list[Feature]) -> list[Feature]:
        """Add the steps of another transform, with these features as its columns."""
        parameters, levels = iter(record.arrays["parameters"].tolist()), record.texts("levels")
        made: list[Feature] = []
        for operation, source, count in record.arrays["steps"].tolist():
            own = [next(parameters) for _ in range(count)]
            feature = made[source] if operation >= Operation.REPLACE else features[source]
            if operation >= Operation.REPLACE:
                step = self._add(operation, self._as_number(feature), own)
            elif feature.step is None and not feature.fills:
                step = self._add(operation, feature.column, own)
            elif operation == Operation.READ_NUMBER:
                step = self._as_number(feature)
            else:
                raise ArgumentError(
                    f"a TableEncoder reads {feature.name!r} as categories or dates after another "
                    "step has changed it: put the encoder first"
                )
            made.append(Feature(feature.name, feature.column, step))
            if operation == Operation.READ_LEVEL:
                self._levels += levels[: int(own[0])]
                del levels[: int(own[0])]
        outputs = zip(record.arrays["outputs"].tolist(), record.texts("output_names"), strict=True)
        return [made[step]._replace(name=name) for step, name in outputs]

    def record(self, outputs: list[Feature]) -> Record:
        steps = [self._as_number(feature) for feature in outputs]
        arrays: dict[str, NDArray[Any]] = {
            "n_features": np.array(len(self.columns), np.int64),
            "columns": text_array(self.columns),
            "steps": np.array(self._steps, np.int32).reshape(-1, 3),
            "parameters": np.array(self._parameters, np.float64),
            "levels": text_array(self._levels),
            "plain_numbers": np.array(self._counted, np.int32),
            "outputs": np.array(steps, np.int32),
            "output_names": text_array([feature.name for feature in outputs]),
        }
        return Record("input_transform", 1, arrays)

    def _add(self, operation: int, source: int, parameters: Sequence[float]) -> int:
        self._steps.append((operation, source, len(parameters)))
        self._parameters += parameters
        return len(self._steps) - 1

    def _as_number(self, feature: Feature) -> int:
        if feature.step is not None:
            return feature.step
        self._counted.append(feature.column)
        step = self._add(Operation.READ_NUMBER, feature.column, [0])
        for fill in feature.fills:
            step = self._add(Operation.REPLACE, step, [_number(feature, each) for each in fill])
        return step

    def _read_levels(
        self, feature: Feature, results: Sequence[tuple[Any, float]]
    ) -> tuple[int, dict[float, float]]:
        """Return a step that reads a raw column, and the result for each of its values."""
        by_text = {_key(value): result for value, result in results}
        if len(by_text) < len(results):
            raise ArgumentError(
                f"column {feature.name!r} has two categories that a model file cannot tell apart, "
                "such as None and NaN, or 1 and '1': make them one"
            )
        # An imputer of NaN leaves None as it is. If that is a category, the gaps were None.
        has_none = any(value is None for value, _ in results)
        for missing, fill in reversed(feature.fills):
            if has_none and _key(missing) is None:
                continue
            result = by_text.get(_key(fill), by_text.get(_key(in_single_precision(fill))))
            by_text.pop(_key(missing), None)
            if result is not None:
                by_text[_key(missing)] = result
        levels = [text for text in by_text if text is not None]
        self._levels += levels
        found = {float(position): by_text[text] for position, text in enumerate(levels)}
        if None in by_text:
            found[math.nan] = by_text[None]
        return self._add(Operation.READ_LEVEL, feature.column, [len(levels), 0]), found
