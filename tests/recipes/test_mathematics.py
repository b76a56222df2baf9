import hashlib
import math
from decimal import Decimal

import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen import SpecError

BIG, NAN, INF = 2**63 - 1, math.nan, math.inf
NO_NUMBERS, NULLS = ["é", "", None], [None] * 3


def one(name, given, expected, **parameters):
    written = step(name, sourceColumn="x", targetColumn="y", **parameters)
    return Case(written, {"x": given}, {"x": ..., "y": expected})


def two(name, left, right, expected):
    written = step(name, sourceColumn1="a", sourceColumn2="b", targetColumn="y")
    return Case(written, {"a": left, "b": right}, {"a": ..., "y": expected, "b": ...})


def with_constant(name, given, expected, **parameters):
    return Case(step(name, targetColumn="y", **parameters), {"x": given}, {"x": ..., "y": expected})


def share(row):
    return int(hashlib.md5(f"7/1//{row}".encode()).hexdigest()[:13], 16) / 2**52


CASES = [
    two("ADD", [2**31 - 1, None], [1, 1], [2**31, None]),
    two("ADD", [BIG, BIG], [1, -1], [None, BIG - 1]),
    with_constant("ADD", [Decimal("0.2")], [Decimal("0.3")], sourceColumn1="x", value2="0.1"),
    with_constant("ADD", [1], [6], sourceColumn1="x", value1="5"),
    two("SUBTRACT", ["4.5", *NO_NUMBERS], ["1", "1", "1", "1"], [3.5, *NULLS]),
    with_constant("SUBTRACT", [3, -BIG], [7, None], value1="10", sourceColumn2="x"),
    two("MULTIPLY", [2**40, 3, None], [2**40, -4, 1], [None, -12, None]),
    two("MULTIPLY", [Decimal("1000.5")], [Decimal(2000)], [2001000.0]),
    two("MULTIPLY", [Decimal("1.5"), Decimal("1e19")], [3, 100], [Decimal("4.5"), None]),
    with_constant("MULTIPLY", [1e308, 2.0, NAN], [INF, 7.2, NAN], sourceColumn1="x", value2="3.6"),
    two("DIVIDE", [7, 1, 0, None], [2, 0, 0, 1], [3.5, None, None, None]),
    two("DIVIDE", [1.0, 1.0, 1.0], [-0.0, NAN, INF], [None, NAN, 0.0]),
    with_constant("DIVIDE", ["3", *NO_NUMBERS], [None, *NULLS], sourceColumn1="x", value2="0"),
    two("MOD", [7, -7, 7, -BIG - 1, None], [3, 3, 0, -1, 2], [1, -1, None, 0, None]),
    two("MOD", [5.5, INF, 1.0], ["2", "2", "0"], [1.5, NAN, None]),
    two("MOD", [Decimal("5.5"), Decimal(1)], [2, 0], [Decimal("1.5"), None]),
    one("ABSOLUTE", [-3, -BIG - 1, None], [3, None, None]),
    one("ABSOLUTE", ["-1.5", *NO_NUMBERS], [1.5, *NULLS]),
    one("NEGATE", [3, -BIG - 1, None], [-3, None, None]),
    one("NEGATE", ["-1.5", *NO_NUMBERS], [1.5, *NULLS]),
    one("CEILING", [1.2, -1.2, 1e30, NAN, INF, None], [2, -1, None, None, None, None]),
    with_constant("CEILING", [0], [3], value1="2.1"),
    with_constant("FLOOR", ["1.8", "-1.2", *NO_NUMBERS], [1, -2, *NULLS], sourceColumn1="x"),
    one("FLOOR", [Decimal("-0.5"), Decimal("9e19")], [-1, None]),
    one("ROUND", [0.5, 2.5, -2.5, 1.49, 1e30, NAN, None], [1.0, 3.0, -3.0, 1.0, 1e30, NAN, None]),
    one("SIGN", [-0.1, 0.0, 9.0, NAN, None], [-1, 0, 1, None, None]),
    one("DEGREES", [str(math.pi), *NO_NUMBERS], [180.0, *NULLS]),
    one("RADIANS", [180, None], [math.pi, None]),
    one("EXPONENT", [0, 1, 1000, None], [1.0, math.e, INF, None]),
    one("LN", [math.e, 0.0, -1.0, NAN, None], [1.0, None, None, None, None]),
    one("LOG", ["1000", "0", *NO_NUMBERS], [3.0, None, *NULLS]),
    one("LOG", [8, -8], [3.0, None], base="2"),
    one("SQUARE_ROOT", [9, 0, -1, None], [3.0, 0.0, NAN, None]),
    one("POWER", [4.0, 0.0, -8.0, None], [0.5, INF, NAN, None], exponent="-0.5"),
    with_constant("POWER", [0], [1024.0], value="2", exponent="10"),
    one("IS_EVEN", ["4", "-3", "2.5", *NO_NUMBERS], [True, False, False, *NULLS]),
    one("IS_ODD", [-3, 4, None], ["sí", "", None], trueString="sí", falseString=""),
    with_constant("PI", ["é", None], [math.pi, math.pi]),
    Case(
        step("RANDOM", targetColumn="y"),
        {"x": NO_NUMBERS},
        {"x": ..., "y": [share(n) for n in (1, 2, 3)]},
        context={"seed": 7},
    ),
    Case(
        step("RANDOM_BETWEEN", lowerBound="-10", upperBound="89", targetColumn="y"),
        {"x": NO_NUMBERS},
        {"x": ..., "y": [int(share(n) * 100) - 10 for n in (1, 2, 3)]},
        context={"seed": 7},
    ),
    Case(
        step("ADD", [("IS", "g", '["é"]')], sourceColumn1="x", value2="1", targetColumn="y"),
        {"x": [1, 2], "g": ["é", "e"]},
        {"x": ..., "y": [2, None], "g": ...},
    ),
]


@each(CASES)
def test_mathematics(engine, case):
    check(engine, case)


def test_an_unseeded_value_is_drawn_once_per_row(engine):
    steps = [
        step("RANDOM_BETWEEN", lowerBound="1", upperBound="3", targetColumn="a"),
        step("DUPLICATE", sourceColumn="a", targetColumn="b"),
    ]
    result = run_steps(engine, steps, {"x": list(range(100))})
    assert set(result["a"]) == {1, 2, 3}
    assert result["a"] == result["b"]


def test_a_column_and_a_constant_for_one_operand_are_refused(duck):
    written = step("ADD", sourceColumn1="x", sourceColumn2="x", value2="1", targetColumn="y")
    with pytest.raises(SpecError, match="just one of sourceColumn2, value2"):
        run_steps(duck, [written], {"x": [1]})
