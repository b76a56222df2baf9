"""The one-pass check of large files may only save time."""

import random
import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlgen import DataError
from sqlgen.io import survey
from sqlgen.io.candidates import _LOCAL_TIMES, _ZONED_TIMES
from sqlgen.io.misfits import misfit
from sqlgen.io.options import GUESS
from sqlgen.io.reader import _open
from sqlgen.io.text_types import TextType
from sqlgen.sql.types import BIGINT, BOOLEAN, DATE, DOUBLE, INTEGER, TIMESTAMP

USUAL = ["7", "2.5", "2024-01-31", "31/01/2024 10:00", "true", "word", ""]
LATE_CELLS = [
    *("007", "-0", "1.5", "2147483648", "1e5", "0.30000000000000004", "9007199254740993", " 8 ", " ", "\t"),
    *("2023-02-29", "2024-02-29", "2024-04-31", "31/04/2024 10:00", "31/01/2024", "tRUE", "n/a", "5"),
    *('"9"', '"a,b"', '"a\nb"', 'a"b', '"a"b', '"a', "a,b", "a\rb", "a\x01", ""),
]
LATE_LINES = [
    "a,b,c,d,e,f,g",
    "",
    " ",
    ",,,,,,",
    '"","",,,,,',
    "7",
    ",".join(USUAL) + ",",
    ",".join(USUAL) + "\r",
]


def outcome(table, path):
    try:
        return repr(table(path))
    except DataError as error:
        return str(error)


def late_lines():
    chance = random.Random(1)
    for cell in LATE_CELLS:
        everywhere = ",".join([cell] * len(USUAL))
        place = chance.randrange(len(USUAL))
        yield from (everywhere, ",".join([*USUAL[:place], cell, *USUAL[place + 1 :]]))
    yield from LATE_LINES


@pytest.mark.parametrize("line", list(late_lines()), ids=ascii)
def test_a_late_line_gives_what_the_thorough_checks_give(table, save, monkeypatch, line):
    usual = ",".join(USUAL) + "\n"
    repeats = 1 if len(line) % 2 else 210  # too few to fill a round, or more
    path = save("a,b,c,d,e,f,g\n" + usual * 210 + (line + "\n") * repeats + usual)
    expected = outcome(table, path)
    monkeypatch.setattr(survey, "WORTHWHILE_BYTES", 0)
    assert outcome(table, path) == expected


def test_a_clean_file_is_proven_in_the_one_pass(local, save, monkeypatch):
    monkeypatch.setattr(survey, "WORTHWHILE_BYTES", 0)
    path = save("Title of it\r\na;b;c;d\r\n" + '1;2,5;29.02.2024;"x;y"\r\n' * 300)
    _, evidence = _open(local, [path], GUESS, dict, for_inference=True)
    assert [column.proven for column in evidence.values()] == [
        TextType(INTEGER),
        TextType(DOUBLE, ","),
        TextType(DATE, formats=("%d.%m.%Y",)),
        None,
    ]


@settings(max_examples=2)
@given(st.data())
@pytest.mark.parametrize(
    "text_type",
    [
        *map(TextType, (BOOLEAN, INTEGER, BIGINT, DOUBLE)),
        TextType(DOUBLE, ","),
        TextType(DATE, formats=("%Y-%m-%d",)),
        TextType(DATE, formats=("%m/%d/%Y",)),
        TextType(TIMESTAMP, formats=tuple("%Y-%m-%d" + time for time in _LOCAL_TIMES[:7])),
        TextType(TIMESTAMP, formats=tuple("%d.%m.%Y" + time for time in _LOCAL_TIMES)),
        TextType(TIMESTAMP, formats=tuple("%Y-%m-%d" + time for time in _ZONED_TIMES[:3])),
    ],
)
def test_whatever_matches_a_sure_pattern_converts(local, text_type, data):
    pattern = re.compile(survey.sure_pattern(text_type, ["12"]), re.ASCII)
    cells = pa.table({"x": data.draw(st.lists(st.from_regex(pattern, fullmatch=True), min_size=30))})
    local.connection.register("cells", cells)
    assert local.query(f"SELECT {misfit('x', text_type, 'duckdb', thorough=True)} FROM cells").rows == [
        (None,)
    ]
