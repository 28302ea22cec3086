"""NIST's regression sets, with their certified values."""

import re

import numpy as np
from catalogue import public_file


def read(name):
    """Return x, y, and the certified parameters and their standard errors."""
    lines = public_file(f"nist/{name}.dat").read_text().splitlines()
    certified = [line.split()[-2:] for line in lines[:60] if re.match(r"\s*[Bb]\d+ +[-=\d]", line)]
    table = np.loadtxt(lines[60:])
    return table[:, 1:], table[:, 0], *np.array(certified, dtype=float).T


def digits(found, certified):
    errors = abs(found - certified) / np.where(certified == 0, 1, abs(certified))
    return -np.log10(max(errors.max(), 1e-15))
