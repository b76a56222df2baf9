"""The commands of a remote stage, on the Trino that SQLGEN_TEST_TRINO names, beside one scan of the source."""

import os
import shutil
import time
from uuid import uuid4

import trino

from .bench_commands import time_twins
from .bench_views import write
from .harness import Bench

SIZES = [(10, 1_000), (10, 1_000_000), (500, 1_000)]
CELLS = {
    "int": "CAST((i * 7919 + {n}) % 90000 AS varchar)",
    "double": "format('%.2f', (i * 104729 + {n}) % 1000000 / 1e2)",
    "date": "CAST(date_add('day', (i + {n}) % 1500, DATE '2020-01-01') AS varchar)",
    "string": "'word ' || CAST((i + {n}) % 3000 AS varchar)",
}
JOBS = {
    "record": ("--stage prod", "record('prod')"),
    "plan": ("--stage prod", "plan('prod')"),
    "verify": ("--stage prod", "verify('prod')"),
    "deploy": ("--stage prod --full", "deploy('prod', full=True)"),
}


def run(bench: Bench) -> None:
    if not (url := os.environ.get("SQLGEN_TEST_TRINO")):
        print("\nRemote commands are not timed: SQLGEN_TEST_TRINO is not set")
        return
    cursor = trino.dbapi.connect(url, user="sqlgen", catalog="awsdatacatalog").cursor()
    for columns, rows in SIZES:
        thousands, db = max(1, bench.rows(rows) // 1000), f"bench_{uuid4().hex[:12]}"
        kinds = {f"c{n}": list(CELLS)[n % len(CELLS)] for n in range(columns)}
        folder = bench.folder / "remote"
        shutil.rmtree(folder, ignore_errors=True)
        stage = f"{{engine: trino, url: '{url}', catalog: awsdatacatalog, source: {db}.raw}}"
        write(folder / "sqlgen.yaml", f"stages:\n  prod: {stage}\n")
        write(
            folder / f"config/{db}/clean.yaml",
            "".join(f"{c}: {{type: {kind}}}\n" for c, kind in kinds.items()),
        )
        cells = ", ".join(f"{CELLS[kind].format(n=n)} AS {c}" for n, (c, kind) in enumerate(kinds.items()))
        numbers = f"SELECT a * 1000 + b AS i FROM UNNEST(sequence(1, {thousands})) t(a), UNNEST(sequence(1, 1000)) u(b)"
        cursor.execute(f"CREATE SCHEMA {db}").fetchall()
        try:
            cursor.execute(f"CREATE TABLE {db}.raw AS SELECT {cells} FROM ({numbers})").fetchall()
            started = time.perf_counter()
            cursor.execute(f"SELECT {', '.join(f'max({c})' for c in kinds)} FROM {db}.raw").fetchall()
            scan = time.perf_counter() - started
            print(f"\n{thousands * 1000:,} rows of {columns} columns on Trino: a scan takes {scan:.2f} s")
            for name, (arguments, call) in JOBS.items():
                time_twins(bench, folder, name, arguments, call, baseline=scan)
        finally:
            cursor.execute(f"DROP SCHEMA {db} CASCADE").fetchall()
