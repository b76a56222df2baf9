from datetime import date, datetime
from decimal import Decimal
from math import nan

from recipe_support import Case, check, each, step

ABC = {"a": ["é", None], "b": [1, 2], "c": ["", "x"]}
NUMBERS = ["123", " 7 ", "1.5", "-2.9", "1,000", "ABC", "", None, "١٢", "3000000000"]


def cast(type_name, given, expected, **schema):
    written = step(
        "CHANGE_DATA_TYPE", sourceColumn="x", columnDataType=type_name, replaceType="REPLACE_WITH_NULL"
    )
    return Case(written, {"x": given}, {"x": expected}, schema)


def older(name, type_name, given, expected):
    return Case(step(name, sourceColumn="x", columnDataType=type_name), {"x": given}, {"x": expected})


def moved(name, order, **parameters):
    return Case(step(name, **parameters), ABC, dict.fromkeys(order, ...))


def sorting(given, expected, *keys):
    return Case(step("SORT", expressions=keys), given, expected)


CASES = [
    sorting({"x": [1.0, nan, None, 2.0]}, {"x": [None, 1.0, 2.0, nan]}, {"sourceColumn": "x"}),
    sorting(
        {"x": [1.0, nan, None, 2.0]},
        {"x": [None, nan, 2.0, 1.0]},
        {"sourceColumn": "x", "ordering": "DESCENDING", "nullsOrdering": "NULLS_TOP"},
    ),
    cast("integer", NUMBERS, [123, 7, 1, -2, 1000, None, None, None, None, None]),
    cast("long", NUMBERS, [123, 7, 1, -2, 1000, None, None, None, None, 3000000000]),
    cast("double", NUMBERS, [123.0, 7.0, 1.5, -2.9, 1000.0, None, None, None, None, 3e9]),
    cast("decimal", ["1.25", "é", "", None], [Decimal("1.25"), None, None, None]),
    cast("byte", [127.9, 128.0, -1.5, float("nan"), float("inf"), None], [127, None, -1, None, None, None]),
    cast("boolean", ["true", "No", "YES", "é", "", None], [True, False, True, None, None, None]),
    cast("string", [1.5, 100.0, None], ["1.5", "100.0", None]),
    cast("date", ["2024-02-29", "2023-02-29", "é", "", None], [date(2024, 2, 29), None, None, None, None]),
    cast("timestamp", [date(2024, 1, 2), None], [datetime(2024, 1, 2), None]),
    cast("timestamp", [86400, 20240131, 2**62], [datetime(1970, 1, 2), datetime(2024, 1, 31), None]),
    cast("float", [0.5, 1e39], [0.5, None]),
    cast("long", [2.5, 3e38], [2, None], x="real"),
    older("TO_BOOLEAN_COLUMN", "boolean", [0, 2, None], [False, True, None]),
    older("TO_DOUBLE_COLUMN", "number", ["1e3", "é", "", None], [1000.0, None, None, None]),
    older("TO_NUMBER_COLUMN", "number", ["1.5", "é", "", None], [1.5, None, None, None]),
    older("TO_NUMBER_COLUMN", "number", [2**62 + 1, None], [2**62 + 1, None]),
    older("TO_STRING_COLUMN", "string", [True, None], ["true", None]),
    moved("DELETE", "b", sourceColumns=["a", "c"]),
    moved("DELETE", "ac", sourceColumn="b"),
    moved("MOVE_AFTER", "bac", sourceColumn="a", targetColumn="b"),
    moved("MOVE_BEFORE", "bac", sourceColumn="a", targetColumn="c"),
    moved("MOVE_TO_END", "bca", sourceColumn="a"),
    moved("MOVE_TO_START", "cab", sourceColumn="c", targetIndex="NaN"),
    moved("MOVE_TO_INDEX", "acb", sourceColumn="c", targetIndex=1),
    Case(
        step("DUPLICATE", sourceColumn="a", targetColumn='ü "2"'),
        ABC,
        {"a": ..., 'ü "2"': ["é", None], "b": ..., "c": ...},
    ),
    Case(step("RENAME", sourceColumn="b", targetColumn=" n.º"), ABC, {"a": ..., " n.º": [1, 2], "c": ...}),
    sorting(
        {"w": ["é", "b", None, "", "B", "b"], "n": [1, 2, 3, 4, 5, 0]},
        {"w": [None, "", "B", "b", "b", "é"], "n": [3, 4, 5, 2, 0, 1]},
        {"sourceColumn": "w", "customOrder": []},
    ),
    sorting(
        {"g": [1, 2, 1, None], "n": [5, 6, 7, 8]},
        {"g": [None, 2, 1, 1], "n": [8, 6, 7, 5]},
        {"sourceColumn": "g", "ordering": "DESCENDING", "nullsOrdering": "NULLS_TOP"},
        {"sourceColumn": "n", "ordering": "DESCENDING"},
    ),
    sorting(
        {"w": ["z", "high", None, "Low", "é", "LOW", "a"]},
        {"w": ["Low", "LOW", "high", "a", "z", "é", None]},
        {"sourceColumn": "w", "nullsOrdering": "NULLS_BOTTOM", "customOrder": ["low", "high"]},
    ),
    sorting(
        {"w": ["Low", "low", "high"]},
        {"w": ["high", "low", "Low"]},
        {
            "sourceColumn": "w",
            "ordering": "DESCENDING",
            "customOrder": ["low", "high"],
            "isCustomOrderCaseSensitive": True,
        },
    ),
]


@each(CASES)
def test_columns(engine, case):
    check(engine, case)
