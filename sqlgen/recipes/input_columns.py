"""A batch that renames a column would pass a mask by, or be missing from a sum."""

from collections.abc import Iterator
from contextlib import suppress

from ..engines.duckdb import DuckDB
from ..errors import SpecError
from ..io.dataset import Dataset
from ..io.file_columns import check_columns
from .model import Recipe
from .validation import columns_named

_IF_RENAMED = (
    "If they are the same, give them one name in the files, or join them in a first step."
    " If not, name {new!r} in any step, such as a RENAME or DELETE."
)


def refuse_renamed_columns(engine: DuckDB, recipe: Recipe, data: Dataset) -> None:
    if len(data.files) > 1:
        check_columns(engine, data.scans, list(_named_in(recipe)), _IF_RENAMED)


def _named_in(recipe: Recipe) -> Iterator[str]:
    for step in recipe.steps:
        yield from (condition.column for condition in step.conditions)
        with suppress(SpecError):  # compiling reports it
            yield from (name for name, _ in columns_named(step))
