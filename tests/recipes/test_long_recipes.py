import random
import statistics
import uuid

import pyarrow
import pytest
from recipe_support import run_steps, step, table
from sql_support import same

from sqlgen import SpecError, recipe
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.recipes.model import Recipe
from sqlgen.sql.depth import with_filters_last
from sqlgen.sql.expression import sql
from sqlgen.sql.plan import Query
from sqlgen.sql.relation import Relation
from sqlgen.sql.statement import render_query

ROWS = 200


def given():
    chance = random.Random(4)
    columns = {name: [chance.choice([None, *range(9)]) for _ in range(ROWS)] for name in "abcd"}
    return {"id": list(range(ROWS))} | {n: [v if v is None else v / 4 for v in c] for n, c in columns.items()}


def mixed(count):
    """Filters, fills and windows in turn, with what each does to a list of rows in plain Python."""
    for number in range(count):
        name = "abcd"[number // 3 % 4]
        if number % 3 == 0:
            yield removing(number)
        elif number % 3 == 1:
            yield filling(name, "MEDIAN" if number % 30 == 1 else "AVERAGE")
        else:
            yield rolling(name, f"w{number % 5}" if number < 90 else f"w{number}")


def removing(number):
    low = number // 3
    return (
        step("REMOVE_VALUES", [("IS", "id", f'["{low * 2}", "{ROWS - low}"]')]),
        lambda rows: [row for row in rows if row["id"] not in (low * 2, ROWS - low)],
    )


def filling(name, how):
    def fill(rows):
        known = [row[name] for row in rows if row[name] is not None]
        value = statistics.median(known) if how == "MEDIAN" else statistics.fmean(known)
        return [row | {name: value} if row[name] is None else row for row in rows]

    return step(f"FILL_WITH_{how}", sourceColumn=name), fill


def rolling(name, target):
    def roll(rows):
        return [
            row | {target: sum(r[name] for r in rows[max(0, n - 2) : n + 1])} for n, row in enumerate(rows)
        ]

    return step("ROLLING_SUM", sourceColumn=name, targetColumn=target, numRowsBefore=2, numRowsAfter=0), roll


def check_against_python(engine, count):
    steps, effects = zip(*mixed(count), strict=True)
    columns = given()
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    for effect in effects:
        rows = effect(rows)
    # A table, since Trino's planner goes through a VALUES list again for every step.
    source = table(columns)
    name = "memory.default." * (engine.dialect == "athena") + f"long_{uuid.uuid4().hex[:10]}"
    engine.query(f"CREATE TABLE {name} AS {source.sql(engine.dialect, ordered=False)}")
    try:
        stored = Relation.scan(name, source.schema).sort_by_names(["id"])
        got = engine.query(compile_recipe(Recipe(steps), stored, Context()).sql_for(engine))
    finally:
        engine.query(f"DROP TABLE {name}")
    result = dict(zip(got.names, zip(*got.rows, strict=True), strict=True))
    assert rows
    assert set(result) == set(rows[0])
    for name, cells in result.items():
        assert same(cells, [row[name] for row in rows]), name


def test_100_mixed_steps(engine):
    check_against_python(engine, 100)


def test_putting_filters_off_changes_no_row(engine):
    rows = compile_recipe(Recipe([written for written, _ in mixed(12)]), table(given()), Context())
    rows = rows.where(sql("w < 5", w=rows["w1"]))
    plain = Query(rows.source, rows.columns, rows.filters, rows.order)
    expected = engine.query(render_query(plain, engine.dialect)).rows
    assert 0 < len(expected) < ROWS - 8
    assert same(engine.query(render_query(with_filters_last(plain), engine.dialect)).rows, expected)


def test_500_mixed_steps_in_duckdb(duck):
    check_against_python(duck, 500)


def test_500_steps_on_one_column_with_filters_between(duck):
    steps = []
    for number in range(250):
        old, new = f"<{number}>", f"<{number + 1}>"
        steps += [
            step("REPLACE_TEXT", [("CONTAINS", "t", "é")], sourceColumn="t", pattern=old, value=new),
            step("REMOVE_VALUES", [("IS", "t", f'["é{new}{number}"]')]),
        ]
    assert run_steps(duck, steps, {"t": ["é<0>", "e<0>", "é<0>249", None, "é<0>7"]}) == {
        "t": ["é<250>", "e<0>", None]
    }


def test_a_recipe_too_long_for_one_query_runs_in_parts():
    steps = [
        step("FILL_WITH_MEDIAN", sourceColumn="a"),
        step("NEGATE", sourceColumn="a", targetColumn="a"),
    ] * 251
    result = recipe.run([written.to_plain() for written in steps], pyarrow.table({"a": [5.0, None, 1.0]}))
    assert result.to_pydict() == {"a": [-5.0, -3.0, -1.0]}


@pytest.mark.parametrize(("dialect", "count"), [("duckdb", 250), ("athena", 30)])
def test_sql_grows_in_proportion_to_the_steps(dialect, count):
    def size(length):
        steps = Recipe([written for written, _ in mixed(length)])
        rows = table({name: cells[:2] for name, cells in given().items()})
        return len(compile_recipe(steps, rows, Context()).sql(dialect))

    assert size(count * 2) < size(count) * 2.5


def test_what_would_overflow_trino_is_a_compile_error():
    rows = compile_recipe(Recipe([rolling("a", "a")[0]] * 100), table({"a": [1.0]}), Context())
    with pytest.raises(SpecError, match="too deeply for Athena"):
        rows.sql("athena")


def test_a_step_does_not_fail_on_rows_removed_before_it(engine):
    steps = [
        step("REMOVE_DUPLICATES", sourceColumn="k"),
        step("REMOVE_DUPLICATES", sourceColumn="j"),
        step("ONE_HOT_ENCODING", sourceColumn="w"),
        step("PREV", sourceColumn="w_kept", targetColumn="above", numRows=1),
    ]
    result = run_steps(engine, steps, {"k": [1, 1, 2], "j": [1, 2, 3], "w": ["kept", "gone", "kept"]})
    assert (result["k"], result["above"]) == ([1, 2], [None, 1])
