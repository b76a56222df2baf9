"""Each command and its Python twin, beside a plain copy: small and large, narrow and wide, CSV and Parquet."""

import json
import shlex
import shutil
import sys
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import NamedTuple

import duckdb

from . import matching_data
from .harness import SQLGEN, Bench

# Columns and rows. A wide table has as many cells as the narrow one of its rank; --scale 5 gives it 1M rows.
SIZES = [(10, 1_000), (10, 1_000_000), (10, 10_000_000), (500, 1_000), (500, 20_000), (500, 200_000)]
PEOPLE = [1_000, 10_000, 100_000]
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
RULES = [{"Name": "positive", "CheckExpression": ":c >= :v", "SubstitutionMap": {":c": "`c0`", ":v": "0"}}]

# Per command: its arguments and its Python twin. {0} is the input. Each may use what those above it made.
Jobs = Mapping[str, tuple[str, str]]
ON_TABLES: Jobs = {
    "convert": ("{0} -o out.parquet", "convert('{0}', 'out.parquet')"),
    "init": ("{0}", "init(['{0}'])"),
    "run": ("--out out", "run(out='out')"),
    "query": ("'FROM clean.input' -o out.parquet", "query('FROM clean.input')"),
    "generate": ("--stage prod", "generate('prod')"),
    "recipe run": ("steps.json {0} -o out.parquet", "recipe.run('steps.json', '{0}', 'out.parquet')"),
    "recipe preview": ("steps.json {0}", "recipe.preview('steps.json', '{0}')"),
    "recipe check": ("steps.json {0}", "recipe.check('steps.json', '{0}')"),
    "recipe sql": (
        "steps.json {0} --dialect athena --table a.b",
        "recipe.sql('steps.json', '{0}', 'athena', table='a.b')",
    ),
    "profile": ("{0} --rules rules.json -o out.json", "profile('{0}', rules='rules.json').write('out.json')"),
}
ON_NO_DATA: Jobs = {
    "recipe actions": ("", "recipe.actions()"),
    "recipe publish": ("steps.json", "recipe.publish('steps.json')"),
    "recipe versions": ("steps.json", "recipe.versions('steps.json')"),
    "recipe diff": ("steps.json", "recipe.diff('steps.json')"),
}
ON_PEOPLE: Jobs = {
    "match train": ("{0} --key id -o model.json", "matching.train('{0}', key='id').save('model.json')"),
    "match run": ("{0} --key id -o matched.parquet", "matching.run('{0}', 'matched.parquet', key='id')"),
    "match labels": (
        "{0} --model model.json -o sets.csv",
        "matching.labeling_sets('{0}', model='model.json')",
    ),
    "match evaluate": (
        "{0} --model model.json --labels labels.csv",
        "matching.evaluate('{0}', model='model.json', labels=['labels.csv'])",
    ),
    "match explain": (
        "{0} r0000001 r0000002 --model model.json",
        "matching.explain('{0}', 'r0000001', 'r0000002', model='model.json')",
    ),
    "match incremental": (
        "matched.parquet batch.parquet --model model.json -o all.parquet",
        "matching.incremental('matched.parquet', 'batch.parquet', model='model.json')",
    ),
    "match sql": (
        "--model model.json --table a.b --dialect athena",
        "matching.sql('model.json', 'a.b', dialect='athena')",
    ),
}


class Measured(NamedTuple):
    command: str
    columns: int
    ending: str
    rows: int
    seconds: float
    copies: float


def run(bench: Bench) -> None:
    def scaled(rows: int) -> int:
        return rows if rows <= 1_000 else bench.rows(rows)

    time_jobs(bench, ON_NO_DATA, write_table(bench.folder, 10, 1_000, "csv"))
    found: list[Measured] = []
    for (columns, rows), ending in product(SIZES, ("csv", "parquet")):
        source = write_table(bench.folder, columns, scaled(rows), ending)
        found += time_jobs(bench, ON_TABLES, source)
        assert shape_of(source.parent / "out/clean/input.parquet") == (columns, scaled(rows))
    worst = sorted(found, key=lambda job: -job.copies)[:5]
    for rows, ending in product(PEOPLE, ("csv", "parquet")):
        found += time_jobs(bench, ON_PEOPLE, write_people(bench.folder, scaled(rows), ending))

    print("\nFarthest from a copy, matching aside")
    for job in worst:
        print(f"  {job.command:<20}{job.rows:>12,} x {job.columns:<4}{job.ending:<8}{job.copies:6.1f}x")
    print("Steepest growth for ten times the rows")
    seconds = {job[:4]: job.seconds for job in found}
    growth = {
        job: job.seconds / seconds[smaller]
        for job in found
        if (smaller := (*job[:3], job.rows // 10)) in seconds
    }
    for job in sorted(growth, key=lambda job: -growth[job])[:5]:
        print(f"  {job.command:<20}{job.rows:>12,} x {job.columns:<4}{job.ending:<8}{growth[job]:6.1f}x")


def time_jobs(bench: Bench, jobs: Jobs, source: Path) -> list[Measured]:
    """In the source's folder."""
    folder, ending, (columns, rows) = source.parent, source.suffix[1:], shape_of(source)
    plain = f"import duckdb; duckdb.sql(\"COPY (FROM '{source.name}') TO 'copy.parquet'\")"
    copy = bench.time([sys.executable, "-c", plain], cwd=folder).seconds
    print(f"\n{rows:,} rows of {columns} columns, {ending}: a plain copy takes {copy:.2f} s")
    found = []
    for name, (arguments, call) in jobs.items():
        filled = (arguments.format(source.name), call.format(source.name))
        seconds = time_twins(bench, folder, name, *filled, baseline=copy)
        found.append(Measured(name, columns, ending, rows, seconds, seconds / copy))
    return found


def time_twins(bench: Bench, folder: Path, name: str, arguments: str, call: str, *, baseline: float) -> float:
    """Print the times of a command and its Python twin, and give the command's."""
    timings = []
    for command in (
        [*SQLGEN, *shlex.split(f"{name} {arguments}")],
        [sys.executable, "-c", f"import sqlgen; sqlgen.{call}"],
    ):
        forget_results_of(name, folder)
        timings.append(bench.time(command, cwd=folder))
    ours, twin = timings
    print(
        f"  {name:<20}{ours.seconds:8.2f} s{ours.seconds / baseline:6.1f}x{ours.peak_mb:7.0f} MB"
        f"   Python{twin.seconds:8.2f} s",
        flush=True,
    )
    return ours.seconds


def forget_results_of(command: str, folder: Path) -> None:
    """Two commands refuse to replace what a user may have edited."""
    if command == "init":
        shutil.rmtree(folder / "config", ignore_errors=True)
        (folder / "sqlgen.yaml").unlink(missing_ok=True)
    if command == "match labels":
        (folder / "sets.csv").unlink(missing_ok=True)


def shape_of(path: Path) -> tuple[int, int]:
    rows = duckdb.sql(f"FROM '{path}'")
    return len(rows.columns), len(rows)


def write_table(home: Path, columns: int, rows: int, ending: str) -> Path:
    path = home / f"commands-{columns}x{rows}-{ending}/input.{ending}"
    path.parent.mkdir(exist_ok=True)
    steps = [{"Action": {"Operation": name, "Parameters": parameters}} for name, parameters in STEPS]
    path.with_name("steps.json").write_text(json.dumps(steps))
    path.with_name("rules.json").write_text(json.dumps(RULES))
    if not path.exists():
        cells = ", ".join(f"{CELLS[n % len(CELLS)].format(n=n)} AS c{n}" for n in range(columns))
        duckdb.sql(f"COPY (SELECT {cells} FROM range({rows}) AS rows(i)) TO '{path}'")
    return path


def write_people(home: Path, rows: int, ending: str) -> Path:
    """With a batch of 1% more, and labels from the truth."""
    path = home / f"commands-people-{rows}-{ending}/input.{ending}"
    path.parent.mkdir(exist_ok=True)
    total = rows + rows // 100
    people = matching_data.table(matching_data.people(matching_data.duplicated(0.2), total, seed=8), total)
    set_number = "CAST(entity AS INTEGER) // 4"
    selects = {
        path.name: f"SELECT * EXCLUDE (entity) FROM people LIMIT {rows}",
        "batch.parquet": f"SELECT * EXCLUDE (entity) FROM people OFFSET {rows}",
        "labels.csv": f"SELECT {set_number} AS labeling_set_id, entity AS label, * EXCLUDE (entity)"
        f" FROM (FROM people LIMIT {rows}) WHERE {set_number} < 50",
    }
    with duckdb.connect() as connection:
        connection.register("people", people)
        for name, select in selects.items():
            connection.execute(f"COPY ({select}) TO '{path.with_name(name)}'")
    return path
