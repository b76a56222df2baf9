"""Each command and its Python twin, beside a plain copy: small and large, narrow and wide, CSV and Parquet."""

import json
import shutil
import sys
from itertools import product
from pathlib import Path

import duckdb

from .harness import SQLGEN, Bench

# Columns and rows. A wide table has as many cells as the narrow one of its rank.
SIZES = [(10, 1_000), (10, 1_000_000), (10, 10_000_000), (500, 1_000), (500, 20_000)]
CELLS = [
    "CAST(hash(i, {n}) % 90000 AS INTEGER)",
    "round(hash(i, {n}) % 1000000 / 100, 2)",
    "'word ' || hash(i, {n}) % 3000",
    "DATE '2020-01-01' + CAST(hash(i, {n}) % 1500 AS INTEGER)",
    "['north', 'south', 'east', NULL][1 + CAST(hash(i, {n}) % 4 AS INTEGER)]",
]
STEPS = [
    ("UPPER_CASE", {"sourceColumn": "c2"}),
    ("FILL_WITH_AVERAGE", {"sourceColumn": "c1"}),
    ("YEAR", {"sourceColumn": "c3", "targetColumn": "year"}),
]
# Per verb: its command line and its Python call.
VERBS = {
    "convert": ("convert {0} -o out.parquet", "convert('{0}', 'out.parquet')"),
    "init": ("init {0}", "init(['{0}'])"),
    "run": ("run --out out", "run(out='out')"),
    "recipe run": (
        "recipe run steps.json {0} -o out.parquet",
        "recipe.run('steps.json', '{0}', 'out.parquet')",
    ),
    "profile": ("profile {0} -o out.json", "profile('{0}').write('out.json')"),
}


def run(bench: Bench) -> None:
    for (columns, rows), ending in product(SIZES, ("csv", "parquet")):
        rows = rows if rows <= 1_000 else bench.rows(rows)
        folder = bench.folder / f"commands-{columns}x{rows}-{ending}"
        source = write_input(folder, columns, rows, ending)
        plain = f"import duckdb; duckdb.sql(\"COPY (FROM '{source}') TO 'copy.parquet'\")"
        copy = bench.time([sys.executable, "-c", plain], cwd=folder).seconds
        print(f"\n{rows:,} rows of {columns} columns, {ending}: a plain copy takes {copy:.2f} s")
        for verb, (line, call) in VERBS.items():
            timings = []
            python = [sys.executable, "-c", f"import sqlgen; sqlgen.{call.format(source)}"]
            for command in ([*SQLGEN, *line.format(source).split()], python):
                if verb == "init":
                    shutil.rmtree(folder / "config", ignore_errors=True)
                    (folder / "sqlgen.yaml").unlink(missing_ok=True)
                timings.append(bench.time(command, cwd=folder))
            ours, twin = timings
            print(
                f"  {verb:<12}{ours.seconds:8.2f} s{ours.seconds / copy:6.1f}x{ours.peak_mb:7.0f} MB"
                f"   Python{twin.seconds:8.2f} s",
                flush=True,
            )
        [(exported,)] = duckdb.sql(f"SELECT count(*) FROM '{folder}/out/clean/input.parquet'").fetchall()
        assert exported == rows


def write_input(folder: Path, columns: int, rows: int, ending: str) -> str:
    folder.mkdir(exist_ok=True)
    steps = [{"Action": {"Operation": name, "Parameters": parameters}} for name, parameters in STEPS]
    (folder / "steps.json").write_text(json.dumps(steps))
    if not (path := folder / f"input.{ending}").exists():
        cells = ", ".join(f"{CELLS[n % len(CELLS)].format(n=n)} AS c{n}" for n in range(columns))
        duckdb.sql(f"COPY (SELECT {cells} FROM range({rows}) AS rows(i)) TO '{path}'")
    return path.name
