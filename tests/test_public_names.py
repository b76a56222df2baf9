"""Orchestrators such as Airflow inspect the function that a task calls."""

import inspect

import pytest

import sqlgen


@pytest.mark.parametrize(
    "module", [sqlgen, sqlgen.recipe, sqlgen.matching], ids=lambda module: module.__name__
)
def test_every_public_function_has_a_signature(module):
    functions = filter(inspect.isfunction, (getattr(module, name) for name in module.__all__))
    assert min(len(inspect.signature(function).parameters) for function in functions) > 0
