"""Cells that are spelled otherwise than the spec says, and would convert to wrong values."""

from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from project_support import built, write_project

import sqlgen

SPEC = 'day: {type: date, format: "%d/%m/%Y"}\namount: {type: double, decimal: ","}'
FOLDER = {
    "sqlgen.yaml": "stages:\n  dev: {engine: duckdb, database: build/dev.duckdb, source: raw}",
    "config/a/v.yaml": SPEC,
}
GOOD = "day;amount\n25/02/2024;1.200,50\n02/03/2024;1,250\n"


def run_on(folder, *texts):
    write_project(folder, FOLDER | {f"raw/{n}.csv": text for n, text in enumerate(texts)})
    sqlgen.run(folder=folder)
    return built(folder, "FROM a.v").rows


@pytest.mark.parametrize(
    ("batch", "said"),
    [
        ("02/25/2024;1\n02/03/2024;2\n", "day and month .* '02/25/2024', so those such as '02/03/2024'"),
        ("25/02/2024;1,200.50\n;1,250\n", "its decimal marks .* '1,200.50', so those such as '1,250'"),
    ],
)
def test_a_batch_that_is_the_other_way_round_fails(tmp_path, batch, said):
    with pytest.raises(sqlgen.DataError, match=rf"1\.csv has {said}"):
        run_on(tmp_path, GOOD, "day;amount\n" + batch)


@pytest.mark.parametrize("ending", ["jsonl", "parquet", "xlsx"])
def test_in_other_formats(tmp_path, ending):
    write_project(tmp_path, FOLDER)
    batches = [{"day": ["25/02/2024"], "amount": ["1,5"]}, {"day": ["02/25/2024", "02/03/2024"]}]
    for number, cells in enumerate(batches):
        sqlgen.convert(pa.table(cells), tmp_path / f"raw/{number}.{ending}")
    with pytest.raises(sqlgen.DataError, match=rf"1\.{ending} has day and month the other way round"):
        sqlgen.run(folder=tmp_path)


def test_a_single_file_needs_three_such_cells(tmp_path):
    text = "day;amount\n02/03/2024;1\n02/25/2024;1\n02/26/2024;1\n"
    assert run_on(tmp_path, text)[0] == (date(2024, 3, 2), 1)
    with pytest.raises(sqlgen.DataError, match="the source has day and month the other way round"):
        run_on(tmp_path, text + "02/27/2024;1\n")


def test_a_slip_in_a_file_that_follows_the_spec_is_only_emptied(tmp_path):
    assert run_on(tmp_path, GOOD, GOOD + "02/25/2024;1,200.50\n")[-2:] == [
        (date(2024, 3, 2), 1.25),
        (None, None),
    ]


def save_workbook(path, amount="amount"):
    """Each column has typed text, and then a number or date cell."""
    path.parent.mkdir(exist_ok=True)
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet = workbook.add_worksheet()
        rows = [("day", amount), ("25/02/2024", "1.200,50"), (date(2024, 3, 2), 2.125)]
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def test_a_workbooks_own_cells_keep_their_values_under_a_spec(tmp_path):
    save_workbook(tmp_path / "raw/a.xlsx")
    assert run_on(tmp_path) == [(date(2024, 2, 25), 1200.5), (date(2024, 3, 2), 2.125)]


def test_a_workbooks_number_is_not_inferred_as_thousands(tmp_path):
    save_workbook(tmp_path / "a.xlsx")
    sqlgen.convert(tmp_path / "a.xlsx", tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["amount"].to_pylist() == [1200.5, 2.125]


def test_under_a_header_that_is_a_number(tmp_path):
    save_workbook(tmp_path / "raw/a.xlsx", 2024)
    write_project(tmp_path, FOLDER | {"config/a/v.yaml": '"2024": {type: double, decimal: ","}'})
    sqlgen.run(folder=tmp_path)
    assert built(tmp_path, "FROM a.v").rows == [(1200.5,), (2.125,)]


def test_one_upload_serves_all_the_views_of_a_workbook(tmp_path):
    save_workbook(tmp_path / "raw/a.xlsx")
    stages = FOLDER["sqlgen.yaml"] + '\n  prod: {engine: trino, url: "http://127.0.0.1:9", source: raw.a}'
    write_project(tmp_path, FOLDER | {"sqlgen.yaml": stages, "config/a/days.yaml": "day: {type: string}"})
    sqlgen.upload(tmp_path / "lake", "prod", folder=tmp_path, view="days")
    assert pq.read_table(tmp_path / "lake/raw/a")["amount"].to_pylist() == ["1.200,50", "2,125"]
