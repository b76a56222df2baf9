"""Column specs: 200 views beside dbt, and cleaning 10M rows beside a bare TRY_CAST."""

import shutil
import sys
from pathlib import Path

import duckdb

from .harness import SQLGEN, Bench

# Per type: the text of row i, and what a careful person writes in dbt for such a column.
KINDS = {
    "int": ("CAST(hash(i, {n}) % 100000 AS VARCHAR)", "INTEGER"),
    "bigint": ("CAST(hash(i, {n}) % 1000000000000 AS VARCHAR)", "BIGINT"),
    "double": ("printf('%.2f', hash(i, {n}) % 1000000 / 100)", "DOUBLE"),
    "boolean": ("['true', 'false', 'yes', 'no'][1 + CAST(hash(i, {n}) % 4 AS INTEGER)]", "BOOLEAN"),
    "date": ("CAST(DATE '2015-01-01' + CAST(hash(i, {n}) % 4000 AS INTEGER) AS VARCHAR)", "DATE"),
    "timestamp": (
        "CAST(TIMESTAMP '2015-01-01' + to_seconds(hash(i, {n}) % 300000000) AS VARCHAR)",
        "TIMESTAMP",
    ),
    "string": ("'item ' || hash(i, {n}) % 50000", "VARCHAR"),
}
_AMOUNT = "format('{:,.2f}', hash(i, 1) % 10000000 / 100)"
_MOMENT = "TIMESTAMP '2015-01-01' + to_minutes(CAST(hash(i, 2) % 5000000 AS BIGINT))"
# Cells as exports spell them: the text of row i, its spec, and SQL by hand for just that spelling.
SPELLINGS = {
    "dollars": (
        f"'$' || {_AMOUNT}",
        "{type: double, clean_actions: [keep_only_numbers]}",
        "TRY_CAST(regexp_replace(dollars, '[^0-9.-]', '', 'g') AS DOUBLE)",
    ),
    "european": (
        f"translate({_AMOUNT}, ',.', '.,')",
        "{type: 'decimal(10,2)', decimal: ','}",
        "TRY_CAST(replace(replace(european, '.', ''), ',', '.') AS DECIMAL(10, 2))",
    ),
    "american": (
        f"strftime({_MOMENT}, '%-m/%-d/%Y %-I:%M %p')",
        "{type: timestamp, format: '%m/%d/%Y %I:%M %p'}",
        "try_strptime(american, '%m/%d/%Y %I:%M %p')",
    ),
    "named": (
        f"strftime({_MOMENT}, '%d %b %y')",
        "{type: date, format: '%d %b %y'}",
        "CAST(try_strptime(named, '%d %b %y') AS DATE)",
    ),
    "zoned": (
        f"strftime({_MOMENT}, '%Y-%m-%dT%H:%M:%S+02:00')",
        "{type: timestamp}",
        "make_timestamp(epoch_us(TRY_CAST(zoned AS TIMESTAMPTZ)))",
    ),
}
STAGES = """\
stages:
  dev: {engine: duckdb, database: build/dev.duckdb, source: "raw/{view}.parquet"}
  prod: {engine: athena, source: "raw.{view}"}
"""
DBT_MACRO = """\
{% macro clean(field, type) %}try_cast(nullif(trim("{{ field }}"), '') as {{ type }}) as "{{ field }}"{% endmacro %}
"""


def run(bench: Bench) -> None:
    many_views(bench)
    many_rows(bench)
    other_spellings(bench)


def many_views(bench: Bench) -> None:
    count = bench.rows(200)
    folder = bench.folder / f"views-{count}"
    for view in range(count):
        columns = write_view(folder, f"v{view}", columns=30, rows=1000, first=view)
        calls = ",\n".join(f"{{{{ clean('{name}', '{type_}') }}}}" for name, type_ in columns.items())
        write(folder / f"dbt/models/v{view}.sql", f"select\n{calls}\nfrom '{folder}/raw/v{view}.parquet'\n")
    write(folder / "dbt/macros/clean.sql", DBT_MACRO)
    write(
        folder / "dbt/dbt_project.yml",
        "name: bench\nprofile: bench\nflags: {send_anonymous_usage_stats: false}\n",
    )
    output = f"{{type: duckdb, path: '{folder}/build/dbt.duckdb', threads: 2}}"
    write(folder / "dbt/profiles.yml", f"bench: {{target: dev, outputs: {{dev: {output}}}}}\n")
    # dbt 1.11 pins a mashumaro that fails on Python 3.14, and installing 1.12 downloads a binary from GitHub.
    peer = bench.peer("dbt", "dbt-core==1.11.*", "dbt-duckdb", upgrade="mashumaro")
    dbt = [peer / "dbt", "--no-version-check", "--quiet"]
    project = ["--project-dir", "dbt", "--profiles-dir", "dbt"]

    def from_cold() -> None:
        for made in ("build", "dbt/target"):
            shutil.rmtree(folder / made, ignore_errors=True)
        (folder / "build").mkdir()

    commands = {
        "sqlgen generate": [*SQLGEN, "generate", "--stage", "prod"],
        "dbt compile": [*dbt, "compile", *project],
    }
    bench.compare(f"Compile {count} views of 30 columns", commands, cwd=folder, before_each=from_cold)
    commands = {"sqlgen run": [*SQLGEN, "run"], "dbt run": [*dbt, "run", *project]}
    bench.compare(f"Build {count} views of 30 columns", commands, cwd=folder, before_each=from_cold)
    bench.time([*SQLGEN, "run"], cwd=folder)
    with duckdb.connect() as both:
        both.execute(f"ATTACH '{folder}/build/dev.duckdb'; ATTACH '{folder}/build/dbt.duckdb'")
        assert_same(both, f"dev.db.v{count - 1}", f"dbt.main.v{count - 1}")


def many_rows(bench: Bench) -> None:
    rows = bench.rows(10_000_000)
    folder = bench.folder / f"cleaning-{rows}"
    columns = write_view(folder, "wide", columns=14, rows=rows, first=0)
    casts = ", ".join(f"TRY_CAST(nullif({name}, '') AS {type_}) AS {name}" for name, type_ in columns.items())
    compare_cleaning(bench, folder, f"Clean {rows:,} rows of 14 text columns, Parquet to Parquet", casts)


def other_spellings(bench: Bench) -> None:
    rows = bench.rows(5_000_000)
    folder = bench.folder / f"spellings-{rows}"
    write(folder / "sqlgen.yaml", STAGES)
    write(
        folder / "config/db/wide.yaml",
        "".join(f"{name}: {spec}\n" for name, (_, spec, _) in SPELLINGS.items()),
    )
    cells = ", ".join(f"{text} AS {name}" for name, (text, _, _) in SPELLINGS.items())
    write_source(folder / "raw/wide.parquet", cells, rows)
    casts = ", ".join(f"{by_hand} AS {name}" for name, (_, _, by_hand) in SPELLINGS.items())
    compare_cleaning(bench, folder, f"Clean {rows:,} rows of amounts and dates as exports spell them", casts)


def compare_cleaning(bench: Bench, folder: Path, title: str, casts: str) -> None:
    copy = f"COPY (SELECT {casts} FROM 'raw/wide.parquet') TO 'bare.parquet'"
    commands = {
        "SQL by hand": [sys.executable, "-c", f"import duckdb; duckdb.sql({copy!r})"],
        "sqlgen run --out, with checks": [*SQLGEN, "run", "--out", "out"],
        "sqlgen query -o, the view alone": [*SQLGEN, "query", "FROM db.wide", "-o", "view.parquet"],
    }
    bench.compare(title, commands, cwd=folder)
    assert_same(duckdb.connect(), f"'{folder}/out/db/wide.parquet'", f"'{folder}/bare.parquet'")


def write_view(folder: Path, name: str, *, columns: int, rows: int, first: int) -> dict[str, str]:
    """A spec and its source, in which one cell in a hundred is empty and one in a thousand is junk."""
    kinds = {f"c{first}_{n}": list(KINDS)[(first + n) % len(KINDS)] for n in range(columns)}
    write(folder / "sqlgen.yaml", STAGES)
    write(folder / f"config/db/{name}.yaml", "".join(f"{c}:\n  type: {kind}\n" for c, kind in kinds.items()))
    cells = ", ".join(
        f"CASE WHEN hash(i, '{c}') % 1000 < 10 THEN '' WHEN hash(i, '{c}') % 1000 = 10 THEN 'n/a'"
        f" ELSE {KINDS[kind][0].format(n=n)} END AS {c}"
        for n, (c, kind) in enumerate(kinds.items())
    )
    write_source(folder / f"raw/{name}.parquet", cells, rows)
    return {column: KINDS[kind][1] for column, kind in kinds.items()}


def write_source(path: Path, cells: str, rows: int) -> None:
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        duckdb.sql(f"COPY (SELECT {cells} FROM range({rows}) AS rows(i)) TO '{path}'")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def assert_same(connection: duckdb.DuckDBPyConnection, ours: str, theirs: str) -> None:
    digest = "SELECT count(*), sum(hash(rows)) FROM {} AS rows"
    found, expected = (connection.execute(digest.format(table)).fetchall() for table in (ours, theirs))
    assert found == expected, f"{ours} and {theirs} differ"
