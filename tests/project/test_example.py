"""The checkout's own project."""

import re
import shutil
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from project_support import built, trino_schema, upload

import sqlgen
from sqlgen.engines.duckdb import DuckDB
from sqlgen.io.reader import read
from sqlgen.sql.quoting import TableName

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    for name in ("config", "fixtures/raw"):
        shutil.copytree(CHECKOUT / name, folder / name)
    shutil.copy(CHECKOUT / "sqlgen.yaml", folder)
    sqlgen.run(folder=folder)
    return folder


def test_the_example_gives_the_rows_worked_out_from_its_files(example):
    assert built(example, "FROM shop.customers WHERE customer_id IN (2, 5)").rows == [
        (2, "Muster Café GmbH", "rechnung@cafe.example", "5550102211", "DE", date(2023, 2, 3), False),
        (5, "Test Kitchen Supplies", None, "5550103344", "unknown", None, False),
    ]
    assert built(example, "FROM shop.orders WHERE order_id IN (1002, 1005)").rows == [
        (1002, 2, datetime(2024, 3, 1, 16, 40, 12), 1200, Decimal("1234.50"), "shipped"),
        (1005, 1, datetime(2024, 3, 8, 13), 1, Decimal("-49.90"), "refunded"),
    ]
    revenue = [("DE", 3, 1459.2), ("GB", 4, 459.7), ("FR", 3, 145.25), ("unknown", 1, 120.0)]
    assert built(example, "FROM marts.revenue_by_country").rows == revenue


def test_the_generated_athena_files_give_the_same_rows_and_types_on_trino(example, trino):
    paths = sqlgen.generate("prod", folder=example)
    assert len(paths) == 3
    with trino_schema(trino) as raw, trino_schema(trino) as clean, DuckDB() as duck:
        for path in (example / "fixtures/raw/shop").iterdir():
            # A CSV table on Athena has empty text where the file has nothing.
            text = f"(SELECT coalesce(COLUMNS(*), '') FROM {read(duck, path, infer_types=False).from_sql})"
            upload(trino, TableName(raw, path.stem), duck, text)
        for path in paths:
            statement = path.read_text().replace('"shop_raw".', f"{raw}.")  # the server is shared
            trino.query(re.sub(r'"(shop|marts)"\.', f"{clean}.", statement))
            query = f"SELECT * FROM {{}}.{path.stem} ORDER BY 1"
            assert trino.query(query.format(clean)) == built(example, query.format(path.parent.name))
