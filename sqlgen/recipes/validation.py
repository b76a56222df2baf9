"""Reading a step's parameters, and the checks that need no data."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, cast

from ..errors import Problems, SpecError, suggest
from ..names import NoSuchColumn
from ..sql.quoting import Dialect
from ..sql.relation import Relation
from .conditions import check_condition
from .definition import Operation
from .model import Recipe, RecipeStep
from .operations import find_operation

_CONSOLE_STATE = {"functionStepType", "hiddenColumns", "viewFrame"}
NOT_SET = ("", "NaN")
_SAYS_NOTHING = (*NOT_SET, "[]", "{}", "null", "undefined")


class UnknowableError(Exception):
    """A check depends on columns that are not known."""


class _UnknownRows:
    def __getattr__(self, _: str) -> NoReturn:
        raise UnknowableError

    __getitem__ = __getattr__


def check_without_data(recipe: Recipe, dialect: Dialect = "duckdb") -> None:
    """Raise every problem that shows before the columns are known."""
    problems = Problems()
    for number, written in enumerate(recipe.steps, 1):
        with problems.collect(recipe.place_of(number)), suppress(UnknowableError):
            read_step(written, cast(Relation, _UnknownRows()), dialect)
    problems.raise_if_any()


def read_step(
    written: RecipeStep, rows: Relation, dialect: Dialect, may_exist: Callable[[str], bool] = lambda _: False
) -> tuple[Operation, dict[str, Any]]:
    """The step's operation and its parameters' values. `may_exist` excuses a column that is not there."""
    operation = find_operation(written.operation)
    problems, unknowable = Problems(), []

    def attempt(what: str, read: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except UnknowableError:
            unknowable.append(what)
        except SpecError as error:
            if isinstance(error, NoSuchColumn) and may_exist(error.name):
                unknowable.append(what)
                return None
            for problem in error.problems:
                problems.add(f"{what}: {problem.message}", hint=problem.hint)
        return None

    for name, text in written.parameters.items():
        if name not in operation.parameters and name not in _CONSOLE_STATE and text not in _SAYS_NOTHING:
            problems.add(
                f"there is no parameter {name!r}", hint=suggest(name, operation.parameters, "parameters")
            )
    values = {}
    for name, parameter in operation.parameters.items():
        given = written.parameters.get(name)
        if given is not None and (parameter.takes_empty or given not in NOT_SET):
            is_unused = given == "[]" and not parameter.required and parameter.kind == "list of columns"
            values[name] = parameter.default if is_unused else attempt(name, parameter.read, given, rows)
        elif parameter.required:
            problems.add(f"the parameter {name} is missing", hint=f"It takes: {parameter.kind}.")
        else:
            values[name] = parameter.default
    for condition in written.conditions:
        with problems.collect():
            check_condition(condition)
        if condition.column != written.parameters.get("sourceColumn") or not problems.found:
            attempt("TargetColumn", rows.__getitem__, condition.column)
    if dialect == "athena" and operation.athena_lacks:
        problems.found += cannot_deploy(operation.athena_lacks).problems
    problems.raise_if_any()
    if unknowable:
        raise UnknowableError
    return operation, values


def cannot_deploy(reason: str) -> SpecError:
    return SpecError(f"it cannot be deployed to Athena: {reason}", hint="It runs in DuckDB only.")
