"""A check of each row, as an expression. It is NULL for a null cell, and such a row does not satisfy it."""

import math
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from ..errors import SpecError
from ..io.candidates import looks_like_date
from ..recipes.values import as_number, as_text
from ..sql.expression import Expr, literal, sql
from ..sql.relation import Relation
from ..sql.types import BOOLEAN, REAL, VARCHAR, Type, decimal
from .grammar import read_decimal
from .model import TEXT_TESTS, Check, Column, Comparison, Junction, comparisons_in

_TEXT_TESTS = {
    "STARTS_WITH": "starts_with(x, v)",
    "ENDS_WITH": "ends_with(x, v)",
    "CONTAINS": "strpos(x, v) > 0",
}
_EQUALITIES = ("==", "!=", "IN")
_MOST_DIGITS = 38  # of a decimal
_LARGEST_REAL = 3.4028234663852886e38


class Cells(NamedTuple):
    """The rows to check, and what reading them from text has shown."""

    rows: Relation
    written: Mapping[str, Expr] = {}  # the file's own text, of columns that were given another type
    left_as_text: Collection[str] = ()  # the columns that no other type would hold

    def value(self, name: str) -> Expr:
        cell = simple_column(self.rows, name)
        return sql("IF(NOT is_nan(x), x)", x=cell) if cell.type.is_float else cell

    def text(self, name: str) -> Expr:
        return self.written.get(self.rows.name_of(name)) or as_text(self.value(name))


def row_test(check: Check, cells: Cells, selected: str | None) -> Expr:
    if isinstance(check, Junction):
        parts = {f"p{index}": row_test(part, cells, selected) for index, part in enumerate(check.parts)}
        return sql(f" {check.word} ".join(parts), **parts)
    test = _compare(check, cells, check.subject.column or selected or "")
    return sql("NOT test", test=test) if check.negated else test


def reads_text(check: Check) -> bool:
    """Whether it depends on how a number or a date is written."""
    return any(one.subject.function == "LENGTH" or one.test in TEXT_TESTS for one in comparisons_in(check))


def read_moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except ValueError, OverflowError:
        return None


def _compare(check: Comparison, cells: Cells, name: str) -> Expr:
    operand = check.operands[0]
    cell = cells.text(name) if reads_text(check) else cells.value(name)
    if check.subject.function == "LENGTH":
        cell, name = sql("length(x)", x=cell), f"the length of {name}"
    if check.test == "MATCHES":
        return sql("regexp_like(x, pattern)", x=as_text(cell), pattern=rf"\A(?:{operand})\z")
    if check.test in _TEXT_TESTS:
        other = cells.text(operand.name) if isinstance(operand, Column) else operand
        return sql(_TEXT_TESTS[check.test], x=as_text(cell), v=other)
    if isinstance(operand, Column):
        cell, *others = _with_column(cell, cells.value(operand.name), check.test in _EQUALITIES)
    else:
        cell, *others = _with_values(cell, name, list(map(str, check.operands)), check.test)
    return sql(
        f"x {check.test.replace('==', '=')} (others)", x=cell, others=others if len(others) > 1 else others[0]
    )


def simple_column(rows: Relation, name: str) -> Expr:
    cell = rows[name]
    if cell.type.children:
        raise SpecError(f"the column {name!r} is of type {cell.type}", hint="Rules check simple types only.")
    return cell


def _with_column(left: Expr, right: Expr, is_equality: bool) -> list[Expr]:
    """Text is read as the other column's type."""
    pair = (left, right)
    if left.type == right.type:
        return [left, right]
    if all(side.type.is_number or side.type == VARCHAR for side in pair):
        return [as_number(side) for side in pair]
    if all(side.type.is_temporal or side.type == VARCHAR for side in pair):
        return [sql("parse_timestamp(x)", x=side) for side in pair]
    if is_equality:
        return [as_text(side) for side in pair]
    raise SpecError(f"a column of type {left.type} cannot be compared with one of type {right.type}")


def _with_values(cell: Expr, name: str, texts: list[str], test: str) -> list[Expr]:
    """The cell, and the values that it could equal or be ordered against."""
    type_, is_equality = cell.type, test in _EQUALITIES
    is_ordered_text = type_ == VARCHAR and not is_equality  # so that 900 is less than 1800
    numbers = [number for text in texts if (number := read_decimal(text)) is not None]
    if numbers and (type_.is_number or is_ordered_text):
        cell = as_number(cell)
        if values := [value for number in numbers if (value := _number_for(cell.type, number, test))]:
            return [cell, *values]
    moments = {text: moment for text in texts if (moment := read_moment(text))}
    if type_.is_temporal and (unread := [t for t in texts if t not in moments and looks_like_date(t)]):
        raise _mismatch(name, type_, unread[0])
    if moments and (type_.is_temporal or is_ordered_text):
        return [sql("parse_timestamp(x)", x=cell), *map(literal, moments.values())]
    if type_ == BOOLEAN and (truths := sorted({text.lower() for text in texts} & {"true", "false"})):
        return [cell, *(literal(truth == "true") for truth in truths)]
    if not is_equality and (type_.is_number or type_.is_temporal or type_ == BOOLEAN):
        raise _mismatch(name, type_, texts[0])
    return [as_text(cell), *map(literal, texts)]  # no number or date equals a word such as N/A


def _mismatch(name: str, type_: Type, text: str) -> SpecError:
    wanted = (
        "a number"
        if type_.is_number
        else "true or false"
        if type_ == BOOLEAN
        else "a date such as 2024-01-31"
    )
    return SpecError(f"{name} is of type {type_}, and {text!r} is not {wanted}")


def _number_for(type_: Type, number: Decimal, test: str) -> Expr | None:
    """A value for which the test has the same outcome, with no digit lost. None if no cell can equal it."""
    if type_.is_float:
        return literal(float(number), type_ if type_ == REAL and abs(number) <= _LARGEST_REAL else None)
    scale = type_.scale if type_.name == "decimal" else 0
    exact = Fraction(number) * 10**scale
    units = math.ceil(exact) if test in ("<", ">=") else math.floor(exact)
    is_beyond = abs(units) >= 10**_MOST_DIGITS
    if test in _EQUALITIES and (units != exact or is_beyond):
        return None
    if is_beyond:
        return literal(math.copysign(math.inf, number))
    return literal(Decimal(f"{units}e-{scale}"), decimal(_MOST_DIGITS, scale)) if scale else literal(units)
