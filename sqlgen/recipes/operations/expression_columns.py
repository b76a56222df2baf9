"""New columns from expressions. Their language is imported when a step uses it, as that takes a while."""

import re
from collections.abc import Callable
from dataclasses import replace

from ...errors import SpecError
from ...sql.expression import Expr, literal
from ...sql.relation import Relation
from ...sql.types import UNKNOWN, VARCHAR
from ..definition import Category
from ..parameters import NAME, TEXT, Parameter, read_list
from ..step import Step

operation = Category("column_structure")


def _read_definitions(text: str) -> dict[str, str]:
    definitions = {}
    for entry in read_list(text):
        match entry:
            case {"name": str(name), "value": str(value)} if entry.get("type", "aggregate") == "aggregate":
                definitions[name] = value
            case _:
                raise SpecError(
                    f"{entry!r} is not an aggregate",
                    hint='Write it like {"name": "total", "value": "sum(`price`)", "type": "aggregate"}.',
                )
    return definitions


def _columns_in(*expressions: str) -> list[tuple[str, bool]]:
    from ..expressions.evaluation import column_uses

    return [use for text in expressions for use in column_uses(text)]


_EXPRESSION = Parameter("expression", lambda text, _: text, columns=_columns_in)
_RESULT = replace(TEXT, columns=lambda text: _columns_in(text) if _is_quoted(text) else ()).optional()
_DEFINITIONS = Parameter(
    "JSON list of {name, value, type}",
    lambda text, _: _read_definitions(text),
    columns=lambda text: _columns_in(*_read_definitions(text).values()),
).optional()
_LANGUAGE = "The language is described in [Expressions and dates](../recipe-expressions.md)."


def _evaluator(step: Step) -> Callable[[str], Expr]:
    from ..expressions.evaluation import Evaluator

    of_columns = Evaluator(step, takes_aggregates=True)
    named = {name: of_columns.evaluate(text) for name, text in (step["withExpressions"] or {}).items()}
    return Evaluator(step, named).evaluate


def _add_value(step: Step, expression: str) -> Relation:
    value = _evaluator(step)(expression)
    return step.add(literal(None, VARCHAR) if value.type == UNKNOWN else value)


@operation(
    "BOOLEAN_OPERATION",
    "Adds the true result where a condition holds, and the false result elsewhere, also where it is null. "
    "A result is a column or an aggregate in backticks, or else a constant; one that is left out is null. "
    f"Constants are numbers or booleans if neither result is text. {_LANGUAGE}",
    valueExpression=_EXPRESSION,
    trueValueExpression=_RESULT,
    falseValueExpression=_RESULT,
    withExpressions=_DEFINITIONS,
    targetColumn=NAME,
)
def boolean_operation(step: Step) -> Relation:
    from ..expressions.operators import choose

    evaluate = _evaluator(step)
    texts = [step["trueValueExpression"], step["falseValueExpression"]]
    results = [evaluate(text) if _is_quoted(text) else _constant(text) for text in texts]
    if any(result.type == VARCHAR for result in results):  # then 1.50 and TRUE stay as they were written
        results = [r if _is_quoted(text) else literal(text) for r, text in zip(results, texts, strict=True)]
    return step.add(choose([(evaluate(step["valueExpression"]), results[0])], results[1]))


def _is_quoted(text: str | None) -> bool:
    return bool(re.fullmatch(r"\s*(`([^`]|``)+`|'([^'\\]|\\.)*')\s*", text or ""))


def _constant(text: str | None) -> Expr:
    if text and text.lower() in ("true", "false"):
        return literal(text.lower() == "true")
    if text and re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?", text):
        return literal(float(text) if "." in text else int(text))
    return literal(text)


@operation(
    "CASE_OPERATION",
    f"Adds the result of a `case when ... then ... else ... end` expression. {_LANGUAGE}",
    valueExpression=_EXPRESSION,
    withExpressions=_DEFINITIONS,
    targetColumn=NAME,
)
def case_operation(step: Step) -> Relation:
    return _add_value(step, step["valueExpression"])


@Category("not_in_the_reference")(
    "CUSTOM_EXPRESSION",
    f"Adds the value of a Spark SQL expression. {_LANGUAGE}",
    expression=_EXPRESSION,
    withExpressions=_DEFINITIONS,
    targetColumn=NAME,
)
def custom_expression(step: Step) -> Relation:
    return _add_value(step, step["expression"])
