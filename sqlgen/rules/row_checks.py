"""A check of each row, as an expression. It is NULL for a null cell, and such a row does not satisfy it."""

from datetime import UTC, datetime
from decimal import Decimal

from ..errors import SpecError
from ..recipes.values import as_number, as_text
from ..sql.expression import Expr, literal, sql
from ..sql.relation import Relation
from ..sql.types import BOOLEAN, VARCHAR
from .grammar import read_decimal
from .model import Check, Column, Comparison, Junction

_TEXT_TESTS = {
    "STARTS_WITH": "starts_with(x, v)",
    "ENDS_WITH": "ends_with(x, v)",
    "CONTAINS": "strpos(x, v) > 0",
}
_EQUALITIES = ("==", "!=", "IN")


def row_test(check: Check, rows: Relation, selected: str | None) -> Expr:
    if isinstance(check, Junction):
        parts = {f"p{index}": row_test(part, rows, selected) for index, part in enumerate(check.parts)}
        return sql(f" {check.word} ".join(parts), **parts)
    test = _compare(check, rows, check.subject.column or selected or "")
    return sql("NOT test", test=test) if check.negated else test


def read_moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def _compare(check: Comparison, rows: Relation, name: str) -> Expr:
    cell, operand = simple_column(rows, name), check.operands[0]
    if check.subject.function == "LENGTH":
        cell, name = sql("length(x)", x=as_text(cell)), f"the length of {name}"
    if check.test == "MATCHES":
        return sql("regexp_like(x, pattern)", x=as_text(cell), pattern=rf"\A(?:{operand})\z")
    if check.test in _TEXT_TESTS:
        other = as_text(simple_column(rows, operand.name)) if isinstance(operand, Column) else operand
        return sql(_TEXT_TESTS[check.test], x=as_text(cell), v=other)
    is_equality = check.test in _EQUALITIES
    if isinstance(operand, Column):
        cell, *others = _with_column(cell, simple_column(rows, operand.name), is_equality)
    else:
        cell, *others = _with_values(cell, name, list(map(str, check.operands)), is_equality)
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


def _with_values(cell: Expr, name: str, texts: list[str], is_equality: bool) -> list[Expr]:
    """Text is ordered as numbers or times where the value is one, so that 900 is less than 1800."""
    is_ordered_text = cell.type == VARCHAR and not is_equality
    numbers = [number for text in texts if (number := read_decimal(text)) is not None]
    if len(numbers) == len(texts) and (cell.type.is_number or is_ordered_text):
        cell = as_number(cell)
        return [cell, *(_number_for(cell, number) for number in numbers)]
    moments = [read_moment(text) for text in texts]
    if all(moments) and (cell.type.is_temporal or is_ordered_text):
        return [sql("parse_timestamp(x)", x=cell), *map(literal, moments)]
    if cell.type == BOOLEAN and {text.lower() for text in texts} <= {"true", "false"}:
        return [cell, *(literal(text.lower() == "true") for text in texts)]
    if cell.type.is_temporal or (cell.type.is_number and not is_equality):
        wanted = "a number" if cell.type.is_number else "a date such as 2024-01-31"
        raise SpecError(f"{name} is of type {cell.type}, and {', '.join(map(repr, texts))} is not {wanted}")
    # A list may mix numbers with words such as N/A, which no number equals.
    if cell.type.is_number and numbers:
        return [cell, *(_number_for(cell, number) for number in numbers)]
    return [as_text(cell), *map(literal, texts)]


def _number_for(cell: Expr, number: Decimal) -> Expr:
    if cell.type.is_float:
        return literal(float(number), cell.type)
    if number == int(number) and abs(number) < 2**63:
        return literal(int(number))
    return literal(number if len(f"{number:f}") < 20 else float(number))
