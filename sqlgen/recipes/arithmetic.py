"""Arithmetic that never fails: text is read as a double, and what has no result is NULL."""

import re
from decimal import Decimal

from ..errors import SpecError
from ..sql.expression import Expr, Literal, literal, sql
from ..sql.types import BIGINT, DOUBLE, as_decimal
from .values import as_number, convert

_MOST_DIGITS = 38


def add(left: Expr, right: Expr) -> Expr:
    return _combine(left, "+", right)


def subtract(left: Expr, right: Expr) -> Expr:
    return _combine(left, "-", right)


def multiply(left: Expr, right: Expr) -> Expr:
    return _combine(left, "*", right)


def divide(left: Expr, right: Expr) -> Expr:
    return sql("a / b", a=as_double(left), b=_not_zero(as_double(right)))


def remainder(left: Expr, right: Expr) -> Expr:
    """It has the sign of `left`."""
    left, right = _operands(left, right)
    if right.type.is_integer:  # in DuckDB, the smallest bigint % -1 overflows
        right = sql("IF(b = -1, 1, b)", b=right)
    elif left.type.name == "decimal" or right.type.name == "decimal":
        return sql("try(a % b)", a=left, b=_not_zero(right))
    return sql("a % b", a=left, b=_not_zero(right))


def logarithm(value: Expr, base: float | None = None) -> Expr:
    """To base e unless one is given. The usual bases have functions that make log 1000 exactly 3."""
    if base is not None and (base <= 0 or base == 1):
        raise SpecError(f"there is no logarithm to base {base}", hint="A base is above 0, and not 1.")
    formula = "ln(x)" if base is None else f"log{base:g}(x)" if base in (2, 10) else "log(base, x)"
    return sql(formula, x=sql("IF(x > 0, x)", x=as_double(value)), base=base)


def negatable(value: Expr) -> Expr:
    """As `widened`, with NULL for the smallest bigint, which has no opposite."""
    return sql("nullif(x, least)", x=value, least=-(2**63)) if value.type == BIGINT else widened(value)


def as_double(value: Expr) -> Expr:
    return convert(value, DOUBLE)


def widened(value: Expr) -> Expr:
    """As a bigint, a decimal or a double."""
    number = as_number(value)
    if number.type.is_integer:
        return literal(number.value, BIGINT) if isinstance(number, Literal) else convert(number, BIGINT)
    return as_double(number) if number.type.is_float else number


def _combine(left: Expr, symbol: str, right: Expr) -> Expr:
    always_fits = all(value.type.is_integer and value.type != BIGINT for value in (left, right))
    left, right = _operands(left, right)
    if symbol == "*" and "decimal" in (left.type.name, right.type.name):
        digits = as_decimal(left.type).precision + as_decimal(right.type).precision
        if digits > _MOST_DIGITS and left.type.scale and right.type.scale:
            left, right = as_double(left), as_double(right)
    if always_fits or left.type.is_float:
        return sql(f"a {symbol} b", a=left, b=right)
    if symbol == "*" and left.type == right.type == BIGINT:  # in DuckDB, each failure within TRY is slow
        return sql("IF(abs(CAST(a AS double) * b) < 9.3e18, try(a * b))", a=left, b=right)
    return sql(f"try(a {symbol} b)", a=left, b=right)


def _operands(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    left, right = as_number(_exact_beside(left, right)), as_number(_exact_beside(right, left))
    read = as_double if left.type.is_float or right.type.is_float else widened
    return read(left), read(right)


def _exact_beside(value: Expr, other: Expr) -> Expr:
    """A constant such as 0.1 does not turn a column of decimals into doubles."""
    if (
        isinstance(value, Literal)
        and other.type.name == "decimal"
        and re.fullmatch(r"-?\d+\.\d+", repr(value.value))
    ):
        return literal(Decimal(repr(value.value)))
    return value


def _not_zero(value: Expr) -> Expr:
    return value if isinstance(value, Literal) and value.value else sql("nullif(x, 0)", x=value)
