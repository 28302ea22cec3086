"""Options cross to the core by name, and its stub and its register of kinds are whole."""

import ast
from pathlib import Path

import numpy as np
import pytest
from catalogue import CLASSES, STREAMS

import dmx
from dmx import _core
from dmx._runtime.config import context

OPTIONS = {"degree": 1, "fit_intercept": True, "sample_weight": None}


def fit_line(options):
    x = np.arange(3.0)
    return _core.fit_polynomial(x, 2 * x + 1, options, context())[2]["parameters"]


def test_the_order_of_the_options_does_not_matter():
    np.testing.assert_allclose(fit_line(dict(reversed(OPTIONS.items()))), [1, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (OPTIONS | {"degre": 2}, "'degre' is unknown"),
        ({"degree": 1, "sample_weight": None}, "'fit_intercept' is missing"),
        (OPTIONS | {"degree": "one"}, "'degree' has the wrong type"),
        (tuple(OPTIONS.values()), "must be a dict"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(TypeError, match=message):
        fit_line(options)


def test_the_stub_has_the_names_of_the_core():
    stub = ast.parse(Path(dmx.__file__).with_name("_core.pyi").read_text())
    names = {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
    names |= {node.name for node in stub.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assert {name for name in names if name[0] != "_"} == {n for n in dir(_core) if n[0] != "_"}


def test_every_kind_of_record_belongs_to_a_registered_class():
    # A pipeline loads as scikit-learn's.
    assert {each._record_kind for each in (*CLASSES, *STREAMS)} == _core.kinds.keys() - {"pipeline"}
    for stream in STREAMS:
        assert _core.kinds[stream._record_kind].__name__ == stream.__name__
