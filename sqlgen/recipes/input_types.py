"""Which of an input's inferred types a recipe gets.

A step that cuts or masks `3/26/1968` was written for that spelling. Were the column read as dates first, the
step would see `1968-03-26`, and a mask of the last four characters would leave the year in the clear.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..errors import SpecError
from ..io.casts import apply_types
from ..io.text_types import TextType
from ..names import folded_name
from ..sql.expression import sql
from ..sql.relation import Relation
from ..sql.types import TIMESTAMP, VARCHAR
from .conditions import reads_text
from .model import Recipe
from .operations import find_operation
from .typed_text import TypedText
from .validation import columns_named

_PRINTED_FORMATS = {"%Y-%m-%d", "%Y-%m-%d %H:%M:%S"}


def types_for(recipe: Recipe, inferred: Mapping[str, TextType]) -> dict[str, TextType]:
    """The inferred types, with text for each column whose own spelling a step works on."""
    return {
        name: TextType() if _stays_text(recipe, name, found) else found for name, found in inferred.items()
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


def _stays_text(recipe: Recipe, column: str, found: TextType) -> bool:
    """Steps on dates read any spelling. Steps on numbers do not, so a column that they use stays numbers."""
    if found == TextType(found.type) or (found.formats and set(found.formats) <= _PRINTED_FORMATS):
        return False
    with suppress(SpecError):  # compiling reports it
        uses = set(_uses_as_text(recipe, column))
        return True in uses if found.type.is_temporal else uses == {True}
    return False


def _uses_as_text(recipe: Recipe, column: str) -> Iterator[bool]:
    """For each use of an input's column, whether it is as text. Copies count, and converted cells do not."""
    names = {folded_name(column)}
    for step in recipe.steps:
        operation = find_operation(step.operation)
        target = folded_name(step.parameters.get("targetColumn", ""))
        for condition in step.conditions:
            if folded_name(condition.column) in names and condition.name != "IS_MISSING":
                yield reads_text(condition)
        if operation.use == "nothing":
            continue
        used = [(name, as_text) for name, as_text in columns_named(step) if folded_name(name) in names]
        names.discard(target)
        if used and operation.use == "copy":
            names.add(target)
            continue
        wants_text = operation.use == "text" or step.parameters.get("columnDataType") == "string"
        for name, as_text in used:
            yield wants_text or as_text
            if not target and operation.use != "values":
                names.discard(folded_name(name))
