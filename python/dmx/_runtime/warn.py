"""Warnings that point at the user's code."""

import inspect
import warnings

_LIBRARIES = ("dmx", "sklearn")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called into dmx or scikit-learn."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
