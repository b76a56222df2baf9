import pytest
from recipe_support import Case, check, each, step
from text_support import adds, changes, refuses

MESSY = ' "Zoë\'s  2 cafés, (new)!" '


def removing(expected, *switches, **parameters):
    return changes(
        "REMOVE_COMBINED", {MESSY: expected, "": ""}, **dict.fromkeys(switches, "true"), **parameters
    )


CASES = [
    changes("LOWER_CASE", {"ÉCOLE Ж1": "école ж1", "": ""}),
    changes("UPPER_CASE", {"école straße": "ÉCOLE STRAßE", "": ""}),
    changes("UPPER_CASE", [(["é", None], ["É", None]), ([], [])]),
    Case(
        step("UPPER_CASE", [("GREATER_THAN", "n", "1")], sourceColumn="x"),
        {"x": ["a", "b", "c"], "n": [1, 2, None]},
        {"x": ["a", "B", "c"], "n": ...},
    ),
    changes("CAPITAL_CASE", {"éMILE  o'NEIL-smith 3RD ": "Émile  O'neil-smith 3rd ", "": ""}),
    changes(
        "SENTENCE_CASE",
        {"the FOX. été!  why?\nv1.b is out": "The fox. Été!  Why?\nV1.b is out", " hi. ": " Hi. ", "": ""},
    ),
    changes("ADD_DOUBLE_QUOTES", {"é": '"é"', "": '""'}),
    changes("ADD_SINGLE_QUOTES", {"é": "'é'", "": "''"}),
    changes("ADD_PREFIX", {"é": "$1'é", "": "$1'"}, pattern="$1'"),
    changes("ADD_PREFIX", {1.5: "€1.5", 100.0: "€100.0"}, pattern="€"),
    changes("ADD_SUFFIX", {"é": "é \\", "": " \\"}, pattern=" \\"),
    removing(MESSY, customCharacters="Z", customValue="new"),
    removing(' "Zoë\'s 2 cafés, (new)!" ', "collapseConsecutiveWhitespace"),
    removing(' "Zoë\'s  2 cafés (new)" ', "removeAllPunctuation"),
    removing(" Zoës  2 cafés, (new)! ", "removeAllQuotes"),
    removing('"Zoë\'s2cafés,(new)!"', "removeAllWhitespace"),
    removing(' "ë\'  2 é, ()!" ', "removeLetters"),
    removing(' "Zoë\'s cafés, (new)!" ', "removeNumbers", "collapseConsecutiveWhitespace"),
    removing(" Zoës  2 cafés new ", "removeSpecialCharacters"),
    removing(' "Zo\'s  2 cafés, new)!" ', "removeCustomCharacters", customCharacters="^ë(-]\\"),
    removing(' "Zoë\'s  2 cafés, !" ', "removeCustomValue", customValue="(new)"),
    removing('"Zoë\'s  2 cafés, (new)!"', "removeLeadingAndTrailingWhitespace"),
    changes("REMOVE_COMBINED", {"\"'it's'.\"": "it's'."}, removeLeadingAndTrailingQuotes="TRUE"),
    changes("REMOVE_COMBINED", {"..a.b?!": "a.b", "?": ""}, removeLeadingAndTrailingPunctuation="true"),
    adds("EXTRACT_PATTERN", {"é 12-34 56-78": "12-34", "none": None, "": None}, pattern=r"(\d+)-(\d+)"),
    adds("EXTRACT_PATTERN", {"zoë@café.example": "café", "a.b": None}, pattern=r"(?<=@)[^.]+(?=\.)"),
    adds("EXTRACT_PATTERN", {20240131: "2024"}, pattern=r"\d{4}"),
    adds(
        "EXTRACT_BETWEEN_POSITIONS", {"2016-06-30": "2016", "é": "é", "": ""}, startPosition=0, endPosition=4
    ),
    adds("EXTRACT_BETWEEN_POSITIONS", {"añob😀c": "ñob😀", "é": ""}, startPosition=2, endPosition=5),
    changes(
        "REPLACE_BETWEEN_POSITIONS",
        {"añobc": "a$bc", "añ": "a$", "a": "a", "": ""},
        startPosition=2,
        endPosition=3,
        value="$",
    ),
    adds(
        "EXTRACT_BETWEEN_DELIMITERS",
        {"a) (é\nb) (c)": "é\nb", "()": "", "(open": None, "": None},
        startPattern="(",
        endPattern=")",
    ),
    adds("EXTRACT_BETWEEN_DELIMITERS", {"k12=éxyzz": "éxy"}, startPattern=r"(\d)+=", endPattern=r"(z)\1"),
    changes(
        "REPLACE_BETWEEN_DELIMITERS",
        {"a<é>b<>c<": "a<0$>b<0$>c<", "": ""},
        startPattern="<",
        endPattern=">",
        value="0$",
    ),
    changes("REPLACE_BETWEEN_DELIMITERS", {"a1b--c": "a1--c"}, startPattern=r"(\d)", endPattern="[-]+"),
    changes("REPLACE_TEXT", {"1.5 é.": "1,5 é,", "": ""}, pattern=".", value=","),
    changes("REPLACE_TEXT", {"$5 (none)": "$5 "}, pattern="(none)"),
    changes("REPLACE_TEXT", {"é http://a.example/b c": "é $1 c"}, pattern=r"http\S+", value="$1"),
    changes("REPLACE_TEXT", {"NaN": "0", "a\\b": "a\\b"}, pattern="NaN", value="0"),
    changes("REPLACE_PATTERN", {"é \t b  c": "é b c", "": ""}, pattern=r"\s+", value=" "),
    changes("REPLACE_PATTERN", {"Doe, Zoë": "Zoë $Doe"}, pattern="(.+), (.+)", value=r"$2 \$$1"),
]


@each(CASES)
def test_text_cleaning(engine, case):
    check(engine, case)


@pytest.mark.parametrize(
    ("operation", "parameters", "message"),
    [
        ("ADD_PREFIX", {}, "pattern is missing"),
        ("REMOVE_COMBINED", {"removeCustomValue": "true"}, "customValue is missing"),
        ("REMOVE_COMBINED", {"removeNumber": "true"}, "Did you mean 'removeNumbers'"),
        ("REPLACE_TEXT", {"pattern": ""}, "no text to look for"),
        ("REPLACE_PATTERN", {"pattern": "(a"}, "not a valid regular expression"),
        ("REPLACE_PATTERN", {"pattern": "a", "value": "$1"}, "no such group"),
        ("REPLACE_BETWEEN_POSITIONS", {"startPosition": 3, "endPosition": 2}, "comes before"),
        ("REPLACE_BETWEEN_POSITIONS", {"startPosition": -1, "endPosition": 2}, "not a whole number from 0"),
    ],
)
def test_bad_parameters(duck, operation, parameters, message):
    refuses(duck, step(operation, sourceColumn="x", **parameters), message)
