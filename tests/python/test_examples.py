"""The examples in docstrings and in the manual run, and print what they show."""

import doctest
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

import dmx

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [module.name for module in pkgutil.iter_modules(dmx.__path__, "dmx.")]


@pytest.mark.parametrize("name", [name for name in MODULES if name != "dmx._core"])
def test_docstrings(name):
    assert doctest.testmod(import_module(name)).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(page):
    text = page.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0
