"""Features from numbers, categories and text."""

from datetime import date
from math import e, nan

import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen.errors import DataError, SpecError


def adding(operation, given, expected, local_only=False, **parameters):
    added = step(operation, sourceColumn="x", targetColumn="y", **parameters)
    return Case(added, {"x": given}, {"x": ..., "y": expected}, local_only=local_only)


TEXT_NUMBERS = ["2", "4", "6", "é", "", None]
NO_NUMBERS = [None] * 3
ANSWERS = ["oui", "não", "", None, "7"]
MAP = {"oui": "1", "não": "0"}
SPEECH = ["The CAFÉ's ponies won't stop, it’s running!", "", None]

CASES = [
    adding("BINARIZATION", [1.0, 2.0, 2.5, nan, None], [0, 0, 1, None, None], threshold=2),
    adding("BINARIZATION", TEXT_NUMBERS, [1, 1, 0, *NO_NUMBERS], threshold=4, flip="true"),
    adding(
        "BUCKETIZATION",
        [-1.0, 0.0, 2.0, 5.0, 5.5, nan, None],
        [None, "bas", "élevé", "élevé", None, None, None],
        bucketNames=["bas", "élevé"],
        splits=["0", "2", "5"],
    ),
    adding(
        "BUCKETIZATION",
        TEXT_NUMBERS,
        ["1", "2", "3", *NO_NUMBERS],
        bucketNames=["1", "2", "3"],
        splits=["-Infinity", "3", "4.5", "Infinity"],
    ),
    adding("BUCKETIZATION", [1, 2, 3, 100, None], [*"aabb", None], bucketNames=["a", "b"], percentage=50),
    adding("CATEGORICAL_MAPPING", ANSWERS, [1.0, 0.0, *NO_NUMBERS], categoryMap=MAP, mapType="NUMERIC"),
    adding("CATEGORICAL_MAPPING", ANSWERS, [*"10???"], categoryMap=MAP, mapType="TEXT", other="?"),
    adding(
        "CATEGORICAL_MAPPING",
        ANSWERS,
        ["1", "0", "", None, "7"],
        categoryMap=MAP,
        mapType="TEXT",
        keepOthers=True,
    ),
    adding(
        "CATEGORICAL_MAPPING",
        [1.0, 2.5, 3.0],
        ["a", "b", None],
        categoryMap={"1": "a", "2.50": "b", "NA": "c"},
    ),
    adding(
        "CATEGORICAL_MAPPING", [True, False, None], ["a", None, None], categoryMap={"true": "a", "?": "b"}
    ),
    adding("CATEGORICAL_MAPPING", [date(2024, 1, 2), None], ["a", None], categoryMap={"2024-01-02": "a"}),
    Case(
        step(
            "CATEGORICAL_MAPPING", sourceColumn="x", targetColumn="y", categoryMap=MAP, deleteOtherRows=True
        ),
        {"x": ANSWERS},
        {"x": ["oui", "não"], "y": ["1", "0"]},
    ),
    Case(
        step("ONE_HOT_ENCODING", sourceColumn="x"),
        {"x": ["é", "a", "", None, "A"], "z": [1, 2, 3, 4, 5]},
        {"x": ..., "x_A": [0, 0, 0, 0, 1], "x_a_2": [0, 1, 0, 0, 0], "x_é": [1, 0, 0, 0, 0], "z": ...},
    ),
    Case(
        step("ONE_HOT_ENCODING", [("LESS_THAN", "x", "50")], sourceColumn="x"),
        {"x": [10, 9, 99]},
        {"x": ..., "x_9": [0, 1, None], "x_10": [1, 0, None]},
    ),
    Case(step("ONE_HOT_ENCODING", sourceColumn="x"), {"x": ["", None]}, {"x": ...}),
    adding("NORMALIZATION", TEXT_NUMBERS, [0.0, 0.5, 1.0, *NO_NUMBERS], strategy="MIN_MAX"),
    adding("SCALE", [2, 3, 6], [-1.0, 0.0, 3.0], strategy="SCALE_BETWEEN", lowerBound=-1, upperBound=3),
    adding("SCALE", [1.0, 2.0, 6.0, nan], [-0.4, -0.2, 0.6, nan], strategy="MEAN_NORMALIZATION"),
    adding("SCALE", TEXT_NUMBERS, [-1.0, 0.0, 1.0, *NO_NUMBERS], strategy="Z_SCORE"),
    adding("SCALE", [5, 5], [None, None], strategy="MIN_MAX"),
    adding("SKEWNESS", [e, 0.0, -1.0, nan, None], [1.0, None, None, None, None], skewFunction="LOG"),
    adding("SKEWNESS", [1000, 1], [3.0, 0.0], skewFunction="LOG", value=10),
    adding("SKEWNESS", [9, -9, 0], [3.0, None, 0.0], skewFunction="ROOT"),
    adding("SKEWNESS", [32, -32], [2.0, -2.0], skewFunction="ROOT", value=5),
    adding("SKEWNESS", TEXT_NUMBERS, [4.0, 16.0, 36.0, *NO_NUMBERS], skewFunction="SQUARE"),
    adding("TOKENIZATION", SPEECH, ["the café's ponies won't stop it's running", "", None]),
    adding(
        "TOKENIZATION",
        [*SPEECH, "I'm I'm, don't; shouldn't've"],
        ["the|café's|ponies|will|not|stop|it|is|running", "", None, "i|am|i|am|do|not|should|not|have"],
        delimiter="|",
        expandContractions="ENABLED",
    ),
    adding(
        "TOKENIZATION",
        SPEECH,
        ["café's ponies running", "", None],
        expandContractions="ENABLED",
        stopWordRemovalMode="DEFAULT",
        customStopWords=["Stop"],
    ),
    adding("TOKENIZATION", ["the end"], ["the"], stopWordRemovalMode="CUSTOM", customStopWords="end, x"),
    adding(
        "TOKENIZATION",
        ["Ponies running maximum é", "", None],
        ["poni- run- maximum- é", "", None],
        local_only=True,
        stemmingMode="PORTER",
        delimiter="- ",
    ),
    adding(
        "TOKENIZATION", ["maximum presumably"], ["maxim presum"], local_only=True, stemmingMode="LANCASTER"
    ),
]


@each(CASES)
def test_data_science(engine, case):
    check(engine, case)


@pytest.mark.parametrize(
    ("operation", "parameters", "message"),
    [
        ("BUCKETIZATION", {"bucketNames": ["a"]}, "either splits or percentage"),
        ("BUCKETIZATION", {"bucketNames": ["a"], "splits": [1, 2, 3]}, "need 2 splits, not 3"),
        ("BUCKETIZATION", {"bucketNames": ["a"], "splits": [2, 1]}, "must rise"),
        ("BUCKETIZATION", {"bucketNames": ["a", "b"], "percentage": 10}, "does not make 2 buckets"),
        ("CATEGORICAL_MAPPING", {"categoryMap": {"1": "x"}, "mapType": "NUMERIC"}, "'x' is not a number"),
        ("CATEGORICAL_MAPPING", {"categoryMap": []}, "JSON object"),
        ("SCALE", {"strategy": "SCALE_BETWEEN"}, "needs a lowerBound"),
        ("SCALE", {"strategy": "MIN_MAX", "upperBound": 5}, "takes no bounds"),
        ("SKEWNESS", {"skewFunction": "LOG", "value": 1}, "no logarithm to base 1"),
        ("SKEWNESS", {"skewFunction": "ROOT", "value": 0}, "degree of a root"),
        ("TOKENIZATION", {"stemmingMode": "SNOWBALL"}, "'SNOWBALL' is not allowed"),
    ],
)
def test_bad_parameters(duck, operation, parameters, message):
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [step(operation, sourceColumn="x", targetColumn="y", **parameters)], {"x": [1]})


def test_too_many_categories_are_refused(duck):
    with pytest.raises(DataError, match="more than 500 values"):
        run_steps(duck, [step("ONE_HOT_ENCODING", sourceColumn="x")], {"x": list(range(501))})
