"""What a column spec means. Each case is a column's settings, and cells with what they must become."""

from datetime import date, datetime
from decimal import Decimal as D

import duckdb
import pyarrow as pa
import pytest
from project_support import view_result, write_project
from sql_support import same

import sqlgen

T = datetime.fromisoformat
WHOLE = {
    "12": 12,
    " 12 ": 12,
    "+12": 12,
    "012": 12,
    "12.0": 12,
    "1,234": 1234,
    "-1,23,456": -123456,
    "\xa012\n": 12,
}
NOT_WHOLE = dict.fromkeys(["1.5", "1,5", "0x1F", "1_000", "1e3", "0,123", "١٢", "1 2", "--1", ".", "", None])
NOT_DOUBLE = dict.fromkeys(
    ["nan", "inf", "Infinity", "1d", "1e999", "-1e999", "1_0", "+-1", "0x1p3", "1,5", "e5"]
)

TEXT_CASES = {
    "numbers": [
        ("{type: int, decimal: .}", "integer", WHOLE | NOT_WHOLE | {"2147483647": 2**31 - 1, "2147483648": None}),
        ("{type: bigint, decimal: .}", "bigint",
         WHOLE | NOT_WHOLE | {"9007199254740993.0": 9007199254740993, "9223372036854775808": None}),
        ("{type: double, decimal: .}", "double",
         {text: float(n) for text, n in WHOLE.items()} | NOT_DOUBLE | {"1.5": 1.5, ".5": 0.5, "1e3": 1e3,
          "1,234.5": 1234.5, "5.": 5.0, "1E+2": 100.0}),
        ("{type: double, decimal: ','}", "double",
         {"1.234,5": 1234.5, "1 234,5": 1234.5, "12,5": 12.5, "1.250": 1250.0, "1.5": None, "1,234.5": None}),
        ("{type: int, decimal: ','}", "integer", {"1.250": 1250, "12,0": 12, "1,250": None, "7": 7}),
        ("{type: 'decimal(5,2)'}", "decimal(5,2)",
         {"1.5": D("1.50"), " -.25": D("-0.25"), "1.2500": D("1.25"), "999.99": D("999.99"), "1.005": None,
          "1000": None, "1.50": D("1.50")}),
        ("{type: 'decimal(9,2)', decimal: .}", "decimal(9,2)",
         {"1,250.5000": D("1250.50"), "1." + "0" * 50: D(1), "1,2500": None, "1,250,0": None, "1250.": D(1250)}),
        ("{type: 'decimal(9,2)', decimal: ','}", "decimal(9,2)",
         {"1.250,5000": D("1250.50"), "1.2500": None, "1 2500": None, "\xa01\u202f250\t": D(1250)}),
        ("{type: 'decimal(38,0)'}", "decimal(38,0)", {"9" * 38: D("9" * 38), "9" * 39: None, "5.00": D(5)}),
        ("{type: int, default: -1}", "integer", {"x": -1, "": -1, " ": -1, None: -1, "3": 3}),
        ("{type: 'decimal(4,2)', decimal: ',', default: '0,5'}", "decimal(4,2)", {"": D("0.50"), "1,5": D("1.50")}),
        ("{type: bigint, default: 0, conversion_required: true}", "bigint", {"": 0, None: 0, "5": 5}),
        ("{type: boolean}", "boolean",
         dict.fromkeys(["true", "T", "Yes", "y", "1", " TRUE "],
          True) | dict.fromkeys(["False", "f", "NO", "n", "0"],
          False) | dict.fromkeys(["on", "2", "tru", "1.0", "yeſ"])),
        ("{type: boolean, default: no}", "boolean", {"?": False, "y": True}),
    ],
    "dates": [
        ("{type: date}", "date",
         dict.fromkeys(["2024-03-05", "2024/03/05", "20240305", "2024-3-5", " 2024-03-05 ",
          "2024-03-05T23:00:00", "2024-03-06 00:30+02:00", "2024-03-05 23:59:59.9999"],
          date(2024, 3, 5)) | dict.fromkeys(["03/04/2024", "2024-02-30", "24-03-05", "2024-03/05", "202435",
          "epoch", "infinity", "0000-01-01", "1709596800"]) | {"0001-01-01": date(1, 1, 1)}),
        ("{type: timestamp}", "timestamp",
         dict.fromkeys(["2024-03-05 10:20:30", "2024-03-05T10:20:30Z", "2024/03/05 10:20:30",
          "20240305T102030", "20240305102030", "20240305 10:20:30", "2024-03-05T12:20:30+02:00",
          "2024-03-05 04:50:30 -0530", "2024-03-05T12:20:30+02", "20240305122030+0200",
          "2024-03-05 10:20:30 UTC"], T("2024-03-05 10:20:30")) | {"2024-03-05": T("2024-03-05"),
          "2024-03-05 9:05": T("2024-03-05 09:05"), "9999-12-31 23:59:59.9999999": T("9999-12-31 23:59:59.999"),
          "2024-03-05 10:20:30.123756": T("2024-03-05 10:20:30.124"),
          "2024-12-31T23:59:59.9996-01:00": T("2025-01-01 01:00")} | dict.fromkeys(["2024-03-05 24:00:00",
          "2024-03-05 10:61", "2024-03-05 10:20:30 CET", "2023-02-29 10:00:00"])),
        ("{type: date, format: ['%d/%m/%Y', '%d %b %y', '%B %d, %Y', '%d%m%Y']}", "date",
         dict.fromkeys(["03/04/2024", "3/4/2024", "3 APR 24", "april 3, 2024", "03042024"],
          date(2024, 4, 3)) | {"1 Jan 69": date(1969, 1, 1),
          "1 Sept 68": date(2068, 9, 1)} | dict.fromkeys(["31/02/2024", "03/04/24", "2024-04-03",
          "3042024"])),
        ("{type: timestamp, format: ['%m/%d/%Y %I:%M %p', '%a, %d %b %Y %H:%M:%S.%f %z', '%s']}", "timestamp",
         {"3/5/2024 12:05 am": T("2024-03-05 00:05"), "3/5/2024 1:05 PM": T("2024-03-05 13:05"),
          "Tue, 5 Mar 2024 10:00:00.12 +0100": T("2024-03-05 09:00:00.120"), "1709596800": T("2024-03-05"),
          "3/5/2024 13:05 PM": None}),
        ("{type: date, format: ' %d %m  %Y '}", "date",
         dict.fromkeys([" 5 7  1987 ", " 05 07  1987 ", "05 07 1987"], date(1987, 7, 5))),
        ("{type: timestamp, format: ['%d/%b/%Y:%H:%M:%S %z', '%d.%m.%y %H:%M:%S.%f']}", "timestamp",
         {"05/Mar/2024:00:10:00 +0130": T("2024-03-04 22:40"), "5.3.69 1:02:03.4995": T("1969-03-05 01:02:03.500"),
          "30/Feb/2024:00:10:00 +0130": None}),
        ("{type: timestamp, format: spreadsheet}", "timestamp",
         {"45292": T("2024-01-01"), "45292.5": T("2024-01-01 12:00"), "45292.4305555556": T("2024-01-01 10:20"),
          "25568.25": T("1969-12-31 06:00"), "2024": None, "452920": None}),
        ("{type: date, default: 1970-01-01}", "date", {"soon": date(1970, 1, 1)}),
    ],
    "actions": [
        ("{type: string}", "varchar", {" a ": " a ", "None": "None", "": None}),
        ("{type: string, default: 007}", "varchar", {"": "007", None: "007"}),
        ("{type: string, default: \"it's {{ 7 * 7 }}\"}", "varchar", {"": "it's {{ 7 * 7 }}"}),
        ("{type: string, clean_actions: [keep_only_numbers]}", "varchar",
         {"(555) 010-4567": "5550104567", "none": None}),
        ("{type: double, clean_actions: [keep_only_numbers]}", "double",
         {"$-1,234.50": -1234.5, "(1,234.50)": -1234.5, "-$5": -5.0, "($5)": -5.0, "5-": -5.0, "−5": -5.0,
          "EUR-5": -5.0, "Rs. 100": 100.0, "Rs.100": 100.0, "$.50": 0.5, "12 kg": 12.0, "SKU-12": 12.0,
          "Size (5)": 5.0, "(12.5)%": -12.5, "<5.00>": -5.0, "<5": 5.0, "€ -5": -5.0,
          "1'234.5": 1234.5, "5%": 5.0,
          "1e3": 1000.0} | dict.fromkeys(["10-20", "120k", "1.5M", "3 million", "1 2", "1/2", "1½", "1.2.3",
          "none"])),
        ("{type: 'decimal(8,2)', decimal: ',', clean_actions: [keep_only_numbers]}", "decimal(8,2)",
         {"1.234,50 €": D("1234.50"), "12,- €": D("12.00"), "-1 234,5": D("-1234.50"),
          "12,50- €": D("-12.50"), "12,50 € -": D("-12.50"), "12,50 EUR-": D("-12.50")}),
        ("{type: string, clean_actions: [remove_na]}", "varchar",
         dict.fromkeys(["NA", "n/a", "NaN", "NULL", "None", "<NA>", "nat"]) | {"Nancy": "Nancy",
          "banana": "banana"}),
        ("{type: int, conversion_required: true, default: 0, clean_actions: [keep_only_numbers, remove_na]}",
         "integer", {"N/A": 0, "#4": 4}),
        ("{type: string, clean_actions: [convert_nan_na_to_null]}", "varchar",
         {"nan": None, "[]": None, "NAN": "NAN"}),
        ("{type: string, clean_actions: [fix_numpy_arrays]}", "varchar",
         {"[ 1  2\r\n 3 ]": "[1,2,3]", "['a b' 'c']": "['a b','c']", "[[1 2]\n [3 4]]": "[[1,2],[3,4]]",
          "a b": "a b"}),
        ("{type: string, clean_actions: [trim, upper]}", "varchar", {"\xa0 straße\t": "STRAßE"}),
        ("{type: string, clean_actions: [collapse_whitespace, title]}", "varchar",
         {" éMILE \t o'hara-smith ": "Émile O'hara-Smith"}),
        ("{type: string, clean_actions: [strip_accents, lower, {trim: '*'}]}", "varchar", {"*CAFÉ*": "cafe"}),
        ("{type: int, clean_actions: [{null_if: [-1, 999, '?']}]}", "integer",
         {"-1": None, "999": None, "?": None, "1": 1}),
        ("{type: string, clean_actions: [{replace: [\"'\", '{{ x }}']}, {replace: {old: 1}}]}", "varchar",
         {"1'2": "{{ x }}2"}),
        ("{type: string, clean_actions: [{regex_extract: 'id=(\\d+)'}, {pad: 4}]}", "varchar",
         {"a id=12 b": "0012", "id=12345": "12345", "x": None}),
        ("{type: string, clean_actions: [{regex_replace: ['(\\w+) (\\w+)', '$2 $1']}]}", "varchar", {"a b": "b a"}),
    ],
}  # fmt: skip


def laid_out(family):
    """The cases by column, their spec, and their source."""
    cases = {f"c{index}": case for index, case in enumerate(TEXT_CASES[family])}
    height = max(len(cells) for _, _, cells in cases.values())
    source = {name: pa.array((list(case[2]) * height)[:height], pa.string()) for name, case in cases.items()}
    spec = "\n".join(f"{name}: {settings}" for name, (settings, _, _) in cases.items())
    return cases, spec, source


@pytest.mark.parametrize("ending", ["parquet", "csv.gz", "jsonl"])
@pytest.mark.parametrize("family", TEXT_CASES)
def test_a_large_source_is_exported_and_checked_as_a_small_one(tmp_path, monkeypatch, family, ending):
    _, spec, source = laid_out(family)
    write_project(tmp_path, {"config/a/v.yaml": spec, "raw/a/v.parquet": source})
    outcomes = []
    for few_rows in (1000, 0):
        monkeypatch.setattr("sqlgen.specs.pooled_checks._FEW_ROWS", few_rows)
        [report] = sqlgen.run(folder=tmp_path, out=tmp_path / "out", out_format=ending)
        outcomes.append((report, repr(duckdb.sql(f"FROM '{tmp_path}/out/a/v.{ending}'").fetchall())))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("family", TEXT_CASES)
def test_text_converts_as_documented(engine, tmp_path, family):
    cases, spec, source = laid_out(family)
    result = view_result(engine, tmp_path, spec, source)
    for name, (settings, type_name, cells) in cases.items():
        got = dict(zip(source[name].to_pylist(), result[name][1], strict=True))
        assert result[name][0] == type_name
        assert {cell: got[cell] for cell in cells if not same(got[cell], cells[cell])} == {}, settings


def test_typed_sources_are_not_rounded_or_reparsed(engine, tmp_path):
    spec = """
        whole: {type: int}
        large: {type: int}
        exact: {type: 'decimal(6,2)', decimal: ','}
        finite: {type: double, default: 0}
        text: {type: string}
        day: {type: date, format: '%d/%m/%Y'}
        compact: {type: date}
        flag: {type: boolean}
        digits: {type: string, clean_actions: [keep_only_numbers]}
    """
    source = {
        "whole": [2.0, 2.5],
        "large": [1, 2**40],
        "exact": [1234.5, 0.125],
        "finite": [float("nan"), 1.5],
        "text": [12345678.0, 1e21],
        "day": [T("2024-03-05 10:00"), None],
        "compact": [20240305, 5],
        "flag": [1, 2],
        "digits": [date(2024, 3, 5), None],
    }
    assert {name: values for name, (_, values) in view_result(engine, tmp_path, spec, source).items()} == {
        "whole": [2, None],
        "large": [1, None],
        "exact": [D("1234.50"), None],
        "finite": [0.0, 1.5],
        "text": ["12345678.0", "1e+21"],
        "day": [date(2024, 3, 5), None],
        "compact": [date(2024, 3, 5), None],
        "flag": [True, None],
        "digits": ["20240305", None],
    }


def test_awkward_names_and_other_columns(engine, tmp_path):
    spec = """
        no: {type: int}
        on: {type: int}
        2024: {type: int, rename: order}
        it's: {type: string, clean_actions: [{coalesce: [a b, backup]}], description: "one\\n-- two"}
        A B: {type: string, rename: '{{ "x" }}'}
        gone: {skip: true}
    """
    source = {
        "no": ["1"] * 3,
        "on": ["2"] * 3,
        "2024": ["3"] * 3,
        "it's": ["x", "", None],
        "a b": ["y", "y", ""],
        "backup": ["z"] * 3,
    }
    result = view_result(engine, tmp_path, spec, source)
    assert list(result) == ["no", "on", "order", "it's", '{{ "x" }}']
    assert result["it's"][1] == ["x", "y", "z"]


def test_a_projects_macros_add_actions_and_override_ours(engine, tmp_path):
    macros = """
        {% macro initials(field, count=1) %}upper(substr({{ field }}, 1, {{ count }})){% endmacro %}
        {% macro halve(field) %}CAST(TRY_CAST({{ field }} AS integer) / 2 AS varchar){% endmacro %}
        {% macro tag(field, label) %}'{{ label }}: ' || {{ field }} || "suffix"{% endmacro %}
        {% macro remove_na(field) %}nullif({{ field }}, '-'){% endmacro %}
    """
    spec = """
        a: {type: string, clean_actions: [{initials: 2}, {tag: "' || 1 || '"}]}
        b: {type: int, clean_actions: [halve]}
        c: {type: string, clean_actions: [remove_na]}
    """
    source = {"a": ["ßeta", None], "b": ["7", " 7"], "c": ["-", "NA"], "suffix": ["!", "!"]}
    result = view_result(engine, tmp_path, spec, source, {"macros/mine.sql": macros})
    assert [values for _, values in result.values()] == [["' || 1 || ': ßE!", None], [3, None], [None, "NA"]]
