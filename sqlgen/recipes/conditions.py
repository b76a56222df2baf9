"""ConditionExpressions. A test of a null cell is neither true nor false, unless it asks about validity."""

import json
import re
import unicodedata
from typing import Any

from ..documents import parse_json
from ..entities.advanced_types import is_advanced_type, is_valid
from ..errors import SpecError, suggest
from ..sql.expression import Expr, Literal, literal, sql
from ..sql.types import BOOLEAN, TIMESTAMP, VARCHAR, Type
from .model import Condition
from .parameters import read_list, read_number
from .step import Step
from .typed_text import TypedText
from .values import as_meant, as_number, as_text, convert, is_missing, type_named

_COMPARISONS = {"LESS_THAN": "<", "LESS_THAN_EQUAL": "<=", "GREATER_THAN": ">", "GREATER_THAN_EQUAL": ">="}
_TEXT_TESTS = {
    "CONTAINS": "strpos(x, v) > 0",
    "STARTS_WITH": "starts_with(x, v)",
    "ENDS_WITH": "ends_with(x, v)",
}
_NEGATIONS = {
    "IS_NOT": "IS",
    "IS_NOT_BETWEEN": "IS_BETWEEN",
    **{f"NOT_{name}": name for name in _TEXT_TESTS},
}
_CLOCK = r"(?:[T ]\d\d?:[\d:.]+Z?)?"
_YEAR_FIRST = re.compile(rf"\d{{4}}[-/]\d\d?[-/]\d\d?{_CLOCK}")
_DATE = re.compile(rf"{_YEAR_FIRST.pattern}|\d\d?[-/]\d\d?[-/]\d{{4}}{_CLOCK}")
_WITHOUT_VALUE = ("IS_MISSING", "IS_INVALID", "IS_VALID")
CONDITIONS = ("IS", "IS_BETWEEN", *_TEXT_TESTS, *_NEGATIONS, *_COMPARISONS, *_WITHOUT_VALUE)


def check_condition(condition: Condition) -> str:
    """What can be checked without the columns. Gives the condition's proper name."""
    name = condition.name.strip().upper()
    if name not in CONDITIONS:
        raise SpecError(
            f"there is no condition {condition.name!r}", hint=suggest(name, CONDITIONS, "conditions")
        )
    if condition.value is None and name not in _WITHOUT_VALUE:
        raise SpecError(f"the condition {name} needs a Value")
    if name.endswith("BETWEEN"):
        _range(condition.value or "")
    return name


def reads_text(condition: Condition) -> bool:
    """Whether it depends on how a cell is spelled."""
    return check_condition(condition).removeprefix("NOT_") in _TEXT_TESTS


def is_invalid_as(advanced_type: str, cell: Expr) -> Expr:
    return sql("NOT (a OR b)", a=is_missing(cell), b=is_valid(advanced_type, cell))


def condition_test(step: Step, condition: Condition) -> Expr:
    name, cell, value = check_condition(condition), step.rows[condition.column], condition.value or ""
    if name == "IS_MISSING":
        return is_missing(cell)
    if name == "IS_INVALID" and value.strip().lower() == "string":  # real recipes fill missing text under it
        return is_missing(cell)
    if name in _WITHOUT_VALUE:
        if is_advanced_type(value):
            invalid = is_invalid_as(value, cell)
        else:
            invalid = step.is_invalid(cell, type_named(value) if value else cell.type)
        return invalid if name == "IS_INVALID" else sql("NOT (a OR b)", a=is_missing(cell), b=invalid)
    if not (cell.type.is_number or cell.type.is_temporal or cell.type in (BOOLEAN, VARCHAR)):
        cell = as_text(cell)
    if name in _NEGATIONS:
        return sql("NOT test", test=_test(step, _NEGATIONS[name], cell, value))
    return _test(step, name, cell, value)


def _test(step: Step, name: str, cell: Expr, value: str) -> Expr:
    if name in _TEXT_TESTS:
        return sql(_TEXT_TESTS[name], x=as_text(cell), v=value)
    if name in _COMPARISONS:
        return _compare(step, cell, _COMPARISONS[name], value)
    if name == "IS":
        test = _is_one_of(step, cell, choices := _choices(value))
        if isinstance(cell, TypedText) and (
            typed := [c for c in choices if could_be(cell.holds.type, _text(c))]
        ):
            return sql("a OR coalesce(b, FALSE)", a=test, b=_is_one_of(step, as_meant(cell), typed))
        return test
    low, high = _range(value)
    return sql("a AND b", a=_compare(step, cell, ">=", low), b=_compare(step, cell, "<=", high))


def _choices(value: str) -> list[Any]:
    try:
        return read_list(value)
    except SpecError:
        if re.match(r'\s*\[\s*["\']', value):  # it was meant as a list, unlike [TEST]
            raise
        return [value]


def _is_one_of(step: Step, cell: Expr, choices: list[Any]) -> Expr:
    """A choice of another type equals no cell: "NA" is in one day's file, and not in the next."""
    texts = [_text(choice) for choice in choices if choice is not None]
    values = [comparable(step, cell, text) for text in texts if _is_number(text) or not cell.type.is_number]
    if all(isinstance(value, Literal) for value in values):
        test = sql("x IN (choices)", x=cell, choices=values)
    else:
        equal = [sql("nullif(x = v, FALSE)", x=cell, v=value) for value in values]
        test = sql("IF(x IS NOT NULL, coalesce(equal, FALSE))", x=cell, equal=equal)
    return sql("x IS NULL OR test", x=cell, test=test) if None in choices else test


def _range(value: str) -> tuple[str, str]:
    ends = parse_json(value) if value.lstrip().startswith("{") else {}
    ends = {key.replace("_", "").lower(): end for key, end in ends.items()}
    if set(ends) != {"greaterthanequal", "lessthanequal"}:
        raise SpecError(
            f"{value!r} is not a range", hint='Write {"greaterThanEqual": "1", "lessThanEqual": "9"}.'
        )
    return _text(ends["greaterthanequal"]), _text(ends["lessthanequal"])


def _is_number_with_marks(value: str) -> bool:
    bare = "".join(sign for sign in value if sign not in ",%" and unicodedata.category(sign) != "Sc")
    return bare != value and bool(re.fullmatch(r"[-+ ]*[0-9][0-9. ]*", bare))


def _compare(step: Step, cell: Expr, symbol: str, value: str) -> Expr:
    """Text is compared as a number with a number, so that 900 is less than 1800, and as a date with a date."""
    if _is_number_with_marks(value):  # as text, $900 would be more than $1,000
        raise SpecError(f"{value!r} is not a number", hint="Write it without marks or signs, like 1200.5.")
    if cell.type == VARCHAR and _is_number(value):
        cell = as_number(cell)
    elif cell.type == VARCHAR and _DATE.fullmatch(value):
        cell = step.convert(cell, TIMESTAMP)
    bound = comparable(step, cell, value)
    if not isinstance(bound, Literal):
        problem = f"step {step.number}: the condition's value {value!r} is not a {cell.type}"
        bound = sql("coalesce(v, fail(problem))", v=bound, problem=problem)
    return sql(f"x {symbol} v", x=cell, v=bound)


def comparable(step: Step, cell: Expr, value: str) -> Expr:
    """The value, in a type that the cell can be compared with."""
    if cell.type.is_number:
        return literal(read_number(value), cell.type if cell.type.is_float else None)
    if cell.type == BOOLEAN:
        return convert(literal(value), BOOLEAN)
    return step.convert(literal(value), TIMESTAMP) if cell.type.is_temporal else literal(value)


def could_be(type_: Type, text: str) -> bool:
    """A choice such as 1/2/2024 is copied from a cell, and matches by its spelling."""
    if type_ == BOOLEAN:
        return text.lower() in ("true", "false")
    return _is_number(text) if type_.is_number else type_.is_temporal and bool(_YEAR_FIRST.fullmatch(text))


def _is_number(text: str) -> bool:
    try:
        read_number(text)
    except SpecError:
        return False
    return True


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
