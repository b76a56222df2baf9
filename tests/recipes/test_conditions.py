from datetime import date

from recipe_support import Case, check, each, step

NUMBERS = {"n": [900, 1800, 2000, None]}
WORDS = {"w": ["[TEST] é", "café", "", None]}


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
]


@each(CASES)
def test_conditions(engine, case):
    check(engine, case)
