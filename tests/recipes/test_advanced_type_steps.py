from itertools import product

import phonenumbers
import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen.errors import SpecError

JUNK = ["né", "", None]
PHONES = ["(212) 555-0123", "+1 415 555 0123", "+44 20 7946 0958"]
DATES = ["2021-01-03", "25/12/2020 10:00"]
URLS = ["HTTPS://user:pw@WWW.Example.co.uk:8080/a.b?c=d@e", "bücher.example/x://y", "http://192.0.2.1"]
CARDS = ["4111-1111-1111-1111", "378282246310005", "4111111111111112"]


def detail(type_, pattern, values, expected, local_only=False):
    written = step(
        "EXTRACT_ADVANCED_DATATYPE_DETAILS",
        sourceColumn="x",
        advancedDataType=type_,
        pattern=pattern,
        targetColumn="y",
    )
    return Case(written, {"x": values + JUNK}, {"x": ..., "y": expected + [None] * 3}, local_only=local_only)


def by_area(operation, expected, **parameters):
    written = step(
        operation,
        sourceColumn="x",
        advancedDataType="Phone",
        pattern="AREA_CODE",
        filterValues=[212],
        **parameters,
    )
    return Case(written, {"x": PHONES + JUNK}, expected)


def found_type(name, values, expected):
    written = step("GET_ADVANCED_DATATYPE", sourceColumn=name, targetColumn="y")
    return Case(written, {name: values}, {name: ..., "y": [expected] * len(values)})


ZIP_DETAILS = {
    "STATE": ["MA", "CA"],
    "CITY": ["Allston", "Beverly Hills"],
    "TIME_ZONE": ["America/New_York", "America/Los_Angeles"],
    "COUNTRY": ["US", "US"],
    "TYPE": ["STANDARD", "STANDARD"],
    "REGION": ["Northeast", "West"],
}
CASES = [
    detail("Phone", "AREA_CODE", PHONES, ["212", "415", None]),
    detail("Phone", "COUNTRY_CODE", PHONES, ["1", "1", "44"]),
    detail("Phone", "TIME_ZONE", PHONES, ["America/New_York", "America/Los_Angeles", "Europe/London"], True),
    *(detail("Zip Code", name, ["02134", "90210-1234"], found, True) for name, found in ZIP_DETAILS.items()),
    detail("Date Time", "WEEK", DATES, [53, 52]),
    detail("Date Time", "MONTH_NAME", DATES, ["January", "December"]),
    detail("State", "TIME_ZONE", ["az", "New York"], ["America/Phoenix", "America/New_York"]),
    detail("Credit Card", "NETWORK", CARDS, ["Visa", "American Express", None]),
    detail("Credit Card", "LENGTH", CARDS, [16, 15, None]),
    detail("URL", "PROTOCOL", URLS, ["https", None, "http"]),
    detail("URL", "DOMAIN", URLS, ["www.example.co.uk", "bücher.example", "192.0.2.1"]),
    detail("URL", "TLD", URLS, ["uk", "example", None]),
    detail("Email", "DOMAIN", ["zoé@Example.fr"], ["example.fr"]),
    by_area(
        "ADVANCED_DATATYPE_FLAG", {"x": ..., "y": ["NY"] + ["False"] * 5}, trueString="NY", targetColumn="y"
    ),
    by_area("ADVANCED_DATATYPE_FILTER", {"x": PHONES[:1]}, strategy="KEEP_ROWS"),
    by_area("ADVANCED_DATATYPE_FILTER", {"x": PHONES[1:] + JUNK}, strategy="DISCARD_ROWS"),
    by_area("ADVANCED_DATATYPE_FILTER", {"x": [None, *PHONES[1:], *JUNK]}, strategy="CLEAR_FILTERS"),
    by_area(
        "ADVANCED_DATATYPE_FILTER", {"x": PHONES[:1] + [""] * 5}, strategy="CLEAR_OTHERS", clearWithEmpty=True
    ),
    found_type("x", ["a@example.com"] * 4 + JUNK, "Email"),
    found_type("quantity", [12345, 54321, None], None),
    Case(step("GET_ADVANCED_DATATYPE", columnName="x"), {"x": JUNK}, {"x": ...}),
    Case(
        step("REMOVE_VALUES", [("IS_INVALID", "x", "Email")]),
        {"x": ["a@example.com", *JUNK]},
        {"x": ["a@example.com", "", None]},
    ),
    Case(
        step("FORMAT_PHONE_NUMBER", sourceColumn="x", defaultRegion="us", defaultRegionColumn="r"),
        {
            "x": [*PHONES, "020 7946 0958", "555-0123", *JUNK],
            "r": [None, "FR", "", "gb", "US", "US", "US", "US"],
        },
        {
            "x": ["+12125550123", "+14155550123", "+442079460958", "+442079460958", "555-0123", *JUNK],
            "r": ...,
        },
        local_only=True,
    ),
    Case(
        step("FORMAT_PHONE_NUMBER", sourceColumn="x", defaultRegion="US", phoneNumberFormat="NATIONAL"),
        {"x": [2125550123.0, None]},
        {"x": ["(212) 555-0123", None]},
        local_only=True,
    ),
]


@each(CASES)
def test_operation(engine, case):
    check(engine, case)


def test_north_american_numbers_come_out_as_the_library_writes_them(duck):
    parts = ("", "1", "+1 ", "1-"), ("212", "(800) ", "999."), ("555-0123", "0110000", "155 0123")
    texts = list(map("".join, product(*parts)))
    parsed = (phonenumbers.parse(text, "US") for text in texts)
    expected = [phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) for number in parsed]
    formatting = step("FORMAT_PHONE_NUMBER", sourceColumn="x", defaultRegion="US")
    assert run_steps(duck, [formatting], {"x": texts}) == {"x": expected}


@pytest.mark.parametrize(
    ("type_", "pattern", "message"),
    [
        ("SSN", "AREA", "has no details"),
        ("URL", "DOMIAN", "Did you mean 'DOMAIN'"),
        ("Phone", "AREA_CODE", "'Ohio' is not"),
    ],
)
def test_a_filter_that_cannot_match_is_refused(duck, type_, pattern, message):
    parameters = {
        "advancedDataType": type_,
        "pattern": pattern,
        "filterValues": ["Ohio"],
        "strategy": "KEEP_ROWS",
    }
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [step("ADVANCED_DATATYPE_FILTER", sourceColumn="x", **parameters)], {"x": JUNK})
