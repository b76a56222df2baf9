"""Options of the commands that work on a project."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from ..errors import SqlgenError


def complete_stage() -> list[str]:
    from ..project.stage import stage_names

    with suppress(SqlgenError):
        return stage_names()
    return []


def _complete_views(spelling: str) -> Callable[[typer.Context, str], list[str]]:
    def complete(context: typer.Context, incomplete: str) -> list[str]:
        from ..project.definitions import Definitions
        from ..project.stage import load_stage

        with suppress(SqlgenError):
            views = Definitions(load_stage(context.params.get("stage") or "dev")).files
            wanted = "{db}.{view}" if "." in incomplete else spelling
            return sorted({wanted.format(db=name.database, view=name.table) for name in views})
        return []

    return complete


def _point_to_run(given: bool) -> bool:
    if given:
        logging.getLogger("sqlgen").warning(
            "--show_null_columns reads every row, so it is for `run` and `deploy`."
        )
    return given


StageName = Annotated[
    str,
    typer.Option("--stage", metavar="STAGE", autocompletion=complete_stage, help="A stage of sqlgen.yaml."),
]
Db = Annotated[
    list[str] | None,
    typer.Option(
        "--db",
        metavar="NAME",
        autocompletion=_complete_views("{db}"),
        help="Only this database's views. Repeatable.",
    ),
]
ViewName = Annotated[
    list[str] | None,
    typer.Option(
        "--view",
        metavar="NAME",
        autocompletion=_complete_views("{view}"),
        help="Only this view: a name, <db>.<view> or a pattern. Repeatable.",
    ),
]
_NULL_COLUMNS = ("--show_null_columns", "--show-null-columns")
ShowNullColumns = Annotated[
    bool, typer.Option(*_NULL_COLUMNS, help="List the columns that hold only NULL, NA or nan.")
]
NoNullColumns = Annotated[bool, typer.Option(*_NULL_COLUMNS, hidden=True, callback=_point_to_run)]
