"""The one writer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from duckdb.sqltypes import DuckDBPyType

from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError
from ..names import as_names, find_column
from ..sql.quoting import quote_name, quote_text
from ..sql.types import REAL, VARBINARY
from .atomic import Location, refuse_overwriting, staged_file, staged_folder
from .column_types import converted, portable_type
from .formats import split_ending

_COPY_OPTIONS = {
    ".csv": "FORMAT csv",
    ".txt": "FORMAT csv",
    ".tsv": "FORMAT csv, DELIMITER '\t'",
    ".parquet": "FORMAT parquet",
    ".jsonl": "FORMAT json",
    ".ndjson": "FORMAT json",
    ".json": "FORMAT json, ARRAY true",
}


def check_destination(
    destination: Location, *, partition_by: Sequence[str] = (), inputs: Iterable[Location] = ()
) -> tuple[str, str | None]:
    """Refuse a wrong destination before the work starts. Gives its ending and compression."""
    refuse_overwriting(destination, inputs)
    ending, compression = split_ending(str(destination))
    if partition_by and not ending:
        ending = ".parquet"
    if ending not in (*_COPY_OPTIONS, ".xlsx"):
        raise SpecError(
            "the output's ending names no format that can be written",
            where=str(destination),
            hint="End it in .csv, .tsv, .parquet, .jsonl, .json or .xlsx.",
        )
    if compression == "bz2" or (compression and ending in (".parquet", ".xlsx")):
        raise SpecError(
            f"{ending} cannot be written with {compression}",
            where=str(destination),
            hint="Text formats take .gz or .zst; Parquet and xlsx are compressed already.",
        )
    if partition_by and ending == ".xlsx":
        raise SpecError(
            "a workbook cannot be partitioned", where=str(destination), hint="Write Parquet or CSV."
        )
    return ending, compression


def write(
    engine: DuckDB,
    select_sql: str,
    destination: Location,
    *,
    partition_by: Sequence[str] = (),
    inputs: Iterable[Location] = (),
    aws_profile: str | None = None,
) -> int:
    """Write a query's rows, in order, in the format that the ending names. Gives their number."""
    ending, compression = check_destination(destination, partition_by=partition_by)
    columns = engine.column_types(f"({select_sql}\n)")
    keys = list(dict.fromkeys(find_column(name, columns) for name in as_names(partition_by)))
    if len(keys) == len(columns):
        raise SpecError("every column is a partition, which leaves none for the files", hint="Name fewer.")
    select = _as_stored(f"({select_sql}\n)", columns, ending, keys)
    stage = staged_folder if keys else staged_file
    with engine.progress("Writing"), stage(destination, inputs=inputs, aws_profile=aws_profile) as path:
        if ending == ".xlsx":
            from .xlsx import write_xlsx

            return write_xlsx(engine, select, path)
        options = [_copy_options(ending, compression)]
        if keys:
            suffix = ending[1:] + {None: "", "gzip": ".gz", "zstd": ".zst"}[compression]
            options += [f"PARTITION_BY ({', '.join(map(quote_name, keys))})", f"FILE_EXTENSION '{suffix}'"]
        with _one_thread(engine) if keys else nullcontext():
            return _copy(engine, select, path, ", ".join(options), destination)


def write_and_ask(
    engine: DuckDB, select_sql: str, names: Iterable[str], path: Path, question: Callable[[str], str]
) -> tuple[Any, ...]:
    """Write these columns of a query, and in the same pass run the one-row `question` on all of its columns."""
    ending, compression = check_destination(path)
    rows, types = engine.fresh_name("rows"), engine.column_types(f"({select_sql}\n)")
    select = _as_stored(rows, {name: types[name] for name in names}, ending)
    copy = f"COPY ({select}) TO {quote_text(str(path))} ({_copy_options(ending, compression)})"
    with engine.progress("Writing"):
        statement = f"WITH {rows} AS ({select_sql}\n), written AS ({copy}) FROM ({question(rows)})"
        return engine.query(statement).rows[0]


def _as_stored(
    source: str, columns: Mapping[str, DuckDBPyType], ending: str, keys: Sequence[str] = ()
) -> str:
    items = ", ".join(
        f"{_cell(name, type_, ending)} AS {quote_name(name)}" for name, type_ in columns.items()
    )
    select = f"SELECT {items} FROM {source}"
    if len(columns) - len(keys) == 1 and "csv" in _COPY_OPTIONS.get(ending, ""):
        # A lone NULL would be an empty line, which readers skip.
        only = quote_name(next(name for name in columns if name not in keys))
        return f"SELECT * REPLACE (coalesce(CAST({only} AS VARCHAR), '') AS {only}) FROM ({select})"
    return select


def _copy_options(ending: str, compression: str | None) -> str:
    return _COPY_OPTIONS[ending] + (f", COMPRESSION {compression}" if compression else "")


@contextmanager
def _one_thread(engine: DuckDB) -> Iterator[None]:
    """With several, DuckDB writes a partition's rows in any order."""
    (threads,) = engine.query("SELECT current_setting('threads')").rows[0]
    engine.query("SET threads = 1")
    try:
        yield
    finally:
        engine.query(f"SET threads = {threads}")


def _copy(engine: DuckDB, select: str, path: Path, options: str, destination: Location) -> int:
    try:
        return int(engine.query(f"COPY ({select}) TO {quote_text(str(path))} ({options})").rows[0][0])
    except DataError as error:
        if str(path) not in str(error):
            raise
        reason = str(error).rpartition(": ")[2].partition('"')[0]  # the system's words, at times inside JSON
        raise DataError(f"cannot write: {reason}", where=str(destination)) from None


def _cell(name: str, source: DuckDBPyType, ending: str) -> str:
    """The column in a type that the format holds without loss."""
    if source.id == "timestamp_ns":
        return quote_name(name) if ending == ".parquet" else f"CAST({quote_name(name)} AS VARCHAR)"
    type_ = portable_type(source)
    value = converted(quote_name(name), source, type_)
    if ending == ".parquet":
        return value
    if type_ == VARBINARY:
        return f"to_base64({value})"
    if type_ == REAL:  # as a double, 0.1 would print as 0.10000000149
        value = f"CAST(CAST({value} AS VARCHAR) AS DOUBLE)"
    if "json" in ending:  # which has no number for NaN
        guarded = (
            f"CASE WHEN isfinite({value}) THEN to_json({value}) ELSE to_json(CAST({value} AS VARCHAR)) END"
        )
        return guarded if type_.is_float else value
    return f"CAST(to_json({value}) AS VARCHAR)" if type_.children else value
