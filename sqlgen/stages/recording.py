"""`sqlgen.record`: note what a remote stage's sources hold."""

import os

from ..errors import DataError, Problem, SpecError
from ..project.definitions import Definitions
from ..project.live import Live
from ..project.lock import Lock
from ..project.stage import load_stage
from ..project.views import plan_all
from .connection import connect


def record(
    stage: str,
    *,
    folder: str | os.PathLike[str] = ".",
    db: str | None = None,
    view: str | None = None,
    aws_profile: str | None = None,
) -> int:
    """Update sqlgen.lock from the stage's own tables. Gives the number of views."""
    loaded = load_stage(stage, folder)
    if loaded.engine == "duckdb":
        raise SpecError(f"the stage {stage} is local", hint="`sqlgen run` records a local stage's sources.")
    definitions, lock = Definitions(loaded), Lock(loaded)
    failures: list[Problem] = []
    with connect(loaded, aws_profile) as engine:
        views = list(plan_all(Live(definitions, engine, aws_profile), definitions.select(db, view), failures))
    if failures:
        raise DataError(failures)
    for planned in views:
        lock.record(planned.name, planned.record)
    lock.save()
    return len(views)
