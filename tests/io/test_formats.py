from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import openpyxl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import orc, parquet

import sqlgen
from sqlgen import DataError, SpecError


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "Book.XLSX")
        return tmp_path / "Book.XLSX"

    return write


def test_a_sheet_with_a_title_and_margins(table, workbook):
    path = workbook(
        Orders=[
            [],
            ["Orders of March"],
            [],
            [None, "id", "zip", "amount", "day", "at", "paid", "clock", "took"],
            [
                None,
                1,
                "007",
                1.234,
                date(2024, 1, 2),
                datetime(2024, 1, 2),
                True,
                time(8),
                timedelta(hours=30),
            ],
            [],
            [None, 2, 10001, 2, date(2024, 3, 4), datetime(2024, 1, 2, 3, 4, 5), False],
        ]
    )
    expected = [
        ("id", "zip", "amount", "day", "at", "paid", "clock", "took"),
        (1, "007", 1.234, date(2024, 1, 2), datetime(2024, 1, 2), True, "08:00:00", "30:00:00"),
        (2, "10001", 2.0, date(2024, 3, 4), datetime(2024, 1, 2, 3, 4, 5), False, None, None),
    ]
    assert table(path) == table(path, skip_rows=3) == table(path, decimal=",") == expected


def test_a_cover_is_known_by_its_name_but_a_short_list_is_data(table, workbook):
    data = [["id", "name"], [1, "Tea"]]
    assert table(workbook(**{"Read me": [["Suppliers"], ["Version 2"]]}, Data=data))[1:] == [(1, "Tea")]
    assert table(workbook(Codes=[["code"], ["a"]], Data=data)) == [("code",), ("a",)]


def test_results_of_formulas_lose_their_binary_noise(table, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "n")
        for row, (formula, stored) in enumerate(
            {"4.35*100": 4.35 * 100, "1.1*3": 1.1 * 3, "1/3": 1 / 3}.items(), 1
        ):
            sheet.write_formula(row, 0, formula, None, stored)
    assert table(tmp_path / "a.xlsx")[1:] == [(435,), (3.3,), (1 / 3,)]


def test_a_sheet_is_chosen_by_name_or_position(table, workbook):
    path = workbook(Cover=[["Exported for a test"]], First=[["a"], [1]], **{"0": [["b"], [2]]})
    assert table(path) == table(path, sheet="first ") == table(path, sheet="1") == [("a",), (1,)]
    assert table(path, sheet="0") == table(path, sheet=2) == [("b",), (2,)]
    with pytest.raises(SpecError, match="Did you mean 'First'"):
        table(path, sheet="Frist")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[{"a": 1}, {"b": "007", "a": null}]', [("a", "b"), (1, None), (None, "007")]),
        ('\ufeff{"a": "12"}\r\n\r\n{"a": ""}\r\n', [("a",), ("12",), ("",)]),
        ('{\n "a": 1\n}\n{\n "a": 2.5\n}', [("a",), (1.0,), (2.5,)]),
        ('{"a": 1}\n{"a": "x"}\n{"a": {"b": 2}}', [("a",), ("1",), ("x",), ('{"b":2}',)]),
        ('{"a": "2024-01-31", "b": "01/02/2024"}', [("a", "b"), (date(2024, 1, 31), "01/02/2024")]),
        ('{"a": {"d": "01/02/2024", "l": [1, -2]}}', [("a",), ({"d": "01/02/2024", "l": [1, -2]},)]),
        ('{"a": 1, "": 2}\n{"A": 3}', [("a", "Column_2", "A_2"), (1, 2, None), (None, None, 3)]),
        (
            '{"a": 9223372036854775807, "b": [18446744073709551615]}',
            [("a", "b"), (2**63 - 1, [str(2**64 - 1)])],
        ),
        ('{"a": 9007199254740993}\n{"a": 0.5}', [("a",), ("9007199254740993",), ("0.5",)]),
        ('{"a": 0.12345678901234567890123, "b": 1e300}', [("a", "b"), ("0.12345678901234567890123", 1e300)]),
        ('{"a": null, "b": [], "c": {}}', [("a", "b", "c"), (None, [], "{}")]),
    ],
)
def test_json(table, save, text, expected):
    assert table(save(text, "a.json")) == expected


def test_a_late_json_key_and_type_count(table, save):
    rows = table(save('{"a": 1}\n' * 30_000 + '{"a": 1.5, "b": "é"}\n', "a.jsonl"))
    assert rows[-1] == (1.5, "é")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"a": 1}\n\n{"a": 2\n{"a": 3}\n', "a.jsonl:3: this is not valid JSON"),
        ("a.json", '[\n{"a": 1},\n', "a.json:2: this is not valid JSON"),
        ("a.json", '[\n{"a": 1},\n{"a": x}\n]', "a.json:3: this is not valid JSON"),
        ("a.json", '[{"a": 1}, 2]', "a.json: a record is not a JSON object, but a single value"),
        ("a.json", "[]", "a.json: the file holds no records"),
        ("a.json", "a,b\n1,2\n", "a.json: the file is not JSON"),
        ("a.json", '{"a": 1, "a": 2}', 'a.json.*duplicate key "a"'),
        ("a.json", '{"a":' + "[" * 70 + "]" * 70 + "}", "a.json: the nesting is over the limit"),
        ("a.json", '{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "a.json: the nesting is over the limit"),
        ("a.parquet", "a,b\n1,2\n", "a.parquet: the file is not Parquet"),
        ("a.parquet", b"PAR1\x15\x00\x15", "a.parquet: the Parquet file is cut off"),
        ("a.parquet", b"PAR1\x15\x00\x15 damaged PAR1", "a.parquet: the Parquet file cannot be read"),
        ("a.orc", b"ORC\0\0\0", "a.orc: the ORC file cannot be read"),
        ("a.xlsx", "a,b\n1,2\n", "a.xlsx: the file is not Excel"),
        ("a.xlsx", b"PK\x03\x04 cut off", "a.xlsx: the workbook cannot be read"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_faulty_file_is_refused(table, save, name, content, message):
    with pytest.raises(DataError, match=message):
        table(save(content, name))


@pytest.mark.parametrize(
    ("ending", "module"), [(".parquet", parquet), (".orc", orc), ("", parquet), ("", orc)]
)
def test_columnar_files_keep_their_values(table, tmp_path, ending, module):
    rows = {"code": ["1", ""], "price": [Decimal("1.50"), None], "tags": [[1], []]}
    module.write_table(pa.table(rows), str(tmp_path / f"a{ending}"))
    assert table(tmp_path / f"a{ending}") == [tuple(rows), *zip(*rows.values(), strict=True)]


def test_types_become_athenas_without_loss(table, tmp_path):
    noon = datetime(2024, 1, 1, 12, tzinfo=UTC)
    source = pa.table(
        {
            "zoned": pa.array([noon], pa.timestamp("us", "Asia/Tokyo")),
            "nanos": pa.array([1_000], pa.timestamp("ns")),
            "finer": pa.array([1], pa.timestamp("ns")),
            "unsigned": pa.array([2**64 - 1], pa.uint64()),
            "category": pa.array(["a"]).dictionary_encode(),
            "nested": pa.array([[255]], pa.list_(pa.uint8())),
            "nothing": pa.nulls(1),
        }
    )
    parquet.write_table(source, tmp_path / "a.parquet")
    naive, micro = noon.replace(tzinfo=None), datetime(1970, 1, 1, microsecond=1)
    expected = (naive, micro, "1970-01-01 00:00:00.000000001", 2**64 - 1, "a", [255], None)
    assert table(source)[1] == table(tmp_path / "a.parquet")[1] == expected


def test_frames_and_relations(table):
    import pandas
    import polars

    columns = {"k": ["a", "b"], "v": [1.5, None]}
    expected = [("k", "v"), ("a", 1.5), ("b", None)]
    assert table(pandas.DataFrame(columns, index=[7, 3])) == expected
    assert table(pandas.DataFrame(columns).set_index("k")) == expected
    assert table(polars.DataFrame(columns)) == table(polars.LazyFrame(columns)) == expected
    assert table(pa.table(columns).to_reader()) == expected
    with duckdb.connect() as other:
        assert table(other.sql("FROM (VALUES ('a', 1.5::DOUBLE), ('b', NULL)) AS t(k, v)")) == expected
    with pytest.raises(DataError, match="cannot read the frame"):
        table(pandas.DataFrame({"mixed": [1, [2]]}))
    months = pandas.period_range("2024-01", periods=2, freq="M")
    assert table(pandas.DataFrame({"zip": [2134, "02134"], "month": months}))[1:] == [
        ("2134", "2024-01"),
        ("02134", "2024-02"),
    ]
    assert table(pandas.Series([1.5], name="v")) == [("v",), (1.5,)]
    with pytest.raises(SpecError, match="cannot read a dict"):
        table(columns)


def test_the_python_api_gives_arrow_or_writes(save, tmp_path):
    arrow = sqlgen.convert(save("a,b\n1,007\n"))
    assert arrow.equals(pa.table({"a": pa.array([1], pa.int32()), "b": ["007"]}))
    assert sqlgen.convert(arrow, tmp_path / "out.jsonl") == 1
    assert (tmp_path / "out.jsonl").read_text() == '{"a":1,"b":"007"}\n'


def test_the_python_api_names_a_wrong_argument(save, tmp_path):
    with pytest.raises(SpecError, match="ReadOptions"):
        sqlgen.convert(save("a\n1\n"), options={"decimal": "."})
    with pytest.raises(SpecError, match="reads files, not a Table"):
        sqlgen.init(pa.table({"a": [1]}), folder=tmp_path)


def test_codes_keep_the_zeros_that_a_workbook_shows(table, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet("Empty")
        sheet = workbook.add_worksheet("R&D")
        sheet.write_row("Z3", ["zip", "code", "price"])
        for column, format_ in enumerate(["00000", r"000\-00", "0.00"], 25):
            sheet.write_column(3, column, [2134, 123456, None], workbook.add_format({"num_format": format_}))
    assert table(tmp_path / "a.xlsx")[1:] == [("02134", "021-34", 2134), ("123456", "1234-56", 123456)]


def test_cells_without_a_value_are_mentioned(cli, workbook):
    outcome = cli("convert", workbook(Sheet=[["a", "b"], [1, "#N/A"], [2, "=A2"]]))
    assert outcome.out == "a,b\n1,\n2,\n"
    assert "error cells (such as #N/A) and formulas that were never calculated" in outcome.err


def test_a_workbooks_point_beside_decimal_commas_is_not_guessed(table, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["price", "count", "weight"])
        sheet.write_row(1, 0, ["2,5", "1.500", 1.234])
    assert table(tmp_path / "a.xlsx")[1] == (2.5, "1.500", "1.234")
    assert table(tmp_path / "a.xlsx", decimal=",")[1] == (2.5, 1500, 1.234)
