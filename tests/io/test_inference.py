from datetime import date, datetime

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlgen import DataError, SpecError
from sqlgen.io.casts import apply_types
from sqlgen.io.inference import infer
from sqlgen.io.options import ReadOptions
from sqlgen.io.reader import read
from sqlgen.io.text_types import TextType
from sqlgen.sql.quoting import quote_text
from sqlgen.sql.relation import Relation
from sqlgen.sql.types import BIGINT, DATE, DOUBLE, INTEGER, VARCHAR

# Two cells, their type, and their values.
TYPED = [
    (["0", "-2147483648"], "integer", [0, -(2**31)]),
    ([" 12 ", " "], "integer", [12, None]),
    (["1", "2147483648"], "bigint", [1, 2**31]),
    (["9223372036854775807", ""], "bigint", [2**63 - 1, None]),
    (["1,234,567", "12"], "integer", [1234567, 12]),
    (["1\xa0200", "12"], "integer", [1200, 12]),
    (["\u22125", "7"], "integer", [-5, 7]),
    (["1", "-.5"], "double", [1.0, -0.5]),
    (["1.250", "2.125"], "double", [1.25, 2.125]),
    (["1.5e-7", "1E+22"], "double", [1.5e-7, 1e22]),
    (["0.30000000000000004", "100"], "double", [0.1 + 0.2, 100.0]),
    (["1,234.5", "7"], "double", [1234.5, 7.0]),
    (["1.234,5", "-0,25"], "double", [1234.5, -0.25]),
    (["1\xa0234,5", "2,5"], "double", [1234.5, 2.5]),
    (["1'234.5", "2"], "double", [1234.5, 2.0]),
    (["(1,234.50)", "3.25"], "double", [-1234.5, 3.25]),
    (["12,50-", "3,25"], "double", [-12.5, 3.25]),
    (["+15.00", "-5"], "double", [15.0, -5.0]),
    (["+1.200,50", "-5,00"], "double", [1200.5, -5.0]),
    (["TRUE", "false"], "boolean", [True, False]),
    (["2024-02-29", "2024-3-5"], "date", [date(2024, 2, 29), date(2024, 3, 5)]),
    (["01/02/2024", "25/12/2024"], "date", [date(2024, 2, 1), date(2024, 12, 25)]),
    (["1/2/2024", "12/25/2024"], "date", [date(2024, 1, 2), date(2024, 12, 25)]),
    ([" 31.01.2024 ", ""], "date", [date(2024, 1, 31), None]),
    (["5-MAR-2024", "01-May-2024"], "date", [date(2024, 3, 5), date(2024, 5, 1)]),
    (["May 5, 2024", "June 1, 2024"], "date", [date(2024, 5, 5), date(2024, 6, 1)]),
    (
        ["2024-01-02", "2024-01-02T3:04:05.120000"],
        "timestamp",
        [datetime(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5, 120000)],
    ),
    (
        ["2024-01-02 03:04", "2024-01-02 03:04:05.5"],
        "timestamp",
        [datetime(2024, 1, 2, 3, 4), datetime(2024, 1, 2, 3, 4, 5, 500000)],
    ),
    (
        ["12/25/2024 12:05 am", "1/2/2024 1:02:03 PM"],
        "timestamp",
        [datetime(2024, 12, 25, 0, 5), datetime(2024, 1, 2, 13, 2, 3)],
    ),
    (
        ["2024-01-01T01:00:00+05:30", "2024-01-01T01:00:00.25Z"],
        "timestamp",
        [datetime(2023, 12, 31, 19, 30), datetime(2024, 1, 1, 1, 0, 0, 250000)],
    ),
    (
        ["2024-01-01 23:00:00-02", "2024-01-01 01:00:00 UTC"],
        "timestamp",
        [datetime(2024, 1, 2, 1), datetime(2024, 1, 1, 1)],
    ),
]
TEXT = [
    ["1", "007"],
    ["+49.301234567", "+1.5"],
    ["1", "-007"],
    ["1.5", "00.5"],
    ["+4930123456", "+4930654321"],
    ["1", "12345678901234567890"],
    ["1", "9223372036854775808"],
    ["9007199254740993", "1.5"],
    ["0.12345678901234567890123", "1.5"],
    ["1e999", "1.5"],
    ["1e-999", "1.5"],
    ["12E3", "45E1"],
    ["0x1F", "1_000"],
    ["1.5", "NaN"],
    ["1.5", "1,5"],
    ["1,234", "5,678"],
    ["192.168.100.200", "10.100.200.250"],
    ["123 456 789", "987 654 321"],
    ["١٢", "12"],
    ["yes", "no"],
    ["2024-02-30", "2024-02-01"],
    ["01/02/2024", "03/04/2024"],
    ["25/12/2024", "12/25/2024"],
    ["25/12/24", "26/12/24"],
    ["2024-01-02 03:04:05.123456", "2024-01-02 03:04:05"],
    ["2024-01-02 03:04:05Z", "2024-01-02 03:04:05"],
    ["12\n", "13"],
]
CASES = TYPED + [(cells, "varchar", cells) for cells in TEXT]


def text_table(*columns):
    rows = (f"({number}, {', '.join(map(quote_text, cells))})" for number, cells in enumerate(zip(*columns)))  # noqa: B905
    names = [f"c{index}" for index in range(len(columns))]
    from_sql = f"(VALUES {', '.join(rows)}) AS t(n, {', '.join(names)})"
    return Relation.scan(from_sql, {"n": INTEGER, **dict.fromkeys(names, VARCHAR)})


def read_column(engine, tmp_path, cells, **options):
    path = tmp_path / "cells.csv"
    path.write_text("n,x\n" + "".join(f'{number},"{cell}"\n' for number, cell in enumerate(cells)), "utf-8")
    data = read(engine, path, ReadOptions(**options), infer_types=True)
    return data, [value for _, value in engine.query(data.select_sql).rows]


@pytest.mark.parametrize(("cells", "type_name", "values"), CASES, ids=lambda case: ascii(case)[:50])
def test_a_file_takes_a_type_only_without_loss(local, tmp_path, cells, type_name, values):
    data, found = read_column(local, tmp_path, cells)
    assert (data.schema["x"].name, found) == (type_name, values)


@pytest.mark.parametrize("start", range(0, len(CASES), 14))
def test_a_text_table_gets_the_same_types_and_values_on_each_engine(engine, start):
    # Beside columns that show a decimal mark, these two would be settled.
    cases = [case for case in CASES[start : start + 14] if case[0][0] not in ("1,234", "192.168.100.200")]
    table = text_table(*(cells for cells, _, _ in cases))
    inferred = {name: TextType.from_plain(found.to_plain()) for name, found in infer(engine, table).items()}
    result = engine.query(apply_types(table, inferred).sql(engine.dialect))
    columns = list(zip(*sorted(result.rows), strict=True))
    assert [(t.name, list(values)) for (_, t), values in zip(result.columns, columns, strict=True)][1:] == [
        (type_name, values) for _, type_name, values in cases
    ]


def test_empty_text_becomes_null(engine):
    typed = apply_types(text_table(["", " "]), {"c0": TextType()})
    assert sorted(engine.query(typed.sql(engine.dialect)).rows) == [(0, None), (1, " ")]


@pytest.mark.parametrize(
    ("text_type", "late"),
    [
        (TextType(INTEGER), "1.5"),
        (TextType(INTEGER), "007"),
        (TextType(INTEGER), "2147483648"),
        (TextType(DOUBLE), "1e999"),
        (TextType(DATE, formats=("%d/%m/%Y",)), "30/02/2024"),
    ],
)
def test_a_later_value_that_does_not_fit_fails_by_name(engine, text_type, late):
    typed = apply_types(text_table(["", late]), {"c0": text_type})
    with pytest.raises(DataError, match=f"'c0'.*{late}"):
        engine.query(typed.sql(engine.dialect))


@pytest.mark.parametrize(
    ("usual", "late", "type_", "value"),
    [
        ("1", "3000000000", BIGINT, 3_000_000_000),
        ("1", "1.5", DOUBLE, 1.5),
        ("1", "1,5", DOUBLE, 1.5),
        ("1.5", "0.30000000000000004", DOUBLE, 0.1 + 0.2),
        ("1.5", "0.3000000000000000001", VARCHAR, "0.3000000000000000001"),
        ("1", "007", VARCHAR, "007"),
        ("", "5", INTEGER, 5),
        ("01/02/2024", "13/02/2024", DATE, date(2024, 2, 13)),
        ("2024-01-01", "2023-02-29", VARCHAR, "2023-02-29"),
        ("2024-01-01", "0999-01-01", VARCHAR, "0999-01-01"),
        ("2024-01-01", "infinity", VARCHAR, "infinity"),
        ("0.30000000000000004", "1234567890123456.0", VARCHAR, "1234567890123456.0"),
    ],
)
def test_one_late_value_decides(local, tmp_path, usual, late, type_, value):
    data, found = read_column(local, tmp_path, [usual] * 30_000 + [late])
    assert (data.schema["x"], found[-1]) == (type_, value)


def test_ambiguous_dates_stay_text_until_the_order_is_given(local, tmp_path):
    assert read_column(local, tmp_path, ["01/02/2024"])[0].text_types["x"].unsettled == "date_order"
    assert read_column(local, tmp_path, ["01/02/2024"], date_order="dmy")[1] == [date(2024, 2, 1)]
    assert read_column(local, tmp_path, ["01/02/2024"], date_order="mdy")[1] == [date(2024, 1, 2)]


@pytest.mark.parametrize(
    ("text", "decimal", "row"),
    [
        ('a,b\n"1,234",2.5\n', None, (1234, 2.5)),
        ('a,b\n"1,234","2,5"\n', None, (1.234, 2.5)),
        ("a;b\n1,234;x\n", None, (1.234, "x")),
        ("a;b\n1.234;2,5\n", None, (1234, 2.5)),
        ("a;b\n1.234;x\n", None, (1.234, "x")),
        ("a;b\n1.234;x\n", ",", (1234, "x")),
        ("a;b\n1,234;x\n", ".", (1234, "x")),
    ],
)
def test_the_rest_of_the_file_settles_a_mark(local, tmp_path, text, decimal, row):
    (tmp_path / "a.csv").write_text(text)
    data = read(local, tmp_path / "a.csv", ReadOptions(decimal=decimal), infer_types=True)
    assert local.query(data.select_sql).rows == [row]


@settings(max_examples=15)
@given(st.lists(st.floats(-1e14, 1e14), min_size=1, max_size=20), st.sampled_from(["{!r}", "{:.17e}"]))
def test_printed_doubles_come_back(local, tmp_path_factory, numbers, spelling):
    cells = [spelling.format(number) for number in numbers]
    assert read_column(local, tmp_path_factory.mktemp("doubles"), cells)[1] == numbers


def test_the_text_of_a_typed_source_is_left_alone(local):
    data = read(local, pa.table({"code": ["1", ""]}), infer_types=True)
    assert local.query(data.select_sql).rows == [("1",), ("",)]


@pytest.mark.parametrize(
    "plain", ["text", {"type": "date"}, {"type": "double", "thousands": "]"}, {"type": "integer", "x": 1}, 3]
)
def test_a_damaged_record_is_refused(plain):
    with pytest.raises(SpecError, match="not a recorded type"):
        TextType.from_plain(plain)


@pytest.mark.parametrize(
    ("header", "cells", "options", "values"),
    [
        ("Order Date", ["45322", "18264"], {}, [date(2024, 1, 31), date(1950, 1, 1)]),
        ("createdAt", ["45322.75", "45322"], {}, [datetime(2024, 1, 31, 18), datetime(2024, 1, 31)]),
        ("Order Date", ["45322", "18264"], {"date_serials": False}, [45322, 18264]),
        ("date", ["45322"] * 300 + ["7"], {}, [45322] * 300 + [7]),
        ("date", ["19753", "19754"], {}, [19753, 19754]),  # as likely the days since 1970
        *((header, ["45322"], {}, [45322]) for header in ("salary", "sales_to_date", "date_key", "update")),
        *((header, ["45322"], {}, [45322]) for header in ("valued_at", "foreign_born", "timestamp")),
    ],
)
def test_day_numbers_under_a_date_header_are_dates(table, save, header, cells, options, values):
    rows = table(save(f"{header},x\n" + "".join(f"{cell},a\n" for cell in cells)), **options)
    assert [value for value, _ in rows[1:]] == values


def test_day_numbers_in_a_text_table_are_the_same_dates_on_each_engine(engine):
    table = text_table(["45322", "45323.0"], ["45322.75", ""])
    table = table.select({"n": table["n"], "date": table["c0"], "sent_date": table["c1"]})
    rows = engine.query(apply_types(table, infer(engine, table)).sql(engine.dialect)).rows
    assert sorted(rows) == [(0, date(2024, 1, 31), datetime(2024, 1, 31, 18)), (1, date(2024, 2, 1), None)]
