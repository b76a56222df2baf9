"""ConditionExpressions. A test of a null cell is neither true nor false, except IS_MISSING and IS_INVALID."""

import json
from typing import Any

from ..documents import parse_json
from ..errors import SpecError, suggest
from ..sql.expression import Expr, literal, sql
from ..sql.types import BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR
from .model import Condition
from .parameters import read_list, read_number
from .step import Step
from .values import as_number, as_text, convert, is_missing, type_named

_COMPARISONS = {"LESS_THAN": "<", "LESS_THAN_EQUAL": "<=", "GREATER_THAN": ">", "GREATER_THAN_EQUAL": ">="}
_TEXT_TESTS = {
    "CONTAINS": "strpos(x, v) > 0",
    "STARTS_WITH": "starts_with(x, v)",
    "ENDS_WITH": "ends_with(x, v)",
}
_NEGATIONS = {"IS_NOT": "IS", "IS_NOT_BETWEEN": "IS_BETWEEN", **{f"NOT_{name}": name for name in _TEXT_TESTS}}
CONDITIONS = ("IS", "IS_BETWEEN", *_TEXT_TESTS, *_NEGATIONS, *_COMPARISONS, "IS_INVALID", "IS_MISSING")


def condition_test(step: Step, condition: Condition) -> Expr:
    name, cell = condition.name.strip().upper(), step.rows[condition.column]
    if name not in CONDITIONS:
        raise SpecError(
            f"there is no condition {condition.name!r}", hint=suggest(name, CONDITIONS, "conditions")
        )
    if name == "IS_MISSING":
        return is_missing(cell)
    if condition.value is None:
        raise SpecError(f"the condition {name} needs a Value")
    if name in _NEGATIONS:
        return sql("NOT test", test=_test(step, _NEGATIONS[name], cell, condition.value))
    return _test(step, name, cell, condition.value)


def _test(step: Step, name: str, cell: Expr, value: str) -> Expr:
    if name in _TEXT_TESTS:
        return sql(_TEXT_TESTS[name], x=as_text(cell), v=value)
    if name in _COMPARISONS:
        return _compare(step, cell, _COMPARISONS[name], value)
    if name == "IS_INVALID":
        return step.is_invalid(cell, type_named(value))
    if name == "IS":
        choices = [_text(item) for item in read_list(value)] if value.lstrip().startswith("[") else [value]
        cell = as_text(cell) if cell.type.children else cell
        return sql("x IN (choices)", x=cell, choices=[comparable(step, cell, choice) for choice in choices])
    ends = parse_json(value)
    ends = {key.replace("_", "").lower(): end for key, end in ends.items()} if isinstance(ends, dict) else {}
    if set(ends) != {"greaterthanequal", "lessthanequal"}:
        raise SpecError(
            f"{value!r} is not a range", hint='Write {"greaterThanEqual": "1", "lessThanEqual": "9"}.'
        )
    low, high = _text(ends["greaterthanequal"]), _text(ends["lessthanequal"])
    return sql("a AND b", a=_compare(step, cell, ">=", low), b=_compare(step, cell, "<=", high))


def _compare(step: Step, cell: Expr, symbol: str, value: str) -> Expr:
    """Text is compared as a number with a number, so that 900 is less than 1800."""
    if cell.type == VARCHAR and _is_number(value):
        cell = as_number(cell)
    return sql(f"x {symbol} v", x=cell, v=comparable(step, cell, value))


def comparable(step: Step, cell: Expr, value: str) -> Expr:
    """The value, in a type that the cell can be compared with."""
    if cell.type.is_number:
        number = read_number(value)
        return literal(number, DOUBLE if cell.type.is_float else None)
    if cell.type == BOOLEAN:
        return convert(literal(value), BOOLEAN)
    return step.convert(literal(value), TIMESTAMP) if cell.type.is_temporal else literal(value)


def _is_number(text: str) -> bool:
    try:
        read_number(text)
    except SpecError:
        return False
    return True


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
