"""Reading dates and timestamps. A pattern decides what is taken, so both engines take the same."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...errors import SpecError
from ..casts import to_milliseconds
from ..quoting import REFUSED
from ..terms import Term, constant, spell, without_repeats
from ..types import DATE, TIMESTAMP, VARCHAR, Type
from . import date_patterns as patterns
from .dates import from_mysql
from .parse_values import with_shortcut
from .registry import Call, rule

# The formats that count time, each with its seconds since 1970.
COUNTED_FORMATS = {
    "%s": r"_cast(regexp_extract(x, '\A\s*(-?\d{1,10})(?:\.0*)?\s*\z', 1), 'bigint')",
    "spreadsheet": r"round((_cast(regexp_extract(x, '\A\s*(\d{5}(?:\.\d+)?)\s*\z', 1), 'double') - 25569) * 86400)",
}


@rule("parse_date parse_timestamp", "any, text...")
@rule("parse_date parse_timestamp", "any")
def parse_moment(call: Call) -> Term:
    """Year first, or by the first of the strftime formats that fits. An offset is applied, giving UTC."""
    value, target = call.args[0], DATE if call.name == "parse_date" else TIMESTAMP
    if value.type.is_temporal:
        # A Hive table gives its timestamps rounded, so 23:59:59.9999 is the next day there.
        return (
            value
            if value.type == target == DATE
            else _as(target, call, call.expand("to_milliseconds(x)", x=value))
        )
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
    failing = f"coalesce({{0}}, CAST('{REFUSED}' || {{1:p}} AS {moment.type.sql('athena')}))"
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


def with_plain_day(call: Call, text: Term, general: Term) -> Term:
    """Athena casts 2024-03-05 ten times as fast as it takes the text apart."""
    template = "IF(regexp_like(x, shape), _cast(x, 'date'), y)"
    return replace(general, athena=call.expand(template, x=text, shape=patterns.PLAIN_DAY, y=general).athena)


def _year_first(call: Call, text: Term, target: Type) -> Term:
    def in_utc(terms: Sequence[Term]) -> Term:
        local = call.expand("_cast(rtrim(split_part(x, '|', 1), ':. '), 'timestamp')", x=terms[0])
        offset = call.expand("split_part(x, '|', 2)", x=terms[0])
        return _to_utc(
            call, call.expand("to_milliseconds(x)", x=local) if target == TIMESTAMP else local, offset
        )

    fields = "$1-$2-$3 $4:$5:$6" + ".$7" * (target == TIMESTAMP) + "|$8"
    plain = call.expand(
        "regexp_replace(x, shape, fields)", x=text, shape=patterns.YEAR_FIRST_FIELDS, fields=fields
    )
    moment = _as(target, call, without_repeats([plain], [2], in_utc, longest=0))
    general = call.expand(
        "CASE WHEN regexp_like(x, shape) THEN moment END", x=text, shape=patterns.YEAR_FIRST, moment=moment
    )
    cast = _year_first_by_casts(call, text)
    general = replace(
        general, duckdb=(to_milliseconds(cast) if target == TIMESTAMP else _as(target, call, cast)).duckdb
    )
    if target == DATE:
        general = with_plain_day(call, text, general)
    # GLOB is faster than any pattern. DuckDB alone takes 24:00:00.
    digits = "[1-9]999-99-99" + "[ T]99:99:99" * (target == TIMESTAMP)
    glob = constant(re.sub(r"9(?!\])", "[0-9]", digits))
    test = "{0:p} GLOB {1}" + " AND NOT suffix({0}, '24:00:00')" * (target == TIMESTAMP)
    return with_shortcut(text, general, test, f"TRY_CAST({{0}} AS {target.sql('duckdb')})", glob)


def _year_first_by_casts(call: Call, text: Term) -> Term:
    """For DuckDB, whose casts read the usual forms. The others are first rewritten as one of those."""
    full = call.expand(
        "regexp_replace(x || '+00', shape, '$1-$2-$3 $4:$5:$6.$7$8')",
        x=text,
        shape=patterns.FIELDS_TO_FIRST_OFFSET,
    )
    filled = call.expand("replace(replace(replace(x, ' :', ' 0:'), '::', ':00:'), ':.', ':00.')", x=full)
    # The last millisecond of all must not be rounded up.
    capped = call.expand(r"regexp_replace(x, '\A(9999-12-31 23:59:59\.999)\d+', '$1')", x=filled)
    with_offset = _with_usual_form(text, capped, patterns.USUAL_WITH_OFFSET, text)
    zoned = _zoned_in_utc(spell(TIMESTAMP, "", "TRY_CAST({0} AS TIMESTAMPTZ)", with_offset))
    # The test stands outside, as that cast is slow to set up even for a batch of NULLs.
    moment = call.expand("IF(regexp_like(x, shape), y)", x=text, shape=patterns.YEAR_FIRST, y=zoned)
    for shape, read in (
        ("[1-8][0-9]{7}", "try_strptime({0}, '%Y%m%d')"),
        (patterns.USUAL_LOCAL, "TRY_CAST({0} AS TIMESTAMP)"),
    ):
        moment = _with_usual_form(text, moment, shape, spell(TIMESTAMP, "", read, text))
    return moment


def _by_format(call: Call, text: Term, format_: str, target: Type, *, is_athenas: bool = False) -> Term:
    if counted := COUNTED_FORMATS.get(format_.strip()):
        seconds = call.expand(counted, x=text)
        return _as(target, call, call.expand("from_unixtime(x)", x=seconds))
    pattern, codes = patterns.format_pattern(format_)
    has_year = bool({"Y", "y"} & set(codes))
    if not has_year and not is_athenas:
        raise SpecError(
            f"the format {format_!r} has no year", hint="Write it with strftime's codes, as %d/%m/%Y."
        )

    # The engines' parsers see only the fields, in a fixed order and with single spaces between them.
    plain = [code for code, spelling in patterns.CODES.items() if code in codes and spelling.on_athena]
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
    athena = " ".join(["%Y"] * (not has_year) + [patterns.CODES[code].on_athena for code in plain])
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
    differs = is_athenas and (not has_year or "y" in codes or "f" in codes)
    if differs or not (shape := patterns.strptime_shape(format_)):
        return general
    quick = spell(TIMESTAMP, "", "try_strptime({0}, {1})", text, constant(format_))
    quick = _zoned_in_utc(quick) if "z" in codes else quick
    quick = to_milliseconds(quick) if "f" in codes and target == TIMESTAMP else quick
    return _with_usual_form(text, general, shape, _as(target, call, quick))
