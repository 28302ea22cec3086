"""What planes and curves share."""

from typing import NamedTuple

from dmx._types import Floats


class Interval(NamedTuple):
    """Each side has the shape of a prediction."""

    lower: Floats
    upper: Floats
