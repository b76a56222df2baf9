"""Inferred types on any engine, for rows that may have changed since they were inferred."""

from collections.abc import Mapping

from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from ..sql.types import VARCHAR
from .conversions import is_iso, plain_number
from .text_types import TextType


def apply_types(relation: Relation, inferred: Mapping[str, TextType], *, show_cells: bool = True) -> Relation:
    """Empty text becomes NULL, and a value that does not fit fails the query. Typed columns stay."""
    names = {relation.name_of(name): text_type for name, text_type in inferred.items()}
    return relation.with_columns(
        {
            name: _checked(name, relation[name], text_type, show_cells)
            for name, text_type in names.items()
            if relation[name].type == VARCHAR
        }
    )


def portable_value(text: Expr, text_type: TextType) -> Expr:
    """The value of text that matches the type's pattern, or NULL where it is out of range or no such day."""
    if text_type.formats and not is_iso(text_type):
        return sql(f"parse_{text_type.type.name}(x, formats)", x=text, formats=text_type.formats)
    plain = "trim(x, ' ')"
    if any("T" in format_ for format_ in text_type.formats):
        plain = f"replace({plain}, 'T', ' ')"
    return sql(f"_cast({plain_number(plain, text_type)}, type_name)", x=text, type_name=text_type.type.name)


def _checked(name: str, text: Expr, text_type: TextType, show_cells: bool) -> Expr:
    if text_type.type == VARCHAR:
        return sql("nullif(x, '')", x=text)
    value = portable_value(text, text_type)
    if text_type.type.is_float:
        value = sql("nullif(nullif(x, infinity()), -infinity())", x=value)
    return sql(
        "CASE WHEN trim(x, ' ') <> '' "
        "THEN coalesce(CASE WHEN regexp_like(x, shape) THEN v END, fail(problem)) END",
        x=text,
        shape=text_type.cell_pattern,
        v=value,
        problem=_problem(name, text, text_type, show_cells),
    )


def _problem(name: str, text: Expr, text_type: TextType, show_cells: bool) -> Expr:
    opening = f"column {name!r} was inferred as {text_type.type}, which does not hold"
    if show_cells:
        return sql("opening || x", opening=f"{opening}: ", x=text)
    fault = "no such day" if text_type.type.is_temporal else "out of range"
    return sql(
        r"opening || regexp_replace(regexp_replace(x, '\p{N}', '9'), '[\p{L}\p{M}]', 'x') || legend",
        opening=f"{opening} text of the form ",
        x=text,
        legend=f" (9 is a digit, x a letter; if that form is usual, it is {fault})",
    )
