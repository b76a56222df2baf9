"""Date and time functions. Timestamps have milliseconds and no zone; the clock is UTC."""

import re
from datetime import datetime

from ...errors import SpecError, suggest
from ..casts import cast, to_milliseconds
from ..terms import Term, cast_plainly, coerce, constant, spell, unify
from ..types import BIGINT, DATE, DOUBLE, TIMESTAMP, VARCHAR
from .registry import Call, define, refuse, rule

_DATE_UNITS = ("day", "week", "month", "quarter", "year")
_UNITS = ("millisecond", "second", "minute", "hour", *_DATE_UNITS)
_PER_DAY = {"millisecond": 86_400_000, "second": 86_400, "minute": 1_440}

# Athena's date_format and date_parse take MySQL's codes; these are their strftime twins.
MYSQL_CODES = {
    "Y": "%Y", "y": "%y", "m": "%m", "c": "%-m", "d": "%d", "e": "%-d", "j": "%j", "M": "%B", "b": "%b",
    "W": "%A", "a": "%a", "H": "%H", "k": "%-H", "h": "%I", "I": "%I", "l": "%-I", "i": "%M", "s": "%S",
    "S": "%S", "f": "%f", "p": "%p", "T": "%H:%M:%S", "r": "%I:%M:%S %p", "v": "%V", "x": "%G", "%": "%%",
}  # fmt: skip

for part in ("year", "quarter", "month"):
    define(part, "temporal", BIGINT)
for part in ("hour", "minute", "second"):
    define(part, "timestamp", BIGINT, athena=f"{part}(CAST({{0}} AS TIMESTAMP))")
define("millisecond", "timestamp", BIGINT, "(millisecond({0}) % 1000)", "millisecond(CAST({0} AS TIMESTAMP))")
define("day day_of_month", "temporal", BIGINT)
define("day_of_week dow", "temporal", BIGINT, "isodow")
define("day_of_year doy", "temporal", BIGINT, "dayofyear")
define("week week_of_year", "temporal", BIGINT)
define("year_of_week yow", "temporal", BIGINT, "isoyear")
define("last_day_of_month", "temporal", DATE, "last_day")
define("to_unixtime", "timestamp", DOUBLE, "(epoch_ms({0}) / 1e3)")
define(
    "from_unixtime",
    "double",
    TIMESTAMP,
    "epoch_ms(CAST(floor({0:p} * 1000 + 0.5e0) AS BIGINT))",
    "CAST(from_unixtime({0}, 'UTC') AS TIMESTAMP)",
)
define(
    "current_date",
    "",
    DATE,
    "CAST(epoch_ms(epoch_ms(now())) AS DATE)",
    "CAST(current_timestamp AT TIME ZONE 'UTC' AS DATE)",
)
define(
    "now",
    "",
    TIMESTAMP,
    "epoch_ms(epoch_ms(now()))",
    "CAST(current_timestamp AT TIME ZONE 'UTC' AS TIMESTAMP)",
)

refuse("format_datetime", "Use date_format, with its % codes.")
refuse("parse_datetime", "Use parse_timestamp(x, '%d/%m/%Y'), with strftime's codes.")


def from_mysql(format_: str) -> str:
    def twin(code: re.Match[str]) -> str:
        if code[1] not in MYSQL_CODES:
            raise SpecError(f"the date format {format_!r} has the unsupported code {code[0]}")
        return MYSQL_CODES[code[1]]

    return re.sub(r"%(.?)", twin, format_)


def _unit(call: Call) -> str:
    unit: str = call.constant(0, "unit").lower()
    allowed = _DATE_UNITS if all(arg.type != TIMESTAMP for arg in call.args) else _UNITS
    if unit not in allowed:
        raise SpecError(
            f"{call.name} has no unit {unit!r} for these values", hint=suggest(unit, allowed, "units")
        )
    return unit


@rule("date", "any")
def date(call: Call) -> Term:
    return cast(call.args[0], DATE)


@rule("date_add", "text, int, temporal")
def date_add(call: Call) -> Term:
    unit, (_, amount, moment) = _unit(call), call.args
    width = "INTEGER" if unit in _DATE_UNITS else "BIGINT"
    interval = f"to_{unit}s(CAST({{1}} AS {width}))"
    if unit in ("millisecond", "second"):  # DuckDB's own take a double
        interval = f"to_microseconds(CAST({{1}} AS BIGINT) * {10**3 if unit == 'millisecond' else 10**6})"
    local = f"CAST({{0:p}} + {interval} AS {moment.type.sql('duckdb')})"
    athena = f"date_add('{unit}', {{1}}, {{0}})"
    fits = abs(amount.value or 0) < 2**31 if amount.is_constant else amount.type != BIGINT
    if unit in _PER_DAY and not fits:  # Trino 434 overflows past an integer, which is 25 days of milliseconds
        size = _PER_DAY[unit]
        athena = f"date_add('{unit}', {{1:p}} % {size}, date_add('day', {{1:p}} / {size}, {{0}}))"
    return spell(moment.type, athena, local, moment, amount)


@rule("date_diff", "text, temporal, temporal")
def date_diff(call: Call) -> Term:
    """Whole units elapsed, where DuckDB's function of this name counts boundaries crossed."""
    unit = _unit(call)
    ends = unify(call.args[1:])
    return spell(BIGINT, f"date_diff('{unit}', {{0}}, {{1}})", f"date_sub('{unit}', {{0}}, {{1}})", *ends)


@rule("date_trunc", "text, temporal")
def date_trunc(call: Call) -> Term:
    moment = call.args[1]
    plain = f"date_trunc('{_unit(call)}', {{0}})"
    return spell(moment.type, plain, f"CAST({plain} AS {moment.type.sql('duckdb')})", moment)


@rule("date_format", "temporal, text")
def date_format(call: Call) -> Term:
    local = constant(from_mysql(call.constant(1, "format")))
    moment = coerce(call.args[0], TIMESTAMP)
    return spell(VARCHAR, "date_format({0}, {1})", "strftime({0}, {2})", moment, call.args[1], local)


@rule("to_milliseconds", "timestamp")
def round_timestamp(call: Call) -> Term:
    """Databases write "never" as 9999-12-31 23:59:59.999999, which must not round into the year 10000."""
    rounded = to_milliseconds(cast_plainly(call.args[0], TIMESTAMP))
    return spell(
        TIMESTAMP,
        "least({0}, {1})",
        "CASE WHEN {2:p} IS NOT NULL THEN least({0}, {1}) END",
        rounded,
        constant(datetime.max),
        call.args[0],
    )
