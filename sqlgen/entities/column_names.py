"""What a column's name says about its values. Patterns here and in `forms` match its lower-case words."""

import re

_NUMBER = "numbers?|num|nbr|nr|no|id|code|cd|s"
_QUANTITY = "count|cnt|total|amount|amt|price|cost|fee|balance|revenue|sales"
_UNIT = "cents|usd|eur|gbp|bytes|[kmg]b|ms|seconds|secs|minutes|hours|days|size|users"
# `phone_type` and `mobile_sessions` are about phones, and hold no phone number.
_NOT_THE_THING = (
    rf"\b(?:{_QUANTITY}|sessions|visits|calls|views|zip|zipcode|postal|date|at|time|timestamp|expiry|type|status|flag|country|state"
    r"|brand|model|carrier|plate|population)$|\b(?:contact|cell|licen[cs]e) [sf]?k(?:ey)?$"
    # A unit alone says nothing: `iban_eur` and `passport_gb` hold what they name.
    rf"|\b(?:mobile|cell|contact|{_QUANTITY}) (?:{_UNIT})$"
)
_CODE = (
    r"\b(?:sku|part|product|item|catalog|order|invoice|tracking|shipment|serial|model|batch|lot|ticket|asset"
    r"|version|ver|build|release|firmware|section|isbn|oid|(?:gl|ledger) account|(?:cost|profit) cent(?:er|re))"
    rf"(?: ?(?:{_NUMBER}|ref|tag|name))?$|\b(?:amount|price|revenue)(?: (?:{_UNIT}|\w{{1,3}}))?$"
)
# Places and firms are often named after people.
_PLACE = (
    r"\b(?:address|addr|city|town|county|state|country|street|road|company|brand|store|school|airport|station)"
    r"(?: ?(?:name|line))?$"
)


def hints_at(name: str, hint: str) -> bool:
    return _has(name, rf"\b(?:{hint})(?: ?(?:{_NUMBER}))?\b") and not _has(name, _NOT_THE_THING)


def names_a_code(name: str) -> bool:
    """A part number, a version or an amount, which can have the shape of anything."""
    return _has(name, _CODE)


def names_a_place(name: str) -> bool:
    return _has(name, _PLACE)


def _has(name: str, pattern: str) -> bool:
    """`homePhone2` and `HOME_PHONE_2` are both `home phone`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.search(pattern, " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))) is not None
