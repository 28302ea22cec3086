"""Read the arguments that turn Fisher's projections into an answer."""

from dmx._types import Data, Options
from dmx._validation.arguments import choice, integer, numbers


def read_rule(priors: Data, n_components: int | None) -> Options:
    uniform = isinstance(priors, str) and choice("priors", priors, ["uniform"]) == 0
    return {
        "priors": [] if uniform or priors is None else numbers("priors", priors),
        "uniform_priors": uniform,
        "n_components": None if n_components is None else integer("n_components", n_components),
    }
