"""What `help()` and the API reference say of a name can be read by itself."""

import inspect
import re

import pytest

import mcsupport as mc
from mcsupport.docstrings import with_shared_parameters
from tools.api import public_names


def test_no_docstring_defers_to_another_or_has_a_blank_left():
    deferring = re.compile(r"\b[Aa]s (for|in)\s+``|Likewise|^ *\{\w+\}$", re.MULTILINE)
    texts = {name: inspect.getdoc(value) or "" for name, value in public_names().items()}
    assert [name for name, text in texts.items() if deferring.search(text)] == []


@pytest.mark.parametrize("function", [mc.metropolis, mc.anneal, mc.temper, mc.resume, mc.infer])
def test_a_sampler_describes_each_parameter_in_order(function):
    section = function.__doc__.partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    described = re.findall(r"^(\w+)\n    \S", section, re.MULTILINE)
    assert described == list(inspect.signature(function).parameters)


def test_a_function_may_have_lost_its_docstring_as_under_python_oo():
    assert with_shared_parameters(lambda: None).__doc__ is None
