"""How a function is defined: a signature, and either a spelling per dialect or a rule that builds one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from ...errors import SpecError, guess
from .. import types
from ..terms import Term, coerce, joined, require_constant, spell
from ..types import UNKNOWN, Type

LAMBDA = Type("lambda")

# Per kind of parameter: what it accepts, what a bare NULL becomes, and whether arguments are widened to that.
_KINDS: dict[str, tuple[Callable[[Type], bool], Type, bool]] = {
    "any": (lambda type_: type_ != LAMBDA, UNKNOWN, False),
    "text": (types.VARCHAR.__eq__, types.VARCHAR, False),
    "binary": (types.VARBINARY.__eq__, types.VARBINARY, False),
    "boolean": (types.BOOLEAN.__eq__, types.BOOLEAN, False),
    "int": (lambda type_: type_.is_integer, types.BIGINT, False),
    "number": (lambda type_: type_.is_number, types.DOUBLE, False),
    "double": (lambda type_: type_.is_number, types.DOUBLE, True),
    "temporal": (lambda type_: type_.is_temporal, types.TIMESTAMP, False),
    "timestamp": (lambda type_: type_.is_temporal, types.TIMESTAMP, True),
    "array": (lambda type_: type_.name == "array", types.array_of(types.VARCHAR), False),
    "map": (lambda type_: type_.name == "map", types.map_of(types.VARCHAR, types.VARCHAR), False),
    "lambda": (LAMBDA.__eq__, LAMBDA, False),
}


class Translation(Protocol):
    """What a rule may ask of, or tell, the translation that it is part of."""

    is_volatile: bool  # gives another value each time, so it is never repeated
    can_fail: bool  # calls `fail`, so it cannot stand inside TRY
    is_guarded: bool  # has a TRY or a lambda, where only plain values may be substituted
    athena_lacks: str | None

    def expand(self, template: str, /, **arguments: Any) -> Term:
        """Translate more portable SQL, over terms, lists of terms and Python values."""


@dataclass
class Call:
    name: str
    args: list[Term]
    translation: Translation
    # Only for aggregates and window functions:
    distinct: bool = False
    ignore_nulls: bool = False
    order_by: Term | None = None
    filter: Term | None = None

    def constant(self, index: int, what: str, default: Any = None) -> Any:
        return (
            require_constant(self.args[index], f"the {what} of {self.name}")
            if index < len(self.args)
            else default
        )

    def expand(self, template: str, /, **arguments: Any) -> Term:
        return self.translation.expand(template, **arguments)


Rule = Callable[[Call], Term]


@dataclass
class Function:
    overloads: list[tuple[list[str], Rule]] = field(default_factory=list)
    is_aggregate: bool = False

    def apply(self, call: Call) -> Term:
        for kinds, rule in self.overloads:
            if (args := _fit(call.args, kinds)) is not None:
                call.args = args
                return rule(call)
        forms = " or ".join(f"{call.name}({', '.join(kinds)})" for kinds, _ in self.overloads)
        given = ", ".join(str(arg.type) for arg in call.args)
        raise SpecError(f"{call.name} does not take ({given})", hint=f"It is called as {forms}.")


FUNCTIONS: dict[str, Function] = {}
_INSTEAD: dict[str, str] = {}


def rule(names: str, signature: str, *, aggregate: bool = False) -> Callable[[Rule], Rule]:
    """Define functions by a rule. In the signature, `kind?` is optional and `kind...` repeats."""

    def add(build: Rule) -> Rule:
        for name in names.split():
            function = FUNCTIONS.setdefault(name, Function(is_aggregate=aggregate))
            function.overloads.append((signature.replace(",", " ").split(), build))
        return build

    return add


def define(names: str, signature: str, returns: Type | None, duckdb: str = "", athena: str = "") -> None:
    """Define functions by their spellings: a template for `spell`, another name, or by default the first name.

    Without `returns`, the result has the first argument's type.
    """

    def build(call: Call) -> Term:
        spellings = [spelling or names.split()[0] for spelling in (athena, duckdb)]
        athena_text, duckdb_text = (
            s if "(" in s or "{" in s else f"{s}({{{len(call.args)}}})" for s in spellings
        )
        return spell(returns or call.args[0].type, athena_text, duckdb_text, *call.args, joined(call.args))

    rule(names, signature)(build)


def refuse(names: str, instead: str) -> None:
    _INSTEAD.update(dict.fromkeys(names.split(), instead))


def lookup(name: str) -> Function:
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    public = sorted(known for known in FUNCTIONS if not known.startswith("_"))
    raise SpecError(
        f"{name}() is not among the functions known to give the same result on Athena and in DuckDB",
        hint=_INSTEAD.get(name, f"{guess(name, public)}They are listed in docs/macros.md."),
    )


def _fit(args: list[Term], kinds: list[str]) -> list[Term] | None:
    if kinds and kinds[-1].endswith("..."):
        kinds = kinds[:-1] + [kinds[-1].removesuffix("...")] * max(1, len(args) - len(kinds) + 1)
    if not sum(not kind.endswith("?") for kind in kinds) <= len(args) <= len(kinds):
        return None
    fitted = []
    for arg, kind in zip(args, kinds, strict=False):
        accepts, default, widens = _KINDS[kind.removesuffix("?")]
        stands_in = arg.type == UNKNOWN or (arg.text_form is not None and default == types.VARCHAR)
        if not stands_in and not accepts(arg.type):
            return None
        fitted.append(coerce(arg, default) if stands_in or widens else arg)
    return fitted
