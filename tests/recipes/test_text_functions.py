import pytest
from recipe_support import Case, check, each, step
from text_support import adds, refuses

PAIRS = {"a": ["b", "B", "é", "", "10", None], "b": ["b", "b", "z", "a", "9", "a"]}


def comparing(operation, expected, **parameters):
    written = step(operation, sourceColumn1="a", sourceColumn2="b", targetColumn="new", **parameters)
    return Case(written, PAIRS, {"a": ..., "new": [*expected, None], "b": ...})


CASES = [
    adds("LOWER", {"ÉA": "éa", "": ""}),
    adds("UPPER", {"éa": "ÉA", "": ""}),
    Case(step("UPPER", value="é", targetColumn="new"), {"x": [1]}, {"x": ..., "new": ["É"]}),
    adds("PROPER", {"éMILE zola": "Émile Zola", "": ""}),
    adds("TRIM", {" \té b\n": "é b", " ": "", "": ""}),
    adds("REMOVE_WHITESPACE", {" é\tb\n c": "ébc", "": ""}, startPosition="NaN", ignoreCase="false"),
    adds("REMOVE_SYMBOLS", {"Zoë's №1 café_€5 😀": "Zoës 1 café5 ", "": ""}),
    adds("LEFT", {"é😀cd": "é😀", "a": "a", "": ""}, position=2),
    adds("LEFT", {12345: "123"}, position=3),
    adds("RIGHT", {"abé😀": "é😀", "a": "a", "": ""}, position=2),
    adds("RIGHT", {"ab": ""}, position=0),
    adds("REPEAT_STRING", {"é.": "é.é.é.", "": ""}, count=3),
    adds("REPEAT_STRING", {"é": ""}, count=0),
    adds("SUBSTRING", {"abcdéfghi": "éfgh", "abcdé": "é", "": ""}, startPosition=5, endPosition=8),
    adds("LEN", {"é😀 ": 3, "": 0}, startPosition="NaN", endPosition="NaN", ignoreCase="false"),
    adds("LEN", {-12: 3}),
    adds("LEN", [(["ab", "c"], 2), ([], 0)]),
    adds("UNICODE", {"?a": 63, "é": 233, "😀": 0x1F600, "": None}),
    adds("CHAR", {42: "*", 233: "é", 0x1F600: "😀", 0: None, -1: None, 0xD800: None, 2**40: None}),
    adds("CHAR", {"65": "A", "é": None, "": None}),
    adds("STARTS_WITH", {"éa": True, "ba": True, "aé": False, "Éa": False, "": False}, pattern="é|b"),
    adds("ENDS_WITH", {"aÉ": True, "a1": True, "éa": False, "": False}, pattern=r"é|\d", ignoreCase="true"),
    adds("FIND", {"aéaé": 4, "😀😀é": 3, "éé": 0, "aaÉ": 0, "": 0}, pattern="é", position=3),
    adds("FIND", {"a\nÉé": 3, "éÉ": 1, "éa": 0}, pattern=r"(é)\1", position=1, ignoreCase="true"),
    adds("RIGHT_FIND", {"éaéa": 3, "aéaé": 2, "aé": 0, "": 0}, pattern="é", position=2),
    adds("RIGHT_FIND", {"éaÉ": 3}, pattern="é", position=1, ignoreCase="true"),
    comparing("EXACT", [True, False, False, False, False]),
    comparing("EXACT", [True, True, False, False, False], ignoreCase="true"),
    comparing("STRING_GREATER_THAN", [False, False, True, False, False]),
    comparing("STRING_GREATER_THAN_EQUAL", [True, False, True, False, False]),
    comparing("STRING_LESS_THAN", [False, True, False, True, True]),
    comparing("STRING_LESS_THAN_EQUAL", [True, True, False, True, True]),
    Case(
        step("STRING_LESS_THAN", value1="2", sourceColumn2="n", targetColumn="new"),
        {"n": [10, 3]},
        {"n": ..., "new": [False, True]},
    ),
    Case(
        step("MERGE_COLUMNS_AND_VALUES", sourceColumns=["n", "x"], delimiter=" – ", targetColumn="new"),
        {"x": ["é", "", None, None], "n": [1, 2, 3, None]},
        {"x": ..., "n": ..., "new": ["1 – é", "2 – ", "3", ""]},
    ),
    adds(
        "IP_TO_INT",
        {"192.168.1.1": 3232235777, " 255.255.255.255": 2**32 - 1, "1.2.3.256": None, "é": None, "": None},
    ),
    adds("INT_TO_IP", {167772410: "10.0.0.250", 2**32 - 1: "255.255.255.255", 2**32: None, -1: None}),
    adds("INT_TO_IP", {"0": "0.0.0.0", "é": None, "": None}),
    adds(
        "URL_PARAMS",
        {
            "https://example.com/?first=answer&second=42": '{"first": ["answer"], "second": ["42"]}',
            "/?b=caf%C3%A9+noir&a&&b=%22x=y#c=1": '{"b": ["café noir", "\\"x=y"], "a": [""]}',
            "?é=100%&bad=%FF": '{"é": ["100%"], "bad": ["%FF"]}',
            "https://example.com/#a?b=1": "{}",
            "": "{}",
        },
    ),
]


@each(CASES)
def test_text_functions(engine, case):
    check(engine, case)


@pytest.mark.parametrize(
    ("operation", "parameters", "message"),
    [
        ("LOWER", {}, "needs sourceColumn or value"),
        ("LEFT", {"sourceColumn": "x", "position": "NaN"}, "position is missing"),
        ("REPEAT_STRING", {"sourceColumn": "x", "count": 10**6}, "from 0 to 10,000"),
        ("SUBSTRING", {"sourceColumn": "x", "startPosition": 2, "endPosition": 1}, "comes before"),
        ("FIND", {"sourceColumn": "x", "pattern": "["}, "not a valid regular expression"),
        ("EXACT", {"sourceColumn1": "x"}, "exactly two"),
    ],
)
def test_bad_parameters(duck, operation, parameters, message):
    refuses(duck, step(operation, targetColumn="new", **parameters), message)
