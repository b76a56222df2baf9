from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from recipe_support import Case, check, each, run_steps, step
from text_support import adds, changes, refuses

MOMENT = datetime(2021, 1, 3, 14, 5, 9, 78000)  # a Sunday, in the last ISO week of 2020
NOT_DATES = {"é": None, "": None}


def part(operation, of_moment, of_leap_day, **more):
    cells = {"2021-01-03 14:05:09.078": of_moment, "29 Feb 2024": of_leap_day, **NOT_DATES, **more}
    return adds(operation, cells, units="year", dateTimeFormat="yyyy")


def moved(units, amount, expected):
    cells = {datetime(2024, 1, 31, 12): expected}
    return adds("DATE_ADD", cells, units=units, dateAddValue=amount, dateTimeFormat="yyyy-mm-dd*HH:MM:SS.sss")


def distance(units, expected):
    ends = {
        "a": ["2020-01-31 12:00:00", "2021-03-01", "é", None],
        "b": [date(2021, 3, 1), date(2020, 1, 31)] * 2,
    }
    written = step("DATE_DIFF", sourceColumn1="a", sourceColumn2="b", units=units, targetColumn="new")
    return Case(written, ends, {"a": ..., "new": [*expected, None, None], "b": ...})


def built(operation, parts, given, expected, **parameters):
    written = step(operation, dateTimeParameters=parts, targetColumn="new", **parameters)
    return Case(written, given, {**dict.fromkeys(given, ...), "new": expected})


CASES = [
    part("YEAR", 2021, 2024),
    adds("YEAR", {20240131: 2024, 5: None}),
    part("QUARTER", 1, 1, **{"2020-10-01": 4}),
    part("MONTH", 1, 2),
    part("MONTH_NAME", "January", "February"),
    part("WEEK_NUMBER", 53, 9),
    part("DAY", 3, 29),
    adds("DAY", {date(2024, 2, 29): 29}),
    part("WEEK_DAY", 1, 5, **{"2021-01-02": 7}),
    part("HOUR", 14, 0, **{"1:30 PM": 13}),
    part("MINUTE", 5, 0, **{"01:30": 30}),
    part("SECOND", 9, 0),
    part("MILLISECOND", 78, 0, **{"01:30:00.5": 500}),
    part(
        "UNIX_TIME", 1609682709, 1709164800, **{"1970-01-01T01:00:00+01:00": 0, "1969-12-31 23:59:59.5": -1}
    ),
    Case(step("YEAR", value="6/3/1928", targetColumn="new"), {"x": [1]}, {"x": ..., "new": [1928]}),
    changes(
        "FORMAT_DATE",
        {"6/3/1928": "06-03-1928", "3/26/1968": "03-26-1968", **NOT_DATES},
        targetDateFormat="MM-dd-yyyy",
    ),
    changes("FORMAT_DATE", {date(2024, 2, 9): "09 February 2024"}, targetDateFormat="dd*month*yyyy"),
    adds("DATE_FORMAT", {"2021-01-03T14:05:09Z": "2021-01-03", **NOT_DATES}, dateTimeFormat="yyyy-mm-dd"),
    adds("DATE_FORMAT", {MOMENT: "2021-01-03 14:05:09"}),
    adds(
        "UNIX_TIME_FORMAT",
        {1234567890: "02/13/2009 23:31:30", -1: "12/31/1969 23:59:59", 2**60: None},
        dateTimeFormat="mm/dd/yyyy*HH:MM:SS",
    ),
    adds("UNIX_TIME_FORMAT", {"3725.7": "1970-01-01 01:02:05", "NaN": None, **NOT_DATES}),
    adds(
        "DATE_ADD",
        {"2023-12-25": "2024-01-08 00:00:00", "9999-12-31": None, **NOT_DATES},
        units="DAYS",
        dateAddValue=14,
    ),
    moved("YEARS", -1, "2023-01-31 12:00:00.000"),
    moved("QUARTERS", 1, "2024-04-30 12:00:00.000"),
    moved("MONTHS", 1, "2024-02-29 12:00:00.000"),
    moved("week", 2, "2024-02-14 12:00:00.000"),
    moved("HOURS", 13, "2024-02-01 01:00:00.000"),
    moved("MINUTES", -1, "2024-01-31 11:59:00.000"),
    moved("SECONDS", 61, "2024-01-31 12:01:01.000"),
    moved("MILLISECONDS", -1, "2024-01-31 11:59:59.999"),
    moved("MICROSECONDS", 2900, "2024-01-31 12:00:00.002"),
    distance("YEARS", [1, -1]),
    distance("MONTHS", [13, -13]),
    distance("DAYS", [394, -395]),
    distance("HOURS", [9468, -9480]),
    distance("MICROSECONDS", [9468 * 3600 * 10**6, -9480 * 3600 * 10**6]),
    Case(
        step("DATE_DIFF", value1="2020-01-01", value2="2020-10-06", units="DAYS", targetColumn="new"),
        {"x": [1]},
        {"x": ..., "new": [279]},
    ),
    adds(
        "CONVERT_TIMEZONE",
        {"2024-01-01 03:00": "2023-12-31 15:30:00", **NOT_DATES},
        fromTimeZone="UTC+08:00",
        toTimeZone="UTC-03:30",
    ),
    adds(
        "CONVERT_TIMEZONE",
        {
            datetime(2024, 1, 15, 12): "17:00",
            datetime(2024, 3, 10, 2, 30): "07:30",  # skipped
            datetime(2024, 3, 10, 3, 30): "07:30",
            datetime(2024, 11, 3, 1, 30): "05:30",  # shown twice
            datetime(2024, 11, 3, 2): "07:00",
        },
        fromTimeZone="America/New_York",
        dateTimeFormat="HH:MM",
    ),
    adds("CONVERT_TIMEZONE", {date(2024, 7, 1): "2024-07-01 02:00:00"}, toTimeZone="Europe/Paris"),
    built(
        "DATE",
        {"year": {"sourceColumn": "y"}, "month": {"value": "2"}, "day": {"sourceColumn": "d"}, "hour": {}},
        {"y": [2024, 2023, 2024, 2024, None], "d": ["29", "29", "é", "", "1"]},
        ["02/29/24", None, None, None, None],
        dateTimeFormat="mm/dd/yy",
    ),
    built(
        "DATE_TIME",
        {
            "year": {"value": "2010"},
            "hour": {"sourceColumn": "h"},
            "minute": {"value": 34},
            "second": {"value": "25"},
        },
        {"h": [13, 24, None]},
        ["2010-01-01 13:34:25", None, None],
    ),
    built(
        "TIME",
        {"hour": {"value": "9"}, "minute": {"sourceColumn": "m"}},
        {"m": [5.0, None]},
        ["09:05:00", None],
    ),
    # The clock moves, so these pin where the column goes and that conditions hold; its value is tested below.
    *(
        Case(step(name, [("IS", "x", '["2"]')], targetColumn="new"), {"x": [1]}, {"x": ..., "new": [None]})
        for name in ("NOW", "TODAY")
    ),
]


@each(CASES)
def test_date_functions(engine, case):
    check(engine, case)


FORMATS = {
    "yyyymmdd": "20210103",
    "month*dd,*yyyy": "January 03, 2021",
    "dd month": "03 January",
    "dd/mm/yy": "03/01/21",
    "HH:MM:SS.sss": "14:05:09.078",
    "HH.MMa": "02.05PM",
    "MM:SS": "05:09",
    "yyyy-MM-dd'T'HH:mm:ss.SSSZ": "2021-01-03T14:05:09.078Z",
    "EEE, d MMM yyyy 'at' h a": "Sun, 3 Jan 2021 at 2 PM",
    "yyyy年mm月 100%": "2021年01月 100%",
}


def test_formats(engine):
    steps = [
        step("DATE_FORMAT", sourceColumn="x", dateTimeFormat=f, targetColumn=f"c{n}")
        for n, f in enumerate(FORMATS)
    ]
    got = run_steps(engine, steps, {"x": [MOMENT]})
    assert [got[f"c{n}"][0] for n in range(len(FORMATS))] == list(FORMATS.values())


def test_now_and_today_follow_the_zone(engine):
    steps = [
        step("NOW", targetColumn="utc"),
        step("NOW", timeZone="Asia/Tokyo", targetColumn="tokyo"),
        step("TODAY", timeZone="Pacific/Kiritimati", targetColumn="east"),
        step("TODAY", timeZone="UTC-12:00", targetColumn="west"),
    ]
    before = datetime.now(UTC).replace(microsecond=0)
    got = {name: cells[0] for name, cells in run_steps(engine, steps, {"x": [1]}).items()}
    now = got["utc"].replace(tzinfo=UTC)
    assert before <= now <= datetime.now(UTC)
    assert got["tokyo"] == got["utc"] + timedelta(hours=9)
    assert got["east"] == now.astimezone(ZoneInfo("Pacific/Kiritimati")).date()
    assert got["west"] == (now - timedelta(hours=12)).date()


@pytest.mark.parametrize(
    ("operation", "parameters", "message"),
    [
        ("DATE_FORMAT", {"sourceColumn": "x", "dateTimeFormat": "yyyy-qq"}, "unknown part 'qq'"),
        ("DATE_FORMAT", {"sourceColumn": "x", "dateTimeFormat": "--"}, "no part of a date"),
        ("DATE_ADD", {"sourceColumn": "x", "units": "DECADES", "dateAddValue": 1}, "not allowed"),
        ("DATE_ADD", {"sourceColumn": "x", "units": "YEARS", "dateAddValue": 10**9}, "10,000 years"),
        ("TODAY", {"timeZone": "Mars/Olympus"}, "no time zone"),
        ("DATE", {"dateTimeParameters": {"yaer": {}}}, "Did you mean 'year'"),
        ("DATE", {"dateTimeParameters": {"month": {"value": "13"}}}, "from 1 to 12"),
        ("DATE", {"dateTimeParameters": {"day": {"sourceColumn": "d"}}}, "no column 'd'"),
        ("DATE", {"dateTimeParameters": {"day": 5}}, "not an object of parts"),
    ],
)
def test_bad_parameters(duck, operation, parameters, message):
    refuses(duck, step(operation, targetColumn="new", **parameters), message)
