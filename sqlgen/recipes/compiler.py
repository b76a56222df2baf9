"""From a recipe and its input's relation to the relation of its result."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256

from ..errors import DataError, Problems, SpecError, located
from ..names import NoSuchColumn, folded_name
from ..sql.expression import sql
from ..sql.plan import athena_lacks
from ..sql.relation import Relation
from .conditions import condition_test
from .context import Context
from .model import Recipe, RecipeStep
from .readings import warn_of_lost_columns
from .step import Step
from .typed_text import carried_over
from .validation import UnknowableError, cannot_deploy, read_step

# Gets a step's number and the rows before and after it, and gives the rows to go on with.
AfterStep = Callable[[int, Relation, Relation], Relation]


def compile_recipe(
    recipe: Recipe, rows: Relation, context: Context, after_step: AfterStep = lambda _n, _before, after: after
) -> Relation:
    """A bad step is passed over, so that one SpecError holds the problems of all."""
    problems, skipped, history = Problems(), _Skipped(), sha256()
    seen: set[object] = set()
    given = rows
    for number, written in enumerate(recipe.steps, 1):
        history.update(json.dumps(written.to_plain(), sort_keys=True).encode())
        try:
            with located(recipe.place_of(number)):
                result = _apply(number, written, rows, context, history.hexdigest()[:12], skipped)
                result = carried_over(rows, result)
                rows = carried_over(result, after_step(number, rows, result))
        except UnknowableError:
            skipped.steps.append(written)
        except (SpecError, DataError) as error:
            if isinstance(error, DataError) and not problems.found:
                raise
            if not (isinstance(error, NoSuchColumn) and skipped.may_have_made(error.name)):
                problems.found += error.problems
            skipped.steps.append(written)
        else:
            parts = result.new_parts(seen, context.dialect)
            if context.engine:
                warn_of_lost_columns(context.engine, given, parts, recipe.place_of(number))
            if context.dialect == "athena" and (reason := athena_lacks(parts)):
                with problems.collect(recipe.place_of(number)):
                    raise cannot_deploy(reason)
    problems.raise_if_any()
    return rows


@dataclass
class _Skipped:
    """The steps that were passed over. To miss a column of theirs is not a problem of its own."""

    steps: list[RecipeStep] = field(default_factory=list)

    def may_have_made(self, column: str) -> bool:
        return any(_may_make(step, folded_name(column)) for step in self.steps)


def _may_make(step: RecipeStep, column: str) -> bool:
    if step.operation in ("PIVOT", "TRANSPOSE"):  # whose columns are named after values
        return True
    for key, text in step.parameters.items():
        text = folded_name(text)
        if not key.startswith("sourceColumn"):
            if column == text or json.dumps(column, ensure_ascii=False) in text:
                return True
        elif column.startswith(tuple(name + mark for name in text.split('"') for mark in "_." if name)):
            return True
    return False


def _apply(
    number: int, written: RecipeStep, rows: Relation, context: Context, fingerprint: str, skipped: _Skipped
) -> Relation:
    operation, parameters = read_step(written, rows, context.dialect, skipped.may_have_made)
    step = Step(number, rows.named(f"{number}_{operation.name}"), parameters, context, fingerprint)
    with step.reading():
        for condition in written.conditions:
            test = condition_test(step, condition)
            step.matching = test if step.matching is None else sql("a AND b", a=step.matching, b=test)
        result = operation.build(step)
    if written.conditions and not step.used_conditions:
        raise SpecError(
            "it works on whole columns, so it cannot carry conditions", hint="Filter in a step before it."
        )
    return result
