"""Parquet and ORC."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from duckdb.sqltypes import DuckDBPyType

from ..engines.duckdb import DuckDB
from ..errors import DataError
from ..sql.quoting import quote_name, quote_text
from .scan import Scan
from .sources import SourceFile, reading

_DAMAGED = "Copy or export the file again."


def scan_parquet(engine: DuckDB, files: Sequence[SourceFile]) -> Scan:
    for file in files:
        with reading(file.name), file.path.open("rb") as stream:
            stream.seek(-4, 2)
            if stream.read() != b"PAR1":
                raise DataError("the Parquet file is cut off: its footer is missing", hint=_DAMAGED)
    # A file's minimum and maximum leave out NaN, so DuckDB must not conclude from them that there is none.
    scan = Scan(
        "read_parquet", tuple(files), ", can_have_nan = true" + ", union_by_name = true" * (len(files) > 1)
    )
    try:
        columns = engine.column_types(scan.call)
    except DataError as error:
        name = next((file.name for file in files if str(file.path) in str(error)), files[0].name)
        raise DataError(f"the Parquet file cannot be read: {error}", where=name, hint=_DAMAGED) from None
    floats = {name.lower(): type_ for name, type_ in columns.items() if type_.id in ("double", "float")}
    if floats and len(files) > 1:
        _refuse_rounding(engine, scan, floats)
    return replace(scan, columns=tuple(columns), types=columns)


def _refuse_rounding(engine: DuckDB, scan: Scan, floats: Mapping[str, DuckDBPyType]) -> None:
    """A column that is exact in one file and floating in another unites as floating, which must hold it."""
    exact = engine.query(
        f"SELECT DISTINCT file_name, lower(name) FROM parquet_schema({scan.paths})"
        f" WHERE type NOT IN ('DOUBLE', 'FLOAT') AND lower(name) IN ({', '.join(map(quote_text, floats))})"
    )
    by_path = {str(file.path): file for file in scan.files}
    for path, name in exact.rows:
        call, column = Scan("read_parquet", (by_path[path],)).call, quote_name(name)
        own = {key.lower(): type_ for key, type_ in engine.column_types(call).items()}
        if name not in own:  # a nested field of the same name
            continue
        there_and_back = f"TRY_CAST(CAST(CAST({column} AS {floats[name]}) AS VARCHAR) AS {own[name]})"
        changed = (
            f"SELECT file_row_number + 1 FROM {call} WHERE {there_and_back} IS DISTINCT FROM {column} LIMIT 1"
        )
        for (row,) in engine.query(changed).rows:
            raise DataError(
                f"{name!r} is floating-point in other files, which would change this file's value in row {row}",
                where=by_path[path].name,
                hint="Give the column one type in all the files.",
            )


def orc_as_parquet(engine: DuckDB, file: SourceFile) -> SourceFile:
    """DuckDB has no ORC reader. The copy is made stripe by stripe, in bounded memory."""
    import pyarrow
    from pyarrow import orc, parquet

    copy = engine.scratch_file()
    with reading(file.name):
        try:
            source = orc.ORCFile(file.path)
            with parquet.ParquetWriter(copy, source.schema) as writer:
                for stripe in range(source.nstripes):
                    writer.write_batch(source.read_stripe(stripe))
        except (pyarrow.ArrowException, OSError) as error:
            raise DataError(f"the ORC file cannot be read: {error}", hint=_DAMAGED) from None
    return file.copied_to(copy)
