"""Discriminant analysis: linear classifiers, on the columns or in a kernel's feature space."""

from dmx.discriminant._kernel_fisher import KernelFisherCV, KernelFisherDiscriminant
from dmx.discriminant._lda import LinearDiscriminantAnalysis
from dmx.discriminant._least_squares import LeastSquaresDiscriminator
from dmx.discriminant._linear import FisherDiscriminant, MeanClassifier
from dmx.discriminant._nearest_centroid import NearestCentroid
from dmx.discriminant._sparse_fisher import SparseKernelFisher

__all__ = [
    "FisherDiscriminant",
    "KernelFisherCV",
    "KernelFisherDiscriminant",
    "LeastSquaresDiscriminator",
    "LinearDiscriminantAnalysis",
    "MeanClassifier",
    "NearestCentroid",
    "SparseKernelFisher",
]

# Pickles then hold the public names, whichever file defines a class.
for _name in __all__:
    globals()[_name].__module__ = __name__
