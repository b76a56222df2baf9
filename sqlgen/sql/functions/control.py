"""Choosing between values, and failing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import batched

from .. import operators
from ..terms import Term, joined, spell, unify, without_repeats
from ..types import UNKNOWN
from .registry import Call, rule

_MOST_ARGUMENTS = 120  # Athena takes 127


def in_batches(terms: Sequence[Term], combine: Callable[[Sequence[Term]], Term]) -> Term:
    while len(terms) > _MOST_ARGUMENTS:
        terms = [combine(batch) for batch in batched(terms, _MOST_ARGUMENTS)]
    return combine(terms)


@rule("coalesce", "any...")
def coalesce(call: Call) -> Term:
    def combine(terms: Sequence[Term]) -> Term:
        return terms[0] if len(terms) == 1 else spell(terms[0].type, "coalesce({0})", None, joined(terms))

    terms = unify(call.args)
    return in_batches([term for term in terms if term.value is not None] or terms[:1], combine)


@rule("nullif", "any, any")
def nullif(call: Call) -> Term:
    value, other = unify(call.args)
    if value.type == call.args[0].type and (other.is_constant or not value.type.is_float):
        return spell(value.type, "nullif({0}, {1})", None, value, other)
    return call.expand("CASE WHEN a = b THEN NULL ELSE a END", a=call.args[0], b=other)


@rule("if", "boolean, any, any?")
def if_(call: Call) -> Term:
    return operators.case([(call.args[0], call.args[1])], call.args[2] if len(call.args) > 2 else None)


@rule("greatest least", "any...")
def extreme(call: Call) -> Term:
    """NULL if any value is; NaN only if all are."""

    def combine(terms: Sequence[Term]) -> Term:
        type_, listed = terms[0].type, joined(terms)
        nullable = [term for term in terms if not term.is_constant or term.value is None]
        local = spell(type_, f"{call.name}({{0}})", None, listed)
        if type_.is_float and call.name == "greatest":
            local = spell(type_, "(-least({0}))", None, joined([operators.negative(term) for term in terms]))
        if nullable:
            known = joined([spell(UNKNOWN, "{0:p} IS NOT NULL", None, term) for term in nullable], " AND ")
            local = spell(type_, "CASE WHEN {0} THEN {1} END", None, known, local)
        return replace(local, athena=f"{call.name}({listed.athena})")

    return without_repeats(unify(call.args), [2] * len(call.args), lambda terms: in_batches(terms, combine))


@rule("fail", "text")
def fail(call: Call) -> Term:
    call.translation.can_fail = True
    return spell(UNKNOWN, "fail({0})", "error({0})", *call.args)
