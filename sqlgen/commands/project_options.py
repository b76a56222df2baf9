"""Options of the commands that work on a project."""

from typing import Annotated

import typer

StageName = Annotated[str, typer.Option("--stage", metavar="NAME", help="A stage of sqlgen.yaml.")]
Db = Annotated[str | None, typer.Option("--db", metavar="NAME", help="Only this database's views.")]
ViewName = Annotated[
    str | None,
    typer.Option("--view", metavar="NAME", help="Only this view: a name, <db>.<view> or a pattern."),
]
ShowNullColumns = Annotated[
    bool,
    typer.Option(
        "--show_null_columns", "--show-null-columns", help="List the columns that hold only NULL, NA or nan."
    ),
]
