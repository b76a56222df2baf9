"""The details of an advanced type's values, such as a phone number's area code. NULL for an invalid value."""

from collections.abc import Callable
from functools import cache
from typing import Any

from ..sql.expression import Expr, python_call, sql
from ..sql.python_functions import register
from ..sql.types import VARCHAR
from .advanced_types import is_valid, text_of
from .checks import CARD_NETWORKS, DIGITS, like, whole
from .places import STATES

Detail = Callable[[Expr], Expr]

_HOST = r"lower(regexp_extract(trim(x), '\A(?:[^/?#]*://)?(?:[^/?#@]*@)?(\[[^\]]*\]|[^/?#:]*[^/?#:.])', 1))"
_FOREIGN = like(r"\A\s*\+[2-9]")


def _computed(template: str) -> Detail:
    return lambda text: sql(template, x=text)


def _looked_up(name: str, look_up: Callable[[str], str | None], what: str) -> Detail:
    function = register(name, look_up, (VARCHAR,), VARCHAR)
    reason = f"it looks {what} up in a table that Athena does not have"
    return lambda text: python_call(function, VARCHAR, [text], athena_lacks=reason)


def _country_code(text: Expr) -> Expr:
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    codes = "|".join(map(str, COUNTRY_CODE_TO_REGION_CODE))  # none is the start of another
    return sql(f"IF({_FOREIGN}, regexp_extract({DIGITS}, codes), '1')", x=text, codes=rf"\A(?:{codes})")


def _phone_time_zone(text: str) -> str | None:
    from phonenumbers import NumberParseException, parse, timezone

    try:
        zones = timezone.time_zones_for_number(parse(text.strip().removeprefix("00"), "US"))
    except NumberParseException:
        return None
    return zones[0] if len(zones) == 1 and zones[0] != timezone.UNKNOWN_TIMEZONE else None


@cache
def _zip_codes() -> dict[str, dict[str, Any]]:
    import zipcodes

    places = {place["zip_code"]: place for place in zipcodes.list_all()}  # type: ignore[no-untyped-call]
    for place in places.values():
        place["region"] = STATES[place["state"]].region if place["state"] in STATES else None
    return places


def _of_zip_code(key: str) -> Detail:
    return _looked_up(
        f"zip_{key}", lambda text: _zip_codes().get(text.strip()[:5], {}).get(key) or None, "ZIP codes"
    )


def _state_time_zone(text: Expr) -> Expr:
    zones = {word.lower(): state.time_zone for state in STATES.values() for word in (state.code, state.name)}
    return sql(
        "element_at(map(ARRAY[words], ARRAY[zones]), lower(trim(x)))",
        x=text,
        words=list(zones),
        zones=list(zones.values()),
    )


_NETWORK = " ".join(
    f"WHEN {like(whole(shape), DIGITS)} THEN '{name}'" for name, shape in CARD_NETWORKS.items()
)
_ZIP_KEYS = {
    "TIME_ZONE": "timezone",
    "COUNTRY": "country",
    "STATE": "state",
    "CITY": "city",
    "TYPE": "zip_code_type",
    "REGION": "region",
}
# Those of Date Time take a timestamp, and the others text.
DETAILS: dict[str, dict[str, Detail]] = {
    "Phone Number": {
        "AREA_CODE": _computed(rf"IF(NOT {_FOREIGN}, regexp_extract(x, '[2-9]\d\d'))"),
        "COUNTRY_CODE": _country_code,
        "TIME_ZONE": _looked_up("phone_time_zone", _phone_time_zone, "phone numbers"),
    },
    "Zip Code": {name: _of_zip_code(key) for name, key in _ZIP_KEYS.items()},
    "Date Time": {
        **{unit: _computed(f"{unit.lower()}(x)") for unit in ("DAY", "MONTH", "WEEK", "QUARTER", "YEAR")},
        "MONTH_NAME": _computed("date_format(x, '%M')"),
    },
    "State": {"TIME_ZONE": _state_time_zone},
    "Credit Card": {"LENGTH": _computed(f"length({DIGITS})"), "NETWORK": _computed(f"CASE {_NETWORK} END")},
    "URL": {
        "PROTOCOL": _computed(r"lower(regexp_extract(x, '\A\s*([^/?#:\s]+)://', 1))"),
        "DOMAIN": _computed(_HOST),
        "TLD": _computed(rf"regexp_extract({_HOST}, '\.(\p{{L}}[^.]*)\z', 1)"),
    },
    "Email": {"DOMAIN": _computed("lower(split_part(trim(x), '@', 2))")},
}


def detail_of(type_name: str, detail: str, value: Expr) -> Expr:
    found = DETAILS[type_name][detail]
    if type_name == "Date Time":
        return found(value)
    return sql("IF(valid, x)", valid=is_valid(type_name, value), x=found(text_of(type_name, value)))
