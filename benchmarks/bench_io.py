"""Files to Parquet against DuckDB with full-file type detection, and a large file in little memory."""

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
CALAMINE = """
import python_calamine, sys
python_calamine.load_workbook(sys.argv[1]).get_sheet_by_index(0, load_merged_cells=False).to_python()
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
    _other_inputs(bench)


def _other_inputs(bench: Bench) -> None:
    """JSON Lines, a folder of small files, and a workbook, which DuckDB cannot read without a download."""
    source, folder = _orders(bench.folder, bench.rows(200_000)), bench.folder / "io-parts"
    lines, workbook, out = (bench.folder / f"io-orders.{ending}" for ending in ("jsonl", "xlsx", "parquet"))
    for copy in (lines, workbook):
        bench.time((*SQLGEN, "convert", source, "-o", copy))
    header, *rows = source.read_bytes().splitlines(keepends=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for start in range(0, len(rows), 200):
        (folder / f"part-{start}.csv").write_bytes(header + b"".join(rows[start : start + 200]))

    expected = _fingerprint(source)
    for title, given, peer, script in (
        ("JSON Lines", lines, "DuckDB, sample_size = -1", DUCKDB.replace("read_csv", "read_json")),
        ("CSV files of 200 rows", folder / "*.csv", "DuckDB, sample_size = -1", DUCKDB),
        ("a workbook", workbook, "calamine, reading only", CALAMINE),
    ):
        bench.compare(
            f"{len(rows):,} rows to Parquet, from {title}",
            {
                peer: (sys.executable, "-c", script, given, out),
                "sqlgen convert": (*SQLGEN, "convert", given, "-o", out),
            },
        )
        if _fingerprint(out) != expected:
            raise RuntimeError(f"the rows of {title} are not those of the CSV file")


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
