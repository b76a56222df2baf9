"""Dataplex's export action: each run adds a row per column to a results table."""

from collections.abc import Iterator
from typing import Any

from ..engines.base import Engine
from ..engines.remote import RemoteEngine
from ..errors import DataError, SqlgenError
from ..sql.athena_rules import MAX_STATEMENT_BYTES
from ..sql.expression import literal, render
from ..sql.quoting import TableName, quote_name
from ..sql.types import BIGINT, DOUBLE, TIMESTAMP, VARCHAR, array_of, row_of
from .reports.dataplex import field_result
from .result import Export, Profile

_LONGEST_VALUE = 1000  # characters, so that a row fits into a statement
SCHEMA = {
    **dict.fromkeys(("data_source", "data_profile_job_id"), VARCHAR),
    **dict.fromkeys(("job_start_time", "job_end_time"), TIMESTAMP),
    "job_rows_scanned": BIGINT,
    **dict.fromkeys(("column_name", "column_type", "column_mode"), VARCHAR),
    **dict.fromkeys(("percent_null", "percent_unique"), DOUBLE),
    **dict.fromkeys(("min_string_length", "max_string_length"), BIGINT),
    **dict.fromkeys(("average_string_length", "min_value", "max_value", "average_value"), DOUBLE),
    **dict.fromkeys(("standard_deviation", "quartile_lower", "quartile_median", "quartile_upper"), DOUBLE),
    "top_n": array_of(row_of({"value": VARCHAR, "count": BIGINT, "percent": DOUBLE})),
}


def export(engine: Engine | None, profile: Profile, table: TableName) -> Export:
    """`engine` is the stage's, if there is one."""
    if engine is None:
        return Export("SKIPPED", f"{table} was not written, as there is no stage to hold it: pass --stage.")
    try:
        _prepare(engine, table)
        for statement in _inserts(engine, profile, table):
            engine.query(statement)
    except SqlgenError as error:
        return Export("FAILED", f"the export to {table} failed: {error}")
    return Export("SUCCEEDED", f"Added the profile to {table}.")


def _prepare(engine: Engine, table: TableName) -> None:
    if (schema := engine.describe(table)) is not None:
        if lacking := [name for name in SCHEMA if name not in schema]:
            raise DataError(f"it exists, and has no column {lacking[0]}", hint="Name another resultsTable.")
        return
    columns = (f"{render(literal(None, type_), engine.dialect)} AS {name}" for name, type_ in SCHEMA.items())
    empty = f"SELECT {', '.join(columns)} WHERE FALSE"
    if isinstance(engine, RemoteEngine):
        engine.ensure_database(table.database)
        engine.create_table(table, empty)
    else:
        engine.query(
            f"CREATE SCHEMA IF NOT EXISTS {quote_name(table.database)}; CREATE TABLE {table.sql} AS {empty}"
        )


def _inserts(engine: Engine, profile: Profile, table: TableName) -> Iterator[str]:
    """One, unless the table is so wide that it would pass Athena's limit."""
    start = f"INSERT INTO {table.sql} ({', '.join(SCHEMA)}) VALUES "
    rows: list[str] = []
    size = 0
    for column in profile.columns:
        values = zip(_row(profile, field_result(column, profile.rows)), SCHEMA.values(), strict=True)
        row = f"({', '.join(render(literal(*value), engine.dialect) for value in values)})"
        size += len(row.encode()) + 2
        if engine.dialect == "athena" and len(start) + size > MAX_STATEMENT_BYTES:
            yield start + ", ".join(rows)
            rows, size = [], len(row.encode()) + 2
        rows.append(row)
    yield start + ", ".join(rows)


def _row(profile: Profile, field: dict[str, Any]) -> list[Any]:
    info = field["profile"]
    lengths = info.get("stringProfile", {})
    numbers = info.get("integerProfile") or info.get("doubleProfile") or {}
    figures = [
        lengths.get("averageLength"),
        *(numbers.get(key) for key in ("min", "max", "average", "standardDeviation")),
        *numbers.get("quartiles", [None] * 3),
    ]
    top = [
        {"value": one["value"][:_LONGEST_VALUE], "count": int(one["count"]), "percent": 100 * one["ratio"]}
        for one in info.get("topNValues", ())
    ]
    return [
        profile.name,
        profile.run_id,
        *(moment.replace(tzinfo=None) for moment in (profile.started, profile.finished)),
        profile.rows,
        *(field[key] for key in ("name", "type", "mode")),
        *(100 * info[key] if key in info else None for key in ("nullRatio", "distinctRatio")),
        *(int(lengths[key]) if key in lengths else None for key in ("minLength", "maxLength")),
        *(None if figure is None else float(figure) for figure in figures),
        top or None,
    ]
