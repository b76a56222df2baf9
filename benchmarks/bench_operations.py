"""Every recipe operation against a plain copy of the columns that it reads, slowest first.

Each also runs on a tenth of the rows, which shows a cost that grows faster than the input.
"""

import json
import os
import re
import statistics
import time
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Any

from sqlgen import recipe
from sqlgen.engines.duckdb import DuckDB
from sqlgen.io.dataset import Dataset
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.sql.relation import Relation

from .harness import Bench
from .operation_steps import STEPS, table_sql


def run(bench: Bench) -> None:
    if missing := set(recipe.actions()) - set(STEPS):
        raise RuntimeError(f"there is no step for {', '.join(sorted(missing))}")
    rows = bench.rows(1_000_000)
    tenth, full = (dict(timings(bench, size, STEPS)) for size in (max(1, rows // 10), rows))
    median = statistics.median(seconds for seconds, _ in full.values())
    print(f"\nEach operation on {rows:,} rows, from a table to Parquet. The median is {median:.2f} CPU s.")
    for name, (seconds, copy) in sorted(full.items(), key=lambda item: -item[1][0]):
        growth = seconds / tenth[name][0]
        print(f"  {name:<36}{seconds:8.2f} CPU s{seconds / copy:8.1f}x the copy{growth:8.1f}x a tenth")


def timings(bench: Bench, size: int, names: Iterable[str]) -> Iterator[tuple[str, tuple[float, float]]]:
    """Per operation, the CPU seconds with its step and without."""
    os.environ["SQLGEN_SECRET"] = b64encode(b"a sample key of thirty-two bytes").decode()
    out = bench.folder / "operation.parquet"
    with DuckDB() as engine:

        def stored(from_sql: str) -> Relation:
            return Dataset(from_sql, engine.schema_of(f"FROM {from_sql}")).load(engine).relation

        def select(steps: list[dict[str, Any]], rows: Relation) -> str:
            context = Context(engine, second_input=lambda _name, _location: rows)
            return compile_recipe(recipe.load(steps), rows, context).sql_for(engine)

        def seconds(steps: list[dict[str, Any]], rows: Relation) -> float:
            started = time.process_time()
            engine.query(f"COPY ({select(steps, rows)}) TO '{out}'")
            return time.process_time() - started

        table = stored(table_sql(size))
        for name in names:
            rows = _columns_for(STEPS[name], table)
            if name.endswith("DECRYPT"):
                rows = stored(f"({select([STEPS[name.replace('DECRYPT', 'ENCRYPT')]], rows)})")
            stepped, copied = (
                min(seconds(steps, rows) for _ in range(bench.repeats)) for steps in ([STEPS[name]], [])
            )
            yield name, (stepped, copied)
    out.unlink()


def _columns_for(step: dict[str, Any], table: Relation) -> Relation:
    """The id, and the columns that the step mentions."""
    words = re.findall(r"\w+", json.dumps(step))
    mentioned = (name for name in table.columns if name in words)
    return table.select({name: table[name] for name in ("id", *mentioned)})
