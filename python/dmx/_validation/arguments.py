"""Check the types of arguments. The core checks their ranges."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import NoReturn

import numpy as np

from dmx._types import RandomState

_LARGEST_INTEGER = 2**62
# Testing for an abstract class is slow enough to show in a tiny fit, so the usual types go first.
_REAL, _INTEGRAL = (float, int, Real), (int, Integral)


class ArgumentError(ValueError, TypeError):
    """An argument of the wrong kind. Like scikit-learn's, it is both kinds of error."""


def refuse(name: str, value: object, rule: str) -> NoReturn:
    raise ArgumentError(f"{name} is {value!r}, but must be {rule}")


def number(name: str, value: object) -> float:
    if not isinstance(value, _REAL) or isinstance(value, bool):
        refuse(name, value, "a number")
    return float(value)


def numbers(name: str, value: object) -> list[float]:
    """Read one number, or a sequence of at least one."""
    if isinstance(value, (float, int)):
        return [number(name, value)]
    values = np.atleast_1d(np.asarray(value, dtype=object))
    if values.ndim != 1 or values.size == 0 or isinstance(value, dict):
        refuse(name, value, "a number, or a sequence of at least one")
    return [number(name if values.size == 1 else f"each of {name}", item) for item in values]


def integer(name: str, value: object) -> int:
    if not isinstance(value, _INTEGRAL) or isinstance(value, bool):
        refuse(name, value, "an integer")
    return max(-_LARGEST_INTEGER, min(int(value), _LARGEST_INTEGER))


def flag(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        refuse(name, value, "True or False")
    return bool(value)


def choice(name: str, value: object, options: Sequence[str]) -> int:
    """Return the position of `value` among `options`."""
    if not isinstance(value, str) or value not in options:
        refuse(name, value, "one of " + ", ".join(map(repr, options)))
    return options.index(value)


def seed(random_state: RandomState) -> int:
    """Return the core's seed. None draws from NumPy's global state, as in scikit-learn."""
    if random_state is None:
        return int(np.random.randint(2**31))  # noqa: NPY002
    if isinstance(random_state, (np.random.RandomState, np.random.Generator)):
        return int.from_bytes(random_state.bytes(8), "little")
    if not isinstance(random_state, _INTEGRAL) or not 0 <= random_state < 2**64:
        refuse("random_state", random_state, "None, a generator or an integer that is not negative")
    return int(random_state)
