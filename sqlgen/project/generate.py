"""`sqlgen.generate`: a stage's views as SQL files."""

import logging
import os
from pathlib import Path

from ..io.atomic import write_files
from .definitions import Definitions, Patterns
from .stage import Stage, load_stage
from .views import View, compile_views, plan_all

log = logging.getLogger("sqlgen")


def generate(
    stage: str = "dev",
    *,
    folder: str | os.PathLike[str] = ".",
    out: str | os.PathLike[str] | None = None,
    db: Patterns = None,
    view: Patterns = None,
    aws_profile: str | None = None,
) -> list[Path]:
    """Write `out/<db>/<view>.sql` for each view, or nothing if any does not compile."""
    loaded = load_stage(stage, folder)
    if loaded.dialect == "athena":
        views = compile_views(loaded, db=db, view=view)
    else:
        views = _local_views(loaded, db, view, aws_profile)
    root = loaded.root / "build" / stage if out is None else Path(out)
    files = {root / view.name.database / f"{view.name.table}.sql": view.create_sql + "\n" for view in views}
    write_files(root, files)
    return list(files)


def _local_views(stage: Stage, db: Patterns, view: Patterns, aws_profile: str | None) -> list[View]:
    """How a file is read depends on the file, so DuckDB's SQL needs the sources at hand."""
    from ..engines.duckdb import DuckDB
    from .database import Catalog
    from .live import Local

    definitions = Definitions(stage)
    wanted, views = definitions.select(db, view), []
    with DuckDB() as engine:
        catalog = Catalog(engine, stage.database)
        read_by_others = {name for found in definitions.in_order(wanted) for name in found.depends_on}
        for planned in plan_all(Local(definitions, engine, aws_profile), wanted):
            if planned.name in read_by_others:
                catalog.store(planned)
            if planned.name in wanted and planned.needs_table:
                log.warning(
                    "%s has no SQL of its own: it needs Python, so `run` stores a table", planned.name
                )
            elif planned.name in wanted:
                views.append(planned)
    return views
