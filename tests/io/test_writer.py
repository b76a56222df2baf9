import json
import os
from datetime import date, datetime

import openpyxl
import pytest
from pyarrow import parquet

from sqlgen import DataError, SpecError
from sqlgen.io.atomic import write_file
from sqlgen.io.writer import write

FAILS_LATE = (
    "SELECT CASE WHEN range < 100000 THEN range ELSE error('late') END AS n, 1 AS k FROM range(100001)"
)


@pytest.mark.parametrize("ending", ["csv", "TSV", "csv.gz", "csv.zst", "parquet", "jsonl", "json", "xlsx"])
def test_what_is_written_is_read_back(local, table, tmp_path, ending):
    select = """FROM (VALUES
        (2, '007', 0.1e0 + 0.2e0, DATE '2024-01-31', TIMESTAMP '2024-01-31 01:02:03.5', true, 'é "a",\n\tb'),
        (1, '=1+1', NULL, NULL, NULL, NULL, NULL)) AS t(n, "the code", x, day, "at", ok, note)"""
    path = tmp_path / "new" / f"it's.{ending}"
    assert write(local, select, path) == 2
    assert table(path) == [
        ("n", "the code", "x", "day", "at", "ok", "note"),
        (2, "007", 0.1 + 0.2, date(2024, 1, 31), datetime(2024, 1, 31, 1, 2, 3, 500000), True, 'é "a",\n\tb'),
        (1, "=1+1", None, None, None, None, None),
    ]
    assert os.listdir(path.parent) == [path.name]  # noqa: PTH208


def test_xlsx_text_stays_text_and_nothing_is_rounded(local, tmp_path):
    texts = ["=1+1", "{=A1}", "http://example.com", "<r><t>a</t></r>", "<r></is><f>1</f></r>"]
    items = [f"'{text}'" for text in texts] + ["9007199254740993", "'nan'::DOUBLE", "DATE '1850-01-01'"]
    write(local, f'SELECT {", ".join(items)}, 1 AS "=SUM(A1)"', tmp_path / "a.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.value for cell in row] == [*texts, "9007199254740993", "nan", "1850-01-01", 1]
    assert {cell.data_type for cell in (*header, *row[:-1])} == {"s"}


@pytest.mark.parametrize("select", ["SELECT repeat('x', 32768) AS a", "FROM range(1048576)"])
def test_what_a_sheet_cannot_hold_is_refused(local, tmp_path, select):
    with pytest.raises(DataError, match="Write Parquet or CSV"):
        write(local, select, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_values_that_a_format_lacks(local, tmp_path):
    select = (
        "SELECT sum(9007199254740993) AS s, 'nan'::DOUBLE AS x, 0.1::REAL AS r, ['a'] AS l, 'hi'::BLOB AS b"
    )
    for ending in ("parquet", "csv", "jsonl"):
        write(local, select, tmp_path / f"a.{ending}")
    assert parquet.read_table(tmp_path / "a.parquet")["s"].to_pylist() == [2**53 + 1]
    assert (tmp_path / "a.csv").read_text() == 's,x,r,l,b\n9007199254740993,nan,0.1,"[""a""]",aGk=\n'
    record = json.loads((tmp_path / "a.jsonl").read_text())
    assert record == {"s": 2**53 + 1, "x": "nan", "r": 0.1, "l": ["a"], "b": "aGk="}


@pytest.mark.parametrize("name", ["out", "out.csv", "out.jsonl.gz"])
def test_partitions_replace_the_earlier_ones(local, table, tmp_path, name):
    out = tmp_path / name
    write(local, "SELECT 1 AS n, 'old' AS k", out, partition_by=["k"])
    select = "FROM (VALUES (4, 'a/b'), (3, NULL), (2, 'a/b'), (1, 'NULL')) AS t(n, k)"
    assert write(local, select, out, partition_by=["K"]) == 4
    assert table(out) == [("n", "k"), (1, "NULL"), (3, None), (4, "a/b"), (2, "a/b")]


def test_rows_keep_their_order_within_a_partition(local, table, tmp_path):
    select = "SELECT range AS n, range % 2 AS k FROM range(600000) ORDER BY n DESC"
    write(local, select, tmp_path / "out", partition_by=["k"])
    assert [n for (n,) in table(tmp_path / "out" / "k=1")[1:]] == list(range(599_999, 0, -2))


def test_partitions_never_replace_other_files(local, save, tmp_path):
    kept = save("a\n1\n", "out/data_2023.csv")
    with pytest.raises(SpecError, match=r"holds data_2023\.csv"):
        write(local, "SELECT 1 AS n, 1 AS k", tmp_path / "out", partition_by=["k"])
    assert kept.exists()


@pytest.mark.parametrize("partition_by", [[], ["k"]])
def test_a_failure_leaves_the_earlier_output(local, table, tmp_path, partition_by):
    write(local, "SELECT 7 AS n, 1 AS k", tmp_path / "out.csv", partition_by=partition_by)
    with pytest.raises(DataError, match="late"):
        write(local, FAILS_LATE, tmp_path / "out.csv", partition_by=partition_by)
    assert table(tmp_path / "out.csv") == [("n", "k"), (7, 1)]
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


def test_an_output_never_replaces_an_input(local, save, tmp_path):
    source = save("a\n1\n", "in/k=1/data_0.csv")
    (tmp_path / "link.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for name in ("in/../in/k=1/data_0.csv", "link.csv", "hard.csv"):
        with pytest.raises(SpecError, match="would replace the input"):
            write(local, "SELECT 2", tmp_path / name, inputs=[source])
    with pytest.raises(SpecError, match="would replace the input"):
        write(local, "SELECT 2 AS a, 1 AS k", tmp_path / "in", partition_by=["k"], inputs=[source])
    assert source.read_text() == "a\n1\n"


def test_a_replaced_file_keeps_its_permissions(save):
    path = save("old", "report.html")
    path.chmod(0o600)
    write_file(path, "né")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == ("né".encode(), 0o600)


def test_missing_values_of_a_single_column_survive_csv(local, table, tmp_path):
    write(local, "FROM (VALUES (NULL), (1), (NULL)) AS t(n)", tmp_path / "a.csv")
    assert table(tmp_path / "a.csv") == [("n",), (None,), (1,), (None,)]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
def test_no_rows_keep_their_columns(local, table, tmp_path, name):
    assert write(local, "SELECT 1 AS n, 2 AS k LIMIT 0", tmp_path / name) == 0
    assert table(tmp_path / name) == [("n", "k")]
    assert write(local, "SELECT 1 AS n, 2 AS k LIMIT 0", tmp_path / "out", partition_by=["k"]) == 0
