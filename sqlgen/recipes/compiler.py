"""From a recipe and its input's relation to the relation of its result."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from ..errors import Problems, SpecError, located, suggest
from ..sql.expression import sql
from ..sql.relation import Relation
from .conditions import condition_test
from .context import Context
from .definition import Operation
from .model import Recipe, RecipeStep
from .operations import find_operation
from .step import Step

_ALWAYS_IGNORED = {"functionStepType"}


def compile_recipe(recipe: Recipe, rows: Relation, context: Context) -> Relation:
    for rows in compile_steps(recipe, rows, context):  # noqa: B007, B020
        pass
    return rows


def compile_steps(recipe: Recipe, rows: Relation, context: Context) -> Iterator[Relation]:
    """The rows after each step."""
    history = sha256()
    for number, written in enumerate(recipe.steps, 1):
        history.update(repr(written).encode())
        with located(f"{recipe.origin}, step {number} ({written.operation})"):
            rows = _apply(number, written, rows, context, history.hexdigest()[:12])
        yield rows


def _apply(number: int, written: RecipeStep, rows: Relation, context: Context, fingerprint: str) -> Relation:
    operation = find_operation(written.operation)
    rows = rows.named(f"{number}_{operation.name}")
    step = Step(number, rows, _read_parameters(operation, written.parameters, rows), context, fingerprint)
    for condition in written.conditions:
        test = condition_test(step, condition)
        step.matching = test if step.matching is None else sql("a AND b", a=step.matching, b=test)
    result = operation.build(step)
    if written.conditions and not step.used_conditions:
        raise SpecError(
            "it works on whole columns, so it cannot carry conditions", hint="Filter in a step before it."
        )
    return result


def _read_parameters(operation: Operation, given: Mapping[str, str], rows: Relation) -> dict[str, Any]:
    problems = Problems()
    for name, text in given.items():
        if name not in operation.parameters and name not in _ALWAYS_IGNORED and text not in ("", "NaN"):
            problems.add(
                f"there is no parameter {name!r}", hint=suggest(name, operation.parameters, "parameters")
            )
    values = {}
    for name, parameter in operation.parameters.items():
        text = given.get(name)
        values[name] = parameter.default
        if text is None or (text in ("", "NaN") and not parameter.takes_empty):
            if parameter.required:
                problems.add(f"the parameter {name} is missing")
            continue
        try:
            values[name] = parameter.read(text, rows)
        except SpecError as error:
            problems.add(f"{name}: {error.problems[0].message}", hint=error.problems[0].hint)
    problems.raise_if_any()
    return values
