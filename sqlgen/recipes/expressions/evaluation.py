"""From an expression's syntax tree to a value per row."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce

from sqlglot import exp

from ...errors import SpecError, suggest
from ...sql import types
from ...sql.expression import Expr, literal, sql
from ...sql.types import INTEGER, TIMESTAMP, Type, from_sqlglot
from .. import arithmetic
from ..step import Step
from ..values import as_text, convert
from . import operators
from .aggregates import AGGREGATES, count_distinct
from .functions import FUNCTIONS, call, cast
from .parsing import CALL, as_written, parse

_COMPARISONS: dict[type, str] = {
    exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">=",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM", exp.NullSafeNEQ: "IS DISTINCT FROM",
}  # fmt: skip
_OPERATORS: dict[type, Callable[[Expr, Expr], Expr]] = {
    exp.Add: operators.add,
    exp.Sub: operators.subtract,
    exp.Mul: arithmetic.multiply,
    exp.Div: arithmetic.divide,
    exp.Mod: arithmetic.remainder,
    exp.IntDiv: operators.divide_whole,
    exp.DPipe: lambda a, b: sql("a || b", a=as_text(a), b=as_text(b)),
    exp.RegexpLike: lambda a, b: sql("regexp_like(a, b)", a=as_text(a), b=b),
}
_BARE_WORDS = {"isvalid": 1, "timestampdiff": 0}  # the argument that is a type or a unit, not a column


@dataclass
class Evaluator:
    step: Step
    named: Mapping[str, Expr] = field(default_factory=dict)  # what `:name` stands for
    takes_aggregates: bool = False

    def evaluate(self, text: str) -> Expr:
        try:
            return self._value(parse(text))
        except RecursionError:
            raise SpecError(
                "the expression is nested too deeply", hint="Split it into several steps."
            ) from None

    def _value(self, node: exp.Expr) -> Expr:
        def of(key: str) -> Expr:
            return self._value(node.args[key])

        match node:
            case exp.Paren():
                return of("this")
            case exp.Column():
                return self._column([part.name for part in node.parts])
            case exp.Literal() | exp.RawString():
                return literal(_number(node.name) if node.is_number else node.name)
            case exp.Boolean() | exp.Null():
                return literal(node.to_py())
            case exp.Neg():
                return operators.negate(of("this"))
            case exp.Add() | exp.Sub() if isinstance(node.expression, exp.Interval):
                return self._shifted(of("this"), node.expression, is_back=isinstance(node, exp.Sub))
            case _ if type(node) in _OPERATORS:
                return _OPERATORS[type(node)](of("this"), of("expression"))
            case exp.Case():
                return self._case(node)
            case exp.Cast():
                return cast(self.step, of("this"), _type(node.to))
            case exp.Dot() if isinstance(node.expression, exp.Identifier):
                return _member(of("this"), literal(node.expression.name))
            case exp.Bracket() if len(node.expressions) == 1:
                return _member(of("this"), self._value(node.expressions[0]))
            case exp.Anonymous():
                return self._call(node.name.removeprefix(CALL), node.expressions)
            case exp.Extract():
                return self._call(node.name.lower(), [node.expression])
            case exp.CurrentDate() | exp.CurrentTimestamp():
                return self._call(node.sql_name().lower(), [])
        return self._test(node, of)

    def _test(self, node: exp.Expr, of: Callable[[str], Expr]) -> Expr:
        match node:
            case exp.And() | exp.Or():
                tests = {
                    f"test{n}": operators.truth(self._value(part)) for n, part in enumerate(node.flatten())
                }
                return sql(f" {node.key} ".join(tests), **tests)
            case exp.Not():
                return sql("NOT x", x=operators.truth(of("this")))
            case _ if type(node) in _COMPARISONS:
                return operators.compare(self.step, of("this"), _COMPARISONS[type(node)], of("expression"))
            case exp.Is() if isinstance(node.expression, exp.Null):
                return sql("x IS NULL", x=of("this"))
            case exp.Is() if isinstance(node.expression, exp.Boolean):
                return sql("coalesce(a = b, FALSE)", a=operators.truth(of("this")), b=of("expression"))
            case exp.Between():
                return operators.between(self.step, of("this"), of("low"), of("high"))
            case exp.In() if node.expressions:
                return operators.is_in(self.step, of("this"), list(map(self._value, node.expressions)))
            case exp.Like() | exp.ILike():
                test = operators.like(of("this"), of("expression"), ignore_case=isinstance(node, exp.ILike))
                return sql("NOT x", x=test) if node.args.get("negate") else test
        raise SpecError(
            f"{as_written(node)!r} is not supported in an expression",
            hint="An expression is about one row: it has no subquery, window, lambda or alias.",
        )

    def _column(self, parts: list[str]) -> Expr:
        name = ".".join(parts)
        if name in self.step.rows.columns:
            return self.step.rows[name]
        if not name.startswith(":"):
            return reduce(_member, map(literal, parts[1:]), self.step.rows[parts[0]])
        if name[1:] not in self.named:
            raise SpecError(
                f"withExpressions does not define {name[1:]!r}", hint=suggest(name[1:], self.named, "names")
            )
        return self.named[name[1:]]

    def _case(self, node: exp.Case) -> Expr:
        branches = [(self._value(when.this), self._value(when.args["true"])) for when in node.args["ifs"]]
        if node.this is not None:
            subject = self._value(node.this)
            branches = [(operators.compare(self.step, subject, "=", key), then) for key, then in branches]
        return operators.choose(branches, self._value(node.args.get("default") or exp.Null()))

    def _shifted(self, value: Expr, interval: exp.Interval, *, is_back: bool) -> Expr:
        if not interval.name.lstrip("-").isdecimal():
            raise SpecError(
                f"{as_written(interval)!r} is not supported", hint="Write it like INTERVAL 2 DAYS."
            )
        moment = value if value.type.is_temporal else self.step.convert(value, TIMESTAMP)
        amount = int(interval.name) * (-1 if is_back else 1)
        return operators.shift(moment, interval.text("unit").lower().removesuffix("s"), literal(amount))

    def _call(self, name: str, nodes: list[exp.Expr]) -> Expr:
        if name in AGGREGATES:
            return self._aggregate(name, nodes)
        args = [
            literal(node.name) if _BARE_WORDS.get(name) == place else self._value(node)
            for place, node in enumerate(nodes)
        ]
        return call(self.step, name, args)

    def _aggregate(self, name: str, nodes: list[exp.Expr]) -> Expr:
        if not self.takes_aggregates:
            raise SpecError(
                f"{name}() is about a whole column",
                hint="Define it in withExpressions, and use it as `:name`.",
            )
        match nodes:
            case [exp.Distinct(expressions=[node])] if name == "count":
                return count_distinct(self.step.rows, self._value(node))
            case [exp.Star()] if name == "count":
                return self.step.rows.total(sql("count(*)"))
            case [node]:
                return AGGREGATES[name](self.step.rows, self._value(node))
        raise SpecError(f"{name}() takes one column")


def column_uses(text: str) -> list[tuple[str, bool]]:
    """Each mention of a column, and whether it is as text."""
    with suppress(RecursionError):  # evaluating it reports that
        nodes = parse(text).find_all(exp.Column)
        return [(".".join(part.name for part in node.parts), _is_read_as_text(node)) for node in nodes]
    return []


def _is_read_as_text(node: exp.Expr) -> bool:
    if not isinstance(outer := node.parent, exp.Anonymous):
        return isinstance(outer, exp.Like | exp.ILike | exp.RegexpLike | exp.DPipe)
    forms = FUNCTIONS.get(outer.name.removeprefix(CALL), [])
    kinds = (form.kinds_for(len(outer.expressions)) for form in forms)
    return any(listed and listed[node.index or 0] == "text" for listed in kinds)


def _number(text: str) -> int | float | Decimal:
    """As in Spark, 1.5 is a decimal."""
    if "e" in text.lower() or len(text) > 38:
        return float(text)
    return Decimal(text) if "." in text else int(text)


def _type(node: exp.DataType) -> Type:
    if node.is_type("timestamptz", "timestampltz"):  # sqlglot's names for Spark's timestamp
        return TIMESTAMP
    if node.is_type("decimal") and not node.expressions:
        return types.decimal(10, 0)
    type_ = from_sqlglot(node)
    if not (type_.is_number or type_.is_temporal or type_ in (types.VARCHAR, types.BOOLEAN)):
        raise SpecError(f"a cast to {as_written(node)} is not supported")
    return type_


def _member(whole: Expr, key: Expr) -> Expr:
    """A struct's field, a map's value, or an array's item, counted from 0."""
    if whole.type.name == "row":
        return sql("_field(x, name)", x=whole, name=key)
    if whole.type.name == "array":
        key = sql("IF(n >= 0, CAST(n AS bigint) + 1)", n=convert(key, INTEGER))
    elif whole.type.name != "map":
        raise SpecError(
            f"a value of type {whole.type} has no members", hint="Put a name with dots in backticks."
        )
    return sql("element_at(x, key)", x=whole, key=key)
