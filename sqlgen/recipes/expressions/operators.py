"""Comparing and combining values of mixed types, as Spark does outside its ANSI mode."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from ...errors import SpecError
from ...sql.expression import Expr, Literal, literal, sql
from ...sql.regex import escape
from ...sql.types import BIGINT, BOOLEAN, DATE, INTEGER, TIMESTAMP, UNKNOWN, VARCHAR
from .. import arithmetic
from ..parameters import read_number
from ..step import Step
from ..typed_text import TypedText
from ..values import as_meant, as_number, as_text, convert, in_common_type, number_style

# More than 10,000 years, and too few to overflow.
_MOST_UNITS = {
    "year": 10**4,
    "quarter": 10**5,
    "month": 10**6,
    "week": 10**6,
    "day": 10**7,
    "hour": 10**8,
    "minute": 10**10,
    "second": 10**12,
    "millisecond": 10**15,
}


def comparable(step: Step, values: Sequence[Expr]) -> list[Expr]:
    """Text beside a number, a date or a boolean is read as one. So are columns of text that all hold such."""
    if _are_typed_text(values):
        values = list(map(as_meant, values))
    kinds = {value.type for value in values} - {VARCHAR, UNKNOWN}
    if any(kind.is_temporal for kind in kinds):
        return [step.convert(value, TIMESTAMP) for value in values]
    if any(kind.is_number for kind in kinds):
        return [_number(value) for value in values]
    return [convert(value, BOOLEAN) for value in values] if kinds == {BOOLEAN} else list(values)


def _are_typed_text(values: Sequence[Expr]) -> bool:
    return all(isinstance(value, TypedText) or _is_day(value) for value in values)


def _are_amounts(values: Sequence[Expr]) -> bool:
    are_text = all(value.type == VARCHAR and not isinstance(value, Literal) for value in values)
    return are_text and all(number_style(value).unit for value in values)


def _is_day(value: Expr) -> bool:
    return isinstance(value, Literal) and bool(re.match(r"\d{4}-\d\d-\d\d", str(value.value)))


def _number(value: Expr) -> Expr:
    if isinstance(value, Literal) and isinstance(value.value, str):
        with suppress(SpecError):
            return literal(read_number(value.value))  # a long keeps all its digits
    return as_number(value)


def compare(step: Step, left: Expr, symbol: str, right: Expr) -> Expr:
    if symbol in ("<", "<=", ">", ">="):
        if _are_amounts([left, right]):
            left, right = as_number(left), as_number(right)
        left, right = comparable(step, [left, right])
        return sql(f"a {symbol} b", a=left, b=right)
    return _matching(step, [left, right], lambda a, b: sql(f"a {symbol} b", a=a, b=b))


def is_in(step: Step, value: Expr, choices: Sequence[Expr]) -> Expr:
    return _matching(step, [value, *choices], lambda x, *others: sql("x IN (others)", x=x, others=others))


def _matching(step: Step, values: Sequence[Expr], test: Callable[..., Expr]) -> Expr:
    """N/A is neither more nor less than a number, but it equals N/A and nothing else."""
    by_value = test(*comparable(step, values))
    return sql("coalesce(a, b)", a=by_value, b=test(*values)) if _are_typed_text(values) else by_value


def between(step: Step, value: Expr, low: Expr, high: Expr) -> Expr:
    return sql("a AND b", a=compare(step, value, ">=", low), b=compare(step, value, "<=", high))


def truth(value: Expr) -> Expr:
    """Text such as "true" is taken, since a CSV file may hold booleans so."""
    if value.type not in (BOOLEAN, UNKNOWN, VARCHAR):
        raise SpecError(
            f"a condition must be true or false, not {value.type}", hint="Compare it with a value."
        )
    return convert(value, BOOLEAN)


def choose(branches: Sequence[tuple[Expr, Expr]], otherwise: Expr) -> Expr:
    *results, otherwise = in_common_type(*(result for _, result in branches), otherwise)
    arguments = {f"test{n}": truth(test) for n, (test, _) in enumerate(branches)}
    arguments |= {f"result{n}": result for n, result in enumerate(results)}
    whens = " ".join(f"WHEN test{n} THEN result{n}" for n in range(len(branches)))
    return sql(f"CASE {whens} ELSE otherwise END", otherwise=otherwise, **arguments)


def constant_text(value: Expr, what: str) -> str:
    if not isinstance(value, Literal) or not isinstance(value.value, str):
        raise SpecError(f"{what} must be text in single quotes")
    return value.value


def like(text: Expr, pattern: Expr, *, ignore_case: bool) -> Expr:
    wildcards = {"%": ".*", "_": "."}
    pieces = re.findall(r"(?s)\\[%_\\]|.", constant_text(pattern, "the pattern of LIKE"))
    shape = "".join(wildcards.get(piece) or escape(piece[-1]) for piece in pieces)
    return sql("regexp_like(x, shape)", x=as_text(text), shape=rf"(?s{'i' * ignore_case})\A{shape}\z")


def shift(moment: Expr, unit: str, amount: Expr) -> Expr:
    """NULL outside the years 1 to 9999, where the engines differ."""
    if moment.type == DATE and unit.lower() in ("hour", "minute", "second", "millisecond"):
        moment = convert(moment, TIMESTAMP)
    moved = sql(
        "date_add(unit, IF(n BETWEEN -most AND most, n), x)",
        unit=unit,
        n=convert(amount, BIGINT),
        most=_MOST_UNITS.get(unit.lower(), 0),
        x=moment,
    )
    return sql("IF(year(x) BETWEEN 1 AND 9999, x)", x=moved)


def add(left: Expr, right: Expr) -> Expr:
    left, right = _addend(left), _addend(right)
    if DATE in (left.type, right.type):
        day, days = (left, right) if left.type == DATE else (right, left)
        return shift(day, "day", days)
    return arithmetic.add(left, right)


def subtract(left: Expr, right: Expr) -> Expr:
    left, right = _addend(left), _addend(right)
    if left.type == right.type == DATE:
        return convert(sql("date_diff('day', b, a)", a=left, b=right), INTEGER)
    return shift(left, "day", negate(right)) if left.type == DATE else arithmetic.subtract(left, right)


def _addend(value: Expr) -> Expr:
    if isinstance(value, TypedText) and value.holds.type == DATE:
        return convert(as_meant(value), DATE)
    if value.type == TIMESTAMP:
        raise SpecError(
            "only an interval can be added to or taken from a timestamp",
            hint="Write + INTERVAL 1 DAY, or use unix_timestamp(), datediff() or timestampdiff().",
        )
    return value


def negate(value: Expr) -> Expr:
    if isinstance(value, Literal) and value.type.is_number:
        return sql("-x", x=value)
    return sql("0 - x", x=arithmetic.negatable(value))


def divide_whole(left: Expr, right: Expr) -> Expr:
    if left.type.is_integer and right.type.is_integer:
        return sql("try(a / nullif(b, 0))", a=convert(left, BIGINT), b=right)
    return convert(arithmetic.divide(left, right), BIGINT)
