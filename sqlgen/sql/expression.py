"""Typed expressions. Write one in Athena SQL with `sql`, and render it for either dialect.

A template is translated once per combination of argument types and constants, into a shape with gaps.
An expression is a shape and what fills its gaps, so composing and rendering are cheap.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import SpecError
from .quoting import Dialect, quote_name
from .terms import MARK, OVER, Binding, Term, constant, hole
from .translate import Translator
from .types import Type, array_of

Gap = tuple[int, int]  # the argument, and how tightly it must bind; argument -1 is the OVER clause

# Every lambda variable that we write is named in this way.
_VARIABLE = "[a-z]+__[0-9]*"
_COLUMN_LIKE_A_VARIABLE = re.compile(f'"{_VARIABLE}"', re.IGNORECASE)
_QUOTED_OR_VARIABLE = re.compile(rf"""'[^']*'|"[^"]*"|\b({_VARIABLE})\b""")


@dataclass(frozen=True, eq=False)
class Spelling:
    texts: list[str]  # one more than there are gaps
    gaps: list[Gap]
    has_lambda: bool

    @classmethod
    def of(cls, text: str) -> Spelling:
        pieces = text.replace(OVER, f"{MARK}-1:0{MARK}").split(MARK)
        gaps = [(int(index), int(needs)) for index, needs in (piece.split(":") for piece in pieces[1::2])]
        return cls(pieces[::2], gaps, " -> " in text or "lambda " in text)

    def fill(self, args: Sequence[tuple[str, int]], over: str = "") -> str:
        """Join the texts with each argument's SQL and binding."""
        texts = self.texts
        if self.has_lambda and any(_COLUMN_LIKE_A_VARIABLE.search(filling) for filling, _ in args):
            texts = _rename_variables(texts, " ".join(filling for filling, _ in args))
        pieces = [texts[0]]
        for (index, needs), text in zip(self.gaps, texts[1:], strict=True):
            filling, binding = args[index] if index >= 0 else (over, Binding.ATOM)
            pieces += (filling if binding >= needs else f"({filling})", text)
        return "".join(pieces)


def _rename_variables(texts: list[str], fillings: str) -> list[str]:
    """A lambda's variable would hide a column of its name. It gets more underscores than any column has."""
    tail = "_" + max(re.findall("_+", fillings), key=len)
    return [_QUOTED_OR_VARIABLE.sub(lambda found: found[0] + tail * bool(found[1]), text) for text in texts]


@dataclass(frozen=True, eq=False)
class Shape:
    spellings: dict[Dialect, Spelling]
    binding: Binding
    is_aggregate: bool = False
    is_volatile: bool = False
    can_fail: bool = False
    is_guarded: bool = False
    athena_lacks: str | None = None

    def spelling(self, dialect: Dialect) -> Spelling:
        if self.athena_lacks and dialect == "athena":
            raise SpecError(self.athena_lacks, hint="It runs in DuckDB only.")
        return self.spellings[dialect]


class Label(NamedTuple):
    """Where an expression was first put in a relation."""

    step: str
    column: str
    filters: int = 0  # how many the relation had


class Expr:
    """A value per row. An expression never changes its meaning, and is equal only to itself."""

    __slots__ = ("args", "is_aggregate", "label", "type")

    def __init__(self, type_: Type, args: Sequence[Expr] = (), *, is_aggregate: bool = False) -> None:
        self.type = type_
        self.args = args
        self.is_aggregate = is_aggregate
        self.label: Label | None = None


class Raw(Expr):
    """SQL that is the same in both dialects and is taken as it is, such as a quoted column name."""

    __slots__ = ("text",)

    def __init__(self, text: str, type_: Type) -> None:
        super().__init__(type_)
        self.text = text


class Literal(Expr):
    __slots__ = ("term", "value")

    def __init__(self, term: Term) -> None:
        super().__init__(term.type)
        self.term = term
        self.value = term.value


class Apply(Expr):
    __slots__ = ("shape",)

    def __init__(self, shape: Shape, type_: Type, args: Sequence[Expr]) -> None:
        is_aggregate = shape.is_aggregate or any(arg.is_aggregate for arg in args)
        super().__init__(type_, args, is_aggregate=is_aggregate)
        self.shape = shape


def column(name: str, type_: Type, table: str | None = None) -> Expr:
    return Raw(f"{quote_name(table)}.{quote_name(name)}" if table else quote_name(name), type_)


def literal(value: Any, type_: Type | None = None) -> Expr:
    """None, a bool, int, float, Decimal, str, bytes, date or datetime; with its type, also a list or dict."""
    if value is None or type_ is None or not type_.children:
        return Literal(constant(value, type_))
    if type_.name == "row":
        template, items = (
            "ROW(items)",
            [literal(value.get(name), field) for name, field in type_.fields.items()],
        )
    elif type_.name == "array":
        template, items = "ARRAY[items]", [literal(item, type_.children[0]) for item in value]
    else:
        sides = zip((value.keys(), value.values()), type_.children, strict=True)
        template, items = "map(items)", [literal(list(side), array_of(item)) for side, item in sides]
    return sql(f"CAST({template} AS {type_.sql('athena')})", items=items)


def sql(template: str, /, **arguments: Any) -> Expr:
    """An expression in Athena SQL, whose names are the keyword arguments.

    An argument is an expression, a Python value, or a list of those, which spreads over a comma-separated
    list: `sql("coalesce(values, 0)", values=[a, b])`. Users' text goes in arguments, never in the template.
    """
    args: list[Expr] = []

    def key(value: Any) -> Hashable:
        if isinstance(value, list | tuple):
            return ("list", *map(key, value))
        if isinstance(value, Literal):
            return ("constant", value.term)
        if isinstance(value, Expr):
            args.append(value)
            return ("gap", len(args) - 1, value.type)
        return ("constant", constant(value))

    shape, term = _translate(template, tuple((name, key(value)) for name, value in arguments.items()))
    if term.hole is not None:
        return args[term.hole]
    return Literal(term) if term.is_constant else Apply(shape, term.type, args)


@lru_cache(maxsize=16384)
def _translate(template: str, arguments: tuple[tuple[str, Any], ...]) -> tuple[Shape, Term]:
    def term(key: Any) -> Any:
        kind, *rest = key
        return list(map(term, rest)) if kind == "list" else hole(*rest) if kind == "gap" else rest[0]

    translator = Translator()
    try:
        result = translator.expand(template, **{name: term(key) for name, key in arguments})
    except RecursionError:
        raise SpecError("the expression is nested too deeply", hint="Split it into several.") from None
    shape = Shape(
        {"athena": Spelling.of(result.athena), "duckdb": Spelling.of(result.duckdb)},
        result.binding,
        translator.is_aggregate,
        translator.is_volatile,
        translator.can_fail,
        translator.is_guarded,
        translator.athena_lacks,
    )
    return shape, result


def python_call(
    name: str, type_: Type, args: Sequence[Expr], *, athena_lacks: str, volatile: bool = False
) -> Expr:
    """A call to a function of `python_functions`. Rendering it for Athena is an error that gives the reason."""
    gaps = ", ".join(hole(index, arg.type).duckdb for index, arg in enumerate(args))
    spellings: dict[Dialect, Spelling] = {"duckdb": Spelling.of(f"{name}({gaps})")}
    return Apply(Shape(spellings, Binding.ATOM, is_volatile=volatile, athena_lacks=athena_lacks), type_, args)


def render(expr: Expr, dialect: Dialect, over: str = "") -> str:
    """One expression's SQL, for a hand-built statement. `over` is the clause for its window functions.

    Whatever is used twice is written twice: only a Relation can name the parts of a long chain.
    """
    suffix = f" OVER ({over})" if over else ""

    def visit(node: Expr) -> tuple[str, int]:
        return spell_node(node, dialect, visit, suffix)

    return visit(expr)[0]


def spell_node(
    node: Expr, dialect: Dialect, spell_arg: Callable[[Expr], tuple[str, int]], over: str = ""
) -> tuple[str, int]:
    """The SQL of a node and how tightly it binds."""
    if isinstance(node, Raw):
        return node.text, Binding.ATOM
    if isinstance(node, Literal):
        return getattr(node.term, dialect), node.term.binding
    if not isinstance(node, Apply):
        raise TypeError("a window or a whole-column value can only be rendered as part of its relation")
    spelling = node.shape.spelling(dialect)
    used = {index for index, _ in spelling.gaps}
    args = [spell_arg(arg) if index in used else ("", 0) for index, arg in enumerate(node.args)]
    return spelling.fill(args, over), node.shape.binding
