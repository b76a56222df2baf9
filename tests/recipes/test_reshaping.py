"""Groups, pivots, joins and unions."""

from dataclasses import replace
from datetime import date
from math import nan, sqrt

import pytest
from recipe_support import Case, check, each, run_steps, step, table

from sqlgen.errors import DataError, SpecError
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.recipes.model import Recipe
from sqlgen.recipes.second_inputs import second_input_names

SALES = {"k": ["é", None, "é", "", "é", "é", None], "x": [6, 4, 1, None, 1, 4, 2]}
# Per group: é has 6, 1, 1, 4 (gaps from the mean of 3, -2, -2, 1); null has 4, 2; empty text has nothing.
SUMMARIES = {
    "COUNT": [4, 2, 0],
    "COUNT_DISTINCT": [3, 2, 0],
    "SUM": [12, 6, None],
    "MEAN": [3.0, 3.0, None],
    "MEDIAN": [2.5, 3.0, None],
    "MODE": [1, 2, None],
    "MIN": [1, 2, None],
    "MAX": [6, 4, None],
    "VARIANCE": [6.0, 2.0, None],
    "STANDARD_DEVIATION": [sqrt(6), sqrt(2), None],
    "SKEWNESS": [3 / 4.5**1.5, 0.0, None],
    "KURTOSIS": [28.5 / 4.5**2 - 3, -2.0, None],
    "FIRST": [6, 4, None],
    "LAST": [4, 2, None],
    "UNAGGREGATED": [[6, 1, 1, 4], [4, 2], []],
}


def aggregate(function, name=None, **more):
    return {"sourceColumnName": "x", "targetColumnName": name or function, "functionName": function, **more}


def grouping(aggregates, keys=("k",), new=True):
    return step("GROUP_BY", sourceColumns=keys, groupByAggFunctionOptions=aggregates, useNewDataFrame=new)


LEFT = {"id": [2, 1, None, 3], "v": ["é", "", "n", None]}
RIGHT = {"ref": ["4", "2", None, "2", "3"], "v": ["d", "b", "m", "ü", "c"]}


def joining(kind, **parameters):
    return step(
        "JOIN",
        joinType=f"{kind}_JOIN",
        secondaryDatasetName="other",
        **{
            "joinKeys": [{"key": "id", "value": "ref"}],
            "leftColumns": ["v"],
            "rightColumns": ["v"],
            **parameters,
        },
    )


def joined(kind, *pairs):
    left, right = map(list, zip(*pairs, strict=True))
    return Case(joining(kind), LEFT, {"v": left, "v_2": right}, others={"other": RIGHT})


TWOS, THREE = [("é", "b"), ("é", "ü")], (None, "c")
ONLY_LEFT, ONLY_RIGHT = [("", None), ("n", None)], [(None, "d"), (None, "m")]
QUARTERS = {"shop": ["é", "é", "", "é", None], "q": [10, 9, 9, 10, None], "x": [1, 2, 4, 8, 16]}
PIVOT = step("PIVOT", sourceColumn="q", valueColumn="x", aggregateFunction="SUM")

CASES = [
    Case(grouping(list(map(aggregate, SUMMARIES))), SALES, {"k": ["é", None, ""], **SUMMARIES}),
    Case(
        grouping(list(map(aggregate, SUMMARIES)), new=False),
        SALES,
        {
            "k": ...,
            "x": ...,
            **{name: [v[n] for n in (0, 1, 0, 2, 0, 0, 1)] for name, v in SUMMARIES.items()},
        },
    ),
    Case(
        grouping(
            [
                aggregate("COUNT", "text", targetColumnDataType="string"),
                aggregate("COUNT", "number", targetColumnDataType="number"),
                aggregate("AVERAGE", "x", targetColumnDataType="int"),
                *map(aggregate, ["MAX", "SUM", "MODE"]),
            ],
            keys=[],
        ),
        {"x": ["9", "10", "", None]},
        {"text": ["3"], "number": [3], "x": [9], "MAX": ["10"], "SUM": [19.0], "MODE": ["9"]},
    ),
    Case(grouping([]), SALES, {"k": ["é", None, ""]}),
    joined("INNER", *TWOS, THREE),
    joined("LEFT", *TWOS, *ONLY_LEFT, THREE),
    joined("RIGHT", *TWOS, THREE, *ONLY_RIGHT),
    joined("OUTER", *TWOS, *ONLY_LEFT, THREE, *ONLY_RIGHT),
    joined("LEFT_EXCLUDING", *ONLY_LEFT),
    joined("RIGHT_EXCLUDING", *ONLY_RIGHT),
    joined("OUTER_EXCLUDING", *ONLY_LEFT, *ONLY_RIGHT),
    Case(
        step(
            "JOIN",
            joinType="INNER_JOIN",
            joinKeys=[{"key": "a", "value": "c"}, {"key": "b", "value": "d"}],
            rightColumns=["z"],
            secondInputLocation="s3://sample-bucket/in/other.csv",
        ),
        {"a": [nan, 1.0, 1.0], "b": ["2024-01-01", "2024-01-01", "é"]},
        {"a": [nan, 1.0], "b": ["2024-01-01"] * 2, "z": [2, 1]},
        others={"other": {"c": [1.0, nan], "d": [date(2024, 1, 1)] * 2, "z": [1, 2]}},
    ),
    Case(
        step(
            "UNION",
            datasetsColumns=[["id", "v"], ["n", None], ["n", "n"]],
            secondaryDatasetNames=["one", "two"],
            secondaryInputs=[{"S3InputDefinition": {"Bucket": "sample", "Key": key}} for key in "ab"],
            targetColumnNames=["número", "text"],
        ),
        LEFT,
        {"número": [2.0, 1.0, None, 3.0, 0.5, 7.0, 7.0], "text": ["é", "", "n", None, None, "7", "7"]},
        others={"one": {"n": [0.5]}, "two": {"n": [7, 7]}},
    ),
    Case(
        PIVOT,
        QUARTERS,
        {
            "shop": ["é", "", None],
            "q_null_x_sum": [None, None, 16],
            "q_9_x_sum": [2, 4, None],
            "q_10_x_sum": [9, None, None],
        },
    ),
    Case(
        step("PIVOT", sourceColumn="k", valueColumn="x", aggregateFunction="COLLECT_LIST"),
        SALES,
        {"k_null_x_collect_list": [[4, 2]], "k__x_collect_list": [[]], "k_é_x_collect_list": [[6, 1, 1, 4]]},
    ),
    Case(
        step(
            "TRANSPOSE",
            pivotColumns=["t"],
            valueColumns=["b", "a"],
            aggregateFunction="MEDIAN",
            newColumn="who",
        ),
        {"t": ["é", "", "é"], "a": [1, 2, 4], "b": [0.5, None, None], "z": [1, 2, 3]},
        {"who": ["b", "a"], "_": [None, 2.0], "é": [0.5, 2.5]},
    ),
    Case(
        step(
            "TRANSPOSE",
            pivotColumns=["t", "u"],
            valueColumns=["a"],
            aggregateFunction="COLLECT_LIST",
            newColumn="t",
        ),
        {"t": ["é", "é", "é"], "u": [1, None, 1], "a": ["x", "y", ""]},
        {"t": ["a"], "é_null": [["y"]], "é_1": [["x", ""]]},
    ),
    Case(
        step("UNPIVOT", sourceColumns=["é", "b"], unpivotColumn="name", valueColumn="b"),
        {"b": ["", None], "id": [1, 2], "é": [7, None]},
        {"id": [1, 1, 2, 2], "name": ["é", "b", "é", "b"], "b": ["7", "", None, None]},
    ),
]


@each(CASES)
def test_reshaping(engine, case):
    check(engine, case)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (grouping([aggregate("SUMM")]), "'SUMM' is not allowed"),
        (grouping([aggregate("SUM", "k")]), "two columns would be named 'k'"),
        (grouping([{"functionName": "SUM"}]), "not an aggregate"),
        (joining("LEFT", leftColumns=[], joinKeys=["k"]), "must list pairs"),
        (joining("LEFT", leftColumns=[], joinKeys=[{"key": "k", "value": "id"}]), "data set 'other'"),
        (
            step("UNION", datasetsColumns=[["k"]], targetColumnNames=["k"], secondaryDatasetNames=["other"]),
            "2 lists",
        ),
        (
            step(
                "UNION",
                datasetsColumns=[["k"], ["v"]],
                targetColumnNames=["k", "x"],
                secondaryDatasetNames=["other"],
            ),
            "needs 2 entries",
        ),
        (step("UNPIVOT", sourceColumns=["x"], unpivotColumn="k", valueColumn="v"), "two columns"),
    ],
)
def test_bad_parameters(duck, bad, message):
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [bad], SALES, others={"other": RIGHT})


ONE_HOT = step("ONE_HOT_ENCODING", sourceColumn="q")
TO_STRUCTS = step("JSON_TO_STRUCTS", sourceColumns=["q"])


@pytest.mark.parametrize(
    ("discovering", "known", "later"),
    [
        (PIVOT, "a", "é"),
        (ONE_HOT, "a", "é"),
        (ONE_HOT, "", "é"),
        (TO_STRUCTS, '{"a": 1}', '{"b": 1}'),
        (TO_STRUCTS, '{"a": [1]}', '{"a": [1.5]}'),
    ],
)
def test_a_value_that_arrives_later_fails(engine, duck, discovering, known, later):
    facts = {}
    run_steps(duck, [discovering], {"q": [known], "x": [1]}, facts=facts)
    with pytest.raises(DataError, match=r"new.* Compile the recipe again"):
        run_steps(engine, [discovering], {"q": [known, later], "x": [1, 2]}, facts=facts)


def test_a_value_in_a_removed_row_does_not_fail(engine):
    steps = [step("REMOVE_DUPLICATES", sourceColumn="x"), ONE_HOT]
    assert run_steps(engine, steps, {"q": ["a", "b"], "x": [1, 1]}) == {"q": ["a"], "q_a": [1], "x": [1]}
    texts = {"q": ['{"a": 1}', '{"b": 1}'], "x": [1, 1]}
    assert run_steps(engine, [steps[0], TO_STRUCTS], texts) == {"q": [{"a": 1}], "x": [1]}


def test_second_inputs_without_names_are_named_after_their_files_and_tables():
    inputs = [{"DataCatalogInputDefinition": {"DatabaseName": "db", "TableName": "shops"}}]
    steps = [
        step("JOIN", secondInputLocation="s3://sample/a/zones.csv"),
        step("UNION", secondaryInputs=inputs),
    ]
    assert second_input_names(Recipe([*steps, joining("LEFT")])) == ["zones", "shops", "other"]


def unordered_rows(engine, written, given):
    def unordered(columns):
        return replace(table(columns), order=())

    context = Context(engine, second_input=lambda *_: unordered(RIGHT))
    relation = compile_recipe(Recipe([written]), unordered(given), context)
    return sorted(engine.query(relation.sql_for(engine)).rows, key=repr)


REPEATS = {"x": [2, 1, 2]}


@pytest.mark.parametrize(
    ("written", "given", "expected"),
    [
        (step("DELETE_DUPLICATE_ROWS"), REPEATS, [(1,), (2,)]),
        (step("FLAG_DUPLICATE_ROWS", targetColumn="f"), REPEATS, [(1, "False"), (2, "False"), (2, "True")]),
        (grouping([aggregate("UNAGGREGATED"), aggregate("MEDIAN")], []), REPEATS, [([1, 2, 2], 2.0)]),
        (PIVOT, {"q": ["a", "a"], "x": [1, 2]}, [(3,)]),
        (joining("LEFT_EXCLUDING"), LEFT, ONLY_LEFT),
        (
            step("PREV", sourceColumn="x", numRows=1, orderByColumn="x", targetColumn="y"),
            REPEATS,
            [(1, None), (2, 1), (2, 2)],
        ),
    ],
)
def test_steps_that_need_no_order_run_on_a_table(engine, written, given, expected):
    assert unordered_rows(engine, written, given) == expected


def test_a_step_that_needs_an_order_says_so(duck):
    with pytest.raises(SpecError, match="--order-by"):
        unordered_rows(duck, step("REMOVE_DUPLICATES", sourceColumn="x"), REPEATS)
