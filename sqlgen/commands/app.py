"""The `sqlgen` command. Command modules import the heavy libraries only when a command runs."""

import logging
import sys

import typer

from ..errors import SqlgenError
from .convert import convert

app = typer.Typer(
    help="Data preparation as code: the same rows in DuckDB and on Athena.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(convert)


@app.callback()
def root() -> None:
    pass


def main() -> None:
    log = logging.getLogger("sqlgen")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="sqlgen")
    except SqlgenError as error:
        for problem in error.problems:
            print(f"error: {problem}", file=sys.stderr)
        sys.exit(error.exit_code)
