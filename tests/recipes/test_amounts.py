"""Amounts such as `$1,234.50` count as their numbers do, or else stop the run."""

import pyarrow
import pytest
from recipe_support import check_athena_sql, run_steps, step, table

from sqlgen import ReadOptions, recipe
from sqlgen.engines.duckdb import DuckDB
from sqlgen.errors import DataError, SpecError
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.recipes.model import Recipe

CAST = step("CHANGE_DATA_TYPE", sourceColumn="x", columnDataType="double")
SPELLINGS = [
    {"$1,234.50": 1234.5, "-$5": -5, "$-0.5": -0.5, "($45.00)": -45, "$ (45)": -45, "7": 7, "$": None},
    {"€12,50": 12.5, "1.200,00\xa0€": 1200, "(3,00 €)": -3, "3,00- €": -3, "N/A": None, "": None},
    {"£5": 5, " £ 6 ": 6, "£5 for two": None, "5£50": None, "half price, 50% off": None},
    {"CHF 1'200.50": 1200.5, "2.25 CHF": 2.25},
    {"10.5": 10.5, "5 EUR": 5},
    {"R$ 1.234,50": 1234.5},
    {"Rs. 1,00,000": 100_000, "Rs.100": 100},
    {"1,200.50": 1200.5, "(45)": -45, "45-": -45, "(020)": None},
]


def summary(*functions):
    listed = [{"sourceColumnName": "x", "targetColumnName": f, "functionName": f} for f in functions]
    return step("GROUP_BY", sourceColumns=[], groupByAggFunctions=listed)


def run(steps, source, **settings):
    return recipe.run([written.to_plain() for written in steps], source, **settings).to_pydict()


def saved(tmp_path, *cells):
    (tmp_path / "in.csv").write_text("n,x\n" + "".join(f'{n},"{x}"\n' for n, x in enumerate(cells)), "utf-8")
    return tmp_path / "in.csv"


@pytest.mark.parametrize("values", SPELLINGS, ids=lambda values: next(iter(values)))
def test_amounts_in_one_currency_are_numbers(engine, values):
    assert run_steps(engine, [CAST], {"x": list(values)})["x"] == list(values.values())


SALES = ("$1,234.50", "$950.00", "N/A", "($45.00)")
RECIPES = {
    "summaries": ([summary("SUM", "MIN", "MAX")], {"SUM": [2139.5], "MIN": [SALES[3]], "MAX": [SALES[0]]}),
    "filter": ([step("REMOVE_VALUES", [("GREATER_THAN", "x", "1000")])], {"n": [1, 2, 3]}),
    "product": (
        [step("MULTIPLY", sourceColumn1="x", value2=2, targetColumn="y")],
        {"y": [2469, 1900, None, -90]},
    ),
    "valid": ([step("REMOVE_INVALID", sourceColumn="x", columnDataType="int")], {"n": [1, 3]}),
    "repaired": (
        [step("REPLACE_WITH_MEDIAN", sourceColumn="x", columnDataType="double"), summary("SUM")],
        {"SUM": [3089.5]},
    ),
    "cleaned by hand": (
        [step("REMOVE_COMBINED", sourceColumn="x", removeCustomCharacters=True, customCharacters="$,"), CAST],
        {"x": [1234.5, 950, None, -45]},
    ),
}


@pytest.mark.parametrize("name", RECIPES)
def test_steps_on_a_file(tmp_path, name):
    steps, expected = RECIPES[name]
    result = run(steps, saved(tmp_path, *SALES))
    assert {column: result[column] for column in expected} == expected


def test_on_athena(trino, tmp_path):
    steps = [written for name in ("product", "valid", "filter") for written in RECIPES[name][0]]
    check_athena_sql(trino, [written.to_plain() for written in steps], saved(tmp_path, *SALES))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["12%", "7.5%"], "step 1 needs numbers, and 'x' has a cell of the form 9"),
        (["0.5", "-12 %"], "form -99 % "),
        (["$5.50", "$1.2M"], r"form \$9.9x "),
        (["5,50 €", "12,- €"], "form 99,- € "),
        (["12.50", "(45)"], r"form \(99\) "),
        (["12.50", "\u20138.00"], "form \u20139.99 "),
        (["$5", "€5"], r"several currencies, such as \$ and €"),
        (["€1.200", "€12"], "the point could mark thousands or decimals"),
        (["$1,200", "$12"], "the comma could mark thousands or decimals"),
    ],
)
def test_what_has_no_sure_value_stops_the_run(engine, cells, cause):
    with pytest.raises(DataError, match=cause):
        run_steps(engine, [summary("SUM")], {"x": cells})


def test_a_gap_among_amounts_is_filled_with_their_decimal_mark(engine):
    steps = [step("FILL_WITH_AVERAGE", sourceColumn="x"), CAST]
    assert run_steps(engine, steps, {"x": ["€1,25", None, "€1"]})["x"] == [1.25, 1.125, 1]


def test_two_columns_of_amounts_are_compared_by_value(engine):
    steps = [step("CUSTOM_EXPRESSION", expression="a > b", targetColumn="x")]
    assert run_steps(engine, steps, {"a": ["$10", "$8"], "b": ["$9", "$70"]})["x"] == [True, False]


@pytest.mark.parametrize("bound", ["$1,000", "1,000", "10 %", "₹1000"])
def test_a_bound_with_marks_is_not_compared_as_text(duck, bound):
    with pytest.raises(SpecError, match="without marks or signs"):
        run_steps(duck, [step("REMOVE_VALUES", [("GREATER_THAN", "x", bound)])], {"x": ["$900"]})


def test_the_option_settles_an_amount():
    result = run([CAST], pyarrow.table({"x": ["€1.200", "(45)"]}), options=ReadOptions(decimal=","))
    assert result["x"] == [1200, -45]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step("REPLACE_TEXT", sourceColumn="x", pattern="%", value=""), CAST], [0.5, 12]),
        ([step("REPLACE_WITH_NULL", sourceColumn="x", columnDataType="double"), CAST], [0.5, None]),
        ([step("REMOVE_VALUES", [("CONTAINS", "x", "%")]), CAST], [0.5]),
        ([step("NEGATE", [("NOT_CONTAINS", "x", "%")], sourceColumn="x", targetColumn="x")], [-0.5, None]),
    ],
)
def test_a_recipe_that_deals_with_its_percentages_runs(engine, steps, expected):
    assert run_steps(engine, steps, {"x": ["0.5", "12%"]})["x"] == expected


def test_a_column_of_percentages_is_valid_and_has_an_order(engine):
    steps = [step("REMOVE_INVALID", sourceColumn="x", columnDataType="double"), summary("MIN", "MAX")]
    assert run_steps(engine, steps, {"x": ["9%", "N/A", "12.5%"]}) == {"MIN": ["9%"], "MAX": ["12.5%"]}


def test_the_recorded_currency_is_the_only_one_for_later_rows(engine):
    context = Context(engine)
    compile_recipe(Recipe([CAST]), table({"x": ["$5"]}), context)

    def offline(cell):
        rows = compile_recipe(Recipe([CAST]), table({"x": [cell]}), Context(facts=context.facts))
        return engine.query(rows.sql_for(engine)).rows[0][0]

    assert offline("$1,200.50") == 1200.5
    with pytest.raises(DataError, match="form €9 "):
        offline("€5")


def test_a_filter_on_text_read_as_numbers_can_remove_a_doubt(duck):
    steps = [step("REMOVE_VALUES", [("LESS_THAN", "shop", "2")]), CAST]
    assert run_steps(duck, steps, {"shop": ["1", "2"], "x": ["$1.50", "€2,50"]})["x"] == [2.5]


def test_asking_about_a_column_does_not_repeat_the_filters_before(monkeypatch):
    sizes, query = [], DuckDB.query
    monkeypatch.setattr(DuckDB, "query", lambda self, text: sizes.append(len(text)) or query(self, text))

    def sql_sent(count):
        sizes.clear()
        steps = []
        for number in range(count):
            steps.append(step("REPLACE_TEXT", sourceColumn="x", pattern=f"<{number}>", value=""))
            steps.append(step("REMOVE_VALUES", [("GREATER_THAN", "x", "9")]))
        assert run(steps, pyarrow.table({"x": ["1<0>", "10<3>"]})) == {"x": ["1"]}
        return sum(sizes)

    assert sql_sent(16) < sql_sent(8) * 2.5


def test_a_price_among_words_leaves_them_text(engine):
    assert run_steps(engine, [summary("MAX")], {"x": ["apple", "$5", "zebra"]}) == {"MAX": ["zebra"]}
    assert run_steps(engine, [summary("MAX")], {"x": ["$900", "N/A", "$1000"]}) == {"MAX": ["$1000"]}
    with pytest.raises(DataError, match=r"form \$9.9x "):
        run_steps(engine, [summary("MAX")], {"x": ["$900", "$1.2M"]})


def test_a_step_before_keeps_a_percentage_from_stopping_a_condition(engine):
    steps = [
        step("REMOVE_VALUES", [("IS", "kind", "pct")]),
        step("REMOVE_VALUES", [("GREATER_THAN", "x", "6")]),
    ]
    assert run_steps(engine, steps, {"kind": ["abs", "abs", "pct"], "x": ["5", "7", "10%"]})["x"] == ["5"]
