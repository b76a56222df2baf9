"""Window functions."""

import random
from collections import Counter
from datetime import date, datetime
from math import nan, sqrt

import pyarrow
import pyarrow.parquet
import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen import recipe
from sqlgen.errors import SpecError

NUMBERS = [1, 3, None, 3, 8]
WORDS = ["é", "", None, None, "ü"]


def adding(operation, given, expected, **parameters):
    added = step(operation, sourceColumn="x", targetColumn="y", **parameters)
    return Case(added, {"x": given}, {"x": ..., "y": expected})


def rolling(name, expected, given=NUMBERS, before=1, after=1, **parameters):
    operation = name if name == "FILL" else f"ROLLING_{name}"
    return adding(operation, given, expected, numRowsBefore=before, numRowsAfter=after, **parameters)


def at(*minutes):
    return [None if minute is None else datetime(2024, 1, 1, 9, minute) for minute in minutes]


VISITS = {"g": ["é", "", "é", None, "é", None], "t": [3, 1, 1, 2, None, 2]}

CASES = [
    rolling("SUM", [4, 4, 6, 11, 11]),
    rolling("SUM", [15, 14, 11, 11, 8], before=0, after=10**6),
    rolling("SUM", [1.0, 1.0, None, 2.5, 2.5], ["1", "é", "", "2.5", None], after=0),
    rolling("SUM", [*[1e20] * 5, 5.0, 4.0], [1e20, *[1.0] * 5, None], before=4, after=0),
    rolling("AVERAGE", [None, *[nan] * 5, 1.0], [None, nan, *[1.0] * 5], before=4, after=0),
    adding("PREV", [nan, 1.0, None, 2.0], [2.0, None, None, 1.0], numRows=1, orderByColumn="x"),
    rolling("AVERAGE", [2.0, 2.0, 3.0, 5.5, 5.5]),
    rolling("COUNT_A", [2, 2, 1, 1, 1], WORDS),
    rolling("MAX", [3, 3, 3, 8, 8]),
    rolling("MAX", ["9", "10", "10", None, "é"], ["9", "10", "", None, "é"], after=0),
    rolling("MIN", [1, 1, 3, 3, 3]),
    rolling("MIN", [date(2024, 1, 1)] * 2, [date(2024, 5, 1), date(2024, 1, 1)]),
    rolling("VARIANCE", [2.0, 2.0, 0.0, 12.5, 12.5]),
    rolling("VAR", [None, 2.0, None, None, 12.5], after=0),
    rolling("STANDARD_DEVIATION", [sqrt(2), sqrt(2), 0.0, sqrt(12.5), sqrt(12.5)]),
    rolling("STDEV", [None, nan, nan], [1.0, nan, 2.0], after=0),
    rolling("KTH_LARGEST", [None, 1, 1, 3, 3], before=3, after=0, value=2),
    rolling("KTH_LARGEST_UNIQUE", [None, 1, 1, 1, 3], before=3, after=0, value=2),
    rolling("MODE", [1, 1, 3, 3, 3], modeType="MINIMUM"),
    rolling("MODE", [3, 3, 3, 8, 8], modeType="MAXIMUM"),
    rolling("MODE", [2.0, 2.0, 3.0, 5.5, 5.5], modeType="AVERAGE"),
    rolling("MODE", [None, None, 3, None, None], modeType="NONE"),
    rolling("MODE", ["é", "é", None, "ü", "ü"], WORDS, modeType="MINIMUM"),
    rolling("FILL", ["é", "é", None, "ü", "ü"], WORDS),
    rolling("FILL", ["é", "é", "é", None, "ü"], WORDS, before=2, after=0),
    adding("NEXT", WORDS, [None, None, "ü", None, None], numRows=2),
    adding("PREV", WORDS, [None, "é", "", None, None], numRows=1),
    Case(
        step(
            "ROLLING_SUM",
            sourceColumn="x",
            targetColumn="y",
            numRowsBefore=1,
            numRowsAfter=0,
            orderByColumn="t",
        ),
        {"x": [1, 2, 4, 8], "t": [2, 1, None, 2]},
        {"x": ..., "y": [3, 6, 4, 9], "t": ...},
    ),
    Case(
        step("PREV", [("IS", "g", '["é"]')], sourceColumn="t", targetColumn="y", numRows=1),
        VISITS,
        {"g": ..., "t": ..., "y": [None, None, 3, None, 1, None]},
    ),
    Case(
        step("ROW_NUMBER", groupByColumns=["g"], orderByColumns=["t"], targetColumn="n"),
        VISITS,
        {"g": ..., "t": ..., "n": [3, 1, 2, 1, 1, 2]},
    ),
    Case(
        step("ROW_NUMBER", groupByColumns=[], orderByColumns=[], targetColumn="n"),
        VISITS,
        {"g": ..., "t": ..., "n": [1, 2, 3, 4, 5, 6]},
    ),
    Case(
        step(
            "SESSION",
            sourceColumn="t",
            units="MINUTES",
            value=10,
            groupByColumns=["g"],
            orderByColumns=["t"],
            targetColumn="s",
        ),
        {"g": ["é", "é", "", "é", "é", "é"], "t": at(31, 0, 50, 10, None, 20)},
        {"g": ..., "t": ..., "s": [2, 1, 1, 1, None, 1]},
    ),
    adding(
        "SESSION",
        ["2024-01-31", "2024-02-29", "é", "", "2024-03-30"],
        [1, 1, None, None, 2],
        units="MONTHS",
        value=1,
    ),
    adding("SESSION", at(0, 1, 3), [1, 1, 2], units="MICROSECONDS", value=60_000_000),
]


@each(CASES)
def test_windows(engine, case):
    check(engine, case)


def test_rolling_mode_agrees_with_counting(engine):
    values = random.Random(4).choices([None, 1, 2, 3, 4], k=80)
    counts = [Counter(filter(None, values[max(0, n - 6) : n + 3])) for n in range(len(values))]
    expected = [max(count, key=lambda value: (count[value], value)) for count in counts]
    check(engine, rolling("MODE", expected, values, before=6, after=2, modeType="MAXIMUM"))


def test_windows_on_wide_parquet_files_keep_the_order_of_rows(tmp_path):
    """There they are computed apart from the other columns, and joined back."""
    groups = random.Random(4).choices([None, 1, 2, 3], k=6000)
    given = pyarrow.table({"g": groups} | {f"c{n}": range(n, n + 6000) for n in range(14)})
    for number, part in enumerate((given[:4000], given[4000:])):
        pyarrow.parquet.write_table(part, tmp_path / f"{number}.parquet", row_group_size=500)
    steps = [
        step("REMOVE_VALUES", [("IS", "g", '["3"]')]),
        step("PREV", sourceColumn="c0", numRows=1, targetColumn="above"),
        step("ROW_NUMBER", groupByColumns=["g"], targetColumn="place"),
        step("REMOVE_VALUES", [("IS", "place", '["2"]')]),
        step("FILL_WITH_SUM", sourceColumn="above"),
    ]
    seen, above, expected = Counter(), None, []
    for row in given.to_pylist():
        if row["g"] != 3:
            seen[row["g"]] += 1
            expected += [row | {"above": above, "place": seen[row["g"]]}] * (seen[row["g"]] != 2)
            above = row["c0"]
    expected[0]["above"] = sum(row["above"] for row in expected[1:])
    assert recipe.run([written.to_plain() for written in steps], tmp_path).to_pylist() == expected


@pytest.mark.parametrize(
    ("operation", "parameters", "message"),
    [
        ("ROLLING_SUM", {"numRowsBefore": -1, "numRowsAfter": 0}, "numRowsBefore"),
        ("ROLLING_MODE", {"numRowsBefore": 999, "numRowsAfter": 2}, "1,000 at most"),
        ("ROLLING_KTH_LARGEST", {"numRowsBefore": 1, "numRowsAfter": 0, "value": 0}, "value"),
        ("NEXT", {"numRows": 1, "orderByColumn": "z"}, "no column 'z'"),
        ("SESSION", {"units": "DAYS", "value": 1}, "dates or timestamps"),
    ],
)
def test_bad_parameters(duck, operation, parameters, message):
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [step(operation, sourceColumn="x", targetColumn="y", **parameters)], {"x": [1]})
