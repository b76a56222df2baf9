"""`sqlgen.upload`: a local stage's source files as Parquet, and the statements that declare them as tables."""

import logging
import os
from pathlib import Path

from ..engines.duckdb import DuckDB
from ..errors import SpecError, located
from ..io.writer import write
from ..project.build import checked_views
from ..project.definitions import Definitions, Patterns
from ..project.protection import refuse_feeding_sources
from ..project.stage import Stage, load_stage
from ..project.views import remote_table
from ..sql.athena_rules import check_table_name, storable_names
from ..sql.quoting import TableName, quote_hive_name, quote_name, quote_text
from ..sql.types import Schema, Type
from ..wording import counted

log = logging.getLogger("sqlgen")

_HIVE_NAMES = {"varchar": "string", "integer": "int", "real": "float", "varbinary": "binary", "row": "struct"}


def upload(
    location: str | os.PathLike[str],
    stage: str,
    *,
    from_stage: str = "dev",
    folder: str | os.PathLike[str] = ".",
    db: Patterns = None,
    view: Patterns = None,
    aws_profile: str | None = None,
) -> list[str]:
    """Write `location/<db>/<table>/sqlgen.parquet` for each table that the stage reads in place of a file.

    Gives the statements that declare them. It runs none.
    """
    local, remote = load_stage(from_stage, folder), load_stage(stage, folder)
    home = _home(os.fspath(location), local, remote)
    files, tables = Definitions(local), Definitions(remote)
    both = [found for found in tables.in_order(tables.select(db, view)) if found.name in files.files]
    tables.problems.raise_if_any()
    aws_profile = aws_profile or remote.settings.get("profile")
    statements: dict[object, str] = {}
    with DuckDB() as engine:
        # The live views show these rows at once, so nothing is written unless all pass.
        checked = checked_views(engine, files, [found.name for found in both], aws_profile)
        inputs = {planned.name: planned.inputs for planned in checked}
        for there in both:
            here = files[there.name]
            for name, source in there.sources.items():
                own = here.sources.get(name)
                if not own or files.producer(own) or tables.producer(source):
                    continue
                with located(here.settings.where):
                    table = remote_table(source)
                    check_table_name(table)
                if table in statements:
                    continue
                given = inputs[here.name][name]
                names = storable_names(given.rows.columns)
                rows = given.rows.select({names[column]: cell for column, cell in given.rows.columns.items()})
                place = f"{home}/{table.database}/{table.table}/"
                count = write(
                    engine,
                    rows.sql_for(engine),
                    f"{place}sqlgen.parquet",
                    inputs=given.files,
                    aws_profile=aws_profile,
                )
                log.info("Wrote %s to %s", counted(count, "row"), place)
                statements.setdefault(table.database, _create_database(remote, table))
                statements[table] = _create_table(remote, table, rows.schema, place)
    return list(statements.values())


def _home(location: str, local: Stage, remote: Stage) -> str:
    if local.engine != "duckdb" or remote.engine == "duckdb":
        raise SpecError(
            "this goes from a DuckDB stage to an Athena or Trino one",
            hint="Name them with --from and --stage.",
        )
    if "://" in location:
        return location.rstrip("/")
    if remote.engine == "athena":
        raise SpecError(f"Athena cannot read {location}", hint="Name a folder on S3: s3://bucket/raw/.")
    refuse_feeding_sources(local, [location])
    return str(Path(location).expanduser().resolve())


def _create_database(stage: Stage, table: TableName) -> str:
    if stage.engine == "athena":
        return f"CREATE DATABASE IF NOT EXISTS {quote_hive_name(table.database)}"
    return f"CREATE SCHEMA IF NOT EXISTS {quote_name(table.database)}"


def _create_table(stage: Stage, table: TableName, schema: Schema, place: str) -> str:
    if stage.engine == "athena":  # which reads this statement as Hive does
        columns = ",\n".join(
            f"  {quote_hive_name(name)} {_hive_type(type_)}" for name, type_ in schema.items()
        )
        hive_table = f"{quote_hive_name(table.database)}.{quote_hive_name(table.table)}"
        escaped = place.replace("\\", "\\\\").replace("'", "\\'")
        return (
            f"CREATE EXTERNAL TABLE IF NOT EXISTS {hive_table} (\n{columns}\n)"
            f" STORED AS PARQUET LOCATION '{escaped}'"
        )
    columns = ",\n".join(f"  {quote_name(name)} {type_.sql('athena')}" for name, type_ in schema.items())
    url = place if "://" in place else f"file://{place}"
    return (
        f"CREATE TABLE IF NOT EXISTS {table.sql} (\n{columns}\n)"
        f" WITH (format = 'PARQUET', external_location = {quote_text(url)})"
    )


def _hive_type(type_: Type) -> str:
    if not type_.children:
        return _HIVE_NAMES.get(type_.name, str(type_))
    labels = [f"{quote_hive_name(name)}:" for name in type_.field_names] or [""] * len(type_.children)
    inner = ",".join(label + _hive_type(child) for label, child in zip(labels, type_.children, strict=True))
    return f"{_HIVE_NAMES.get(type_.name, type_.name)}<{inner}>"
