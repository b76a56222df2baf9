import random
from datetime import date, datetime, timedelta

import pytest
from recipe_support import run_steps, step

from sqlgen.errors import DataError

DAY, NOON = datetime(2010, 5, 21), datetime(2010, 5, 21, 13, 4)
SPELLINGS = {
    DAY: [
        "2010-05-21", " 2010/5/21 ", "2010.05.21", "20100521", " 20100521 ", "2010-May-21", "5/21/2010",
        "05-21-10", "5.21.2010", "21 May 2010", "21-MAY-10", "21st of May, 2010", "May 21, 2010",
        "may 21st 2010", "21-may-2010", "5/21/10",
        "Friday, May 21, 2010", "May 21, 2010 12:00 AM", "21\u00a0May\u00a02010", "21May2010",
    ],
    NOON: [
        "2010-05-21 13:04", "2010-05-21T13:04:00Z", "2010-05-21T15:04:00+02:00", "2010-05-21 07:34:00-0530",
        "2010-05-21 12:34:00 -00:30", "2010-05-21 14:04:00+01", "2010-05-21 13:04:00 UTC", "20100521130400",
        "20100521T130400Z", "5/21/2010 13:04", "5/21/2010 13:04:00", "5/21/10 1:04 PM",
        "5/21/2010, 1:04:00\u202fp.m.",
        "May 21, 2010 at 1:04pm", "Fri, 21 May 2010 13:04:00 GMT", "Fri May 21 05:04:00 -0800 2010",
        "21/May/2010:13:04:00 +0000", "1:04 PM May 21 2010", "5.21.2010 1:04 PM", "5-21-2010 01:04:00 PM",
    ],
    datetime(2010, 5, 21, 12, 30): ["2010-05-21 12:30 PM", "5/21/2010 12:30 PM"],
    datetime(2010, 5, 21, 13, 4, 5, 678000): ["2010-05-21 13:04:05.6789", "21 May 2010 13:04:05,6789"],
    datetime(9999, 12, 31, 23, 59, 59, 999000): ["9999-12-31 23:59:59.9999999"],
    datetime(1960, 1, 1, 0, 0, 0, 1000): ["1960-01-01 00:00:00.0019"],
    datetime(2010, 9, 1): ["September 2010", "2010-09", "Sept. 1, 2010"],
    datetime(1969, 1, 13): ["1/13/69"],
    datetime(2068, 1, 13): ["1/13/68"],
    None: [
        "", " ", "é", "2010", "1.5", "2010.05", "201005", "2010-02-30", "2/30/2010", "21/5/2010",
        "0000-01-01", "2010-05-21 soon",
        "20101301", "21 Mai 2010", "Feb 30, 2010", "2/30/10",
        "21 Mayo 2010", "2010-05-21 24:00:00", "2010-05-21 13:60",
        "13:04", "2010|05|21", "1/2/201", "2010-05-21 13:04 14:05", "2010-05-21 13:04 PST", "infinity", None,
    ],
}  # fmt: skip


def read(engine, cells, type_="timestamp", **context):
    """The cells come out of one array, since Trino would plan the expression again for each row of VALUES."""
    steps = [
        step("UNNEST_ARRAY", sourceColumn="cells", targetColumn="x", removeSourceColumn="true"),
        step("CHANGE_DATA_TYPE", sourceColumn="x", columnDataType=type_),
    ]
    return run_steps(engine, steps, {"cells": [cells]}, **context)["x"]


def test_usual_spellings(engine):
    expected = {text: moment for moment, texts in SPELLINGS.items() for text in texts}
    assert dict(zip(expected, read(engine, list(expected), date_order="mdy"), strict=True)) == expected
    days = {text: moment and moment.date() for text, moment in expected.items()}
    assert dict(zip(days, read(engine, list(days), "date", date_order="mdy"), strict=True)) == days


def test_random_moments_in_day_first_spellings(engine):
    chance = random.Random(4)
    formats = [
        "%d/%m/%Y %H:%M:%S",
        "%d.%m.%y %I:%M:%S %p",
        "%a %b %d %H:%M:%S %Y",
        "%d %B %Y, %H:%M:%S",
        "%Y%m%d%H%M%S",
    ]
    moments = [datetime(1969, 1, 1) + timedelta(seconds=chance.randrange(3 * 10**9)) for _ in range(200)]
    assert read(engine, [moment.strftime(chance.choice(formats)) for moment in moments]) == moments


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["3/4/2020", "13/4/2020"], [date(2020, 4, 3), date(2020, 4, 13)]),
        (["3-4-20", "4-13-20 1:00"], [date(2020, 3, 4), date(2020, 4, 13)]),
        (["4/04/2020", "13/4/2020", "4/13/2020"], [date(2020, 4, 4), date(2020, 4, 13), date(2020, 4, 13)]),
    ],
)
def test_the_column_shows_the_order(engine, cells, expected):
    assert read(engine, cells, "date") == expected


@pytest.mark.parametrize(
    "cells", [["3/4/2020"], ["Fri 3.4.20 10:00"], ["3/4/2020", "13/4/2020", "4/13/2020"]]
)
def test_either_way_round_is_an_error(duck, cells):
    with pytest.raises(DataError, match=r"either way round[\s\S]*--date-order"):
        read(duck, cells)
    assert read(duck, cells, "date", date_order="dmy")[0] == date(2020, 4, 3)


@pytest.mark.parametrize(("recorded", "later"), [("2020-04-13", "3/4/2020"), ("4/13/2020", "13/4/2020")])
def test_later_rows_that_do_not_fit_the_recorded_order_fail(engine, recorded, later):
    facts = {}
    read(engine, [recorded], facts=facts)
    with pytest.raises(DataError, match="--date-order"):
        read(engine, [later], facts=facts)


@pytest.mark.parametrize("format_", ["dd/mm/yyyy", "dd/mm/yy", "mm-dd-yy"])
def test_a_date_that_a_step_wrote_is_read_back_as_written(duck, format_):
    steps = [
        step("FORMAT_DATE", sourceColumn="x", targetDateFormat=format_),
        step("CHANGE_DATA_TYPE", sourceColumn="x", columnDataType="timestamp"),
    ]
    got = run_steps(duck, steps, {"x": [datetime(2020, 4, 3, 10)]}, date_order="mdy")
    assert got == {"x": [datetime(2020, 4, 3)]}
