"""Every recipe operation against a plain copy of the same rows, slowest first.

Each runs on the rows of its first test case, repeated. So the hard values (nulls, text that does not convert)
are far commoner than in real data, and distinct values are far fewer.
"""

import os
import sys
import time
from base64 import b64encode
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlgen import SqlgenError
from sqlgen.engines.duckdb import DuckDB
from sqlgen.io.dataset import Dataset
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.recipes.model import Recipe
from sqlgen.recipes.operations import find_operation

from .harness import Bench

sys.path.append(str(Path(__file__).parent.parent / "tests"))
support = import_module("recipe_support")


def run(bench: Bench) -> None:
    os.environ["SQLGEN_SECRET"] = b64encode(b"a sample key of thirty-two bytes").decode()  # the cases'
    rows = bench.rows(1_000_000)
    cases: dict[str, Any] = {}
    for case in support.all_cases():
        cases.setdefault(find_operation(case.step.operation).name, case)
    timings, refused = {}, {}
    for name, case in cases.items():
        try:
            timings[name] = _time(bench, case, rows)
        except SqlgenError as error:
            refused[name] = error.problems[0].message
    print(f"\nEach operation on {rows:,} rows, from a table to Parquet")
    for name, (seconds, copy) in sorted(timings.items(), key=lambda item: -item[1][0]):
        print(f"  {name:<40}{seconds:8.2f} CPU s{seconds / copy:8.1f}x the copy")
    for name, reason in refused.items():
        print(f"  {name:<40}not timed: {reason}")


def _time(bench: Bench, case: Any, rows: int) -> tuple[float, float]:
    """CPU seconds with the step, and without."""
    given, out = support.table(case.given, case.schema), bench.folder / "operation.parquet"
    times = -(-rows // len(next(iter(case.given.values()))))
    with DuckDB() as engine:
        repeated = f"(SELECT given.* FROM range({times}), ({given.sql('duckdb')}) AS given LIMIT {rows})"
        table = Dataset(repeated, given.schema).load(engine).relation

        def once(recipe: Recipe) -> float:
            context = Context(
                engine, second_input=lambda name, _: support.table(case.others[name]), **case.context
            )
            started = time.process_time()
            engine.query(f"COPY ({compile_recipe(recipe, table, context).sql_for(engine)}) TO '{out}'")
            return time.process_time() - started

        stepped, copied = (
            min(once(Recipe(steps)) for _ in range(bench.repeats)) for steps in ([case.step], [])
        )
    out.unlink()
    return stepped, copied
