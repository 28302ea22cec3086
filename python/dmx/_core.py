"""Stands for the compiled module of this CPU's level, which `_core.pyi` describes."""

import sys

from dmx._runtime.isa import load_core

sys.modules[__name__] = load_core()
