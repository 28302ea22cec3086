"""Settings for Sphinx. `make docs` builds the manual in build/docs."""

from typing import Any

from sphinx.application import Sphinx

import dmx

project = "dmx"
release = dmx.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator, tuple, Warning"}
napoleon_use_ivar = True
napoleon_use_param = False


def _is_inherited(_app: Sphinx, _what: str, _name: str, member: object, *_: Any) -> bool | None:
    """Leave out the methods that scikit-learn gives every estimator, and documents itself."""
    return str(getattr(member, "__module__", "")).startswith("sklearn") or None


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", _is_inherited)
