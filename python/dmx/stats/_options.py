"""The options that the statistics share."""

from typing import Literal, TypeAlias, get_args

from dmx._types import Options
from dmx._validation.arguments import choice, number

# Both are in the core's order.
NanPolicy: TypeAlias = Literal["propagate", "omit", "raise"]
Method: TypeAlias = Literal[
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "midpoint",
    "nearest",
]
_POLICIES, _METHODS = get_args(NanPolicy), get_args(Method)


def options(nan_policy: NanPolicy, ddof: float = 1, method: Method = "linear") -> Options:
    return {
        "nan_policy": choice("nan_policy", nan_policy, _POLICIES),
        "ddof": number("ddof", ddof),
        "method": choice("method", method, _METHODS),
    }
