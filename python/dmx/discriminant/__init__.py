"""Classifiers that separate the classes by least squares."""

from dmx.discriminant._kernel_fisher import (
    KernelFisherCV,
    KernelFisherDiscriminant,
    SparseKernelFisher,
)
from dmx.discriminant._least_squares import LeastSquaresDiscriminator

__all__ = [
    "KernelFisherCV",
    "KernelFisherDiscriminant",
    "LeastSquaresDiscriminator",
    "SparseKernelFisher",
]

# Pickles then hold the public names, whichever file defines a class.
for _name in __all__:
    globals()[_name].__module__ = __name__
