"""Which of an input's inferred types a recipe gets.

A step that cuts or masks `3/26/1968` was written for that spelling. Were the column read as dates first, the
step would see `1968-03-26`, and a mask of the last four characters would leave the year in the clear.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..errors import SpecError
from ..io.casts import apply_types
from ..io.text_types import TextType
from ..names import folded_name
from ..sql.relation import Relation
from ..sql.types import VARCHAR
from .conditions import reads_text
from .date_text import DateText
from .model import Recipe, RecipeStep
from .operations import find_operation

_PRINTED_FORMATS = {"%Y-%m-%d", "%Y-%m-%d %H:%M:%S"}
# The starts of operations' names.
_COPYING = ("RENAME", "DUPLICATE")
_NOT_READING = ("DELETE", "MOVE_", "REMOVE_VALUES", "REMOVE_MISSING", "REMOVE_DUPLICATES", "JOIN", "UNION")
_CONVERTING = ("CHANGE_DATA_TYPE", "FORMAT_DATE", "NUMBER_FORMAT", "TO_")


def types_for(recipe: Recipe, inferred: Mapping[str, TextType]) -> dict[str, TextType]:
    """The inferred types, with text for each column whose own spelling a step works on."""
    return {
        name: TextType() if _stays_text(recipe, name, found) else found for name, found in inferred.items()
    }


def typed_for(recipe: Recipe, rows: Relation, inferred: Mapping[str, TextType]) -> Relation:
    """Rows of text with those types applied."""
    wanted = types_for(recipe, inferred)
    dates = {
        rows.name_of(name): DateText(rows[name], found)
        for name, found in inferred.items()
        if found.type.is_temporal and wanted[name] != found and rows[name].type == VARCHAR
    }
    return apply_types(rows, wanted).with_columns(dates)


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
        operation, target = (
            find_operation(step.operation),
            folded_name(step.parameters.get("targetColumn", "")),
        )
        for condition in step.conditions:
            if folded_name(condition.column) in names and condition.name != "IS_MISSING":
                yield reads_text(condition)
        if operation.name.startswith(_NOT_READING):
            continue
        used = {name for name in names if _mentions(step, name)}
        names.discard(target)
        if used and operation.name.startswith(_COPYING):
            names.add(target)
        elif used:
            yield operation.reads_text or step.parameters.get("columnDataType") == "string"
            if not target and (operation.reads_text or operation.name.startswith(_CONVERTING)):
                names -= used


def _mentions(step: RecipeStep, column: str) -> bool:
    """As a parameter, in its JSON, or anywhere in an expression."""
    spellings = (re.escape(json.dumps(column, ensure_ascii=escapes)[1:-1]) for escapes in (False, True))
    quoted = re.compile(f'" *(?:{"|".join(spellings)}) *"')
    texts = {key: folded_name(text) for key, text in step.parameters.items() if key != "targetColumn"}
    return any(
        column in text if "expression" in key.lower() else column == text or quoted.search(text)
        for key, text in texts.items()
    )
