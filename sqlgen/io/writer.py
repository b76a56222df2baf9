"""The one writer."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError
from ..names import find_column
from ..sql.quoting import quote_name, quote_text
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
    with staged_file(destination, inputs=inputs, aws_profile=aws_profile) as path:
        options = _COPY_OPTIONS[ending] + (f", COMPRESSION {compression}" if compression else "")
        return int(engine.query(f"COPY ({select_sql}) TO {quote_text(str(path))} ({options})").rows[0][0])
