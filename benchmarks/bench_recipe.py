"""Ten mixed steps, Parquet to Parquet, against hand-written DuckDB SQL and pandas; and a small recipe."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from .harness import SQLGEN, Bench, Command
from .recipe_data import orders, saved, step

FIXTURES = Path(__file__).parent.parent / "fixtures/recipes"

COMMON_STEPS = [
    step("REMOVE_VALUES", ("LESS_THAN", "quantity", "2")),
    step("FILL_WITH_AVERAGE", sourceColumn="amount"),
    step("FILL_WITH_CUSTOM", sourceColumn="note", value="none"),
    step("UPPER_CASE", sourceColumn="city"),
    step("REPLACE_TEXT", sourceColumn="status", pattern="on hold", value="waiting"),
    step("CHANGE_DATA_TYPE", sourceColumn="code", columnDataType="int"),
    step("MULTIPLY", sourceColumn1="amount", sourceColumn2="quantity", targetColumn="total"),
    step("YEAR", sourceColumn="ordered", targetColumn="year"),
    step("DELETE", sourceColumns=["batch"]),
]
# The mean is fetched first, so that the rows stream through in order. A window is fastest on its own
# columns, joined back.
SQL = """
import duckdb, sys
source, out, last_columns, window = sys.argv[1:]
rows = f"'{source}' WHERE quantity >= 2"
if window:
    rows = f'''(SELECT *, file_row_number AS n FROM {rows})
        JOIN (SELECT file_row_number AS n, {window} FROM {rows}) AS windows USING (n) ORDER BY n'''
[(mean,)] = duckdb.sql(f"SELECT avg(amount) FROM '{source}' WHERE quantity >= 2").fetchall()
duckdb.sql(f'''COPY (
    SELECT id, customer, name, upper(city) AS city, coalesce(amount, {mean}) AS amount,
        coalesce(amount, {mean}) * quantity AS total, quantity, ordered, year(ordered) AS year, updated, paid,
        coalesce(note, 'none') AS note, replace(status, 'on hold', 'waiting') AS status,
        TRY_CAST(code AS INTEGER) AS code, email, weight, discount, store, rating, channel, {last_columns}
    FROM {rows}
) TO '{out}' ''')
"""
PANDAS = """
import pandas, sys
rows = pandas.read_parquet(sys.argv[1])
rows = rows[rows.quantity >= 2]
rows["amount"] = rows.amount.fillna(rows.amount.mean())
rows["note"] = rows.note.fillna("none")
rows["city"] = rows.city.str.upper()
rows["status"] = rows.status.str.replace("on hold", "waiting", regex=False)
rows["code"] = rows.code.where(rows.code.str.isdigit()).astype("int32[pyarrow]")
rows["total"] = rows.amount * rows.quantity
rows["year"] = rows.ordered.astype("date32[pyarrow]").dt.year
rows = rows.drop(columns="batch")
exec(sys.argv[3])
rows.to_parquet(sys.argv[2], index=False)
"""
# The tenth step: as a recipe has it, as the end of the SQL's columns with its window, and in pandas.
ENDINGS: Mapping[str, tuple[dict[str, Any], str, str, str]] = {
    "RENAME": (
        step("RENAME", sourceColumn="product", targetColumn="sku"),
        "product AS sku",
        "",
        "rows = rows.rename(columns={'product': 'sku'})",
    ),
    "PREV": (
        step("PREV", sourceColumn="product", numRows="1", targetColumn="above"),
        "product, above",
        "lag(product) OVER () AS above",
        "rows['above'] = rows['product'].shift()",
    ),
    "ROW_NUMBER by group": (
        step("ROW_NUMBER", groupByColumns=["store"], targetColumn="place"),
        "product, place",
        "row_number() OVER (PARTITION BY store ORDER BY file_row_number) AS place",
        "rows['place'] = rows.groupby('store').cumcount() + 1",
    ),
}


def run(bench: Bench) -> None:
    rows = bench.rows(10_000_000)
    source, pandas = orders(bench.folder, rows), bench.peer("pandas", "pandas", "pyarrow") / "python"
    outputs = [bench.folder / f"recipe-{name}.parquet" for name in ("duckdb", "sqlgen", "pandas")]
    for name, (last_step, last_columns, window, in_pandas) in ENDINGS.items():
        recipe = saved(bench.folder / "recipe-ten.json", [*COMMON_STEPS, last_step])
        commands: dict[str, Command] = {
            "hand-written DuckDB SQL": (sys.executable, "-c", SQL, source, outputs[0], last_columns, window),
            "sqlgen recipe run": (*SQLGEN, "recipe", "run", recipe, source, "-o", outputs[1]),
            "pandas": (pandas, "-c", PANDAS, source, outputs[2], in_pandas),
        }
        bench.compare(f"Ten steps ending in {name}, {rows:,} rows of 20 columns", commands)
        if len({_fingerprint(path) for path in outputs}) > 1:
            raise RuntimeError("the three results differ")
    for path in outputs:
        path.unlink()

    chess, out = (FIXTURES / "chess.json", FIXTURES / "games.csv"), bench.folder / "recipe-small.csv"
    bench.compare(
        "Seven steps on 12 rows",
        {
            "import duckdb, sqlglot": (sys.executable, "-c", "import duckdb, sqlglot"),
            "sqlgen recipe run": (*SQLGEN, "recipe", "run", *chess, "-o", out),
        },
    )


def _fingerprint(path: Path) -> tuple[Any, ...]:
    """Of every cell and its position. Doubles are rounded, since a mean depends on the order of adding."""
    columns = sorted((name, type_) for name, type_, *_ in duckdb.sql(f"DESCRIBE FROM '{path}'").fetchall())
    cells = ", ".join(
        f"round({name}, 4)" if type_ == "DOUBLE" else f"{name}::VARCHAR" for name, type_ in columns
    )
    return duckdb.sql(f"SELECT count(*), sum(hash(file_row_number, {cells})) FROM '{path}'").fetchall()[0]
