"""CSV to Parquet against DuckDB with full-file type detection, and a large file in little memory."""

import shutil
import sys
from pathlib import Path

import duckdb

from .harness import SQLGEN, Bench

ROWS_PER_GB = 9_400_000
DUCKDB = """
import duckdb, sys
duckdb.sql(f"COPY (FROM read_csv('{sys.argv[1]}', sample_size = -1)) TO '{sys.argv[2]}'")
"""


def run(bench: Bench) -> None:
    source = _orders(bench.folder, bench.rows(ROWS_PER_GB))
    ours, theirs = bench.folder / "io-sqlgen.parquet", bench.folder / "io-duckdb.parquet"
    bench.compare(
        f"CSV to Parquet, {source.stat().st_size / 1e6:,.0f} MB",
        {
            "DuckDB, sample_size = -1": (sys.executable, "-c", DUCKDB, source, theirs),
            "sqlgen convert": (*SQLGEN, "convert", source, "-o", ours),
        },
    )
    expected = _fingerprint(theirs)
    if _fingerprint(ours) != expected:
        raise RuntimeError("sqlgen and DuckDB wrote different rows")

    large = _repeated(source, 5)
    timing = bench.time((*SQLGEN, "convert", large, "-o", ours, "--memory-limit", "1GB"))
    print(
        f"\nCSV to Parquet, {large.stat().st_size / 1e6:,.0f} MB, --memory-limit 1GB\n"
        f"  {timing.seconds:.2f} s, {timing.cpu_seconds:.2f} CPU s, {timing.peak_mb:.0f} MB at the peak"
    )
    if _fingerprint(ours) != tuple(5 * figure for figure in expected):
        raise RuntimeError("the large file's rows did not all arrive")
    for path in (large, ours, theirs):
        path.unlink()


def _orders(folder: Path, rows: int) -> Path:
    path = folder / f"io-orders-{rows}.csv"
    if not path.exists():
        duckdb.sql(f"""
            COPY (
                SELECT i AS id, hash(i) % 1000000 AS customer,
                    'sample customer ' || hash(i, 1) % 50000 AS name,
                    ['Köln', 'Paris', 'São Paulo', 'Oslo'][(hash(i, 2) % 4)::INT + 1] AS city,
                    hash(i, 3) % 1000000 / 100 AS amount, hash(i, 4) % 20 AS quantity,
                    DATE '2020-01-01' + (hash(i, 5) % 1500)::INT AS ordered,
                    TIMESTAMP '2020-01-01' + to_seconds(hash(i, 6) % 100000000) AS updated,
                    hash(i, 7) % 2 = 0 AS paid,
                    CASE WHEN i % 3 > 0 THEN 'gate ' || hash(i, 8) % 999 || ', ring twice' END AS note
                FROM range({rows}) AS t(i)
            ) TO '{path}'
        """)
    return path


def _repeated(source: Path, times: int) -> Path:
    path = source.with_name("io-large.csv")
    with path.open("wb") as out:
        for turn in range(times):
            with source.open("rb") as file:
                if turn:
                    file.readline()
                shutil.copyfileobj(file, out)
    return path


def _fingerprint(path: Path) -> tuple[int, ...]:
    return duckdb.sql(f"SELECT count(*), sum(hash(CAST(t AS VARCHAR))) FROM '{path}' AS t").fetchall()[0]
