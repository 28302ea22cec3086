"""Series that mix ordinary, huge, tiny, constant, infinite and missing values."""

import numpy as np
from hypothesis import strategies as st

LEVELS = [0, 0, 0.1, 1, 1.7e9, -1e15, 1e150, -1e300, 1e-150, 1e-300]
WIDTHS = [0, 0, 1, 1, 1e-6, 1e12, 1e140, 1e290, 1e-160, 1e-295]


def mixed(random, size, odd=()):
    """Runs of values, each with its own level and width, and a few of `odd` among them."""
    values = np.empty(size)
    for run in np.split(values, np.sort(random.integers(0, size + 1, random.integers(0, 5)))):
        run[:] = random.choice(LEVELS) + random.choice(WIDTHS) * random.normal(size=len(run))
    for value in odd:
        values[random.random(size) < random.choice([0, 0.03, 0.2])] = value
    return values


def series(smallest, largest, odd=()):
    return st.builds(
        lambda seed, size: mixed(np.random.default_rng(seed), size, odd),
        st.integers(0, 2**32),
        st.integers(smallest, largest),
    )
