"""Which of an input's columns a recipe names, and what for."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..engines.duckdb import DuckDB
from ..errors import SpecError
from ..io.dataset import Dataset
from ..io.file_columns import check_columns
from ..names import folded_name
from .conditions import reads_text
from .model import Recipe, RecipeStep
from .operations import find_operation
from .validation import NOT_SET

_IF_RENAMED = (
    "If they are the same, give them one name in the files, or join them in a first step."
    " If not, name {new!r} in any step, such as a RENAME or DELETE."
)


class Mention(NamedTuple):
    """A place where a step names a column. Names are folded."""

    name: str
    origin: str | None  # the input's column that it is or copies; None once a step has rewritten the cells
    as_text: bool | None  # whether the step works on their spelling; None where no type would change it


def refuse_renamed_columns(engine: DuckDB, recipe: Recipe, data: Dataset) -> None:
    """A batch that renames a column would pass a mask by, or be missing from a sum."""
    if len(data.files) > 1:
        check_columns(engine, data.scans, [mention.name for mention in mentions_in(recipe)], _IF_RENAMED)


def mentions_in(recipe: Recipe) -> Iterator[Mention]:
    origins: dict[str, str | None] = {}  # of the columns that steps have written
    for step in recipe.steps:
        with suppress(SpecError):  # compiling reports it
            yield from _mentions_in_step(step, origins)


def _mentions_in_step(step: RecipeStep, origins: dict[str, str | None]) -> list[Mention]:
    """It also notes in `origins` what the step writes."""

    def mention(written: str, as_text: bool | None) -> Mention:
        name = folded_name(written)
        return Mention(name, origins.get(name, name), as_text)

    operation = find_operation(step.operation)
    tested = [mention(c.column, None if c.name == "IS_MISSING" else reads_text(c)) for c in step.conditions]
    wants_text = operation.use == "text" or step.parameters.get("columnDataType") == "string"
    used = [
        mention(name, None if operation.use in ("nothing", "copy") else wants_text or as_text)
        for key, text in step.parameters.items()
        if key in operation.parameters and text not in NOT_SET
        for name, as_text in operation.parameters[key].columns(text)
    ]
    target = folded_name(step.parameters.get("targetColumn", ""))
    if target and operation.use != "nothing":
        origins[target] = used[0].origin if used and operation.use == "copy" else None
    elif operation.use in ("text", "conversion"):
        origins |= dict.fromkeys(column.name for column in used)
    return tested + used
