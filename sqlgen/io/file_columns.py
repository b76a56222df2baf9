"""Which of a source's columns each of its files holds."""

from collections.abc import Iterator, Sequence

from ..engines.duckdb import DuckDB
from .json_records import objects_in
from .scan import Scan


def columns_by_file(engine: DuckDB, scans: Sequence[Scan]) -> Iterator[tuple[str, list[str]]]:
    for scan in scans:
        if scan.function == "read_csv" or len(scan.files) == 1:
            yield from ((file.name, list(scan.columns)) for file in scan.files)
            continue
        if scan.function == "read_json":
            names = f"SELECT filename AS path, unnest(json_keys(json)) AS name FROM {objects_in(scan.files)}"
        else:
            names = f"SELECT file_name AS path, name FROM parquet_schema({scan.paths})"
        held = dict(
            engine.query(f"SELECT path, list(DISTINCT lower(name)) FROM ({names}) GROUP BY path").rows
        )
        for file in scan.files:
            if own := set(held.get(str(file.path), ())):
                yield file.name, [column for column in scan.columns if column.lower() in own]
