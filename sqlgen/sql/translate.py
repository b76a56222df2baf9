"""From a template in Athena SQL to a typed shape for both dialects. Syntax not handled here is refused."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from sqlglot import exp
from sqlglot.dialects.trino import Trino
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import TokenType

from ..errors import SpecError
from . import operators
from .casts import cast
from .functions import FUNCTIONS, Call, lookup
from .functions.registry import LAMBDA
from .quoting import quote_name
from .terms import Binding, Term, coerce, constant, joined, spell, variable, without_repeats
from .types import BOOLEAN, UNKNOWN, VARCHAR, Type, from_sqlglot

Scope = Mapping[str, Term | Sequence[Term]]

_DIALECT = Trino()
_CALL = "call$"
_LEFT_TO_THE_PARSER = {
    "and", "or", "not", "in", "when", "then", "else", "case", "between", "like", "as", "from", "by", "where", "is",
    "distinct", "cast", "try_cast", "extract", "position", "trim", "substring", "over", "exists", "select",
}  # fmt: skip
_COMPARISONS: dict[type, str] = {
    exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">=",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM", exp.NullSafeNEQ: "IS DISTINCT FROM",
}  # fmt: skip
_ARITHMETIC: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}


@dataclass(frozen=True)
class Parsed:
    tree: exp.Expr
    names: dict[str, int]  # how often each name is used


@lru_cache(maxsize=4096)
def parse(template: str) -> Parsed:
    """Parse with every call left as written: sqlglot's own reading of a function can change its meaning."""
    try:
        tokens = _DIALECT.tokenize(template)
        type_depth, depth = None, 0
        for index, token in enumerate(tokens[:-1]):
            depth += (token.token_type == TokenType.L_PAREN) - (token.token_type == TokenType.R_PAREN)
            if token.token_type == TokenType.ALIAS and type_depth is None:
                type_depth = depth
            elif type_depth is not None and depth < type_depth:
                type_depth = None
            following = [later.token_type for later in tokens[index + 1 : index + 3]]
            is_call = following[0] == TokenType.L_PAREN and following[1:] != [TokenType.WHERE]
            word = token.text.lower()
            if is_call and type_depth is None and word.isidentifier() and word not in _LEFT_TO_THE_PARSER:
                token.token_type, token.text = TokenType.VAR, _CALL + word
        trees = _DIALECT.parser().parse(tokens, template)
    except ParseError as error:
        detail = error.errors[0] if error.errors else {}
        near = "".join(detail.get(part) or "" for part in ("start_context", "highlight"))[-60:]
        raise SpecError(f"this is not valid Athena SQL, near `{' '.join(near.split())}`") from None
    except SqlglotError:
        raise SpecError(
            f"this is not valid Athena SQL; is a quote left open? {template.strip()[:200]}"
        ) from None
    except RecursionError:
        raise SpecError("the expression is nested too deeply", hint="Name its parts with bind().") from None
    if len(trees) != 1 or trees[0] is None:
        raise SpecError(f"expected one SQL expression, not `{template.strip()[:200]}`")
    names: dict[str, int] = {}
    for column in trees[0].find_all(exp.Column):
        names[column.parts[0].name] = names.get(column.parts[0].name, 0) + 1
    variables = {name.name for function in trees[0].find_all(exp.Lambda) for name in function.expressions}
    return Parsed(trees[0], {name: uses for name, uses in names.items() if name not in variables})


class Translator:
    def __init__(self) -> None:
        self.is_volatile = self.can_fail = self.is_guarded = self.is_aggregate = False
        self.athena_lacks: str | None = None
        self._lambda_depth = 0

    def expand(self, template: str, /, **arguments: Any) -> Term:
        parsed = parse(template)
        scope = {name: _as_terms(value) for name, value in arguments.items()}
        single = {name: term for name, term in scope.items() if isinstance(term, Term)}
        return without_repeats(
            list(single.values()),
            [parsed.names.get(name, 0) for name in single],
            lambda terms: self.term(parsed.tree, scope | dict(zip(single, terms, strict=True))),
        )

    def terms(self, nodes: Sequence[exp.Expr], scope: Scope) -> list[Term]:
        """The terms of a comma-separated list, in which a name may stand for several."""
        found: list[Term] = []
        for node in nodes:
            bound = scope.get(node.name) if isinstance(node, exp.Column) and not node.table else None
            found += bound if isinstance(bound, Sequence) else [self.term(node, scope)]
        return found

    def term(self, node: exp.Expr, scope: Scope) -> Term:
        def of(key: str) -> Term:
            return self.term(node.args[key], scope)

        match node:
            case exp.Paren():
                return of("this")
            case exp.Column():
                return self._column([part.name for part in node.parts], scope)
            case exp.Identifier():
                return self._column([node.name], scope)
            case exp.Literal():
                return constant(node.name if node.is_string else _number(node.name))
            case exp.Boolean():
                return constant(bool(node.this))
            case exp.Null():
                return constant(None)
            case exp.And() | exp.Or():
                return operators.logical(node.key.upper(), self.terms(list(node.flatten()), scope))
            case exp.Not() if isinstance(node.this, exp.Is):
                return self._is_null(node.this, scope, "IS NOT NULL")
            case exp.Not():
                return operators.negation(of("this"))
            case exp.Is():
                return self._is_null(node, scope, "IS NULL")
            case exp.Neg():
                return operators.negative(of("this"))
            case exp.Add() | exp.Sub() if isinstance(node.expression, exp.Interval):
                interval = node.expression
                amount = int(interval.name) * (1 if isinstance(node, exp.Add) else -1)
                return self.call("date_add", [constant(interval.text("unit")), constant(amount), of("this")])
            case _ if type(node) in _ARITHMETIC:
                return operators.arithmetic(of("this"), _ARITHMETIC[type(node)], of("expression"))
            case _ if type(node) in _COMPARISONS:
                return operators.compare(of("this"), _COMPARISONS[type(node)], of("expression"))
            case exp.DPipe():
                return operators.concatenate(self.terms(list(node.flatten()), scope))
            case exp.Between():
                return operators.between(of("this"), of("low"), of("high"))
            case exp.In() if not node.args.get("query"):
                return operators.within(of("this"), self.terms(node.expressions, scope))
            case exp.Like():
                return self._like(node, None, scope)
            case exp.Escape() if isinstance(node.this, exp.Like):
                return self._like(node.this, of("expression"), scope)
            case exp.Case():
                return self._case(node, scope)
            case exp.Cast():
                return self._cast(node, scope)
            case exp.Array():
                return operators.array(self.terms(node.expressions, scope))
            case exp.Bracket():
                return self.call("element_at", [of("this"), *self.terms(node.expressions, scope)])
            case exp.Dot() if isinstance(node.expression, exp.Identifier):
                return self.call("_field", [of("this"), constant(node.expression.name)])
            case exp.Lambda():
                return Term("", "", LAMBDA, value=partial(self._lambda, node, scope))
        return self._function(node, scope)

    def call(self, name: str, args: list[Term], **modifiers: Any) -> Term:
        function = lookup(name)
        if any(modifiers.values()) and not function.is_aggregate:
            raise SpecError(f"{name} is not an aggregate")
        self.is_aggregate |= function.is_aggregate
        return function.apply(Call(name, args, self, **modifiers))

    def _function(self, node: exp.Expr, scope: Scope, **modifiers: Any) -> Term:
        def present(*keys: str) -> list[Term]:
            return self.terms([node.args[key] for key in keys if node.args.get(key)], scope)

        match node:
            case exp.Filter():
                return self._function(node.this, scope, filter=self.term(node.expression.this, scope))
            case exp.IgnoreNulls():
                return self._function(node.this, scope, ignore_nulls=True)
            case exp.Anonymous() if node.name == _CALL + "try" and len(node.expressions) == 1:
                return self._try(node.expressions[0], scope)
            case exp.Anonymous():
                args = [arg for arg in node.expressions if not isinstance(arg, exp.Star)]
                if args and isinstance(args[-1], exp.Order):
                    modifiers["order_by"] = joined(
                        [self._sort_key(key, scope) for key in args[-1].expressions]
                    )
                    args[-1] = args[-1].this
                if args and isinstance(args[0], exp.Distinct):
                    modifiers["distinct"], args = True, args[0].expressions
                return self.call(node.name.removeprefix(_CALL), self.terms(args, scope), **modifiers)
            case exp.Trim():
                name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(
                    node.text("position") or node.args.get("position") or "", "trim"
                )
                return self.call(name, present("this", "expression"))
            case exp.Substring():
                return self.call("substr", present("this", "start", "length"))
            case exp.StrPosition():
                return self.call("strpos", present("this", "substr"))
            case exp.Extract() if node.name.lower() in FUNCTIONS:
                return self.call(node.name.lower(), present("expression"))
            case exp.DayOfWeekIso():  # how sqlglot reads extract(dow FROM x)
                return self.call("day_of_week", present("this"))
            case exp.CurrentDate():
                return self.call("current_date", [])
            case exp.CurrentTimestamp() | exp.Localtimestamp():
                return self.call("now", [])
        raise SpecError(
            f"`{node.sql('trino').replace(_CALL.upper(), '')[:100]}` cannot be used here",
            hint="An expression is about one row, with no subquery, window, alias or time zone: see docs/macros.md.",
        )

    def _column(self, parts: list[str], scope: Scope) -> Term:
        term = scope.get(parts[0])
        if not isinstance(term, Term):
            raise SpecError(f"{parts[0]!r} is not a value that this expression can use")
        for name in parts[1:]:
            term = self.call("_field", [term, constant(name)])
        return term

    def _is_null(self, node: exp.Is, scope: Scope, test: str) -> Term:
        if not isinstance(node.expression, exp.Null):
            raise SpecError("Athena has no IS TRUE or IS FALSE", hint="Write coalesce(x, FALSE).")
        return spell(BOOLEAN, "{0:p} " + test, None, self.term(node.this, scope), binding=Binding.COMPARISON)

    def _like(self, node: exp.Like, escape: Term | None, scope: Scope) -> Term:
        sides = self.terms([node.this, node.expression], scope)
        if any(side.type not in (VARCHAR, UNKNOWN) and side.text_form is None for side in sides):
            raise SpecError("LIKE compares text", hint="Turn the value into text with to_text(x).")
        template = (
            "{0:p} " + "NOT " * bool(node.args.get("negate")) + "LIKE {1:p}" + " ESCAPE {2}" * bool(escape)
        )
        terms = [coerce(side, VARCHAR) for side in sides] + ([escape] if escape else [])
        return spell(BOOLEAN, template, None, *terms, binding=Binding.COMPARISON)

    def _case(self, node: exp.Case, scope: Scope) -> Term:
        branches = [
            (self.term(when.this, scope), self.term(when.args["true"], scope)) for when in node.args["ifs"]
        ]
        otherwise = self.term(node.args["default"], scope) if node.args.get("default") else None
        if node.this is None:
            return operators.case(branches, otherwise)
        return without_repeats(
            [self.term(node.this, scope), *(part for branch in branches for part in branch)],
            [len(branches), *[1] * 2 * len(branches)],
            lambda terms: operators.case(
                [
                    (operators.compare(terms[0], "=", test), result)
                    for test, result in zip(terms[1::2], terms[2::2], strict=True)
                ],
                otherwise,
            ),
        )

    def _cast(self, node: exp.Cast, scope: Scope) -> Term:
        target, lenient = from_sqlglot(node.to), isinstance(node, exp.TryCast)
        if isinstance(node.this, exp.Anonymous) and node.this.name == _CALL + "row" and target.name == "row":
            return _row(self.terms(node.this.expressions, scope), target)
        value = self.term(node.this, scope)
        if isinstance(node.this, exp.Literal) and node.this.is_string and not lenient:
            if (
                target.name == "decimal"
                and not node.to.expressions
                and re.fullmatch(r"-?\d+\.\d+", value.value)
            ):
                return constant(Decimal(value.value))  # DECIMAL '1.5'
            if target.name == "date" and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value.value):
                return Term(f"DATE {value.athena}", f"DATE {value.duckdb}", target)
        converted = cast(value, target, lenient=lenient)
        if node.to.is_type("char"):
            raise SpecError("CHAR pads on Athena and not in DuckDB", hint="Use VARCHAR.")
        if target == VARCHAR and node.to.expressions:
            return self.call("substr", [converted, constant(1), constant(int(node.to.expressions[0].name))])
        return converted

    def _try(self, node: exp.Expr, scope: Scope) -> Term:
        outside, self.can_fail = self.can_fail, False
        attempt = self.term(node, scope)
        if self.can_fail or self.is_volatile:
            raise SpecError("fail() and random() cannot stand inside try()")
        self.can_fail, self.is_guarded = outside, True
        return spell(attempt.type, "try({0})", None, attempt)

    def _lambda(self, node: exp.Lambda, scope: Scope, parameters: Sequence[Type]) -> Term:
        if len(node.expressions) != len(parameters):
            raise SpecError(f"this lambda must take {len(parameters)} values")
        self.is_guarded = True
        self._lambda_depth += 1
        names = [f"{'xyz'[index]}__{self._lambda_depth}" for index in range(len(parameters))]
        bound = {
            given.name: variable(name, type_)
            for given, name, type_ in zip(node.expressions, names, parameters, strict=True)
        }
        body = self.term(node.this, {**scope, **bound})
        self._lambda_depth -= 1
        listed = ", ".join(names)
        return spell(
            body.type,
            f"({listed}) -> {{0}}" if len(names) > 1 else f"{listed} -> {{0}}",
            f"lambda {listed}: {{0}}",
            body,
        )

    def _sort_key(self, key: exp.Expr, scope: Scope) -> Term:
        direction = " DESC" * bool(key.args.get("desc")) + (
            " NULLS FIRST" if key.args.get("nulls_first") else " NULLS LAST"
        )
        return spell(UNKNOWN, "{0}" + direction, None, self.term(key.this, scope))


def _row(values: list[Term], type_: Type) -> Term:
    if len(values) != len(type_.children):
        raise SpecError(f"a row of {len(values)} values cannot be cast to {type_}")
    values = [cast(value, field) for value, field in zip(values, type_.children, strict=True)]
    named = ", ".join(
        f"{quote_name(name)} := {value.duckdb}" for name, value in zip(type_.field_names, values, strict=True)
    )
    return Term(
        f"CAST(ROW({joined(values).athena}) AS {type_.sql('athena')})", f"struct_pack({named})", type_
    )


def _number(text: str) -> int | float | Decimal:
    return float(text) if "e" in text.lower() else Decimal(text) if "." in text else int(text)


def _as_terms(value: Any) -> Term | list[Term]:
    if isinstance(value, list | tuple):
        return [item if isinstance(item, Term) else constant(item) for item in value]
    return value if isinstance(value, Term) else constant(value)
