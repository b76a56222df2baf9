from decimal import Decimal

import pytest
from recipe_support import Case, check, each, run_steps, step
from text_support import adds, changes, refuses

from sqlgen.errors import DataError


def splits(kind, cells, **parameters):
    """`cells` maps each cell to its pieces. A null cell gives nulls."""
    count = len(next(iter(cells.values())))
    pieces = {f"x_{n + 1}": [*(row[n] for row in cells.values()), None] for n in range(count)}
    given = {"x": [*cells, None], "last": [0] * (len(cells) + 1)}
    return Case(step(f"SPLIT_COLUMN_{kind}", sourceColumn="x", **parameters), given, {**pieces, "last": ...})


CASES = [
    splits(
        "SINGLE_DELIMITER",
        {
            "é.|b.|c.|.|e": ["é", "b", "c.|.|e"],
            "a.|": ["a", "", None],
            "a.|b.|": ["a", "b", ""],
            "": ["", None, None],
        },
        pattern=".|",
        limit=2,
        includeInSplit="true",
        isText="TRUE",
    ),
    splits(
        "SINGLE_DELIMITER",
        {"é12b3c45d": ["é", "b", "c45d"], "a1": ["a", "", None]},
        pattern=r"\d+",
        limit=2,
        isText="false",
        includeInSplit="false",
    ),
    splits("SINGLE_DELIMITER", {"éaBcDeF": ["éa", "Bc", "DeF"]}, pattern="(?=[A-Z])", limit=2),
    splits("SINGLE_DELIMITER", {1.5: ["1", "5"]}, pattern=".", limit=1),
    Case(
        step(
            "SPLIT_COLUMN_SINGLE_DELIMITER", [("IS", "x_1", '["1"]')], sourceColumn="x", pattern="-", limit=1
        ),
        {"x": ["a-b", "c-d"], "x_1": [1, 2]},
        {"x_1_2": ["a", "c-d"], "x_2": ["b", None], "x_1": ...},
    ),
    splits(
        "MULTIPLE_DELIMITER",
        {"é.b, c,d.e": ["é", "b", "c,d.e"], "a,b": ["a", "b", None], "": ["", None, None]},
        patternOptions=[{"pattern": text, "includeInSplit": True} for text in (",", ", ", ".")],
        limit=2,
    ),
    splits(
        "BETWEEN_DELIMITER",
        {"a)é(b(c)d)": ["a)é", "b(c", "d)"], "a(b": ["a", "b", None], "": ["", None, None]},
        patternOption1={"pattern": "(", "includeInSplit": True},
        patternOption2={"pattern": ")", "includeInSplit": False},
    ),
    splits("FROM_START", {"é😀cd": ["é😀", "cd"], "a": ["a", ""], "": ["", ""]}, position=2),
    splits("FROM_END", {"abcé😀": ["abc", "é😀"], "a": ["", "a"], "": ["", ""]}, position=2),
    splits(
        "BETWEEN_POSITIONS",
        {"éb😀de": ["é", "b😀", "de"], "ab": ["a", "b", ""], "": ["", "", ""]},
        startPosition=1,
        endPosition=3,
    ),
    splits(
        "WITH_INTERVALS",
        {"ébcd😀f": ["é", "bc", "d😀", "f"], "ab": ["a", "b", "", ""], "": ["", "", "", ""]},
        startPosition=1,
        interval=2,
    ),
    splits("WITH_INTERVALS", {"abcd": ["ab", "cd"]}, startPosition=0, interval=2),
    Case(
        step("MERGE", sourceColumns=["a", "n"], delimiter=", ", targetColumn="both"),
        {"first": [0] * 4, "a": ["é", "", None, None], "middle": [0] * 4, "n": [1, 2, 3, None]},
        {"first": ..., "both": ["é, 1", ", 2", "3", ""], "middle": ...},
    ),
    Case(step("MERGE", sourceColumns=["b", "a"], targetColumn="a"), {"a": ["x"], "b": ["y"]}, {"a": ["yx"]}),
    Case(
        step("MERGE", [("IS", "a", '["x"]')], sourceColumns=["a", "b"], targetColumn="both"),
        {"a": ["x", "z"], "b": ["y", "y"]},
        {"a": ..., "b": ..., "both": ["xy", None]},
    ),
    adds("FLAG_COLUMN_FROM_NULL", {"é": "False", "": "False", None: "True"}, flagType="Null values"),
    adds("FLAG_COLUMN_FROM_NULL", {1: "0", None: "1"}, trueString="1", falseString="0"),
    adds(
        "FLAG_COLUMN_FROM_PATTERN",
        {"un café!": "True", "cafe": "False", "": "False", None: "False"},
        pattern="f[é]",
    ),
    adds(
        "FLAG_COLUMN_FROM_PATTERN",
        {15: "ja", 51: "", None: ""},
        pattern="^1",
        trueString="ja",
        falseString="",
    ),
    changes(
        "NUMBER_FORMAT",
        {
            2.675: "2.68",
            -0.125: "-0.13",
            -0.001: "0.00",
            1234.0: "1234.00",
            1e300: "1e+300",
            float("inf"): "Infinity",
        },
        decimalPlaces=2,
        numericDecimalSeparator=".",
        numericThousandSeparator="null",
        numericFormatType="DECIMAL_PRECISION",
    ),
    changes(
        "NUMBER_FORMAT",
        {
            "-1234567.891": "-1.234.567,89",
            "999.999": "1.000,00",
            "123456": "123.456,00",
            "1": "1,00",
            "é": None,
            "": None,
        },
        decimalPlaces=2,
        numericDecimalSeparator=",",
        numericThousandSeparator=".",
    ),
    changes(
        "NUMBER_FORMAT", {2**62: "4 611 686 018 427 387 904", -100: "-100"}, numericThousandSeparator=" "
    ),
    changes("NUMBER_FORMAT", {Decimal("1234.5"): "1,235"}, decimalPlaces=0, numericThousandSeparator=","),
    changes("NUMBER_FORMAT", {1250000: "1.3M", 0: "0.0M"}, decimalPlaces=1, numericAbbreviatedUnit="MILLION"),
    changes(
        "NUMBER_FORMAT",
        {1234567: "1,234.567 thousand"},
        numericThousandSeparator=",",
        numericAbbreviatedUnit="THOUSAND",
        numericUnitAbbreviation=" thousand",
    ),
]


@each(CASES)
def test_column_structure(engine, case):
    check(engine, case)


def test_text_longer_than_the_recorded_pieces_fails(engine):
    steps, facts = [step("SPLIT_COLUMN_WITH_INTERVALS", sourceColumn="x", interval=2)], {}
    run_steps(engine, steps, {"x": ["abc"]}, facts=facts)
    assert run_steps(engine, steps, {"x": ["wxyz"]}, facts=facts) == {"x_1": ["wx"], "x_2": ["yz"]}
    with pytest.raises(DataError, match="too few columns"):
        run_steps(engine, steps, {"x": ["abcde"]}, facts=facts)


@pytest.mark.parametrize(
    ("operation", "parameters", "message"),
    [
        ("SPLIT_COLUMN_SINGLE_DELIMITER", {"pattern": ",", "limit": 0}, "from 1 to"),
        ("SPLIT_COLUMN_SINGLE_DELIMITER", {"pattern": "a*", "limit": 1, "isText": "false"}, "empty text"),
        ("SPLIT_COLUMN_MULTIPLE_DELIMITER", {"patternOptions": [","], "limit": 1}, "not a delimiter"),
        ("SPLIT_COLUMN_MULTIPLE_DELIMITER", {"patternOptions": [], "limit": 1}, "is empty"),
        ("SPLIT_COLUMN_BETWEEN_POSITIONS", {"startPosition": 2, "endPosition": 1}, "comes before"),
        ("NUMBER_FORMAT", {"numericThousandSeparator": ",", "numericDecimalSeparator": ","}, "both"),
        ("NUMBER_FORMAT", {"numericAbbreviatedUnit": "MILION"}, "Did you mean 'MILLION'"),
    ],
)
def test_bad_parameters(duck, operation, parameters, message):
    refuses(duck, step(operation, sourceColumn="x", **parameters), message)
