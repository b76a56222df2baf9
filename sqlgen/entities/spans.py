"""Rewriting just the parts of a cell that are entities. Where detection would doubt, this covers."""

from collections.abc import Sequence
from typing import Any

from ..sql.expression import Expr, sql
from .checks import like, whole
from .forms import FORMS, Form
from .person_names import GIVEN_NAME
from .types import entity_types

_CAPITALISED = r"\p{Lu}[\p{L}\p{M}'’\-]+"
_NAME_IN_TEXT = (
    rf"(?:(?:Mrs?|Ms|Miss|Dr|Prof|\p{{Lu}})\.? )?{_CAPITALISED}(?: (?:\p{{Lu}}\.? )?{_CAPITALISED})+"
    rf"|(?:Mrs?|Ms|Miss|Dr|Prof)\.? {_CAPITALISED}|{_CAPITALISED}"
)
# Spelled out by separator, so that no date with its hour is among them.
_DIALLED_WITH_ZERO = (
    r"\(?0[1-9](?:[ ()]{0,2}\d){8,10}|0[1-9]\d{0,3}[\-/]\d{3,4}[\- ]?\d{3,5}|0[1-9](?:\.\d\d){4}"
)
# Too ordinary to show what a column holds, and worth covering where a step asks for the type.
_ALSO_IN_TEXT = (
    Form("USA_SSN", r"\d{3}-\d\d-\d{4}", in_text=True),
    Form("PHONE_NUMBER", r"1?[2-9]\d\d[2-9]\d{6}", in_text=True),
    Form("PHONE_NUMBER", _DIALLED_WITH_ZERO, in_text=True),
    Form("PERSON_NAME", _NAME_IN_TEXT, like(whole(GIVEN_NAME)), in_text=True),
)


def within_entities(
    text: Expr, column: str, names: Sequence[str], template: str, /, **arguments: Any
) -> Expr:
    """`text`, with `template` applied to each entity in it as `x`.

    A type that `names` spells out is taken in its weak shapes too; in USA_ALL, they need the column's name.
    """
    types, spelled_out = entity_types(names), {name.strip().upper() for name in names}
    forms = [
        form
        for form in FORMS
        if form.entity in types and (not form.hint or form.entity in spelled_out or form.suits(column))
    ]
    # Of a type that has a distinctive shape, the weak ones would swallow any number in a sentence.
    distinctive = {form.entity for form in (*FORMS, *_ALSO_IN_TEXT) if form.in_text}
    inside = [form for form in forms if form.in_text or (not form.hint and form.entity == "IP_ADDRESS")]
    inside += [form for form in _ALSO_IN_TEXT if form.entity in spelled_out]
    inside += [form for form in forms if form.entity not in distinctive]
    inside.sort(
        key=lambda form: (form.entity != "EMAIL", bool(form.hint or form.label))
    )  # the first match wins

    # A run of digits is always one piece, so that no shape is found in the middle of a longer number.
    pieces = f"(?:{'|'.join(form.shape for form in inside)})\\d*|\\d+"
    is_punctuated = "NOT " + like(r"\A[\p{L}\p{M}\p{N}]+\z")
    is_entity = " OR ".join([is_punctuated, *map(_is_exactly, inside)])
    found = f"transform(regexp_extract_all(cell, pieces), x -> IF({is_entity}, {template}, x))"
    is_all_one = " OR ".join(_is_exactly(form) for form in forms if not form.label)
    return sql(
        f"IF({is_all_one}, {template}, _interleave(regexp_split(cell, pieces), {found}))",
        x=text,
        cell=text,
        pieces=pieces,
        **arguments,
    )


def _is_exactly(form: Form) -> str:
    check = like(form.label, "cell") if form.label else form.check or "TRUE"
    return f"IF({like(whole(form.shape))}, {check}, FALSE)"
