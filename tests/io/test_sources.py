from datetime import date

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet

from sqlgen import DataError, SpecError
from sqlgen.io.reader import read
from sqlgen.sql.expression import sql


def test_files_of_a_folder_unite_by_name_in_natural_order(table, save, tmp_path):
    save("b;ID\nx;10\n".encode("utf-16"), "in/part-10.csv")
    save("id,a\n2,y\n", "in/part-2.csv")
    save("id,a\n1.5,z\n", "in/part-1.csv")
    for other in ("_SUCCESS", ".part-1.csv.crc", "README.md", "_temporary/0.csv"):
        save("not data", f"in/{other}")
    expected = [("id", "a", "b"), (1.5, "z", None), (2.0, "y", None), (10.0, None, "x")]
    assert (
        table(tmp_path / "in") == table(f"{tmp_path}/in/*.csv") == table(f"{tmp_path}/**/part*") == expected
    )


@pytest.mark.parametrize("column", ["n", "file_index"])
@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_hive_partitions_become_columns(table, tmp_path, ending, column):
    root = tmp_path / "above=1" / "table"
    for number, folder in enumerate(["day=2024-01-31/zip=007", "day=__HIVE_DEFAULT_PARTITION__/zip=a%2Fb"]):
        (root / folder).mkdir(parents=True)
        duckdb.sql(f"COPY (SELECT {number + 5} AS {column}) TO '{root / folder}/data.{ending}'")
    assert table(root) == [(column, "day", "zip"), (5, date(2024, 1, 31), "007"), (6, None, "a/b")]


def test_parquet_files_of_different_types_unite_unless_a_value_would_change(table, tmp_path):
    parquet.write_table(pa.table({"id": [1]}), tmp_path / "a.parquet")
    parquet.write_table(pa.table({"x": ["a"], "id": [0.5]}), tmp_path / "b.parquet")
    assert table(tmp_path) == [("id", "x"), (1.0, None), (0.5, "a")]
    parquet.write_table(pa.table({"id": [2**53 + 1]}), tmp_path / "c.parquet")
    with pytest.raises(DataError, match=r"c\.parquet: .*value in row 1"):
        table(tmp_path)


def test_wrong_sources_are_refused(table, save, tmp_path):
    save("a\n1\n", "orders.csv")
    save('{"a": 1}', "orders.json")
    for source, message in [
        ("orders.*", r"different formats: .*orders\.csv and .*orders\.json"),
        ("order.csv", r"no such file\n.*Did you mean 'orders\.csv'"),
        ("*.parquet", "no data file"),
    ]:
        with pytest.raises(SpecError, match=message):
            table(f"{tmp_path}/{source}")


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl"])
def test_position_follows_the_files(duck, tmp_path, ending, loaded):
    for part, extra in enumerate(["", ", 1 AS other", ""]):
        rows = f"SELECT range AS n {extra} FROM range({part * 5000}, {part * 5000 + 5000})"
        duckdb.sql(f"COPY ({rows}) TO '{tmp_path}/{part}.{ending}'")
    data = read(duck, tmp_path, infer_types=True)
    relation = (data.load(duck) if loaded else data).relation
    numbered = relation.select({"gap": sql("place - n", place=relation.row_number(), n=relation["n"])})
    assert duck.query(numbered.sql("duckdb")).rows == [(1,)] * 15_000


def test_a_durable_source_works_in_another_client(duck, save, monkeypatch, tmp_path):
    monkeypatch.chdir(save("Title\n\na;b\n007;\n").parent)
    data = read(duck, "data.csv", infer_types=False)
    copied = read(duck, save("a\né\n".encode("cp1252"), "b.csv"), infer_types=False)
    assert (data.durable, copied.durable) == (True, False)
    duck.close()
    monkeypatch.chdir(tmp_path.parent)
    assert duckdb.connect().sql(data.select_sql).fetchall() == [("007", None)]


def test_files_named_by_month_come_in_the_calendars_order(table, save):
    names = ["sales_Dec_2023", "sales_January2024", "sales_2-Mar-2024", "sales_10-Mar-2024", "sales_apr_2024"]
    for number, name in enumerate(names):
        path = save(f"n,name\n{number},x\n", f"in/{name}.csv")
    assert [row[0] for row in table(path.parent)] == ["n", 0, 1, 2, 3, 4]
