"""Small projects on disk, and the same views on DuckDB and on Trino."""

from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from sqlgen.engines.duckdb import DuckDB
from sqlgen.project.build import run
from sqlgen.project.generate import generate
from sqlgen.sql.quoting import TableName
from sqlgen.sql.relation import Relation

STAGES = """
stages:
  dev:
    engine: duckdb
    database: build/dev.duckdb
    source: raw/{db}/{view}.*
  prod:
    engine: athena
    source: "{db}.t_{view}_v1"
"""


def write_project(folder, files):
    """`files` maps a path to text or bytes, or to {column: values} for a Parquet file."""
    usual = {} if (Path(folder) / "sqlgen.yaml").exists() else {"sqlgen.yaml": STAGES}
    for name, content in (usual | files).items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(dedent(content).lstrip("\n"))
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            pq.write_table(pa.table(content), path)


def built(folder, query):
    with DuckDB(Path(folder) / "build/dev.duckdb", read_only=True) as engine:
        return engine.query(query)


@contextmanager
def trino_schema(trino):
    name = f"test_{uuid4().hex[:12]}"
    trino.query(f"CREATE SCHEMA {name}")
    try:
        yield name
    finally:
        trino.query(f"DROP SCHEMA {name} CASCADE")


def upload(trino, table, local, from_sql):
    """Copy a few rows from DuckDB into a Hive table."""
    result = local.query(f"FROM {from_sql}")
    trino.query(
        f"CREATE TABLE {table.sql} AS {Relation.values(dict(result.columns), result.rows).sql('athena')}"
    )


def view_result(engine, folder, spec, source, more_files=None):
    """The view of one spec over {column: values}: built by `run`, or on Trino from the file that `generate` wrote.

    The rows come in the source's order.
    """
    source = {**source, "row": list(range(len(next(iter(source.values())))))}
    spec = dedent(spec) + "\nrow: {type: int}\n"

    def project(db):
        write_project(
            folder, {f"config/{db}/v.yaml": spec, f"raw/{db}/v.parquet": source, **(more_files or {})}
        )

    query = 'SELECT * FROM {}.v ORDER BY "row"'
    if engine.dialect == "duckdb":
        project("db")
        run(folder=folder)
        result = built(folder, query.format("db"))
    else:
        with trino_schema(engine) as db, DuckDB() as local:
            project(db)
            run(folder=folder)  # records the source's types
            upload(engine, TableName(db, "t_v_v1"), local, f"'{folder}/raw/{db}/v.parquet'")
            [path] = generate("prod", folder=folder)
            engine.query(path.read_text())
            engine.query(
                f"CREATE TABLE {db}.stored AS SELECT * FROM {db}.v WITH NO DATA"
            )  # Hive's type rules
            result = engine.query(query.format(db))
    columns = zip(result.columns[:-1], zip(*result.rows, strict=True), strict=False)
    return {name.lower(): (str(type_), list(values)) for (name, type_), values in columns}
