import pytest
from recipe_support import table
from sql_support import rows_of

from sqlgen.entities.advanced_types import ADVANCED_TYPES, advanced_type, is_valid
from sqlgen.errors import SpecError

VALID_AND_NOT = {
    "Email": (["zoé@example.fr", " a.b+c@mail.example.com"], ["a@b", "a b@example.com"]),
    "Credit Card": (["4111 1111 1111 1111", "378282246310005"], ["4111111111111112", "0000000000000000"]),
    "SSN": (["078-05-1120", "078051120"], ["666-12-3456", "123-00-4567"]),
    "IP Address": (["192.0.2.1", "2001:db8::1"], ["192.0.2.256", "1::2::3"]),
    "Phone Number": (["(212) 555-0123 x4", "+44 20 7946 0958"], ["555-0123", "012-555-0123"]),
    "Zip Code": (["02134", "10001-1234"], ["2134", "00000"]),
    "Date Time": (["2024-02-29 10:00", "31/12/1999"], ["2023-02-29", "soon"]),
    "URL": (["https://user@bücher.example:8080/a?b#c", "www.example.com/x"], ["http://", "a@example.com"]),
    "Gender": (["F", "Non-binary"], ["mal", "7"]),
    "State": (["ny", "West Virginia"], ["XX", "Ontario"]),
    "Country": (["DEU", "Côte d'Ivoire"], ["Atlantis", "ZZ"]),
    "Currency": (["-$1,200.50", "12,50 EUR"], ["12.50", "12 ABC"]),
    "Region": (["midwest", "Europe"], ["Ohio", "up"]),
    "City": (["São Paulo", "St. John's"], ["12345", "a@b"]),
}


def test_every_type_takes_its_values_and_no_others(engine):
    assert tuple(VALID_AND_NOT) == ADVANCED_TYPES
    given = table({name: [*good, *bad, "", None] for name, (good, bad) in VALID_AND_NOT.items()})
    rows = rows_of(engine, given.select({name: is_valid(name, given[name]) for name in ADVANCED_TYPES}))
    got = dict(zip(ADVANCED_TYPES, zip(*rows, strict=True), strict=True))
    assert got == dict.fromkeys(ADVANCED_TYPES, (True, True, False, False, False, False))


def test_numbers_regain_their_leading_zeros(engine):
    given = table({"zip": [2134.0, 21.0, 2134.5]})
    assert rows_of(engine, given.select({"ok": is_valid("ZipCode", given["zip"])})) == [
        (True,),
        (False,),
        (False,),
    ]


def test_names():
    assert [advanced_type(name) for name in ("PHONE", "DateTime")] == ["Phone Number", "Date Time"]
    with pytest.raises(SpecError, match="Did you mean 'Email'"):
        advanced_type("emial")
