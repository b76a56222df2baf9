"""Arrays, maps, structs and JSON text."""

import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen.errors import DataError, SpecError

FLAT = {"é": [1, None], "b": ["", None], "z": [0.5, 2.0]}
HOME = {"town": "Köln", "zip": 5}
USERS = {"u": [{"name": "", "home": HOME}, {"name": None, "home": None}, None], "z": [1, 2, 3]}
MAPS = {"m": [{"é": 1, "a": None}, {}, None]}
MAP_TYPE = {"m": "map(varchar, integer)"}
JSON = [
    '{"n": 1, "o": {"z": "é\\n", "a": [1, null]}, "mix": 1}',
    ' {"n": 2.5, "mix": "", "t": true}',
    "{",
    "",
    None,
]


def extracted(path, given, expected, operation="EXTRACT_VALUE", schema=None, **parameters):
    source, *rest = given
    extracting = step(operation, sourceColumn=source, path=path, targetColumn="y", **parameters)
    return Case(extracting, given, {source: ..., "y": expected, **dict.fromkeys(rest, ...)}, schema or {})


CASES = [
    Case(
        step("NEST_TO_ARRAY", sourceColumns=["z", "é"], targetColumn="y", removeSourceColumns=True),
        FLAT,
        {"b": ..., "y": [[0.5, 1.0], [2.0, None]]},
    ),
    Case(
        step("NEST_TO_MAP", sourceColumns=["é", "b"], targetColumn="y"),
        FLAT,
        {"é": ..., "b": ..., "y": [{"é": "1", "b": ""}, {"é": None, "b": None}], "z": ...},
    ),
    Case(
        step("NEST_TO_STRUCT", sourceColumns=["é", "b"], targetColumn="b", removeSourceColumns=True),
        FLAT,
        {"b": [{"é": 1, "b": ""}, {"é": None, "b": None}], "z": ...},
    ),
    Case(
        step("UNNEST_ARRAY", sourceColumn="a", targetColumn="y", removeSourceColumn=True),
        {"a": [["é", "", None], [], None, ["b"]], "z": [1, 2, 3, 4]},
        {"y": ["é", "", None, None, None, "b"], "z": [1, 1, 1, 2, 3, 4]},
    ),
    Case(
        step("UNNEST_ARRAY", sourceColumn="a", targetColumn="y"),
        {"a": [[HOME, None], None]},
        {"a": [[HOME, None], [HOME, None], None], "y": [HOME, None, None]},
    ),
    Case(
        step("UNNEST_ARRAY", sourceColumn="a", targetColumn="a"),
        {"a": ['["é", 1.50, {"z": 1, "a": 2}, null]', "plain", ""]},
        {"a": ["é", "1.5", '{"z":1,"a":2}', None, "plain", None]},
    ),
    Case(
        step("UNNEST_MAP", sourceColumn="m", removeSourceColumn=True),
        MAPS,
        {"m_key": ["a", "é", None, None], "m_value": [None, 1, None, None]},
        MAP_TYPE,
    ),
    Case(
        step("UNNEST_MAP", sourceColumn="m", targetColumn="p"),
        {"m": [HOME, None]},
        {"m": [HOME, HOME, None], "p_key": ["town", "zip", None], "p_value": ["Köln", "5", None]},
    ),
    Case(
        step("UNNEST_MAP", sourceColumn="m", removeSourceColumn=True),
        {"m": ['{"b": "é", "a": 1}', ""]},
        {"m_key": ["a", "b", None], "m_value": ["1", "é", None]},
    ),
    Case(
        step("UNNEST_STRUCT", sourceColumn="u", targetColumn="p"),
        USERS,
        {"u": ..., "p.name": ["", None, None], "p.home": [HOME, None, None], "z": ...},
    ),
    Case(
        step("UNNEST_STRUCT_N", sourceColumns=["u"], unnestLevel=120, delimiter="_", removeSourceColumn=True),
        USERS,
        {
            "u_name": ["", None, None],
            "u_home_town": ["Köln", None, None],
            "u_home_zip": [5, None, None],
            "z": ...,
        },
    ),
    Case(
        step("UNNEST_STRUCT_N", regexColumnSelector="^[uz]", unnestLevel=1, conditionExpressions=[]),
        USERS,
        {"u": ..., "u.name": ["", None, None], "u.home": [HOME, None, None], "z": ...},
    ),
    Case(
        step("UNNEST_STRUCT_N", sourceColumns=["j"], unnestLevel=1, removeSourceColumn=True),
        {"j": ['{"a": 1, "A": {"b": 2}, "": 12345678901234567890}', None]},
        {"j._": ["12345678901234567890", None], "j.A": ['{"b":2}', None], "j.a_2": [1, None]},
    ),
    Case(
        step("JSON_TO_STRUCTS", sourceColumns=["j"], unnestLevel=120),
        {"j": JSON},
        {
            "j": [
                {"mix": "1", "n": 1.0, "o": {"a": [1, None], "z": "é\n"}, "t": None},
                {"mix": "", "n": 2.5, "o": None, "t": True},
                *[None] * 3,
            ]
        },
    ),
    Case(
        step("JSON_TO_STRUCTS", sourceColumns=["a", "b", "c"]),
        {"a": ["[1]", "[true, 1]"], "b": ["[-1]", "[1, -1, 0.5]"], "c": ["[1]", "[9999999999999999999]"]},
        {"a": [["1"], ["true", "1"]], "b": [[-1.0], [1.0, -1.0, 0.5]], "c": [["1"], ["9999999999999999999"]]},
    ),
    Case(
        step("JSON_TO_STRUCTS", regexColumnSelector="j|k", unnestLevel=1, removeSourceColumn=False),
        {"j": ['[{"a": {"b": 1}}, {}]', "[]"], "k": ["é", None]},
        {"j": ..., "j_struct": [[{"a": '{"b":1}'}, {"a": None}], []], "k": ..., "k_struct": ["é", None]},
    ),
    extracted("`u`.`home`.`town`", USERS, ["Köln", None, None]),
    extracted("`a.b`[1]", {"a.b": [["x", "é"], [""], None]}, ["é", None, None]),
    extracted("a.zip", {"a": [[HOME, None], None]}, [[5, None], None]),
    extracted("`m`['é']", MAPS, [1, None, None], schema=MAP_TYPE),
    extracted("`j`.`o`.`a`[0]", {"j": JSON}, ["1", None, None, None, None]),
    extracted(
        'j.`a/~"\\ é`', {"j": ['{"a/~\\"\\\\ é": {"z": "", "a": 1.0}}', "{}"]}, ['{"z":"","a":1.0}', None]
    ),
    extracted("`u`.`name`", USERS, ["", None, None], "UNNEST_SPECIFIC_KEY", delimiter="."),
]


@each(CASES)
def test_nesting(engine, case):
    check(engine, case)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (step("UNNEST_ARRAY", sourceColumn="u", targetColumn="y"), "not an array"),
        (step("UNNEST_MAP", sourceColumn="z"), "is integer, not a map"),
        (step("UNNEST_STRUCT", sourceColumn="z"), "not a struct"),
        (step("UNNEST_STRUCT_N", regexColumnSelector="q"), "picks a column"),
        (step("JSON_TO_STRUCTS", sourceColumns=["z"]), "not JSON text"),
        (step("JSON_TO_STRUCTS", sourceColumns=["u"], conditionExpressions=[{}]), "ConditionExpressions"),
        (step("EXTRACT_VALUE", sourceColumn="u", path="`u`.`nam`", targetColumn="y"), "no field 'nam'"),
        (step("EXTRACT_VALUE", sourceColumn="u", path="`u`[", targetColumn="y"), "not a path"),
        (step("EXTRACT_VALUE", sourceColumn="z", path="z[0]", targetColumn="y"), "no member 0"),
    ],
)
def test_bad_parameters(duck, bad, message):
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [bad], USERS)


@pytest.mark.parametrize(
    ("text", "message"),
    [("[" * 20 + "]" * 20, "16 levels"), (str({str(n): 1 for n in range(1001)}).replace("'", '"'), "1,000")],
    ids=["deep", "wide"],
)
def test_json_past_the_limits_is_refused(duck, text, message):
    with pytest.raises(DataError, match=message):
        run_steps(duck, [step("JSON_TO_STRUCTS", sourceColumns=["j"])], {"j": [text]})


def test_a_shape_is_found_among_many_outlines(duck):
    texts = [f'{{"k{n // 15}": 1, "j{n % 15}": [true]}}' for n in range(225)]
    got = run_steps(duck, [step("UNNEST_STRUCT", sourceColumn="x", removeSourceColumn=True)], {"x": texts})
    assert len(got) == 30
    assert got["x.k14"] == [None] * 210 + [1] * 15
    assert got["x.j0"] == ([[True]] + [None] * 14) * 15
