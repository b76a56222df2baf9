"""`sqlgen init`, `run`, `query`, `generate`, `record` and `upload`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import SpecError
from ..wording import counted, printable
from .options import (
    OUT,
    AwsProfile,
    MemoryLimit,
    Output,
    PartitionBy,
    Reading,
    TextOutput,
    Verbose,
    with_reading_options,
)
from .output import emit, emit_text, print_table, quiet_when_closed
from .project_options import Db, NoNullColumns, ShowNullColumns, StageName, ViewName, complete_stage

if TYPE_CHECKING:
    from ..project.checks import ViewReport

log = logging.getLogger("sqlgen")


@with_reading_options
def init(
    reading: Reading,
    data: Annotated[
        list[str] | None, typer.Argument(metavar="[DATA]...", help="Files, folders or s3:// URLs.")
    ] = None,
    db: Annotated[str, typer.Option(metavar="NAME", help="The database of the new views.")] = "clean",
) -> None:
    """Start a project, or add to it, with specs inferred from data.

    Each DATA becomes a view, whose column spec fits all of its rows.

    Example: sqlgen init orders.csv customers.xlsx && sqlgen run -v
    """
    from ..project.scaffold import init as start

    for path in start(data or (), db=db, options=reading.options, memory_limit=reading.memory_limit):
        log.info("Wrote %s", path)
    log.info("Next: sqlgen run -v")


def run(
    stage: StageName = "dev",
    db: Db = None,
    view: ViewName = None,
    out: Annotated[
        str | None,
        typer.Option(*OUT, metavar="DIR", help="Also export the views, as DIR/<db>/<view>."),
    ] = None,
    format_: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="ENDING",
            autocompletion=lambda: ["parquet", "csv", "jsonl", "xlsx"],
            help="Of the exports: parquet (the default), csv, jsonl or xlsx.",
        ),
    ] = None,
    rejects: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Write the rows with a cell that does not convert, and why."),
    ] = None,
    show_null_columns: ShowNullColumns = False,
    profile: AwsProfile = None,
    memory_limit: MemoryLimit = None,
    verbose: Verbose = False,
) -> None:
    """Build every view in DuckDB and check it on every row. With -v, show five rows of each.

    If any check fails, the database stays as it was.

    Example: sqlgen run --view orders --rejects build/rejects
    """
    from ..project.build import run as build

    if format_ and out is None:
        raise SpecError("--format is for exports", hint="Name their folder with --out.")
    build(
        stage,
        db=db,
        view=view,
        out=out,
        out_format=format_ or "parquet",
        rejects=rejects,
        sample_rows=5 if verbose else 0,
        find_null_columns=show_null_columns,
        aws_profile=profile,
        memory_limit=memory_limit,
        on_view=show_report,
    )
    if out is not None:
        log.info("Exported to %s", out)


@quiet_when_closed()
def show_report(report: ViewReport, title: str = "", *, checked: bool = False) -> None:
    """`checked` says that the rows counted may be a sample."""
    count = counted(report.rows, "row") + " checked" * checked
    lines = [f"{title or report.name}: {count}, {counted(len(report.schema), 'column')}"]
    for found in report.misfits:
        if found.problem is None:
            default = "NULL" if found.column.default is None else f"the default, {found.column.default}"
            lines.append(f"  {found.column.name}: {found.summary}; set to {default}")
    if report.null_columns is not None:
        lines.append(f"  null columns: {', '.join(report.null_columns) or 'none'}")
    print("\n".join(map(printable, [*lines, *(f"  {note}" for note in report.notes)])), flush=True)
    if report.sample:
        names, rows = report.sample.names, report.sample.rows
        numbers = [name for name, type_ in report.schema.items() if type_.is_number]
        while names:  # as many tables as it takes to show every column
            hidden = print_table(names, rows, right_aligned=numbers)
            names, rows = hidden, [row[len(names) - len(hidden) :] for row in rows]
        print()


def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One query, in the SQL of the stage's engine.")],
    stage: StageName = "dev",
    out: Output = None,
    partition_by: PartitionBy = None,
    profile: AwsProfile = None,
    verbose: Verbose = False,
) -> None:
    """Query a stage's views. In DuckDB, SHOW ALL TABLES lists them.

    Example: sqlgen query "SELECT country, count(*) FROM shop.customers GROUP BY 1"
    """
    from ..stages.querying import answer

    if out:
        from ..project.protection import refuse_replacing_sources
        from ..project.stage import load_stage

        refuse_replacing_sources(load_stage(stage), [out])
    with answer(sql, stage, aws_profile=profile) as found:
        emit(
            found.engine,
            found.select_sql,
            out,
            partition_by=partition_by,
            aws_profile=profile,
        )


def generate(
    stage: StageName = "dev",
    out: Annotated[Path | None, typer.Option(*OUT, metavar="DIR", help="By default build/<stage>.")] = None,
    db: Db = None,
    view: ViewName = None,
    profile: AwsProfile = None,
    verbose: Verbose = False,
    show_null_columns: NoNullColumns = False,
) -> None:
    """Write each view's SQL to a file.

    DIR/<db>/<view>.sql holds one CREATE OR REPLACE VIEW. For Athena, this needs no credentials or data.

    Example: sqlgen generate --stage prod --out build/athena
    """
    from ..project.generate import generate as write_statements

    paths = write_statements(stage, out=out, db=db, view=view, aws_profile=profile)
    for path in paths:
        log.debug("  %s", path)
    if paths:
        log.info("Wrote %s to %s", counted(len(paths), "view"), paths[0].parent.parent)


def record(
    stage: StageName = "dev",
    db: Db = None,
    view: ViewName = None,
    profile: AwsProfile = None,
    verbose: Verbose = False,
) -> None:
    """Note in sqlgen.lock what a remote stage's sources hold.

    `generate` and `deploy` compile from that. `run` records a local stage, and its record also serves the others.

    Example: sqlgen record --stage prod
    """
    from ..stages.recording import record as record_sources

    count = record_sources(stage, db=db, view=view, aws_profile=profile)
    log.info("Recorded the sources of %s", counted(count, "view"))


def upload(
    location: Annotated[
        str, typer.Argument(metavar="LOCATION", help="An s3:// folder, or a local one that Trino can read.")
    ],
    stage: StageName,
    from_stage: Annotated[
        str,
        typer.Option(
            "--from", metavar="STAGE", autocompletion=complete_stage, help="The stage with the files."
        ),
    ] = "dev",
    out: TextOutput = None,
    db: Db = None,
    view: ViewName = None,
    profile: AwsProfile = None,
    verbose: Verbose = False,
) -> None:
    """Copy the source files to where a remote stage can read them.

    Each becomes LOCATION/<db>/<table>/sqlgen.parquet. The statements that declare the tables are printed, not run.

    Example: sqlgen upload s3://my-lake/raw --stage prod -o tables.sql
    """
    from ..stages.uploading import upload as copy_sources

    statements = copy_sources(location, stage, from_stage=from_stage, db=db, view=view, aws_profile=profile)
    if not statements:
        raise SpecError(f"no view reads a file in the stage {from_stage} and a table in {stage}")
    emit_text("\n\n".join(f"{statement};" for statement in statements), out, aws_profile=profile)
    log.info("Next: run these statements, and deploy. Drop a table first if its columns have changed.")
