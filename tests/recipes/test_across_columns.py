import math

from recipe_support import Case, check, each, run_steps, step

# The numbers of each row: 1 2 2 7; 3 3 5 5; 4; none.
MIXED = {
    "a": [1, 5, None, None],
    "b": [2.0, 3.0, math.nan, None],
    "c": ["2", "5", "é", ""],
    "d": [7, 3, 4, None],
}
TEXTS = {"a": ["", None, "é", None], "b": ["x", "y", "é", None], "c": [1, None, 2, None]}


def across(name, given, expected, **parameters):
    written = step(name, sourceColumns=list(given), targetColumn="y", **parameters)
    return Case(written, given, {**dict.fromkeys(given, ...), "y": expected})


CASES = [
    across("ANY", TEXTS, ["x", "y", "é", None]),
    across("COALESCE", TEXTS, ["", "y", "é", None]),
    across("COUNT", TEXTS, [2, 1, 3, 0]),
    across("COUNT_DISTINCT", TEXTS, [2, 1, 2, 0]),
    across("SUM", MIXED, [12.0, 16.0, 4.0, 0.0]),
    across("SUM", {"a": [2**62, 2**62 + 1], "b": [2**62, None]}, [None, 2**62 + 1]),
    across("AVERAGE", MIXED, [3.0, 4.0, 4.0, None]),
    across("VARIANCE", MIXED, [5.5, 1.0, 0.0, None]),
    across("STANDARD_DEVIATION", MIXED, [math.sqrt(22 / 3), math.sqrt(4 / 3), None, None]),
    across("MAX", MIXED, [7.0, 5.0, 4.0, None]),
    across("MIN", MIXED, [1.0, 3.0, 4.0, None]),
    across("MIN", {"a": [None, 2], "b": [-1, 3], "c": [True, False]}, [-1, 2]),
    across("MEDIAN", MIXED, [2.0, 4.0, 4.0, None]),
    across("KTH_LARGEST", MIXED, [2.0, 5.0, None, None], value="2"),
    across("KTH_LARGEST_UNIQUE", MIXED, [2.0, 3.0, None, None], value="2"),
    across("MODE", MIXED, [2.0, 3.0, 4.0, None]),
    across("MODE", MIXED, [2.0, 5.0, 4.0, None], modeType="MAXIMUM"),
    across("MODE", MIXED, [2.0, 4.0, 4.0, None], modeType="AVERAGE"),
    across("MODE", MIXED, [2.0, None, 4.0, None], modeType="NONE"),
]


@each(CASES)
def test_across_columns(engine, case):
    check(engine, case)


def test_more_columns_than_athena_takes_arguments(engine):
    given = {f"c{n}": [n] for n in range(140)}
    steps = [step(name, sourceColumns=list(given), targetColumn=name) for name in ("SUM", "MAX", "MEDIAN")]
    result = run_steps(engine, steps, given)
    assert (result["SUM"], result["MAX"], result["MEDIAN"]) == ([139 * 70], [139], [69.5])
