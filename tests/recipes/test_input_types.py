"""Steps on text see a file's own spelling of its dates and numbers."""

import json
from datetime import date, datetime

import pyarrow.parquet
import pytest
from project_support import write_project
from recipe_support import check_athena_sql, step

from sqlgen import recipe

PEOPLE = """id,Born,paid,seen
1,3/26/1968,"1.200,50",2024-01-31T10:00:00Z
2,12/1/1990,"15,00",2024-02-01T23:30:00Z
3,,,
"""
LAST_FOUR = step("MASK_RANGE", sourceColumns=["born"], maskSymbol="#", start=-4)
LATEST = {"sourceColumnName": "Born", "targetColumnName": "latest", "functionName": "MAX"}
DATES = [date(1968, 3, 26), date(1990, 12, 1), None]

RECIPES = {
    "mask": ([LAST_FOUR], {"Born": ["3/26/####", "12/1/####", None], "paid": [1200.5, 15.0, None]}),
    "date mask": (
        [step("MASK_DATE", sourceColumns=["Born"], maskSymbol="#", redact=["MONTH", "DAY"])],
        {"Born": ["#/##/1968", "##/#/1990", None]},
    ),
    "mask after other uses": (
        [
            step("YEAR", sourceColumn="Born", targetColumn="year"),
            step("REMOVE_VALUES", [("LESS_THAN", "Born", "1970-01-01")]),
            step("DELETE_DUPLICATE_ROWS"),
            step("RENAME", sourceColumn="Born", targetColumn="day"),
            step("MASK_CUSTOM", sourceColumns=["day"], maskSymbol="#", customValue=r"/\d{4}", regex=True),
        ],
        {"day": ["12/1#####", None], "year": [1990, None]},
    ),
    "split": (
        [step("SPLIT_COLUMN_SINGLE_DELIMITER", sourceColumn="seen", pattern="T", limit=1)],
        {"seen_1": ["2024-01-31", "2024-02-01", None], "Born": DATES},
    ),
    "condition": ([step("REMOVE_VALUES", [("NOT_STARTS_WITH", "Born", "3/")])], {"id": [1, 3]}),
    "cleaning a number by hand": (
        [
            step("REPLACE_TEXT", sourceColumn="paid", pattern=".", value=""),
            step("REPLACE_TEXT", sourceColumn="paid", pattern=",", value="."),
            step("CHANGE_DATA_TYPE", sourceColumn="paid", columnDataType="double"),
        ],
        {"paid": [1200.5, 15.0, None]},
    ),
    "a number that is also computed with": (
        [
            step("LEN", sourceColumn="paid", targetColumn="size"),
            step("CUSTOM_EXPRESSION", expression="`paid` * 2", targetColumn="twice"),
        ],
        {"twice": [2401.0, 30.0, None]},
    ),
    "ordered by time all the same": (
        [
            step("LEFT", sourceColumn="Born", position=2, targetColumn="start"),
            step("PREV", sourceColumn="id", numRows=1, targetColumn="before", orderByColumns=["Born"]),
            step(
                "GROUP_BY",
                sourceColumns=["Born", "before"],
                groupByAggFunctions=[LATEST | {"sourceColumnName": "id"}],
            ),
            step("SORT", expressions=[{"sourceColumn": "Born", "ordering": "DESCENDING"}]),
        ],
        {"Born": ["12/1/1990", "3/26/1968", None], "before": [1, 3, None]},
    ),
    "the latest": (
        [
            step("REMOVE_VALUES", [("ENDS_WITH", "Born", "2022")]),
            step("GROUP_BY", sourceColumns=[], groupByAggFunctions=[LATEST]),
        ],
        {"latest": ["12/1/1990"]},
    ),
    "expressions": (
        [
            step("CUSTOM_EXPRESSION", expression="substring(Born, -4)", targetColumn="year"),
            step("CUSTOM_EXPRESSION", expression="Born like '3/%' and Born < '1970-01-01'", targetColumn="b"),
            step("CUSTOM_EXPRESSION", expression="Born + 1", targetColumn="next"),
        ],
        {
            "year": ["1968", "1990", None],
            "b": [True, False, None],
            "next": [date(1968, 3, 27), date(1990, 12, 2), None],
        },
    ),
    "converted first": (
        [step("CHANGE_DATA_TYPE", sourceColumn="Born", columnDataType="date"), LAST_FOUR],
        {"Born": ["1968-0####", "1990-1####", None]},
    ),
}


@pytest.fixture
def people(tmp_path):
    (tmp_path / "people.csv").write_text(PEOPLE)
    return tmp_path / "people.csv"


@pytest.mark.parametrize("name", RECIPES)
def test_run_and_preview(people, name):
    steps, expected = [written.to_plain() for written in RECIPES[name][0]], RECIPES[name][1]
    for result in (recipe.run(steps, people), recipe.preview(steps, people).rows):
        assert result.select(list(expected)).to_pydict() == expected


def test_a_date_that_stays_text_still_joins_to_dates(people):
    keys = [{"key": "Born", "value": "day"}]
    joining = step(
        "JOIN", joinKeys=keys, joinType="INNER_JOIN", rightColumns=["n"], secondaryDatasetName="days"
    )
    days = pyarrow.table({"day": [date(1990, 12, 1)], "n": [7]})
    result = recipe.run([joining.to_plain(), LAST_FOUR.to_plain()], people, inputs={"days": days})
    assert result.select(["Born", "n"]).to_pylist() == [{"Born": "12/1/####", "n": 7}]


def test_in_a_project(cli, tmp_path):
    files = {"config/a/v.recipe.json": json.dumps([LAST_FOUR.to_plain()]), "raw/a/v.csv": PEOPLE}
    write_project(tmp_path, files)
    assert cli("run", "--out", "out").code == 0
    [written] = (tmp_path / "out").rglob("*.parquet")
    assert pyarrow.parquet.read_table(written)["Born"].to_pylist() == ["3/26/####", "12/1/####", None]


@pytest.mark.parametrize("name", ["mask after other uses", "cleaning a number by hand", "the latest"])
def test_on_athena(trino, people, name):
    check_athena_sql(trino, [written.to_plain() for written in RECIPES[name][0]], people)


def test_a_name_within_other_text_is_no_use_of_the_column(people):
    steps = [
        step("ADD_PREFIX", sourceColumn="id", pattern="Born"),
        step("LEFT", sourceColumn="paid", position=5, targetColumn="start"),
        step("CUSTOM_EXPRESSION", expression="'unpaid'", targetColumn="state"),
    ]
    result = recipe.run([written.to_plain() for written in steps], people).to_pydict()
    assert (result["Born"], result["start"]) == (DATES, ["1.200", "15,00", None])


def test_timestamps_are_rounded_as_on_athena_only_in_a_stage(cli, tmp_path):
    steps = [step("DAY", sourceColumn="at", targetColumn="day").to_plain()]
    write_project(tmp_path, {"config/a/v.recipe.json": json.dumps(steps)})
    (tmp_path / "raw/a").mkdir(parents=True)
    moments = [datetime(2024, 1, 1, 23, 59, 59, 999600), datetime(2024, 1, 1, 0, 0, 0, 123400), None]
    pyarrow.parquet.write_table(pyarrow.table({"at": moments}), tmp_path / "raw/a/v.parquet")
    expected = {
        "at": [datetime(2024, 1, 2), datetime(2024, 1, 1, 0, 0, 0, 123000), None],
        "day": [2, 1, None],
    }
    assert cli("run", "--out", "out").code == 0
    [written] = (tmp_path / "out").rglob("*.parquet")
    assert pyarrow.parquet.read_table(written).to_pydict() == expected
    assert recipe.run(steps, tmp_path / "raw/a/v.parquet").to_pydict() == {"at": moments, "day": [1, 1, None]}


def test_a_second_input_is_the_stages_table_of_its_name(cli, tmp_path):
    joining = step(
        "JOIN", joinKeys=[{"key": "id", "value": "id"}], joinType="INNER_JOIN", secondaryDatasetName="towns"
    )
    files = {"raw/a/v.csv": "id\n1\n2\n", "raw/a/towns.csv": "id,town\n2,Oslo\n"}
    files |= {"config/a/v.recipe.json": "[]", "config/a/towns.recipe.json": "[]"}
    write_project(tmp_path, files | {"join.json": json.dumps([joining.to_plain()])})
    assert cli("run").code == 0
    assert cli("recipe", "run", "join.json", "a.v", "--stage", "dev").out.split()[1:] == ["2,2,Oslo"]
    (tmp_path / "join.json").write_text(json.dumps([joining.to_plain()]).replace("towns", "cities"))
    assert "--with cities=DB.TABLE" in cli("recipe", "check", "join.json", "a.v", "--stage", "dev").err
