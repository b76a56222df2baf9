"""Dataplex's rowFilter, a condition in BigQuery's SQL. sqlglot respells most of it, and the rest is here."""

import re

from sqlglot import ErrorLevel, exp, parse
from sqlglot.errors import SqlglotError, UnsupportedError

from ..errors import SpecError
from ..names import claim_name
from ..rules.row_checks import read_moment
from ..sql.expression import Expr, sql
from ..sql.relation import Relation

_SHIFTS: dict[type, int] = {
    exp.TimestampAdd: 1,
    exp.DatetimeAdd: 1,
    exp.TimestampSub: -1,
    exp.DatetimeSub: -1,
}


def condition(text: str, rows: Relation) -> Expr:
    """The portable layer refuses all but an expression that it knows."""
    try:
        trees = parse(text, read="bigquery")
    except SqlglotError, RecursionError:
        trees = []
    if len(trees) != 1 or trees[0] is None:
        raise SpecError(
            f"`{text}` is not a condition in BigQuery's SQL", hint="Write it like: a >= 0 AND b < 10"
        )
    tree = exp.paren(trees[0])
    fields: dict[str, Expr] = {}
    for column in list(tree.find_all(exp.Column)):
        first, name = column.parts[0], claim_name("field", set(fields))
        fields[name] = rows[first.name]
        first.replace(exp.to_identifier(name))
    for node in reversed(list(tree.dfs())):  # the parts of each come first
        if isinstance(node, exp.Predicate):
            _read_text_as_times(node, fields)
        if (respelled := _respelled(node)) is not None:
            node.replace(respelled)
    found = _compiled(tree, fields)
    if found.is_aggregate:
        raise SpecError(f"`{text}` must be about one row at a time", hint="Leave out the aggregate.")
    return found


def _compiled(node: exp.Expr, fields: dict[str, Expr]) -> Expr:
    try:
        return sql(node.sql("trino", unsupported_level=ErrorLevel.RAISE), **fields)
    except UnsupportedError as error:
        raise SpecError(f"Athena would give other rows: {str(error).partition(';')[0]}") from None


def _read_text_as_times(test: exp.Expr, fields: dict[str, Expr]) -> None:
    """As BigQuery does, where it is compared with a date or a timestamp."""
    sides = list(test.iter_expressions())
    texts = [side for side in sides if side.is_string]
    if texts and any(_compiled(side, fields).type.is_temporal for side in sides if not side.is_string):
        for text in texts:
            text.replace(_timestamp(text))


def _respelled(node: exp.Expr) -> exp.Expr | None:
    """What sqlglot leaves in BigQuery's words, or gives another meaning."""
    this, other = node.args.get("this"), node.args.get("expression")
    match node:
        case exp.Is() if isinstance(other, exp.Boolean):
            return exp.func("coalesce", this if other.this else exp.not_(node.this), exp.false())
        case exp.Like() if isinstance(other, exp.Expr) and not (other.is_string and "\\" not in other.name):
            return exp.Escape(this=node.copy(), expression=exp.Literal.string("\\"))
        case exp.Substring() if node.text("start") == "0":
            node.set("start", exp.Literal.number(1))
        case exp.Extract() if node.name.upper() == "WEEK":
            raise SpecError("BigQuery's WEEK starts on Sunday, and Athena's does not", hint="Use ISOWEEK.")
        case exp.Extract() if node.name.upper() == "DATE":
            return exp.cast(node.expression, "date")
        case exp.CurrentDatetime() if not this:
            return exp.CurrentTimestamp()
        case exp.Timestamp() if not node.args.get("zone"):
            return _timestamp(node.this)
        case exp.Cast() if node.to.is_type("timestamptz") and not node.args.get("safe"):
            return _timestamp(node.this)
        case exp.DataType() if node.is_type("decimal") and not node.expressions:
            return exp.DataType.build("decimal(38, 9)")  # Athena's would have no fraction
        case _ if type(node) in _SHIFTS:
            amount = node.expression.name if node.expression.is_string else node.expression.sql()
            if re.fullmatch(r"-?\d+", amount):
                count = exp.Literal.number(int(amount) * _SHIFTS[type(node)])
                return exp.DateAdd(this=this, expression=count, unit=node.args["unit"])
    return None


def _timestamp(value: exp.Expr) -> exp.Expr:
    """In UTC, as all of sqlgen's are."""
    if value.is_string:
        text = re.sub(r"(?i) ?UTC\Z| (?=[+-])", "", value.name.strip())
        text = re.sub(r"\A(\d{4})-(\d\d?)-(\d\d?)", lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", text)
        if (moment := read_moment(text)) is None:
            raise SpecError(
                f"{value.name!r} is not a date or a time", hint="Write it like 2024-01-31 09:00:00."
            )
        value = exp.Literal.string(moment.isoformat(" ", "milliseconds"))
    return exp.cast(value, "timestamp")
