"""Reading dates and timestamps. A pattern decides what is taken, so both engines take the same."""

import re
from collections.abc import Sequence

from ...errors import SpecError
from ..casts import to_milliseconds
from ..regex import escape
from ..terms import Term, constant, spell, without_repeats
from ..types import DATE, TIMESTAMP, VARCHAR, Type
from .dates import from_mysql
from .parse_values import BLANK, with_shortcut
from .registry import Call, rule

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
_YEAR_FIRST_FIELDS = (
    rf"\A{BLANK}(\d{{4}})[-/]?(\d\d?)[-/]?(\d\d?)[Tt ]?(\d\d?)?:?(\d\d)?:?(\d\d)?[.,]?(\d{{0,6}})"
    rf"[0-9 zA-Z]*([+-][0-9:]+)?{BLANK}"
)
# What DuckDB's own casts read as we do. Years stay clear of 0 and 10000, which an offset or rounding could reach.
_USUAL_DAY = "[1-8][0-9]{3}(?:-[0-9]{1,2}-[0-9]{1,2}|/[0-9]{1,2}/[0-9]{1,2})"
_USUAL_TIME = rf"[T ]{_HOUR}:{_SIXTY}:{_SIXTY}(?:\.[0-9]{{1,9}})?"
_USUAL_LOCAL = f"{_USUAL_DAY}(?:{_USUAL_TIME}Z?|[T ]{_HOUR}:{_SIXTY})?"
_USUAL_WITH_OFFSET = _USUAL_DAY + _USUAL_TIME + _OFFSET

_MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAY = "(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)"
# Per strftime code: its pattern, its pattern when it touches other digits, and its code on Athena.
_CODES = {
    "Y": (_YEAR, _YEAR, "%Y"),
    "y": ("[0-9]{2}", "[0-9]{2}", "%Y"),
    "m": ("[0-9]{1,2}", "[0-9]{2}", "%m"),
    "b": (f"(?i:{_MONTHS})", f"(?i:{_MONTHS})", "%b"),
    "d": ("[0-9]{1,2}", "[0-9]{2}", "%d"),
    "j": ("[0-9]{1,3}", "[0-9]{3}", "%j"),
    "H": (_HOUR, "[01][0-9]|2[0-3]", "%H"),
    "I": ("0?[1-9]|1[0-2]", "0[1-9]|1[0-2]", "%h"),
    "M": ("[0-5]?[0-9]", _SIXTY, "%i"),
    "S": ("[0-5]?[0-9]", _SIXTY, "%s"),
    "p": ("[AaPp][Mm]", "[AaPp][Mm]", "%p"),
    "f": ("[0-9]{1,9}", "[0-9]{1,9}", ""),
    "z": (f"[Zz]|{_OFFSET}", f"[Zz]|{_OFFSET}", ""),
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
# The formats that count time, each with its seconds since 1970.
COUNTED_FORMATS = {
    "%s": r"_cast(regexp_extract(x, '\A\s*(-?\d{1,10})(?:\.0*)?\s*\z', 1), 'bigint')",
    "spreadsheet": r"round((_cast(regexp_extract(x, '\A\s*(\d{5}(?:\.\d+)?)\s*\z', 1), 'double') - 25569) * 86400)",
}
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
        elif code in _CODES and code not in codes:
            pattern += f"({_CODES[code][_touches_digits(tokens, index)]})"
            codes.append(code)
        else:
            known = " ".join(f"%{code}" for code in [*_CODES, "B", "a", "A", "s"])
            raise SpecError(
                f"the format {format_!r} repeats or cannot use {token}", hint=f"The codes are {known}."
            )
    if ("I" in codes) != ("p" in codes):
        raise SpecError(
            f"the format {format_!r} needs %I and %p together", hint="Use %H for hours from 0 to 23."
        )
    return rf"\A{BLANK}{pattern}{BLANK}\z", codes


def _touches_digits(tokens: Sequence[str], index: int) -> bool:
    neighbours = [*tokens[max(0, index - 1) : index], *tokens[index + 1 : index + 2]]
    return any(re.fullmatch("%[YymdjHIMS]", token) for token in neighbours)


@rule("parse_date parse_timestamp", "any, text...")
@rule("parse_date parse_timestamp", "any")
def parse_moment(call: Call) -> Term:
    """Year first, or by the first of the strftime formats that fits. An offset is applied, giving UTC."""
    value, target = call.args[0], DATE if call.name == "parse_date" else TIMESTAMP
    if value.type.is_temporal:
        return call.expand("CAST(x AS date)" if target == DATE else "to_milliseconds(x)", x=value)
    formats = [call.constant(index, "format") for index in range(1, len(call.args))]

    def parse(text: Term) -> Term:
        attempts = [_by_format(call, text, format_, target) for format_ in formats]
        return (
            call.expand("coalesce(attempts)", attempts=attempts)
            if formats
            else _year_first(call, text, target)
        )

    return without_repeats([call.expand("to_text(x)", x=value)], [2], lambda terms: parse(terms[0]))


@rule("date_parse", "text, text")
def date_parse(call: Call) -> Term:
    format_ = from_mysql(call.constant(1, "format"))
    return _or_fail(call, _by_format(call, call.args[0], format_, TIMESTAMP, is_athenas=True))


@rule("from_iso8601_timestamp from_iso8601_date", "text")
def from_iso8601(call: Call) -> Term:
    return _or_fail(call, _year_first(call, call.args[0], DATE if call.name.endswith("date") else TIMESTAMP))


def _or_fail(call: Call, moment: Term) -> Term:
    failing = f"coalesce({{0}}, CAST('not valid: ' || {{1:p}} AS {moment.type.sql('athena')}))"
    return spell(moment.type, failing, None, moment, call.args[0])


def _as(target: Type, call: Call, moment: Term) -> Term:
    return call.expand("CAST(x AS date)", x=moment) if target == DATE else moment


def _to_utc(call: Call, moment: Term, offset: Term) -> Term:
    hhmm = call.expand("coalesce(_cast(rpad(replace(x, ':'), 5, '0'), 'integer'), 0)", x=offset)
    return call.expand("date_add('minute', hhmm / 100 * 40 - hhmm, moment)", hhmm=hhmm, moment=moment)


def _zoned_in_utc(moment: Term) -> Term:
    """A cast would use the time zone of whichever DuckDB client reads the view."""
    return spell(TIMESTAMP, "", "make_timestamp(epoch_us({0}))", moment)


def _with_usual_form(text: Term, general: Term, shape: str, quick: Term) -> Term:
    """In DuckDB, matching a pattern costs a tenth of capturing its fields."""
    return with_shortcut(text, general, "regexp_full_match({0}, {1})", "{2}", constant(shape), quick)


def _year_first(call: Call, text: Term, target: Type) -> Term:
    def in_utc(terms: Sequence[Term]) -> Term:
        local = call.expand("_cast(rtrim(split_part(x, '|', 1), ':. '), 'timestamp')", x=terms[0])
        offset = call.expand("split_part(x, '|', 2)", x=terms[0])
        return _to_utc(
            call, call.expand("to_milliseconds(x)", x=local) if target == TIMESTAMP else local, offset
        )

    fields = "$1-$2-$3 $4:$5:$6" + ".$7" * (target == TIMESTAMP) + "|$8"
    plain = call.expand("regexp_replace(x, shape, fields)", x=text, shape=_YEAR_FIRST_FIELDS, fields=fields)
    moment = _as(target, call, without_repeats([plain], [2], in_utc, longest=0))
    general = call.expand(
        "CASE WHEN regexp_like(x, shape) THEN moment END", x=text, shape=YEAR_FIRST, moment=moment
    )
    quick = spell(target, "", f"TRY_CAST({{0}} AS {target.sql('duckdb')})", text)
    zoned = _zoned_in_utc(spell(TIMESTAMP, "", "TRY_CAST({0} AS TIMESTAMPTZ)", text))
    compact = spell(TIMESTAMP, "", "try_strptime({0}, '%Y%m%d')", text)
    general = _with_usual_form(text, general, "[1-8][0-9]{7}", _as(target, call, compact))
    for shape, read in ((_USUAL_WITH_OFFSET, zoned), (_USUAL_LOCAL, quick)):
        exact = to_milliseconds(read) if target == TIMESTAMP else _as(target, call, read)
        general = _with_usual_form(text, general, shape, exact)
    # GLOB is faster still. DuckDB alone takes 24:00:00.
    digits = "[1-9]999-99-99" + "[ T]99:99:99" * (target == TIMESTAMP)
    glob = constant(re.sub(r"9(?!\])", "[0-9]", digits))
    test = "{0:p} GLOB {1}" + " AND NOT contains({0}, '24:00:00')" * (target == TIMESTAMP)
    return with_shortcut(text, general, test, "{2}", glob, quick)


def _by_format(call: Call, text: Term, format_: str, target: Type, *, is_athenas: bool = False) -> Term:
    if counted := COUNTED_FORMATS.get(format_.strip()):
        seconds = call.expand(counted, x=text)
        return _as(target, call, call.expand("from_unixtime(x)", x=seconds))
    pattern, codes = format_pattern(format_)
    has_year = bool({"Y", "y"} & set(codes))
    if not has_year and not is_athenas:
        raise SpecError(
            f"the format {format_!r} has no year", hint="Write it with strftime's codes, as %d/%m/%Y."
        )

    # The engines' parsers see only the fields, in a fixed order and with single spaces between them.
    plain = [code for code, (_, _, athena) in _CODES.items() if code in codes and athena]
    groups = " ".join(["1970"] * (not has_year) + [f"${codes.index(code) + 1}" for code in plain])
    fields = call.expand("regexp_replace(x, shape, groups)", x=text, shape=pattern, groups=groups)
    if "y" in codes:
        last_century = "[7-9]" if is_athenas else "69|[7-9]"
        fields = call.expand(
            "regexp_replace('20' || x, shape, '19$1')", x=fields, shape=rf"\A20({last_century})"
        )
    if "b" in codes or "p" in codes:
        fields = call.expand("regexp_replace(x, '([A-Za-z]{3})[A-Za-z]+', '$1')", x=fields)
        fields = spell(VARCHAR, "upper({0})", None, fields)
    athena = " ".join(["%Y"] * (not has_year) + [_CODES[code][2] for code in plain])
    moment = spell(
        TIMESTAMP,
        "try(date_parse({0}, {1}))",
        "try_strptime({0}, {2})",
        fields,
        constant(athena),
        constant(from_mysql(athena)),
    )

    def group(code: str) -> Term:
        return call.expand("regexp_extract(x, shape, n)", x=text, shape=pattern, n=codes.index(code) + 1)

    if "f" in codes and target == TIMESTAMP:
        moment = call.expand(
            "date_add('millisecond', (_cast(rpad(f, 4, '0'), 'integer') + half) / 10, moment)",
            f=group("f"),
            half=0 if is_athenas else 5,
            moment=moment,
        )
    if "z" in codes:
        moment = _to_utc(call, moment, group("z"))
    general = call.expand(
        "CASE WHEN regexp_like(x, shape) THEN moment END",
        x=text,
        shape=pattern,
        moment=_as(target, call, moment),
    )
    if is_athenas or not (shape := _strptime_shape(format_)):
        return general
    quick = spell(TIMESTAMP, "", "try_strptime({0}, {1})", text, constant(format_))
    quick = _zoned_in_utc(quick) if "z" in codes else quick
    quick = to_milliseconds(quick) if "f" in codes and target == TIMESTAMP else quick
    return _with_usual_form(text, general, shape, _as(target, call, quick))


def _strptime_shape(format_: str) -> str | None:
    """The text that DuckDB's strptime reads as we do, if the format is one that it knows."""
    if not re.fullmatch(r"(?:%[YymbBdHIMSp]|\.%f(?!%[^z])|[-/.:,T]|(?<=\S) (?=\S))+(?:%z)?", format_):
        return None
    tokens = re.findall("%.|.", format_)
    return "".join(
        f"(?:{_STRPTIME_CODES.get(token[1]) or _CODES[token[1]][_touches_digits(tokens, index)]})"
        if token.startswith("%")
        else token.replace(".", r"\.")
        for index, token in enumerate(tokens)
    )
