"""The text that passes for a date or timestamp: year first, or by a strftime format."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...errors import SpecError
from ..regex import escape
from .parse_values import BLANK

_HOUR, _SIXTY = "(?:[01]?[0-9]|2[0-3])", "[0-5][0-9]"
_YEAR = "(?:[1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"
_OFFSET = "[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?"
_ZONE = f"(?: ?(?:[Zz]|UTC|GMT|{_OFFSET}))?"
_CLOCK = rf"{_HOUR}:{_SIXTY}(?::{_SIXTY}(?:[.,][0-9]+)?)?"
_COMPACT_CLOCK = rf"(?:[01][0-9]|2[0-3]){_SIXTY}(?:{_SIXTY}(?:\.[0-9]+)?)?"
YEAR_FIRST = (
    rf"\A{BLANK}{_YEAR}(?:(?:-[0-9]{{1,2}}-[0-9]{{1,2}}|/[0-9]{{1,2}}/[0-9]{{1,2}})(?:[Tt ]{_CLOCK}{_ZONE})?"
    rf"|[0-9]{{4}}(?:(?:[Tt ]{_CLOCK}|[Tt ]?{_COMPACT_CLOCK}){_ZONE})?){BLANK}\z"
)
PLAIN_DAY = r"\A[1-9]\d{3}-\d\d-\d\d\z"
_FIELDS = (
    rf"\A{BLANK}(\d{{4}})[-/]?(\d\d?)[-/]?(\d\d?)[Tt ]?(\d\d?)?:?(\d\d)?:?(\d\d)?[.,]?(\d{{0,6}})[0-9 zA-Z]*"
)
YEAR_FIRST_FIELDS = rf"{_FIELDS}([+-][0-9:]+)?{BLANK}"
FIELDS_TO_FIRST_OFFSET = rf"{_FIELDS}{BLANK}([+-][0-9:]+)(?s:.*)"
# What DuckDB's own casts read as we do. Years stay clear of 0 and 10000, which an offset or rounding could reach.
_USUAL_DAY = "[1-8][0-9]{3}(?:-[0-9]{1,2}-[0-9]{1,2}|/[0-9]{1,2}/[0-9]{1,2})"
_USUAL_TIME = rf"[T ]{_HOUR}:{_SIXTY}:{_SIXTY}(?:\.[0-9]{{1,9}})?"
USUAL_LOCAL = f"{_USUAL_DAY}(?:{_USUAL_TIME}Z?|[T ]{_HOUR}:{_SIXTY})?"
USUAL_WITH_OFFSET = _USUAL_DAY + _USUAL_TIME + _OFFSET

_MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAY = "(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)"


class Code(NamedTuple):
    """A strftime code."""

    pattern: str
    beside_digits: str
    on_athena: str


CODES = {
    "Y": Code(_YEAR, _YEAR, "%Y"),
    "y": Code("[0-9]{2}", "[0-9]{2}", "%Y"),
    "m": Code("[0-9]{1,2}", "[0-9]{2}", "%m"),
    "b": Code(f"(?i:{_MONTHS})", f"(?i:{_MONTHS})", "%b"),
    "d": Code("[0-9]{1,2}", "[0-9]{2}", "%d"),
    "j": Code("[0-9]{1,3}", "[0-9]{3}", "%j"),
    "H": Code(_HOUR, "[01][0-9]|2[0-3]", "%H"),
    "I": Code("0?[1-9]|1[0-2]", "0[1-9]|1[0-2]", "%h"),
    "M": Code("[0-5]?[0-9]", _SIXTY, "%i"),
    "S": Code("[0-5]?[0-9]", _SIXTY, "%s"),
    "p": Code("[AaPp][Mm]", "[AaPp][Mm]", "%p"),
    "f": Code("[0-9]{1,9}", "[0-9]{1,9}", ""),
    "z": Code(f"[Zz]|{_OFFSET}", f"[Zz]|{_OFFSET}", ""),
}
# Where DuckDB's strptime takes less than our patterns.
_STRPTIME_CODES = {
    "Y": "[1-8][0-9]{3}",
    "b": "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    "B": "(?i:january|february|march|april|may|june|july|august|september|october|november|december)",
    "f": "[0-9]{1,6}",
    "z": _OFFSET,
}
_SKIPPED = {"a": _WEEKDAY, "A": _WEEKDAY, "Z": "(?:UTC|GMT|Z)", "%": "%"}
_SHORTHANDS = {
    "%B": "%b",
    "%h": "%b",
    "%e": "%d",
    "%F": "%Y-%m-%d",
    "%T": "%H:%M:%S",
    "%R": "%H:%M",
    "%D": "%m/%d/%y",
}


def format_pattern(format_: str) -> tuple[str, list[str]]:
    """The pattern of a strftime format, and the code of each of its groups."""
    spelled = re.sub(
        r"%[-:]?(.)", lambda code: _SHORTHANDS.get("%" + code[1], "%" + code[1]), format_.strip()
    )
    tokens = re.findall(r"%.?|\s+|[^%\s]+", spelled)
    pattern, codes = "", []
    for index, token in enumerate(tokens):
        code = token[1:]
        if not token.startswith("%"):
            pattern += r"\s+" if token.isspace() else escape(token)
        elif code in _SKIPPED:
            pattern += _SKIPPED[code]
        elif code in CODES and code not in codes:
            pattern += f"({_pattern_at(tokens, index)})"
            codes.append(code)
        else:
            known = " ".join(f"%{code}" for code in [*CODES, "B", "a", "A", "s"])
            raise SpecError(
                f"the format {format_!r} repeats or cannot use {token}", hint=f"The codes are {known}."
            )
    if ("I" in codes) != ("p" in codes):
        raise SpecError(
            f"the format {format_!r} needs %I and %p together",
            hint="%I is the hour from 1 to 12, and %H from 0 to 23.",
        )
    return rf"\A{BLANK}{pattern}{BLANK}\z", codes


def _pattern_at(tokens: Sequence[str], index: int) -> str:
    code, neighbours = (
        CODES[tokens[index][1]],
        [*tokens[max(0, index - 1) : index], *tokens[index + 1 : index + 2]],
    )
    touches_digits = any(re.fullmatch("%[YymdjHIMS]", token) for token in neighbours)
    return code.beside_digits if touches_digits else code.pattern


def strptime_shape(format_: str) -> str | None:
    """The text that DuckDB's strptime reads as we do, if the format is one that it knows."""
    if not re.fullmatch(r"(?:%[YymbBdHIMSp]|\.%f(?!%[^z])|[-/.:,T]|(?<=\S) (?=\S))+(?:%z)?", format_):
        return None
    tokens = re.findall("%.|.", format_)
    return "".join(
        f"(?:{_STRPTIME_CODES.get(token[1]) or _pattern_at(tokens, index)})"
        if token.startswith("%")
        else token.replace(".", r"\.")
        for index, token in enumerate(tokens)
    )
