"""Other people's recipes, run through the command. Where they come without an input, ours is made here."""

# ruff: noqa: E501

import csv
import json
import math
import re
from base64 import b64decode, b64encode
from pathlib import Path

import pytest
from recipe_support import check_athena_sql

from sqlgen import recipe

REVIEWS = """review_id,user_id,book_id,rating,average_rating,ratings_count,n_votes,publication_year,review_char_count,rt_norm,review_text,date_added
r1,u1,1,5,4.25,99,1,2001,30,,"Très BIEN,  see http://sample.test now",Sun Jul 27 07:44:10 -0700 2014
r2,u1,2,3,3.5,0,,,20,fine,,Mon Jan 05 10:00:00 -0800 2015
r2,u2,3,,4.0,9,3,2003,,short,Short one,Tue Mar 05 10:00:00 -0800 2013
"""
ENROLMENT = """DOB,EDW_SOURCE_FILE_DATE,HC1_STARTDATE,HC1_ENDDATE,MPR_DOB,PHONE,MPR_PHONE
3/26/1968,2024-01-31,1/15/2024,,12/31/1990,555-010-0001,555-010-0002
"""
ACTIVITY = {
    "activityType": {"typeKey": "running"},
    "eventType": {"typeKey": "race"},
    "ownerFullName": "Sample Runner",
    "duration": 3725.0,
    "averageSpeed": 2.5,
}
EVENT = {
    "source": "sender@sample.test",
    "contactList": "sample",
    "destination": ["a@mail.sample.test"],
    "ses:source-ip": ["192.0.2.1"],
    "ses:outgoing-ip": ["192.0.2.2"],
    **dict.fromkeys(["bouncedRecipients", "complainedRecipients", "delayedRecipients", "recipients"]),
}
PERSON = {"emailAddress": "b@sample.test"}
DELAYED = PERSON | {"status": "4.4.1", "diagnosticCode": "later"}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def trips(prefix, place):
    return f"PULocationID,DOLocationID,{prefix}pickup_datetime,{prefix}dropoff_datetime\n{place},2,2019-05-01 10:00:00,2019-05-01 10:30:00\n"


def activities(steps):
    unused = dict.fromkeys(json.loads(steps[0].parameters["sourceColumns"]), 1)
    runs = [
        ("2020-03-02 08:00:00", 42195.0, 150.0),
        ("2020-03-01 08:00:00", 5400.0, None),
        ("2009-01-01 08:00:00", 1.0, 90.0),
    ]
    return lines(
        *(unused | ACTIVITY | {"startTimeLocal": t, "distance": d, "averageHR": h} for t, d, h in runs)
    )


def flight(steps):
    columns = [written.parameters.get("sourceColumn", "") for written in steps]
    aircraft = {
        name.removeprefix("trace_aircraft_"): 1 for name in columns if name.startswith("trace_aircraft_")
    }
    points = [
        [seconds, 1.5, 2.5, altitude, 3, 4, 0, 5, aircraft, "adsb", 6, 7, 8, 9, "f"]
        for seconds, altitude in ((0, "ground"), (2, 900), (2, 950))
    ]
    plane = dict.fromkeys(["desc", "icao", "ownOp", "r", "t"], "sample")
    return lines(plane | {"noRegData": True, "timestamp": 1000.5, "year": "2001", "trace": points})


# Per recipe: its input, as text or made from its steps, and some columns of its result, worked out by reading it.
MADE = {
    "accounts-strip-characters.cfn.yaml": (
        'Address1,Account_Number,Address2,Email,Sales_Amt,Zipcode\n"1 ""A"" St",7,x,a@sample.test,"$1,200.50",02134\n',
        {"Address1": ["1 A St"], "Sales_Amt": ["1200.50"], "Zipcode": ["02134"]},
    ),
    "citibike-filter.cfn.yaml": (
        "id,starttime,stoptime,gender\n1,2020-01-01 10:00:00,2020-01-01 11:00:00,1\n2,,2020-01-01 "
        "11:00:00,2\n3,2020-01-01 10:00:00,2020-01-01 11:00:00,0\n",
        {"id": ["1"]},
    ),
    "cost-report-group.cdk.json": (
        "line_item_usage_start_date,product_product_name,line_item_usage_account_id,line_item_unblended_cost\n2024-01-02T00:00:00Z,Store,1,0.5\n2024-01-02T00:00:00Z,Store,1,1.25\n",
        {"line_item_usage_start_date_DATEFORMAT": ["2024-01-02"], "line_item_unblended_cost_sum": ["1.75"]},
    ),
    "enrolment-cast-dates-a.cfn.yaml": (ENROLMENT, {"DOB": ["1968-03-26"], "HC1_ENDDATE": [""]}),
    "enrolment-format-and-mask.cfn.yaml": (
        ENROLMENT,
        {"MPR_DOB": ["1990-12-31"], "HC1_STARTDATE": ["2024-01-15"]},
    ),
    "flight-trace.json": (
        flight,
        {
            "_time": ["1000500000000", "1002500000000"],
            "trace_altitude_ft": ["", "900.0"],
            "trace_on_ground": ["true", "false"],
        },
    ),
    "goodreads-cleaning-a.json": (REVIEWS, {"review_id": ["r1"], "date_added": ["2014-07-27"]}),
    "goodreads-cleaning-b.json": (REVIEWS, {"review_year": ["2014", "2015"], "n_votes": ["1.0", "2.0"]}),
    "goodreads-features-a.json": (
        REVIEWS,
        {
            "rating_deviation": ["0.75", "0.5", ""],
            "ratings_count_log": [str(math.log(n)) for n in (100, 1, 10)],
        },
    ),
    "goodreads-fill-missing.json": (
        REVIEWS,
        {"rt_norm": ["Unknown", "fine", "short"], "publication_year": ["2001.0", "2002.0", "2003.0"]},
    ),
    "goodreads-word-count.json": (REVIEWS, {"review_char_count": ["38", "", "9"]}),
    "green-taxi-join.yaml": (
        "VendorID,lpep_pickup_datetime,lpep_dropoff_datetime,PULocationID,DOLocationID,passenger_count,trip_distance,total_amount\n1,2020-01-01 "
        "10:00:00,2020-01-01 10:30:00,2,1,1,2.5,10.0\n1,2020-01-01 11:00:00,2020-01-01 "
        "11:30:00,9,2,1,2.5,10.0\n",
        {"dropoff_zone": ["North", "Süd"]},
    ),
    "location-anomalies.yaml": (
        "name,address,latitude,longitude\n'Café',12 N. Sample St.,1.5,2.5\nTwin,x,1.5,3.5\nShed,,2.5,4.5\n",
        {"name": ["Café", "Shed"]},
    ),
    "movies-split-unpivot.cfn.yaml": (
        "title,genres,spoken_languages\nSample,Drama; Comedy,Français; English\n",
        {"genre": ["Drama", "Drama", "Comedy", "Comedy"], "spoken_languages": ["Français", "English"] * 2},
    ),
    "names-fill-conditional.json": (
        "Firstname,Lastname,ScoreValue\nAda,,\n,Sample,3\n",
        {"Firstname": ["Ada", "FNU"], "Lastname": ["LNU", "Sample"], "ScoreValue": ["0", "3"]},
    ),
    "nested-user-id.json": (
        lines(
            *(
                {"title": title, "user": {"id": n}}
                for title, n in (("é", 1), ("é", 1), ("[TEST] x", 2), ("T", 3))
            )
        ),
        {"user_id": ["1", "3"]},
    ),
    "normalize-addresses.json": (
        "address1,zip_code,state_code\n1 Sample St#,02134,M A\n1 Sample St,02134,M A\n2 Sample St,,NY\n",
        {"address1": ["1 Sample St"], "state_code": ["MA"]},
    ),
    "running-activities.yaml": (
        activities,
        {
            "marathon": ["1", "0"],
            "duration_UNIXTIMEFORMAT": ["01:02:05"] * 2,
            "averageHR": ["150.0"] * 2,
            "distance_3_activities_before": ["47.0", "5.0"],
        },
    ),
    "ses-events-unnest.json": (
        lines(
            EVENT | {"bouncedRecipients": [DELAYED | {"action": "failed"}]},
            EVENT | {"complainedRecipients": [PERSON]},
            EVENT | {"delayedRecipients": [DELAYED]},
            EVENT | {"recipients": ["c@sample.test", "d@sample.test"]},
        ),
        {
            "recipientEvent": [f"{name}@sample.test" for name in "bbbcd"],
            "mailRecipientDomain": ["mail.sample.test"] * 5,
        },
    ),
    "taxi-union.cdk.json": (trips("tpep_", 1), {"PULocationID": ["1", "2", "3", "4"]}),
    "weather-sensors.cdk.json": (
        "sensor_id,timestamp,humidity,pressure\nb,2024-01-01 10:00:00,40.5,1030\na,2024-01-08 "
        "10:00:00,50.4,\n",
        {"week_number": ["2", "1"], "humidity": ["50.0", "41.0"], "pressure_label": ["N/A", "HIGH"]},
    ),
}
SECOND_INPUTS = {
    "green-taxi-join.yaml": {"ny-taxi-lookup": "LocationID,Zone\n1,North\n2,Süd\n"},
    "taxi-union.cdk.json": {
        f"tlc-trip-record-data-2019-may-{name}": trips(prefix, place)
        for name, prefix, place in (("fhv", "", 2), ("green", "lpep_", 3), ("fhvhv", "", 4))
    },
}
ENCRYPTING = {"pii-encrypt.json": ["fname", "lname"], "pii-deterministic-encrypt.json": ["address"]}
PUBLISHED = {
    "clean-customers.json": "screen",
    "pii-mask-range.json": "output",
    "unix-time.reconstructed.json": "screen",
}
OTHERS = ("bank-marketing.yaml", "pii-hash.json", "pii-mask-date.json")


@pytest.fixture
def folder(shared):
    return shared / "databrew/recipes"


def files_for(folder, name, text=None):
    """The recipe's input and its second inputs. Ours are written to the current folder."""
    source = folder / f"{name.partition('.')[0]}.input.csv"
    if text is None and name in MADE:
        given = MADE[name][0]
        text = given if isinstance(given, str) else given(recipe.load(folder / name).steps)
    if text is not None:
        source = Path("input.jsonl" if text.startswith("{") else "input.csv")
        source.write_text(text, "utf-8")
    others = SECOND_INPUTS.get(name, {})
    for other, rows in others.items():
        Path(f"{other}.csv").write_text(rows, "utf-8")
    return source, {other: f"{other}.csv" for other in others}


@pytest.fixture
def run(cli, folder, monkeypatch):
    monkeypatch.setenv("SQLGEN_SECRET", b64encode(b"a sample key, which guards nothing").decode())

    def run(name, text=None):
        source, others = files_for(folder, name, text)
        ran = cli(
            "recipe", "run", folder / name, source, *(f"--with={n}={path}" for n, path in others.items())
        )
        assert ran.code == 0, ran.err
        return columns_of(ran.out)

    return run


def columns_of(text, delimiter=","):
    header, *rows = csv.reader(text.splitlines(), delimiter=delimiter)
    return {name: [row[index].strip() for row in rows] for index, name in enumerate(header)}


def published(folder, name, kind, delimiter=","):
    return columns_of((folder / f"{name.partition('.')[0]}.{kind}.csv").read_text("utf-8-sig"), delimiter)


def test_no_recipe_is_left_out(folder):
    assert {path.name for path in folder.glob("*.[jy]*")} == {*MADE, *ENCRYPTING, *PUBLISHED, *OTHERS}


@pytest.mark.parametrize("name", MADE)
def test_on_our_input(run, name):
    result, expected = run(name), MADE[name][1]
    assert {column: result[column] for column in expected} == expected


@pytest.mark.parametrize("name", sorted({*MADE, *PUBLISHED, *OTHERS} - {"pii-hash.json"}))
def test_athenas_sql_gives_the_same_rows(trino, folder, name, tmp_path, monkeypatch):
    """Without the steps that need a key, which is all that three of the recipes have."""
    monkeypatch.chdir(tmp_path)
    steps = [
        step.to_plain() for step in recipe.load(folder / name).steps if "secretId" not in step.parameters
    ]
    check_athena_sql(trino, steps, *files_for(folder, name))


@pytest.mark.parametrize(("name", "kind"), PUBLISHED.items())
def test_against_databrews_result(run, folder, name, kind):
    assert list(run(name).items()) == list(published(folder, name, kind).items())


@pytest.mark.parametrize(("name", "columns"), ENCRYPTING.items())
def test_encrypting(run, name, columns):
    result = run(name, f"id,{','.join(columns)}\n1{',plain sample' * len(columns)}\n")
    assert all(result[column][0] and "plain" not in result[column][0] for column in columns)


def test_hashes_have_databrews_shape(run, folder):
    ours, theirs = run("pii-hash.json")["phone"], published(folder, "pii-hash", "output")["phone"]
    assert [len(b64decode(cell)) for cell in ours] == [len(b64decode(cell)) for cell in theirs]


def test_masked_dates_keep_only_their_month(run, folder):
    given = published(folder, "pii-mask-date", "input")["birthdate"]
    assert run("pii-mask-date.json")["birthdate"] == [
        re.sub(r"\d{4}-(\d\d)-\d\d", r"####-\1-##", day) for day in given
    ]


def test_bank_marketing(run, folder):
    given, result = published(folder, "bank-marketing", "input", ";"), run("bank-marketing.yaml")
    kept = [index for index, default in enumerate(given["default"]) if default != "yes"]
    assert next(iter(result)) == "y_output"
    assert list(map(float, result["y_output"])) == [given["y"][index] == "yes" for index in kept]
    assert result["long_call"] == [str(int(int(given["duration"][index]) > 300)) for index in kept]
    assert result["marital_single"] == [str(int(given["marital"][index] == "single")) for index in kept]
