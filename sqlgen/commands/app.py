"""The `sqlgen` command. Command modules import the heavy libraries only when a command runs."""

import atexit
import gc
import io
import logging
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from ..errors import SqlgenError

# Each command, in the order of the help, and the module and name of its function or of its group's Typer.
COMMANDS = {
    "init": "project.init",
    "run": "project.run",
    "query": "project.query",
    "generate": "project.generate",
    "record": "project.record",
    "upload": "project.upload",
    "plan": "deploy.plan",
    "deploy": "deploy.deploy",
    "verify": "deploy.verify",
    "recipe": "recipe.app",
    "profile": "profile.profile",
    "match": "match.app",
    "convert": "convert.convert",
    "import": "importing.app",
}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("sqlgen", version("sqlgen-lake"))
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Data preparation as code: the same rows in DuckDB and on Athena.

    Example: sqlgen init orders.csv && sqlgen run -v
    """


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep the last value: `--rules a --rules b` would pass without checking a."""
        given = [] if ctx.resilient_parsing else self.make_parser(ctx).parse_args(list(args))[2]
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                ctx.fail(f"{option.opts[-1]} is given {times} times, and takes one value.")
        return super().parse_args(ctx, args)


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        module, attribute = COMMANDS[name].split(".")
        command = getattr(import_module(f".{module}", __package__), attribute)
        if isinstance(command, typer.Typer):
            for member in command.registered_commands:
                member.cls = _Command
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=_Command)(command)
    return app


def main() -> None:
    # A command is short, and most of its objects live to its end: collecting them costs a quarter of its start.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("sqlgen")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    # Reports quote cells, which a locale may not be able to show.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwinding removes scratch folders and cancels remote queries, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Typer takes milliseconds to build each command, so it builds only the one that is called.
    called = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        build_app(called or COMMANDS)(prog_name="sqlgen")
    except SqlgenError as error:
        from ..wording import printable

        for problem in error.problems:
            print("error:", "\n".join(map(printable, str(problem).split("\n"))), file=sys.stderr)
        sys.exit(error.exit_code)
