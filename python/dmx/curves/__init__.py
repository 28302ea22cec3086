"""Curves through points, with intervals. Calendar years and Unix times serve as x."""

from dmx.curves._fits import ExponentialFit, PolynomialFit, PowerFit
from dmx.curves._gaps import fill_gaps

__all__ = ["ExponentialFit", "PolynomialFit", "PowerFit", "fill_gaps"]

# Pickles then hold the public names, whichever file defines them.
for _name in __all__:
    globals()[_name].__module__ = __name__
