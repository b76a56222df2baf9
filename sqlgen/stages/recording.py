"""`sqlgen.record`: note what a remote stage's sources hold."""

import os
from dataclasses import replace

from ..engines.base import Engine
from ..errors import SpecError
from ..names import folded_name, table_spelling
from ..project.definitions import Definition, Definitions, Patterns
from ..project.live import Live
from ..project.lock import Lock
from ..project.stage import load_stage
from ..project.views import Input, plan_all, remote_table
from .connection import connect


class _Recording(Live):
    """A catalog has names in lower case. Those already recorded keep their capitals, which reach JSON text."""

    def __init__(self, definitions: Definitions, engine: Engine, aws_profile: str | None, lock: Lock) -> None:
        super().__init__(definitions, engine, aws_profile)
        self.lock = lock

    def open(self, definition: Definition, name: str, source: str, *, infer: bool) -> Input:
        given = super().open(definition, name, source, infer=infer)
        known = {
            folded_name(old): (old, type_) for old, type_ in self.lock.columns(definition.name, name).items()
        }
        names, schema = {}, {}
        for column, found in given.rows.schema.items():
            old, type_ = known.get(folded_name(column), (column, found))
            names[column] = table_spelling(old) if table_spelling(old).lower() == column.lower() else column
            schema[names[column]] = type_ if str(type_).lower() == str(found).lower() else found
        inferred = {names[column]: found for column, found in given.inferred.items()}
        return replace(given, rows=self.table_rows(remote_table(source), schema), inferred=inferred)


def record(
    stage: str,
    *,
    folder: str | os.PathLike[str] = ".",
    db: Patterns = None,
    view: Patterns = None,
    aws_profile: str | None = None,
) -> int:
    """Update sqlgen.lock from the stage's own tables. Gives the number of views."""
    loaded = load_stage(stage, folder)
    if loaded.engine == "duckdb":
        raise SpecError(f"the stage {stage} is local", hint="`sqlgen run` records a local stage's sources.")
    definitions, lock = Definitions(loaded), Lock(loaded)
    with connect(loaded, aws_profile) as engine:
        views = list(
            plan_all(_Recording(definitions, engine, aws_profile, lock), definitions.select(db, view))
        )
    for planned in views:
        lock.record(planned.name, planned.record)
    lock.save()
    return len(views)
