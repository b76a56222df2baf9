from datetime import date

import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen import DataError

NUMBERS = {"n": [900, 1800, 2000, None]}
WORDS = {"w": ["[TEST] é", "café", "", None]}
DAYS = {"d": [date(2024, 1, 1), date(2024, 6, 1), None]}


def removing(given, condition, value, kept):
    [name] = given
    return Case(step("REMOVE_VALUES", [(condition, name, value)], sourceColumn=name), given, {name: kept})


CASES = [
    removing(NUMBERS, "LESS_THAN", "1800", [1800, 2000, None]),
    removing(NUMBERS, "LESS_THAN_EQUAL", "1800", [2000, None]),
    removing(NUMBERS, "GREATER_THAN", "1799.5", [900, None]),
    removing(NUMBERS, "GREATER_THAN_EQUAL", "2000", [900, 1800, None]),
    removing(NUMBERS, "IS", '["900", "2000"]', [1800, None]),
    removing(NUMBERS, "IS_NOT", '["900"]', [900, None]),
    removing(NUMBERS, "IS_BETWEEN", '{"greaterThanEqual":"900","lessThanEqual":"1800"}', [2000, None]),
    removing(
        NUMBERS, "IS_NOT_BETWEEN", '{"greaterThanEqual":"900","lessThanEqual":"1800"}', [900, 1800, None]
    ),
    removing(WORDS, "STARTS_WITH", "[TEST]", ["café", "", None]),
    removing(WORDS, "NOT_STARTS_WITH", "[TEST]", ["[TEST] é", None]),
    removing(WORDS, "ENDS_WITH", "fé", ["[TEST] é", "", None]),
    removing(WORDS, "NOT_ENDS_WITH", "é", ["[TEST] é", "café", None]),
    removing(WORDS, "CONTAINS", "] ", ["café", "", None]),
    removing(WORDS, "NOT_CONTAINS", "af", ["café", None]),
    removing(WORDS, "IS_MISSING", None, ["[TEST] é", "café"]),
    removing({"t": ["900", "2000", "x"]}, "LESS_THAN", "1800", ["2000", "x"]),
    removing({"t": ["1", "1.5", "x", "", None]}, "IS_INVALID", "int", ["1", "", None]),
    removing({"d": [date(2024, 1, 1), date(2024, 6, 1)]}, "LESS_THAN", "2024-03-01", [date(2024, 6, 1)]),
    removing({"t": ["1", "x", "", None]}, "IS_VALID", "int", ["x", "", None]),
    removing(NUMBERS, "IS", '["NA", "900", null]', [1800, 2000]),
    removing(WORDS, "IS", "[TEST] é", ["café", "", None]),
    removing({"id": [2**62, 2**62 + 1]}, "IS", f'["{2**62 + 1}"]', [2**62]),
    removing(DAYS, "IS_NOT", '["2024-01-01", "unknown"]', [date(2024, 1, 1), None]),
    removing({"b": [True, False, None]}, "IS", '["TRUE"]', [False, None]),
    Case(
        step("REMOVE_VALUES", [("GREATER_THAN", "n", "1000"), ("CONTAINS", "w", "é")]),
        NUMBERS | WORDS,
        {"n": [900, 2000, None], "w": ["[TEST] é", "", None]},
    ),
]


@each(CASES)
def test_conditions(engine, case):
    check(engine, case)


def test_a_bound_that_is_no_date_is_an_error(engine):
    with pytest.raises(DataError, match="'soon' is not a date"):
        run_steps(engine, [step("REMOVE_VALUES", [("LESS_THAN", "d", "soon")])], DAYS)
