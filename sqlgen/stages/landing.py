"""Where the result of work in a stage goes: a new table there, a folder on S3, or this machine."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..engines.base import Engine, Result
from ..engines.duckdb import DuckDB
from ..engines.remote import RemoteEngine
from ..engines.values import respelled
from ..errors import DataError, SpecError
from ..io.atomic import Location
from ..io.formats import FORMATS, split_ending
from ..io.writer import check_destination, write
from ..names import as_names
from ..sql.athena_rules import check_table_name, storable
from ..sql.quoting import TableName, quote_name
from ..sql.relation import Relation
from ..sql.types import Schema
from .limits import MOST_FETCHED_ROWS


def names_table(out: Location | None) -> bool:
    """`shop.orders` is a table, and `orders.csv` a file."""
    return isinstance(out, str) and bool(re.fullmatch(r"\w+\.\w+", out)) and not _names_file(out)


def stays_in_stage(engine: Engine, out: Location | None) -> bool:
    """Whether the engine writes it by itself, with no row passing through this machine."""
    is_folder = "://" in str(out) and (str(out).endswith("/") or not _names_file(str(out)))
    return names_table(out) or (is_folder and isinstance(engine, RemoteEngine))


def check_landing(engine: Engine, out: Location | None, partition_by: Sequence[str] = ()) -> None:
    """Refuse a wrong destination before the work starts."""
    if names_table(out):
        table = TableName.parse(str(out))
        check_table_name(table)
        if engine.describe(table) is not None:
            raise SpecError(
                f"{table} exists, and is never replaced", hint="Name a new table, or drop it first."
            )
    elif out not in (None, "-") and not stays_in_stage(engine, out):
        check_destination(str(out), partition_by=partition_by)


def land(
    engine: Engine,
    rows: Relation,
    out: Location,
    *,
    partition_by: Sequence[str] = (),
    aws_profile: str | None = None,
) -> int:
    """Write rows to `<db>.<table>`, to `s3://bucket/folder/` or to a file. Gives their number."""
    check_landing(engine, out, partition_by)
    if not stays_in_stage(engine, out):
        with fetched(engine, rows) as (duck, select):
            return write(duck, select, out, partition_by=partition_by, aws_profile=aws_profile)
    if not isinstance(engine, RemoteEngine):
        table, select = TableName.parse(str(out)), rows.sql_for(engine)
        engine.query(f"CREATE SCHEMA IF NOT EXISTS {quote_name(table.database)}")
        return int(engine.query(f"CREATE TABLE {table.sql} AS {select}").rows[0][0])
    keys = {rows.name_of(name): rows[name] for name in as_names(partition_by)}
    select = storable(rows.drop(keys).with_columns(keys)).sql("athena", ordered=False)
    partitions = [name.lower() for name in keys]
    if not names_table(out):
        return engine.unload(select, str(out), partition_by=partitions)
    table = TableName.parse(str(out))
    engine.ensure_database(table.database)
    return engine.create_table(table, select, partition_by=partitions)


@contextmanager
def fetched(engine: Engine, rows: Relation) -> Iterator[tuple[DuckDB, str]]:
    """A local engine, and a query for the rows in it."""
    if isinstance(engine, DuckDB):
        yield engine, rows.sql_for(engine)
        return
    result = fetch(engine, rows)
    with DuckDB() as duck:
        yield duck, f"FROM {load_result(duck, result)}"


def fetch(engine: Engine, rows: Relation) -> Result:
    """Under the relation's own names, which a remote engine would put in lower case."""
    result = engine.query(rows.limit(MOST_FETCHED_ROWS + 1).sql(engine.dialect))
    if len(result.rows) > MOST_FETCHED_ROWS:
        raise DataError(
            f"the result has more than {MOST_FETCHED_ROWS:,} rows, too many to bring to this machine",
            hint="Keep it in the stage, with -o <db>.<table> or -o s3://bucket/folder/.",
        )
    return as_spelled_in(rows.schema, result)


def as_spelled_in(schema: Schema, result: Result) -> Result:
    rows = result.rows
    if any(type_.children for type_ in schema.values()):
        rows = [tuple(map(respelled, row, schema.values(), strict=True)) for row in rows]
    return Result(list(schema.items()), rows)


def load_result(duck: DuckDB, result: Result) -> str:
    """Gives the name of a temporary table that holds the rows, with their types."""
    import pyarrow

    blank = ", ".join(
        f"CAST(NULL AS {type_.sql('duckdb')}) AS {quote_name(n)}" for n, type_ in result.columns
    )
    schema = duck.arrow(f"SELECT {blank} LIMIT 0").schema
    try:
        arrays = [
            pyarrow.array([row[n] for row in result.rows], field.type) for n, field in enumerate(schema)
        ]
    except pyarrow.ArrowException as error:
        raise DataError(f"a value cannot be brought to this machine: {error}") from None
    name = duck.fresh_name("fetched")
    duck.connection.register(f"{name}_arrow", pyarrow.table(arrays, schema=schema))
    duck.query(f"CREATE TEMPORARY TABLE {name} AS FROM {name}_arrow")
    duck.connection.unregister(f"{name}_arrow")
    return name


def _names_file(out: str) -> bool:
    ending, compression = split_ending(out)
    return ending in FORMATS or compression is not None
