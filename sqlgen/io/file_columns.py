"""Which of a source's columns each of its files holds."""

from collections.abc import Iterator, Sequence

from ..engines.duckdb import DuckDB
from .json_records import objects_in
from .scan import Scan


def columns_by_file(engine: DuckDB, scans: Sequence[Scan]) -> Iterator[tuple[str, list[str]]]:
    """A JSON key that only some records of a file have is optional, so no file of that scan lacks it."""
    for scan in scans:
        if scan.function == "read_csv" or len(scan.files) == 1:
            yield from ((file.name, list(scan.columns)) for file in scan.files)
            continue
        held: dict[str, set[str]] = {}
        optional = set()
        for path, name, is_in_every_row in engine.query(_names_query(scan)).rows:
            held.setdefault(path, set()).add(name)
            if not is_in_every_row:
                optional.add(name)
        for file in scan.files:
            if own := held.get(str(file.path)):
                own |= optional
                yield file.name, [column for column in scan.columns if column.lower() in own]


def _names_query(scan: Scan) -> str:
    if scan.function != "read_json":
        return f"SELECT file_name, lower(name), TRUE FROM parquet_schema({scan.paths})"
    shapes = (
        f"SELECT filename, json_keys(json) AS keys, count(*) AS n FROM {objects_in(scan.files)} GROUP BY ALL"
    )
    names = f"SELECT filename, unnest(keys) AS name, n, sum(n) OVER (PARTITION BY filename) AS total FROM ({shapes})"
    return f"SELECT filename, lower(name), sum(n) >= max(total) FROM ({names}) GROUP BY ALL"
