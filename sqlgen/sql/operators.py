"""Operators, with Athena's meaning on both engines."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import SpecError
from .terms import Binding, Term, cast_plainly, coerce, constant, joined, operand, spell, unify
from .types import BOOLEAN, UNKNOWN, VARCHAR, Type, as_decimal, decimal

# From five values on, DuckDB runs IN and list_contains as a join, which loses the order of rows.
_LONGEST_PLAIN_IN = 4


def infix(left: Term, symbol: str, right: Term, type_: Type, binding: Binding, duckdb: str = "") -> Term:
    chains = binding != Binding.COMPARISON
    left = operand(left, binding if chains else Binding(binding + 1))
    right = operand(right, Binding(binding + 1))
    return Term(
        f"{left.athena} {symbol} {right.athena}",
        f"{left.duckdb} {duckdb or symbol} {right.duckdb}",
        type_,
        binding,
    )


def condition(term: Term) -> Term:
    if term.type not in (BOOLEAN, UNKNOWN):
        raise SpecError(f"a condition must be true or false, not {term.type}")
    return coerce(term, BOOLEAN)


def logical(symbol: str, terms: Sequence[Term]) -> Term:
    binding = Binding[symbol]
    text = joined([operand(condition(term), binding) for term in terms], f" {symbol} ")
    return replace(text, type=BOOLEAN, binding=binding)


def negation(term: Term) -> Term:
    return spell(BOOLEAN, "NOT {0:p}", None, condition(term), binding=Binding.NOT)


def compare(left: Term, symbol: str, right: Term) -> Term:
    left, right = unify([left, right])
    plain = infix(left, symbol, right, BOOLEAN, Binding.COMPARISON)
    if not left.type.is_float or "DISTINCT" in symbol:
        return plain
    # DuckDB sorts NaN above every number and equal to itself; on Athena only `<>` is true of it.
    if symbol.startswith("<") and symbol != "<>":
        left, symbol, right = right, symbol.replace("<", ">"), left
    if left.is_constant or (right.is_constant and not symbol.startswith(">")):
        return plain
    is_nan = (
        "isnan({0})"
        if right.is_constant and right.value is not None
        else "(isnan({0}) AND {1:p} IS NOT NULL)"
    )
    guard = f"OR {is_nan}" if symbol == "<>" else f"AND NOT {is_nan}"
    guarded = spell(BOOLEAN, "", f"({{0:p}} {symbol} {{1:p}} {guard})", left, right)
    return replace(plain, duckdb=guarded.duckdb)


def between(term: Term, low: Term, high: Term) -> Term:
    return spell(
        BOOLEAN, "{0:p} BETWEEN {1:p} AND {2:p}", None, *unify([term, low, high]), binding=Binding.COMPARISON
    )


def within(term: Term, choices: Sequence[Term]) -> Term:
    if not choices:
        return spell(BOOLEAN, "CASE WHEN {0:p} IS NOT NULL THEN FALSE END", None, term)
    term, *choices = unify([term, *choices])
    known = all(choice.is_constant and choice.value is not None for choice in choices)
    searched = "CASE WHEN {0:p} IS NOT NULL THEN list_position([{1}], {0}) IS NOT NULL END"
    listed = searched if known and len(choices) > _LONGEST_PLAIN_IN else None
    return spell(BOOLEAN, "{0:p} IN ({1})", listed, term, joined(choices), binding=Binding.COMPARISON)


def arithmetic(left: Term, symbol: str, right: Term) -> Term:
    if not all(term.type.is_number or term.type == UNKNOWN for term in (left, right)):
        raise SpecError(
            f"Athena cannot compute {left.type} {symbol} {right.type}",
            hint="Cast text to a number first; use date_add and date_diff for dates.",
        )
    binding = Binding.SUM if symbol in "+-" else Binding.PRODUCT
    wide_left, wide_right = unify([left, right])
    type_ = wide_left.type
    if type_.name != "decimal":
        whole = "//" if symbol == "/" and type_.is_integer else ""
        return infix(wide_left, symbol, wide_right, type_, binding, whole)
    if symbol == "/":
        raise SpecError(
            "a division of decimals is rounded on Athena and not in DuckDB",
            hint="Divide doubles: CAST(x AS double) / 3, or x / 3e0.",
        )
    if symbol == "*":
        first, second = (as_decimal(type_ if term.type == UNKNOWN else term.type) for term in (left, right))
        type_ = decimal(min(38, first.precision + second.precision), first.scale + second.scale)
        # DuckDB keeps a product within 18 digits unless a factor has more.
        wide_left, wide_right = (
            coerce(left, decimal(max(19, first.precision), first.scale)),
            coerce(right, second),
        )
    elif symbol != "%":
        type_ = decimal(min(38, type_.precision + 1), type_.scale)
        wide_left = coerce(left, type_)
    return cast_plainly(infix(wide_left, symbol, wide_right, type_, binding), type_)


def negative(term: Term) -> Term:
    if not term.type.is_number:
        raise SpecError(f"Athena cannot negate {term.type}")
    if term.is_constant and term.value is not None:
        return constant(-term.value, term.type)
    return spell(term.type, "-{0:p}", None, term, binding=Binding.SIGN)


def concatenate(terms: Sequence[Term]) -> Term:
    if any(term.type.name == "array" for term in terms):
        arrays = unify([t if t.type.name in ("array", "unknown") else array([t]) for t in terms])
        return replace(
            joined([operand(t) for t in arrays], " || "), type=arrays[0].type, binding=Binding.CONCAT
        )
    terms = [coerce(t, VARCHAR) if t.type == UNKNOWN or t.text_form is not None else t for t in terms]
    if any(term.type != terms[0].type or term.type.name not in ("varchar", "varbinary") for term in terms):
        raise SpecError(
            f"Athena cannot concatenate {' and '.join(str(term.type) for term in terms)}",
            hint="Turn the values into text with to_text(x).",
        )
    # Other operators bind more tightly than || on one engine only, so all of them get parentheses.
    return replace(joined([operand(t) for t in terms], " || "), type=terms[0].type, binding=Binding.CONCAT)


def array(items: Sequence[Term]) -> Term:
    items = unify(items)
    type_ = Type("array", children=(items[0].type if items else UNKNOWN,))
    chunks = [
        joined(items[start : start + 250]) for start in range(0, len(items) or 1, 250)
    ]  # Athena takes 254
    athena = " || ".join(f"ARRAY[{chunk.athena}]" for chunk in chunks)
    return Term(athena if len(chunks) == 1 else f"({athena})", f"[{joined(items).duckdb}]", type_)


def case(branches: Sequence[tuple[Term, Term]], otherwise: Term | None) -> Term:
    results = unify([result for _, result in branches] + ([otherwise] if otherwise else []))
    parts = [
        spell(UNKNOWN, "WHEN {0} THEN {1}", None, condition(test), result)
        for (test, _), result in zip(branches, results, strict=False)
    ]
    if otherwise and otherwise.value is not None:
        parts.append(spell(UNKNOWN, "ELSE {0}", None, results[-1]))
    return spell(results[0].type, "CASE {0} END", None, joined(parts, " "))
