"""Read the arguments that turn Fisher's projections into an answer."""

from dmx._types import Data, FisherRule
from dmx._validation.arguments import choice, integer, numbers


def read_rule(priors: Data, n_components: int | None) -> FisherRule:
    count = None if n_components is None else integer("n_components", n_components)
    if isinstance(priors, str):
        choice("priors", priors, ["uniform"])
        return [], True, count
    return [] if priors is None else numbers("priors", priors), False, count
