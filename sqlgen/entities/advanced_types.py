"""DataBrew's advanced types, and whether a cell is a valid value of one."""

import re
from collections.abc import Callable, Iterable

from ..errors import SpecError, suggest
from ..sql.expression import Expr, sql
from ..sql.regex import escape
from . import checks, forms
from .checks import as_written, like, whole
from .places import STATES

_AMOUNT = r"\d+(?:[,. \x{a0}]\d{2,3})*(?:[.,]\d+)?"
_HOST_PART = r"[\p{L}\p{N}](?:[\p{L}\p{N}_\-]*[\p{L}\p{N}])?"
_DOMAIN = rf"(?:{_HOST_PART}\.)+(?:\p{{L}}{{2,}}|xn--[\w\-]+)"
_AFTER_HOST = r"\.?(?::\d{1,5})?(?:[/?#]\S*)?"
_URL = (
    rf"(?:[A-Za-z][A-Za-z0-9+.\-]*://(?:[^\s/?#@]*@)?(?:{_HOST_PART}(?:\.{_HOST_PART})*|\[[0-9A-Fa-f:.]+\])"
    rf"|{_DOMAIN}){_AFTER_HOST}"
)
_PHONE = (
    rf"(?:(?:\+|00)?1[ .\-]?)?\(?[2-9]\d\d\)?[ .\-/]?\d{{3}}[ .\-]?\d{{4}}{forms.EXTENSION}"
    rf"|\+[2-9](?:[ ().\-]{{0,2}}\d){{7,14}}{forms.EXTENSION}"
)
_GENDERS = "m,f,x,male,female,man,woman,non-binary,nonbinary,non binary,transgender,intersex,other"
_WORLD_REGIONS = (
    "Africa,Americas,Antarctica,Asia,Asia Pacific,Caribbean,Central America,Europe,Latin America,Middle East,"
    "North America,Oceania,South America"
)


def one_of(words: Iterable[str]) -> str:
    return f"(?i:{'|'.join(map(escape, sorted(set(words))))})"


def _countries() -> str:
    import pycountry

    spellings = ("alpha_2", "alpha_3", "name", "common_name", "official_name")
    names = [getattr(country, key, "") for country in pycountry.countries for key in spellings]
    everyday = [
        "UK",
        "Great Britain",
        "Russia",
        "Turkey",
        "Ivory Coast",
        "Palestine",
        "Brunei",
        "U.S.",
        "U.S.A.",
    ]
    return one_of([*filter(None, names), *everyday])


def _money() -> str:
    import pycountry

    unit = rf"(?:[A-Z]{{0,2}}\p{{Sc}}|{'|'.join(currency.alpha_3 for currency in pycountry.currencies)})"
    return rf"[+\-(]?(?:{unit}[ \x{{a0}}]?-?{_AMOUNT}|{_AMOUNT}[ \x{{a0}}]?{unit})\)?|{unit}"


def _shaped(pattern: Callable[[], str], check: str = "TRUE") -> Callable[[Expr], Expr]:
    return lambda text: sql(f"IF({like(whole(pattern()))}, {check}, FALSE)", x=text)


# The more particular types come first: a column is given the first that fits.
_TESTS: dict[str, Callable[[Expr], Expr]] = {
    "Email": _shaped(lambda: forms.EMAIL, forms.IS_EMAIL),
    "Credit Card": _shaped(lambda: forms.ANY_CARD, checks.CARD),
    "SSN": _shaped(lambda: forms.SSN),
    "IP Address": _shaped(lambda: forms.IP_ADDRESS),
    "Phone Number": _shaped(lambda: _PHONE),
    "Zip Code": _shaped(lambda: r"\d{5}(?:[ \-]?\d{4})?", "NOT " + like(r"\A\s*00[0-4]")),
    "Date Time": lambda text: sql("_usual_timestamp(x, 'any') IS NOT NULL", x=text),
    "URL": _shaped(lambda: _URL),
    "Gender": _shaped(lambda: one_of(_GENDERS.split(","))),
    "State": _shaped(lambda: one_of(word for state in STATES.values() for word in (state.code, state.name))),
    "Country": _shaped(_countries),
    "Currency": _shaped(_money),
    "Region": _shaped(
        lambda: one_of([*_WORLD_REGIONS.split(","), *(s.region for s in STATES.values() if s.region)])
    ),
    "City": _shaped(lambda: r"[\p{L}'][\p{L}\p{M}'’.\- ]{0,80}[\p{L}\p{M}.]"),
}
ADVANCED_TYPES = tuple(_TESTS)


def _folded(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


_BY_FOLDED_NAME = {_folded(name): name for name in ADVANCED_TYPES} | {"phone": "Phone Number"}


def is_advanced_type(name: str) -> bool:
    return _folded(name) in _BY_FOLDED_NAME


def advanced_type(name: str) -> str:
    """One of ADVANCED_TYPES. DataBrew writes Zip Code, ZipCode and ZIP_CODE."""
    if not is_advanced_type(name):
        raise SpecError(f"there is no advanced type {name!r}", hint=suggest(name, ADVANCED_TYPES, "types"))
    return _BY_FOLDED_NAME[_folded(name)]


def text_of(type_name: str, value: Expr) -> Expr:
    """The cell as text, with the leading zeros that a code loses in a numeric column."""
    text = as_written(value)
    width = {"Zip Code": 5, "SSN": 9}.get(type_name)
    if width and value.type.is_number:
        return sql("IF(length(x) IN (n - 1, n - 2), lpad(x, n, '0'), x)", x=text, n=width)
    return text


def is_valid(type_name: str, value: Expr) -> Expr:
    """False for a missing cell. Never NULL."""
    name = advanced_type(type_name)
    return _TESTS[name](text_of(name, value))
