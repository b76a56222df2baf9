"""Outliers. Of 1, 2, 2, 3, 3, 4, 20, -11 the mean is 3, the median 2.5 and the quartiles 1.75 and 3.25."""

from math import inf, nan, sqrt

import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen.errors import SpecError

USUAL = [1, 2, 2, 3, 3, 4]
GIVEN = {"x": [*USUAL, None, 20, -11]}
DEVIATION = sqrt(492 / 7)  # so 20 scores 2.03, and -11 scores 1.67


def outliers(operation, strategy="IQR", **parameters):
    return step(operation, sourceColumn="x", outlierStrategy=strategy, **parameters)


def flagged(strategy, high, low, **parameters):
    flagging = outliers("FLAG_OUTLIERS", strategy, targetColumn="f", **parameters)
    return Case(flagging, GIVEN, {"x": ..., "f": ["False"] * 7 + [str(high), str(low)]})


def replaced(kind, high, low, cast=int, **parameters):
    replacing = outliers("REPLACE_OUTLIERS", replaceType=kind, **parameters)
    return Case(replacing, GIVEN, {"x": [*map(cast, USUAL), None, high, low]})


def rescaled(operation, high, low, **parameters):
    rescaling = outliers(f"RESCALE_OUTLIERS_WITH_{operation}", targetColumn="r", **parameters)
    return Case(rescaling, GIVEN, {"x": ..., "r": [*map(float, USUAL), None, high, low]})


CASES = [
    flagged("Z_SCORE", False, False),
    flagged("Z_SCORE", True, False, threshold=1.7),
    flagged("MODIFIED_Z_SCORE", True, False, threshold=10),  # the median deviation is 1: 11.8 and 9.1
    flagged("IQR", True, False, threshold=8.5),  # the lower fence is exactly -11
    Case(
        outliers("FLAG_OUTLIERS", targetColumn="f", trueString="✓", falseString=""),
        {"x": ["1", "2", "é", "", None, "3", "4", "99"]},
        {"x": ..., "f": [""] * 7 + ["✓"]},
    ),
    Case(
        outliers("FLAG_OUTLIERS", "Z_SCORE", targetColumn="f"),
        {"x": [1.0, 2.0, nan, inf]},
        {"x": ..., "f": ["False", "False", "False", "True"]},
    ),
    Case(
        outliers("REMOVE_OUTLIERS", "MODIFIED_Z_SCORE", removeType="DELETE_ROWS"),
        {"x": [5, 5, 5, 9]},
        {"x": ...},
    ),
    Case(outliers("REMOVE_OUTLIERS", removeType="DELETE_ROWS"), GIVEN, {"x": [*USUAL, None]}),
    Case(
        outliers("REMOVE_OUTLIERS", removeType="CLEAR", trimValue="TRUE", minValue=0, maxValue=60),
        GIVEN,
        {"x": [*USUAL, None, None, -11]},
    ),
    replaced("WINSORIZE_VALUES", 3.25, 1.75, float, minValue=25, maxValue=75),
    replaced("WINSORIZE_VALUES", 4 + 0.65 * 16, -11 + 0.35 * 12, float),
    replaced("REPLACE_WITH_CUSTOM", 0, 0, value="0"),
    replaced("REPLACE_WITH_CUSTOM", "élevé", "élevé", str, value="élevé"),
    replaced("REPLACE_WITH_EMPTY", None, None),
    replaced("REPLACE_WITH_NULL", 20, None, minValue=10, maxValue=100),
    replaced("REPLACE_WITH_NULL", None, None, minValue=10, maxValue=100, trimValue="FALSE"),
    replaced("REPLACE_WITH_MODE", 3, 3, modeType="MAX"),
    replaced("REPLACE_WITH_AVERAGE", 2.5, 2.5, float),
    replaced("REPLACE_WITH_MEDIAN", 2.5, 2.5, float),
    replaced("REPLACE_WITH_SUM", 15, 15),
    replaced("REPLACE_WITH_MAX", 4, 4),
    rescaled("Z_SCORE", 17 / DEVIATION, -14 / DEVIATION),
    rescaled("SKEW", 1.0, None, skewFunction="LOG", value=20),
    rescaled("SKEW", 400.0, 121.0, skewFunction="SQUARE"),
]


@each(CASES)
def test_outliers(engine, case):
    check(engine, case)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (outliers("FLAG_OUTLIERS", "ZSCORE", targetColumn="f"), "Z_SCORE"),
        (outliers("FLAG_OUTLIERS", threshold=-1, targetColumn="f"), "below 0"),
        (outliers("REPLACE_OUTLIERS", replaceType="REPLACE_WITH_CUSTOM"), "needs a value"),
        (outliers("REPLACE_OUTLIERS", replaceType="WINSORIZE_VALUES", maxValue=101), "from 0 to 100"),
    ],
)
def test_bad_parameters(duck, bad, message):
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [bad], GIVEN)
