"""A cell such as N/A keeps a column text. The other cells count as they do without it."""

import json
import re
from datetime import date

import pyarrow
import pytest
from project_support import built, trino_schema, upload, write_project
from recipe_support import check_athena_sql, step, table

from sqlgen import ReadOptions, recipe
from sqlgen.errors import DataError
from sqlgen.io.reader import read
from sqlgen.project.build import run
from sqlgen.project.generate import generate
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.recipes.model import Recipe
from sqlgen.sql.quoting import TableName

SALES = """id;amount;units;day;paid;due date
1;1,200.00;1,200;12/1/1990;TRUE;45321
2;(6.50);7;3/26/1968;false;45322
3;N/A;N/A;N/A;N/A;N/A
4;950.25;950;1/2/2020;True;45323
"""
FILES = {"point": SALES, "comma": SALES.translate(str.maketrans(",.", ".,"))}


def summary(column, *functions):
    listed = [{"sourceColumnName": column, "targetColumnName": f, "functionName": f} for f in functions]
    return step("GROUP_BY", sourceColumns=[], groupByAggFunctions=listed)


def sort(column):
    return step("SORT", expressions=[{"sourceColumn": column}])


def cast(column, type_name):
    return step("CHANGE_DATA_TYPE", sourceColumn=column, columnDataType=type_name)


AMOUNTS = {"amount": [1200.0, -6.5, None, 950.25]}
RECIPES = {
    "summaries": ([summary("amount", "SUM", "MIN", "MAX")], {"SUM": [2143.75], "MIN": [-6.5], "MAX": [1200]}),
    "thousands alone": ([cast("units", "int")], {"units": [1200, 7, None, 950]}),
    "after the proof is gone": (
        [step("REMOVE_VALUES", [("LESS_THAN", "amount", "1000")]), cast("amount", "double")],
        {"amount": [1200.0, None]},
    ),
    "cleaned as text first": (
        [step("REPLACE_TEXT", sourceColumn="amount", pattern="N/A", value=""), cast("amount", "double")],
        AMOUNTS,
    ),
    "valid": ([step("REMOVE_INVALID", sourceColumn="units", columnDataType="int")], {"id": [1, 2, 4]}),
    "repaired": (
        [
            step("REPLACE_WITH_MEDIAN", sourceColumn="amount", columnDataType="double"),
            sort("amount"),
            step("ADD", sourceColumn1="amount", value2=0, targetColumn="n"),
        ],
        {"id": [2, 3, 4, 1], "n": [-6.5, 950.25, 950.25, 1200.0]},
    ),
    "stacked with numbers": (
        [
            step("DIVIDE", sourceColumn1="id", value2=0.64, targetColumn="share"),
            step("UNPIVOT", sourceColumns=["amount", "share"], unpivotColumn="k", valueColumn="v"),
            summary("v", "SUM"),
        ],
        {"SUM": [2143.75 + 15.625]},
    ),
    "equal numbers": ([step("REMOVE_VALUES", [("IS", "amount", '["1200", "N/A"]')])], {"id": [2, 4]}),
    "the greatest of several columns": (
        [
            step("UNPIVOT", sourceColumns=["amount", "id"], unpivotColumn="k", valueColumn="v"),
            summary("v", "MAX"),
        ],
        {"MAX": [1200]},
    ),
    "the greatest in an expression": (
        [
            step(
                "CUSTOM_EXPRESSION",
                expression="`:top`",
                withExpressions=[{"name": "top", "value": "max(units)"}],
                targetColumn="top",
            )
        ],
        {"top": [1200] * 4},
    ),
    "a date after the proof is gone": (
        [step("REMOVE_VALUES", [("LESS_THAN", "id", "4")]), cast("day", "date")],
        {"day": [date(2020, 1, 2)]},
    ),
    "the earliest, as a date": (
        [step("REMOVE_VALUES", [("IS", "id", "2")]), summary("day", "MIN"), cast("MIN", "date")],
        {"MIN": [date(1990, 12, 1)]},
    ),
    "filled from above": (
        [step("REPLACE_WITH_LAST_VALID", sourceColumn="units", columnDataType="int"), cast("units", "int")],
        {"units": [1200, 7, 7, 950]},
    ),
    "the hour of a serial": (
        [step("HOUR", sourceColumn="due date", targetColumn="h")],
        {"h": [0, 0, None, 0]},
    ),
    "the latest so far": (
        [
            step(
                "ROLLING_KTH_LARGEST",
                sourceColumn="day",
                targetColumn="y",
                numRowsBefore=1,
                numRowsAfter=0,
                value=1,
            ),
            cast("y", "date"),
        ],
        {"y": [date(1990, 12, 1), date(1990, 12, 1), date(1968, 3, 26), date(2020, 1, 2)]},
    ),
    "the rest of a custom order": (
        [step("SORT", expressions=[{"sourceColumn": "units", "customOrder": ["N/A"]}])],
        {"id": [3, 2, 4, 1]},
    ),
    "mapped by value": (
        [
            step("CATEGORICAL_MAPPING", sourceColumn=name, categoryMap=entries, targetColumn=name)
            for name, entries in (("amount", {"N/A": "?", "1200": "a"}), ("paid", {"true": "yes"}))
        ],
        {"amount": ["a", None, "?", None], "paid": ["yes", None, None, "yes"]},
    ),
    "booleans are no addends": (
        [step("SUM", sourceColumns=["id", "paid"], targetColumn="y")],
        {"y": [1, 2, 3, 4]},
    ),
    "sorted dates": ([sort("day")], {"id": [3, 2, 1, 4]}),
    "latest": ([summary("day", "MAX")], {"MAX": ["1/2/2020"]}),
    "equal dates": ([step("REMOVE_VALUES", [("IS_NOT", "day", '["1990-12-01"]')])], {"id": [1]}),
    "serials": (
        [cast("due date", "date")],
        {"due date": [date(2024, 1, 30), date(2024, 1, 31), None, date(2024, 2, 1)]},
    ),
    "equal booleans": ([step("REMOVE_VALUES", [("IS", "paid", '["true"]')])], {"id": [2, 3]}),
    "counted booleans": ([summary("paid", "SUM")], {"SUM": [2]}),
    "expression": (
        [step("CUSTOM_EXPRESSION", expression="amount > units or day < '1970-01-01'", targetColumn="b")],
        {"b": [False, True, None, True]},
    ),
}


def plain(steps):
    return [written.to_plain() for written in steps]


def saved(tmp_path, text):
    (tmp_path / "in.csv").write_text(text, "utf-8")
    return tmp_path / "in.csv"


@pytest.mark.parametrize("mark", FILES)
@pytest.mark.parametrize("name", RECIPES)
def test_the_other_cells_count(tmp_path, name, mark):
    steps, expected = RECIPES[name]
    source = saved(tmp_path, FILES[mark])
    for result in (recipe.run(plain(steps), source), recipe.preview(plain(steps), source).rows):
        assert result.select(list(expected)).to_pydict() == expected


@pytest.mark.parametrize("mark", FILES)
def test_shuffled_cells_keep_their_mark(tmp_path, mark):
    steps = [step("SHUFFLE_ROWS", sourceColumns=["units"]), summary("units", "SUM")]
    assert recipe.run(plain(steps), saved(tmp_path, FILES[mark])).to_pydict() == {"SUM": [2157]}


def test_a_point_is_not_taken_for_decimals_where_steps_hide_the_columns_past(tmp_path):
    steps = plain(
        [step("UPPER_CASE", sourceColumn="units"), step("DELETE_DUPLICATE_ROWS"), cast("units", "int")]
    )
    source = saved(tmp_path, FILES["comma"])
    with pytest.raises(DataError, match="beside others with decimal commas"):
        recipe.run(steps, source)
    result = recipe.run(steps, source, options=ReadOptions(decimal=","))
    assert result["units"].to_pylist() == [1200, 7, None, 950]


@pytest.mark.parametrize("mark", FILES)
def test_on_athena(trino, tmp_path, mark):
    names = ("repaired", "thousands alone", "serials", "sorted dates", "expression", "mapped by value")
    steps = [written for name in names for written in RECIPES[name][0]]
    check_athena_sql(trino, plain(steps), saved(tmp_path, FILES[mark]))


def test_a_union_with_a_clean_file_is_ordered_by_value(tmp_path):
    stacking = step(
        "UNION", datasetsColumns=[["n"], ["amount"]], targetColumnNames=["n"], secondaryDatasetNames=["b"]
    )
    inputs = {"b": saved(tmp_path, FILES["comma"])}
    result = recipe.run(plain([stacking, sort("n")]), pyarrow.table({"n": [1.125]}), inputs=inputs)
    assert result["n"].to_pylist() == ["N/A", "(6,50)", "1,125", "950,25", "1.200,00"]


def test_a_union_of_both_decimal_marks_is_not_read_by_one(tmp_path):
    stacking = step(
        "UNION", datasetsColumns=[["x"], ["x"]], targetColumnNames=["x"], secondaryDatasetNames=["b"]
    )
    (tmp_path / "b.csv").write_text("x\n1.250\nN/A\n2.5\n")
    source = saved(tmp_path, "n;x\n1;1,5\n2;N/A\n")
    with pytest.raises(DataError, match="some a decimal comma"):
        recipe.run(plain([stacking, summary("x", "SUM")]), source, inputs={"b": tmp_path / "b.csv"})


def test_a_mark_that_the_first_rows_show_holds_for_all(tmp_path):
    source = saved(tmp_path, "x\nN/A\n" + "0.5\n" * 100_000 + '"1,200.5"\n')
    assert recipe.run(plain([summary("x", "SUM")]), source)["SUM"].to_pylist() == [51_200.5]


def test_keys_that_two_files_spell_differently_join(tmp_path):
    keys = [{"key": "units", "value": "n"}, {"key": "day", "value": "on"}, {"key": "amount", "value": "a"}]
    joining = step("JOIN", joinKeys=keys, joinType="INNER_JOIN", rightColumns=[], secondaryDatasetName="b")
    (tmp_path / "b.csv").write_text("n,on,a\n1200,1990-12-01,1200\n7,1990-12-02,-6.5\nN/A,N/A,N/A\n")
    result = recipe.run(plain([joining]), saved(tmp_path, FILES["comma"]), inputs={"b": tmp_path / "b.csv"})
    assert result["id"].to_pylist() == [1, 3]


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (["2020-03-04", "TBD", "2019-12-31 13:05:00", "1/15/2021"], [1, 2, 0, 3]),
        (["3/26/99", "12/1/98", "1/2/01"], [1, 0, 2]),
        (["2024-01-02 late", "2024-01-01 early"], [1, 0]),
        (["2024-01-01 00:00:00.000002", "2024-01-01 00:00:00.000001"], [1, 0]),
        (["0.12345678901234567892", "0.12345678901234567891"], [1, 0]),
        (["9", "12A", "10"], [2, 1, 0]),
        (["PK", "2", "K", "1", "3"], [3, 1, 4, 2, 0]),
        (["N/A", "10", "-", "9", "N/A", "not known"], [2, 0, 4, 5, 3, 1]),
        (["N/A", *["7"] * 200, "B2", "A1"], [202, 201, *range(201)]),
        (["$9.50", "$10.50"], [1, 0]),
    ],
)
def test_only_what_holds_dates_or_numbers_is_sorted_as_such(tmp_path, cells, order):
    source = saved(tmp_path, "n,x\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells)))
    assert recipe.run(plain([sort("x")]), source)["n"].to_pylist() == order


@pytest.mark.parametrize("text", ["x;y\n1.234 €;1,5\n12 €;2\n", "x;y\n€1,234;1.5\n€12;2\n"])
def test_amounts_follow_the_other_columns_once_their_signs_are_gone(tmp_path, text):
    steps = [step("REPLACE_TEXT", sourceColumn="x", pattern="€", value=""), cast("x", "double")]
    assert recipe.run(plain(steps), saved(tmp_path, text))["x"].to_pylist() == [1234, 12]


def equal(expression):
    return [step("CUSTOM_EXPRESSION", expression=expression, targetColumn="x")]


def without(choice):
    return [step("REMOVE_VALUES", [("IS", "x", json.dumps([choice]))])]


def filled(value, column="x"):
    return step("FILL_WITH_CUSTOM", sourceColumn=column, value=value)


@pytest.mark.parametrize(
    ("lines", "steps", "expected"),
    [
        ("x 1.1 1.10 1.2 beta", without("1.1"), ["1.10", "1.2", "beta"]),
        ("x 1/2/2024 2/1/2024 25/3/2024 TBD", without("1/2/2024"), ["2/1/2024", "25/3/2024", "TBD"]),
        ("x 1/2/2024 3/1/2024", without("1/2/2024"), ["3/1/2024"]),
        ("x K 1 2", [step("REMOVE_VALUES", [("IS_NOT", "x", "K")]), summary("x", "MAX")], ["K"]),
        ("x apple 1,200 pear", [summary("x", "MAX")], ["pear"]),
        ("x 3,2 1,2,3", [summary("x", "MAX")], ["3,2"]),
        ("x|y N/A|N/A 1|1.0 2|N/A", equal("x = y"), [True, True, False]),
        ("x 2024-01-01 TBD 2024-01-02", equal("x <> '2024-01-01'"), [False, True, True]),
        ("x 2024-01-01 TBD 2024-01-02", equal("x not in ('2024-01-01')"), [False, True, True]),
        ("x|y 1,5|a |b 2,25|c N/A|d", [filled("0.5"), summary("x", "SUM")], [4.25]),
        (
            "date|y 45321|a |b N/A|c",
            [filled("2024-12-01", "date"), cast("date", "date")],
            [date(2024, 1, 30), date(2024, 12, 1), None],
        ),
        ("kg|tags 1.250|1,2 2.500|3,4 3.125|none", [], [1.25, 2.5, 3.125]),
        ("units|tags 1,200|1,2 3,400|3,4 5|none", [], ["1,200", "3,400", "5"]),
        ("units;price 1,200;1.5 3,400;2.25 5;N/A", [], ["1,200", "3,400", "5"]),
        ("units;price 1.200;1,5 3.400;2,25 5;N/A", [], [1200, 3400, 5]),
    ],
)
def test_what_a_column_holds_costs_no_cell(tmp_path, lines, steps, expected):
    text = "".join(f"{line}\n" if re.search("[|;]", line) else f'"{line}"\n' for line in lines.split())
    assert recipe.run(plain(steps), saved(tmp_path, text))[0].to_pylist() == expected


def test_a_column_that_many_steps_read_is_asked_once(duck):
    steps = [step("ADD", sourceColumn1="x", value2=n, targetColumn=f"plus {n}") for n in range(5)]
    context = Context(duck)
    rows = compile_recipe(Recipe(steps), table({"x": ["1,200.5"]}), context)
    assert list(context.facts.values()) == ["."]
    offline = compile_recipe(Recipe(steps), table({"x": ["1,200.5"]}), Context(facts=context.facts))
    for compiled in (rows, offline):
        assert duck.query(compiled.sql_for(duck)).records()[0]["plus 4"] == 1204.5


def test_points_that_a_step_has_written_are_decimal_marks(tmp_path):
    steps = [step("REPLACE_TEXT", sourceColumn="kg", pattern=",", value="."), cast("kg", "double")]
    result = recipe.run(plain(steps), saved(tmp_path, "id;kg\n1;1,250\n2;2,500\n3;N/A\n"))
    assert result["kg"].to_pylist() == [1.25, 2.5, None]


@pytest.mark.parametrize(
    ("cells", "cause", "with_a_point"),
    [
        (["1,200", "N/A"], "thousands or decimals", [1200, None]),
        (["1.5", "2,5"], "some a decimal comma", [1.5, None]),
        (["1,2,3", "1", "1,2"], "are lists", [1, None]),
        (["1"] * 100_000 + ["1,200.5"], "first rows did not show", [1, 1200.5]),
    ],
)
def test_what_is_ambiguous_stops_the_run(cells, cause, with_a_point):
    steps, source = plain([cast("x", "double")]), pyarrow.table({"x": cells})
    with pytest.raises(DataError, match=f"(?s){cause}.*--decimal"):
        recipe.run(steps, source)
    assert recipe.run(steps, source, options=ReadOptions(decimal="."))["x"].to_pylist()[-2:] == with_a_point


def test_sql_that_was_compiled_on_plain_numbers_refuses_others(engine):
    rows = compile_recipe(Recipe([cast("x", "double")]), table({"x": ["1", "1,200.5"]}), Context())
    with pytest.raises(DataError, match="--decimal"):
        engine.query(rows.sql_for(engine))


def test_a_view_for_athena_follows_what_the_local_run_recorded(trino, duck, tmp_path):
    steps = plain([summary("amount", "MAX", "SUM")])
    with trino_schema(trino) as db:
        files = {f"config/{db}/v.recipe.json": json.dumps(steps), f"raw/{db}/v.csv": FILES["comma"]}
        write_project(tmp_path, files)
        run(folder=tmp_path)
        text = read(duck, tmp_path / f"raw/{db}/v.csv", infer_types=False)
        upload(trino, TableName(db, "t_v_v1"), duck, text.from_sql)
        [path] = generate("prod", folder=tmp_path)
        trino.query(path.read_text("utf-8"))
        assert list(trino.query(f"SELECT * FROM {db}.v").rows[0]) == [1200, 2143.75]
    assert built(tmp_path, f"FROM {db}.v").rows == [(1200, 2143.75)]
