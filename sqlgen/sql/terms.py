"""A piece of an expression, spelled for both dialects at once."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import IntEnum
from functools import cache
from itertools import count
from string import Formatter
from typing import Any

from ..errors import SpecError
from . import types
from .quoting import quote_text
from .types import DOUBLE, UNKNOWN, VARCHAR, Type, common_type

# Gaps in a term's text, filled when it is rendered. Quoting keeps NUL out of everything else.
MARK = "\0"
OVER = f"{MARK}over{MARK}"  # follows each aggregate: empty, or its OVER clause
VARIES: Any = object()

_LONGEST_REPEATED = 240


class Binding(IntEnum):
    """How tightly a term holds together, and so whether it needs parentheses as an operand."""

    ANY = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    CONCAT = 5
    SUM = 6
    PRODUCT = 7
    SIGN = 8
    ATOM = 9


class NumberOrText(str):
    """An unquoted number from YAML: a number, unless it meets text."""


@dataclass(frozen=True, slots=True)
class Term:
    athena: str
    duckdb: str
    type: Type
    binding: Binding = Binding.ATOM
    value: Any = VARIES  # known at compile time
    hole: int | None = None  # stands for this argument of the shape
    text_form: str | None = None

    @property
    def is_constant(self) -> bool:
        return self.value is not VARIES


def hole(index: int, type_: Type, needs: Binding = Binding.ANY) -> Term:
    text = f"{MARK}{index}:{needs.value}{MARK}"
    return Term(text, text, type_, hole=index)


def operand(term: Term, needs: Binding = Binding.ATOM) -> Term:
    if term.hole is not None:
        return hole(term.hole, term.type, needs)
    if term.binding >= needs:
        return term
    return replace(term, athena=f"({term.athena})", duckdb=f"({term.duckdb})", binding=Binding.ATOM)


def joined(terms: Sequence[Term], separator: str = ", ") -> Term:
    return Term(separator.join(t.athena for t in terms), separator.join(t.duckdb for t in terms), UNKNOWN)


def constant(value: object, type_: Type | None = None) -> Term:
    text, natural = _spell_value(value)
    binding = Binding.SIGN if text.startswith("-") else Binding.ATOM
    term = Term(text, text, natural, binding, value)
    if isinstance(value, NumberOrText):
        return replace(term, value=Decimal(value) if "." in value else int(value), text_form=str(value))
    if isinstance(value, bytes):
        return replace(term, duckdb=f"unhex('{value.hex()}')")
    if type_ is None or type_ == natural:
        return term
    if type_ == DOUBLE and isinstance(value, int | Decimal):
        return constant(float(value))
    return replace(cast_plainly(term, type_), value=value)


def _spell_value(value: object) -> tuple[str, Type]:
    match value:
        case None:
            return "NULL", UNKNOWN
        case NumberOrText():
            return _spell_value(Decimal(value) if "." in value else int(value))
        case str():
            return quote_text(value), VARCHAR
        case bool():
            return str(value).upper(), types.BOOLEAN
        case int() if abs(value) < 2**63:
            return str(value), types.INTEGER if abs(value) < 2**31 else types.BIGINT
        case float() if math.isfinite(value):
            return repr(value) + ("" if "e" in repr(value) else "e0"), DOUBLE
        case float():
            return f"CAST('{str(value).replace('nan', 'NaN').replace('inf', 'Infinity')}' AS DOUBLE)", DOUBLE
        case int() | Decimal():
            text = format(Decimal(value), "f")
            whole, _, fraction = text.lstrip("-").partition(".")
            type_ = types.decimal(max(1, len(whole.lstrip("0")) + len(fraction)), len(fraction))
            return text if fraction and whole != "0" else f"CAST('{text}' AS {type_.sql('athena')})", type_
        case datetime():
            return f"TIMESTAMP '{value.isoformat(' ', 'milliseconds')}'", types.TIMESTAMP
        case date():
            return f"DATE '{value.isoformat()}'", types.DATE
        case bytes():
            return f"X'{value.hex()}'", types.VARBINARY
    raise TypeError(f"no SQL literal for a {type(value).__name__}")


def cast_plainly(term: Term, type_: Type, keyword: str = "CAST") -> Term:
    """Each engine's own cast, for values on which they are known to agree."""
    return Term(
        f"{keyword}({term.athena} AS {type_.sql('athena')})",
        f"{keyword}({term.duckdb} AS {type_.sql('duckdb')})",
        type_,
    )


def coerce(term: Term, type_: Type) -> Term:
    """Widen as Athena does unasked. DuckDB is told to, since its own rules differ."""
    if term.type == type_:
        return term
    if term.text_form is not None and type_ == VARCHAR:
        return constant(term.text_form)
    if term.is_constant and term.type.is_number and type_ == DOUBLE:
        return constant(None if term.value is None else float(term.value), DOUBLE)
    if term.is_constant and term.type == types.INTEGER and type_ == types.BIGINT:
        return replace(term, type=type_)
    widened = cast_plainly(term, type_)
    if term.type != UNKNOWN:
        widened = replace(widened, athena=operand(term).athena)
    return replace(widened, value=term.value)


def unify(terms: Sequence[Term]) -> list[Term]:
    if any(term.type == VARCHAR for term in terms):
        terms = [term if term.text_form is None else coerce(term, VARCHAR) for term in terms]
    type_ = common_type(term.type for term in terms)
    all_constant = all(term.is_constant for term in terms)
    united = [
        replace(term, type=type_) if term.type == UNKNOWN and not all_constant else coerce(term, type_)
        for term in terms
    ]
    if type_.children and len(terms) > 1 and not str(type_).islower():
        # A table's fields are in lower case. Where the spellings of a row differ, Athena drops its fields' names.
        return [replace(operand(term), athena=cast_plainly(term, type_).athena, hole=None) for term in united]
    return united


@cache
def _fields(template: str) -> list[tuple[str, int | None, str | None]]:
    parsed = Formatter().parse(template)
    return [(text, None if field is None else int(field), spec) for text, field, spec, _ in parsed]


def spell(
    type_: Type, athena: str, duckdb: str | None, *terms: Term, binding: Binding = Binding.ATOM
) -> Term:
    """Fill `{0}`, `{1}`... of each dialect's template; `{0:p}` is an operand, in parentheses if need be."""
    return Term(_fill(athena, terms, "athena"), _fill(duckdb or athena, terms, "duckdb"), type_, binding)


def _fill(template: str, terms: Sequence[Term], dialect: str) -> str:
    fields = _fields(template)

    def build(values: Sequence[Term]) -> Term:
        text = "".join(
            text
            if index is None
            else text + getattr(operand(values[index]) if spec else values[index], dialect)
            for text, index, spec in fields
        )
        return Term(text, text, UNKNOWN)

    uses = [sum(index == position for _, index, _ in fields) for position in range(len(terms))]
    filled: str = getattr(without_repeats(terms, uses, build), dialect)
    return filled


def without_repeats(
    terms: Sequence[Term],
    uses: Sequence[int],
    build: Callable[[Sequence[Term]], Term],
    longest: int = _LONGEST_REPEATED,
) -> Term:
    """Build on `terms`, naming the long ones that are used twice, so that nesting cannot multiply the text."""
    named = {
        index
        for index, term in enumerate(terms)
        if uses[index] > 1 and not term.is_constant and len(term.duckdb) > longest
    }
    if not named:
        return build(terms)
    # An aggregate cannot stand inside a lambda.
    named |= {index for index, term in enumerate(terms) if uses[index] and OVER in term.athena}
    names = dict(zip(named, fresh_variables(terms), strict=False))
    body = build([variable(names[i], term.type) if i in names else term for i, term in enumerate(terms)])
    for index, name in names.items():
        body = Term(
            f"transform(ARRAY[{terms[index].athena}], {name} -> {body.athena})[1]",
            f"list_transform([{terms[index].duckdb}], lambda {name}: {body.duckdb})[1]",
            body.type,
        )
    return body


def fresh_variables(terms: Sequence[Term]) -> Iterator[str]:
    """Lambda variables that hide none of those in `terms`."""
    used = (
        int(n) for term in terms for n in re.findall(r"\bv__([0-9]{1,6})\b", term.athena + " " + term.duckdb)
    )
    return (f"v__{number}" for number in count(max(used, default=0) + 1))


def variable(name: str, type_: Type) -> Term:
    return Term(name, name, type_)


def require_constant(term: Term, what: str) -> Any:
    if not term.is_constant or term.value is None:
        raise SpecError(f"{what} must be a constant", hint="It is rewritten for each engine at compile time.")
    return term.value
