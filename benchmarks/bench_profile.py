"""`sqlgen profile`, with every statistic exact, against DuckDB's SUMMARIZE and fg-data-profiling."""

import json
import math
import sys
from pathlib import Path

import duckdb

from .harness import SQLGEN, Bench, Command

# r(i, k) is a repeatable number from 0 to 1 for each row.
MIXED = """
    i AS order_id,
    CAST(r(i, 1) * 200000 AS BIGINT) AS customer_id,
    CAST(1 + r(i, 2) * r(i, 3) * 12 AS INTEGER) AS quantity,
    CASE WHEN r(i, 4) > 0.05 THEN CAST(18 + r(i, 5) * 70 AS INTEGER) END AS age,
    CAST(r(i, 6) * 5000 AS INTEGER) AS product_id,
    round(exp(2 + 2 * (r(i, 7) + r(i, 8))), 2) AS price,
    CASE WHEN r(i, 9) > 0.2 THEN round(r(i, 10) * 0.4, 2) END AS discount,
    r(i, 11) + r(i, 12) + r(i, 7) AS score,
    -ln(1 - r(i, 13)) * 40 AS distance,
    round(r(i, 14) * 180 - 90, 4) AS latitude,
    ['new', 'paid', 'shipped', 'returned'][1 + CAST(floor(r(i, 15) ** 2 * 4) AS INTEGER)] AS status,
    'country ' || CAST(floor(r(i, 16) ** 3 * 60) AS INTEGER) AS country,
    'city ' || CAST(floor(r(i, 17) ** 2 * 3000) AS INTEGER) AS city,
    'user' || CAST(r(i, 1) * 200000 AS BIGINT) || '@example.com' AS email,
    md5(CAST(i AS VARCHAR))[:16] AS reference,
    CASE WHEN r(i, 18) < 0.3 THEN repeat('note ', 1 + CAST(r(i, 19) * 8 AS INTEGER)) END AS note,
    r(i, 20) < 0.1 AS is_gift,
    CASE WHEN r(i, 21) > 0.02 THEN r(i, 22) < 0.6 END AS is_member,
    DATE '2022-01-01' + CAST(r(i, 23) * 1000 AS INTEGER) AS ordered_on,
    TIMESTAMP '2022-01-01' + to_seconds(CAST(r(i, 24) * 86400000 AS BIGINT)) AS updated_at
"""
FIND_PERSONAL_DATA = {"EntityDetectorConfiguration": {"EntityTypes": ["USA_ALL"]}}
RULES = [
    {"CheckExpression": check, "SubstitutionMap": {":most": "500"}, "ColumnSelectors": [{"Regex": ".*"}]}
    for check in ("AGG(MAX) < :most", "LENGTH < :most")
]
SUMMARIZE = "import duckdb, sys; print(duckdb.execute('SUMMARIZE FROM ' + repr(sys.argv[1])).fetchall())"
PEER = """
import json, sys, pandas
from data_profiling import ProfileReport
report = ProfileReport(pandas.read_parquet(sys.argv[1]), minimal=True, progress_bar=False)
# Only the figures to check: its own JSON lists every value, and takes long to write.
keys = ("n_distinct", "n_missing", "mean", "std", "50%", "95%")
found = report.get_description().variables
figures = {name: {key: column.get(key) for key in keys} for name, column in found.items()}
json.dump(figures, open("peer.json", "w"), default=float)
"""


def run(bench: Bench) -> None:
    rows = bench.rows(1_000_000)
    mixed = generate(bench.folder / f"profile-{rows}.parquet", MIXED, rows)
    peer = bench.peer("fg-data-profiling", "fg-data-profiling", "pyarrow", "setuptools<81")
    bench.compare(
        f"Profile {rows:,} rows of 20 mixed columns",
        {
            "sqlgen, all statistics, exact": profile(mixed),
            "DuckDB SUMMARIZE, approximate": (sys.executable, "-c", SUMMARIZE, mixed),
            "fg-data-profiling, minimal": (peer / "python", "-c", PEER, mixed),
        },
    )
    check_against_peer(bench.folder)

    text = generate(bench.folder / f"profile-{rows}.csv", MIXED, rows)
    summarize = (sys.executable, "-c", SUMMARIZE, text)
    bench.compare("The same from CSV", {"DuckDB SUMMARIZE, approximate": summarize, "sqlgen": profile(text)})

    rows = bench.rows(10_000_000)
    long = generate(bench.folder / f"profile-{rows}.parquet", MIXED, rows)
    bench.compare(f"Profile {rows:,} rows of 20 mixed columns", {"sqlgen": profile(long)})

    rows = bench.rows(10_000)
    kinds = ("CAST(r(i, {0}) * 100 AS INTEGER)", "r(i, {0})", "'v' || CAST(r(i, {0}) * 50 AS INTEGER)")
    columns = ", ".join(f"{kinds[index % 3].format(index)} AS c{index}" for index in range(1000))
    wide = generate(bench.folder / f"profile-wide-{rows}.parquet", columns, rows)
    (bench.folder / "pii.json").write_text(json.dumps(FIND_PERSONAL_DATA))
    (bench.folder / "rules.json").write_text(json.dumps(RULES))
    bench.compare(
        f"Profile {rows:,} rows of 1,000 columns",
        {
            "sqlgen": profile(wide),
            "with a search for personal data": (*profile(wide), "--config", "pii.json"),
            "with two rules on each column": (*profile(wide), "--rules", "rules.json"),
        },
    )

    small = generate(bench.folder / "profile-small.csv", MIXED, 100)
    imports = (sys.executable, "-c", "import duckdb, sqlglot")
    bench.compare("Profile 100 rows of CSV", {"import duckdb, sqlglot": imports, "sqlgen": profile(small)})


def profile(path: Path) -> Command:
    return (*SQLGEN, "profile", path, "-o", "profile.json")


def generate(path: Path, columns: str, rows: int) -> Path:
    if not path.exists():
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute("CREATE MACRO r(i, k) AS (hash(i * 1009 + k) >> 11) / 9007199254740992")
            connection.execute(f"COPY (SELECT {columns} FROM range({rows}) AS t(i)) TO ?", [str(path)])
    return path


def check_against_peer(folder: Path) -> None:
    theirs = json.loads((folder / "peer.json").read_text())
    names = {"distinctValuesCount": "n_distinct", "missingValuesCount": "n_missing"}
    numeric = {"mean": "mean", "standardDeviation": "std", "median": "50%", "percentile95": "95%"}
    for column in json.loads((folder / "profile.json").read_text())["columns"]:
        for ours, peers in (names | numeric if "sum" in column else names).items():
            expected = theirs[column["name"]][peers]
            if not math.isclose(column[ours], expected, rel_tol=1e-9):
                raise RuntimeError(f"{column['name']}: {ours} is {column[ours]}, and the peer has {expected}")
