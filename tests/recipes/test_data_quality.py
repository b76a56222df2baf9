"""Missing, invalid and repeated cells."""

from datetime import date
from decimal import Decimal
from math import inf, nan

import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen.errors import DataError, SpecError

GAPS = [1, None, 2, 2, 3, 3, None, 10]
WORDS = ["é", "", None, "ü", "ü", "a"]
DIRTY = ["9", "ñ/a", "10", "", "9", None, "10", "2", "?"]


def fill(name, given, expected, where=(), **parameters):
    filling = step(f"FILL_WITH_{name}", where, sourceColumn="x", **parameters)
    return Case(filling, {"x": given}, {"x": expected})


def gaps(name, value, /, **parameters):
    cast = type(value) if value is not None else int
    return fill(name, GAPS, [value if cell is None else cast(cell) for cell in GAPS], **parameters)


def words(name, value, /, **parameters):
    return fill(name, WORDS, ["é", value, value, "ü", "ü", "a"], **parameters)


def dirty(name, first, last=..., **parameters):
    replacing = step(f"REPLACE_WITH_{name}", sourceColumn="x", columnDataType="number", **parameters)
    expected = ["9", first, "10", "", "9", None, "10", "2", first if last is ... else last]
    return Case(replacing, {"x": DIRTY}, {"x": expected})


TWINS = {"a": ["é", "", None, "é", None, "é", ""], "b": [nan, 1.0, None, nan, None, 2.0, 3.0]}
NESTED = {"a": [[1, None], [1, None], None, [1]], "b": [{"k": None}, {"k": None}, None, {"k": "é"}]}

CASES = [
    gaps("AVERAGE", 3.5),
    fill("AVERAGE", [1.0, nan, None, inf, 2.0], [1.0, nan, 1.5, inf, 2.0]),
    fill("AVERAGE", ["1", "é", "", None, "4"], ["1", "é", "2.5", "2.5", "4"]),
    gaps("MEDIAN", 2.5),
    fill("MEDIAN", [1.0, None, 2.0], [1.0, 1.5, 2.0]),
    fill("MEDIAN", [None, None], [None, None]),
    gaps("SUM", 21),
    gaps("MOST_FREQUENT", 2),
    words("MOST_FREQUENT", "ü"),
    gaps("MODE", 2, modeType="MINIMUM"),
    gaps("MODE", 3, modeType="MAXIMUM"),
    gaps("MODE", 2.5, modeType="AVERAGE"),
    gaps("MODE", None, modeType="NONE"),
    words("MODE", "ü", modeType="NONE"),
    words("CUSTOM", "it's ñ", value="it's ñ", columnDataType="string"),
    words("CUSTOM", "FNU", where=[("IS_INVALID", "x", "string")], value="FNU", columnDataType="string"),
    gaps("CUSTOM", 0, value="0", columnDataType="number"),
    gaps("CUSTOM", 0.5, value="0.5", columnDataType="double"),
    gaps("CUSTOM", "none", value="none", columnDataType="string"),
    fill("CUSTOM", [True, None], [True, False], value="false", columnDataType="boolean"),
    fill("CUSTOM", [Decimal(1), None], [Decimal(1), Decimal("0.1")], value="0.1", columnDataType="number"),
    fill(
        "CUSTOM",
        [date(2024, 1, 1), None],
        [date(2024, 1, 1), date(1999, 12, 31)],
        value="1999-12-31",
        columnDataType="date",
    ),
    Case(
        step("FILL_WITH_CUSTOM", [("IS", "k", '["a"]')], sourceColumn="x", value="7", columnDataType="int"),
        {"k": ["a", "b", None, "a"], "x": [None, None, None, 1]},
        {"k": ..., "x": [7, None, None, 1]},
    ),
    words("EMPTY", ""),
    gaps("EMPTY", None),
    words("NULL", None),
    words("LAST_VALID", "é", columnDataType="string"),
    fill(
        "LAST_VALID", [None, "1", "é", "", "2", None], [None, "1", "é", "1", "2", "2"], columnDataType="int"
    ),
    dirty("AVERAGE", "8"),
    dirty("MEDIAN", "9"),
    dirty("SUM", "40"),
    dirty("MOST_FREQUENT", "9"),
    dirty("MODE", "10", modeType="MAXIMUM"),
    dirty("MODE", "9.5", modeType="AVERAGE"),
    dirty("CUSTOM", "-1", value="-1"),
    dirty("EMPTY", ""),
    dirty("NULL", None),
    dirty("LAST_VALID", "9", "2"),
    dirty("ROLLING_AVERAGE", "9", "6", period=3),
    dirty("ROLLING_SUM", "9", "21", period=4),
    Case(
        step("REPLACE_WITH_CUSTOM", sourceColumns=["a", "b"], columnDataType="int", value="0"),
        {"a": ["1", "1.5", None], "b": [2.5, 2.0, nan]},
        {"a": ["1", "0", None], "b": [0.0, 2.0, 0.0]},
    ),
    Case(
        step("REPLACE_WITH_CUSTOM", sourceColumns=["x"], value="[mail]", entityTypeFilter=["EMAIL"]),
        {"x": ["a@example.com", "à b@example.com, 12", "", None]},
        {"x": ["[mail]", "à [mail], 12", "", None]},
    ),
    Case(
        step("REPLACE_WITH_LAST_VALID", sourceColumn="x", columnDataType="string", advancedDataType="Email"),
        {"x": ["a@example.com", "é", "", None, "b@"]},
        {"x": ["a@example.com", "a@example.com", "", None, "a@example.com"]},
    ),
    Case(
        step("REMOVE_INVALID", sourceColumn="x", columnDataType="string", advancedDataType="IP Address"),
        {"x": ["192.0.2.1", "192.0.2.256", ""]},
        {"x": ["192.0.2.1", ""]},
    ),
    Case(step("REMOVE_MISSING", sourceColumn="x"), {"x": WORDS}, {"x": ["é", "ü", "ü", "a"]}),
    Case(
        step("REMOVE_INVALID", sourceColumn="x", columnDataType="date"),
        {"x": ["2024-02-29", "2023-02-29", "", None, "été"]},
        {"x": ["2024-02-29", "", None]},
    ),
    Case(
        step("DELETE_DUPLICATE_ROWS", duplicateRowsCount=2),
        TWINS,
        {"a": ["é", "", None, "é", ""], "b": [nan, 1.0, None, 2.0, 3.0]},
    ),
    Case(
        step("DELETE_DUPLICATE_ROWS", [("IS_MISSING", "a")]),
        TWINS,
        {"a": ["é", "", None, "é", "é", ""], "b": [nan, 1.0, None, nan, 2.0, 3.0]},
    ),
    Case(
        step("DELETE_DUPLICATE_ROWS"),
        NESTED,
        {"a": [[1, None], None, [1]], "b": [{"k": None}, None, {"k": "é"}]},
    ),
    Case(step("REMOVE_DUPLICATES", sourceColumn="a"), TWINS, {"a": ["é", "", None], "b": [nan, 1.0, None]}),
    Case(
        step("REMOVE_DUPLICATES", [("GREATER_THAN", "n", "1")], sourceColumn="a"),
        {"a": ["x", "x", "x", "x"], "n": [1, 2, 3, 0]},
        {"a": ["x", "x", "x"], "n": [1, 2, 0]},
    ),
    Case(
        step("FLAG_DUPLICATE_ROWS", targetColumn="f"),
        TWINS,
        {"a": ..., "b": ..., "f": ["False", "False", "False", "True", "True", "False", "False"]},
    ),
    Case(
        step("FLAG_DUPLICATE_ROWS", targetColumn="f"),
        NESTED,
        {"a": ..., "b": ..., "f": ["False", "True", "False", "False"]},
    ),
    Case(
        step("FLAG_DUPLICATES_IN_COLUMN", sourceColumn="a", targetColumn="f", trueString="✓", falseString=""),
        TWINS,
        {"a": ..., "f": ["", "", "", "✓", "✓", "✓", "✓"], "b": ...},
    ),
]


@each(CASES)
def test_data_quality(engine, case):
    check(engine, case)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (step("FILL_WITH_CUSTOM", sourceColumn="n", value="x", columnDataType="int"), "'x' is not a number"),
        (step("FILL_WITH_CUSTOM", sourceColumn="n", value="1", columnDataType="intt"), "no type 'intt'"),
        (step("FILL_WITH_MODE", sourceColumn="n", modeType="BEST"), "'BEST' is not allowed"),
        (step("FILL_WITH_MEDIAN", sourceColumn="d"), "needs numbers, and the column is date"),
        (step("REPLACE_WITH_NULL", sourceColumn="n"), "columnDataType"),
        (step("REPLACE_WITH_NULL", sourceColumn="n", advancedDataType="Mail"), "no advanced type"),
        (
            step("REPLACE_WITH_CUSTOM", sourceColumns=["n"], columnDataType="string", value="-"),
            "nothing would be",
        ),
        (step("REPLACE_WITH_CUSTOM", columnDataType="int", value="1"), "sourceColumn or sourceColumns"),
        (step("REPLACE_WITH_ROLLING_SUM", sourceColumn="n", columnDataType="int", period=0), "period"),
    ],
)
def test_bad_parameters(duck, bad, message):
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [bad], {"n": [1], "d": [date(2024, 1, 1)]})


def test_a_fill_that_is_no_date_fails(engine):
    filling = step("FILL_WITH_CUSTOM", sourceColumn="d", value="2024-13-45", columnDataType="date")
    with pytest.raises(DataError, match="is not a date"):
        run_steps(engine, [filling], {"d": [date(2024, 1, 1), None]})
