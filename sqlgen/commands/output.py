"""Where a command's rows go: a file, a table on the terminal, or CSV in a pipe."""

import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import SpecError
from ..io.atomic import Location, write_file
from ..wording import counted, printable

if TYPE_CHECKING:
    from ..engines.duckdb import DuckDB

log = logging.getLogger("sqlgen")

SHOWN_ROWS = 40
_WIDEST_CELL = 40


def emit(
    engine: DuckDB,
    select_sql: str,
    out: Location | None,
    *,
    partition_by: Sequence[str] | None = (),
    inputs: Iterable[Location] = (),
    aws_profile: str | None = None,
) -> int:
    """Deliver a query's rows, and give their number."""
    from ..io.writer import write

    if out is not None and out != "-":
        count = write(
            engine, select_sql, out, partition_by=partition_by or (), inputs=inputs, aws_profile=aws_profile
        )
        log.info("Wrote %s to %s", counted(count, "row"), out)
        return count
    if partition_by:
        raise SpecError("--partition-by needs an output", hint="Name a folder with -o.")
    if out is None and sys.stdout.isatty():
        return _show(engine, select_sql)
    # Through a file, so that a failure half way gives the next program no rows that look complete.
    path = engine.scratch_file().with_suffix(".csv")
    count = write(engine, select_sql, path)
    with path.open("rb") as file, quiet_when_closed():
        sys.stdout.flush()
        shutil.copyfileobj(file, sys.stdout.buffer)
    return count


def emit_text(
    text: str, out: Location | None, *, inputs: Iterable[Location] = (), aws_profile: str | None = None
) -> None:
    """Deliver a report or SQL: to `out`, else to standard output."""
    text = text if text.endswith("\n") else text + "\n"
    if out is not None and out != "-":
        write_file(out, text, inputs=inputs, aws_profile=aws_profile)
        log.info("Wrote %s", out)
        return
    if sys.stdout.isatty():
        text = "\n".join(map(printable, text.split("\n")))
    with quiet_when_closed():
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())


def print_table(
    names: Sequence[str], rows: Iterable[Sequence[object]], *, right_aligned: Iterable[str] = ()
) -> list[str]:
    """Show rows on a terminal, as many columns as fit. Gives the names of those that do not."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console, numbers = Console(), set(right_aligned)
    lines = [[None if cell is None else printable(str(cell)[:200]) for cell in row] for row in (names, *rows)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    room = console.width
    for name, cells in zip(names, zip(*lines, strict=True), strict=True):
        width = min(_WIDEST_CELL, max(4 if cell is None else cell_len(cell) for cell in cells))
        if width > room and table.columns:
            break
        room -= width + 3
        justify = "right" if name in numbers else "left"
        table.add_column(Text(printable(name)), justify=justify, width=width, no_wrap=True)  # type: ignore[arg-type]
    shown = len(table.columns)
    for line in lines[1:]:
        table.add_row(*(Text("NULL", "dim") if cell is None else Text(cell) for cell in line[:shown]))
    console.print(table)
    return list(names[shown:])


def _show(engine: DuckDB, select_sql: str) -> int:
    table = engine.fresh_name("shown")
    count = int(engine.query(f"CREATE TEMPORARY TABLE {table} AS FROM ({select_sql}\n)").rows[0][0])
    head = engine.query(f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM {table} LIMIT {SHOWN_ROWS}")
    schema = engine.schema_of(f"FROM {table}")
    numbers = [name for name, type_ in schema.items() if type_.is_number]
    hidden = print_table(list(schema), head.rows, right_aligned=numbers)
    summary = counted(count, "row") + (f", the first {SHOWN_ROWS} shown" if count > SHOWN_ROWS else "")
    if hidden:
        summary += f"; no room for {printable(', '.join(hidden))}"
    log.info("%s.%s", summary, " For all of it, add -o FILE." if hidden or count > SHOWN_ROWS else "")
    return count


@contextmanager
def quiet_when_closed() -> Iterator[None]:
    """`| head` closes the pipe early, which is no error."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
