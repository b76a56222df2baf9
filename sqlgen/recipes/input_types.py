"""Which of an input's inferred types a recipe gets.

A step that cuts or masks `3/26/1968` was written for that spelling. Were the column read as dates first, the
step would see `1968-03-26`, and a mask of the last four characters would leave the year in the clear.
"""

from collections import defaultdict
from collections.abc import Mapping

from ..io.casts import apply_types
from ..io.text_types import TextType
from ..names import folded_name
from ..sql.expression import sql
from ..sql.relation import Relation
from ..sql.types import TIMESTAMP, VARCHAR
from .input_columns import mentions_in
from .model import Recipe
from .typed_text import TypedText

_PRINTED_FORMATS = {"%Y-%m-%d", "%Y-%m-%d %H:%M:%S"}


def types_for(recipe: Recipe, inferred: Mapping[str, TextType]) -> dict[str, TextType]:
    """The inferred types, with text for each column whose own spelling a step works on."""
    uses: dict[str | None, set[bool]] = defaultdict(set)
    for mention in mentions_in(recipe):
        if mention.as_text is not None:
            uses[mention.origin].add(mention.as_text)
    return {
        name: TextType() if _stays_text(found, uses[folded_name(name)]) else found
        for name, found in inferred.items()
    }


def typed_for(recipe: Recipe, rows: Relation, inferred: Mapping[str, TextType]) -> Relation:
    """A stage's rows, with those types applied as checked casts, and timestamps rounded as on Athena."""
    moments = {name: cell for name, cell in rows.columns.items() if cell.type == TIMESTAMP}
    rows = rows.with_columns({name: sql("to_milliseconds(x)", x=cell) for name, cell in moments.items()})
    return as_input(apply_types(rows, types_for(recipe, inferred), show_cells=False), inferred)


def as_input(rows: Relation, inferred: Mapping[str, TextType]) -> Relation:
    """Text is marked with what it holds."""
    found = {rows.name_of(name): text_type for name, text_type in inferred.items()}
    return rows.with_columns(
        {
            name: TypedText(rows[name], holds.mostly or holds, is_exact=not holds.mostly)
            for name, holds in found.items()
            if rows[name].type == VARCHAR and (holds.mostly or holds.type != VARCHAR)
        }
    )


def _stays_text(found: TextType, uses_as_text: set[bool]) -> bool:
    """Steps on dates read any spelling. Steps on numbers do not, so a column that they use stays numbers."""
    if found == TextType(found.type) or (found.formats and set(found.formats) <= _PRINTED_FORMATS):
        return False
    return True in uses_as_text if found.type.is_temporal else uses_as_text == {True}
