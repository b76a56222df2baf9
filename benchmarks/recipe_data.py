"""The table that the recipe benchmarks read, and recipe files."""

import json
from pathlib import Path
from typing import Any

import duckdb


def orders(folder: Path, rows: int) -> Path:
    """Twenty columns of sample orders, as Parquet."""
    path = folder / f"recipe-orders-{rows}.parquet"
    if not path.exists():
        duckdb.sql(f"""
            COPY (
                SELECT i AS id, (hash(i) % 1000000)::BIGINT AS customer,
                    'sample customer ' || hash(i, 1) % 50000 AS name,
                    ['Köln', 'Paris', 'São Paulo', 'Oslo'][(hash(i, 2) % 4)::INT + 1] AS city,
                    CASE WHEN i % 11 > 0 THEN hash(i, 3) % 1000000 / 100 END AS amount,
                    (hash(i, 4) % 20)::INT AS quantity,
                    DATE '2020-01-01' + (hash(i, 5) % 1500)::INT AS ordered,
                    TIMESTAMP '2020-01-01' + to_seconds(hash(i, 6) % 100000000) AS updated,
                    hash(i, 7) % 2 = 0 AS paid,
                    CASE WHEN i % 3 > 0 THEN 'gate ' || hash(i, 8) % 999 || ', ring twice' END AS note,
                    ['open', 'on hold', 'shipped', 'returned'][(hash(i, 9) % 4)::INT + 1] AS status,
                    CASE WHEN i % 50 > 0 THEN (hash(i, 10) % 90000)::VARCHAR ELSE 'n/a' END AS code,
                    'user' || hash(i, 11) % 200000 || '@sample.test' AS email,
                    hash(i, 12) % 5000 / 100 AS weight, hash(i, 13) % 30 / 100 AS discount,
                    (hash(i, 14) % 300)::INT AS store, (hash(i, 15) % 5)::INT + 1 AS rating,
                    ['web', 'phone', 'shop'][(hash(i, 16) % 3)::INT + 1] AS channel,
                    'SKU-' || hash(i, 17) % 20000 AS product, (hash(i, 18) % 7)::INT AS batch
                FROM range({rows}) AS t(i)
            ) TO '{path}'
        """)
    return path


def step(operation: str, *conditions: tuple[str, str, str], **parameters: Any) -> dict[str, Any]:
    tests = [dict(zip(("Condition", "TargetColumn", "Value"), test, strict=True)) for test in conditions]
    return {"Action": {"Operation": operation, "Parameters": parameters}, "ConditionExpressions": tests}


def saved(path: Path, steps: list[dict[str, Any]]) -> Path:
    path.write_text(json.dumps(steps))
    return path
