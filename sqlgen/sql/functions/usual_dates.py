"""Reading dates in any usual spelling, with no format given."""

from dataclasses import replace

from ..terms import Term, cast_plainly, constant, joined, spell, without_repeats
from ..types import DATE, TIMESTAMP, VARCHAR
from .parse_dates import with_plain_day
from .registry import Call, rule

_MONTHS = "january february march april may june july august september october november december"
_MONTH_LIST = "".join(f"|{name:9}" for name in _MONTHS.split()).rstrip()  # ten characters a month

_HOUR, _SIXTY, _NAME = "[01]?[0-9]|2[0-3]", "[0-5][0-9]", "[a-z]{3,9}"
_SMALL, _YEAR, _GAP = "[0-9]{1,2}", "[0-9]{4}|[0-9]{2}", "[-/., ]+"
_DAY = f"({_SMALL})(?:st|nd|rd|th)?"

_REWRITES = {
    r"[\t-\r\x{a0}\x{202f}]": " ",
    r"\A *([0-9]{4})([0-9]{2})([0-9]{2})[t ]?([0-9]{2})([0-9]{2})([0-9]{2})": "$1-$2-$3 $4:$5:$6",
    r"\A *([0-9]{4})([0-9]{2})([0-9]{2})([t ]|\z)": "$1-$2-$3$4",
    rf"\A *(?:([0-9]{{4}})[-/]([0-9]{{2}})|({_NAME}){_GAP}([0-9]{{4}})) *\z": "$1$4-$2$3-1",
    r"\A *([0-9]{1,2})([a-z]{3})([0-9])": "$1 $2 $3",
}
_CLOCK = (
    rf"(?:\A|[t: ])({_HOUR}):({_SIXTY})(?::({_SIXTY})(?:[.,]([0-9]+))?)? *(?:([ap])\.?m\.?)?"
    r" *(?:z|utc|gmt)? *(?:([+-][01][0-9]):?([0-5][0-9])?)?(?:[ ,]|\z)"
)

_PLAIN_CLOCK = rf"(?:[01]?\d|2[0-3]):{_SIXTY}"
_PLAIN_DAY, _PLAIN_TIME = r"[1-9]\d{3}-\d\d-\d\d", rf"[T ]{_PLAIN_CLOCK}:{_SIXTY}(?:\.\d{{1,6}})?"
_OFFSET = r"[+-](?:0\d|1[0-4]):[0-5]\d"
_DAY_AND_MONTH, _FULL_YEAR = r"\d\d?[-/.]\d\d?[-/.]", r"[1-9]\d{3}"
_ANY_CLOCK = rf"(?: {_PLAIN_CLOCK}(?::{_SIXTY})?| (?:0?[1-9]|1[0-2])(?::{_SIXTY}){{1,2}} [AP]M)?"
_CLOCK_FORMATS = ("", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p")


def _date_pattern(order: str) -> str:
    """Three groups each for year first, month first and day first. Other text matches with none."""
    month_first = _NAME + {"mdy": f"|{_SMALL}", "dmy": "", "any": "|0?[1-9]|1[0-2]"}[order]
    day_first = _NAME + f"|{_SMALL}" * (order != "mdy")
    return (
        r"\A(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)?[., ]*"
        f"(?:([0-9]{{4}}){_GAP}({_NAME}|{_SMALL}){_GAP}({_SMALL})"
        f"|({month_first}){_GAP}{_DAY}{_GAP}({_YEAR})"
        f"|{_DAY}(?: of)?{_GAP}({day_first}){_GAP}({_YEAR}))"
        r"(?:[, ]|at)*|(?s:.*))\z"
    )


@rule("_usual_date", "text, text")
def usual_date(call: Call) -> Term:
    return cast_plainly(usual_timestamp(call), DATE)


@rule("_usual_timestamp", "text, text")
def usual_timestamp(call: Call) -> Term:
    """The order of a day and a month in digits is mdy, dmy, or `any`: month first where that is possible.

    Digits past the millisecond are cut, since rounding would move 23:59:59.9999 into another day.
    """
    order = call.constant(1, "order")

    def read(text: Term) -> Term:
        general = without_repeats([_pieces(call, text)], [2], lambda terms: _assemble(call, terms[0], order))
        local = _with_shortcuts(text, general, order)
        return replace(with_plain_day(call, text, general), duckdb=local.duckdb)

    return without_repeats(call.args[:1], [2], lambda terms: read(terms[0]))


def _pieces(call: Call, text: Term) -> Term:
    """The text before the clock, its seven fields, and the text after. Midnight stands in for no clock."""
    tidy = call.expand("replace(lower(x), '|', '!')", x=text)
    for pattern, replacement in _REWRITES.items():
        tidy = call.expand("regexp_replace(x, a, b)", x=tidy, a=pattern, b=replacement)
    template = "split(regexp_replace(x, clock, '|$1|$2|$3|$4|$5|$6|$7| ') || '|0|0|||||| ', '|')"
    return call.expand(template, x=tidy, clock=_CLOCK)


def _assemble(call: Call, pieces: Term, order: str) -> Term:
    fields = call.expand(
        "split(regexp_replace(p[1] || p[9], shape, '$1$6$9|$2$4$8|$3$5$7'), '|')",
        p=pieces,
        shape=_date_pattern(order),
    )
    century = "CASE WHEN length(f[1]) = 2 THEN IF(f[1] < '69', '20', '19') WHEN f[1] > '0000' THEN '' END"
    month = "IF(f[2] < 'a', f[2], CAST((strpos(months, '|' || f[2]) + 9) / 10 AS varchar))"
    day = call.expand(
        f"_cast({century} || f[1] || '-' || {month} || '-' || f[3], 'date')", f=fields, months=_MONTH_LIST
    )
    hours = "IF(p[6] = '', _cast(p[2], 'int'), _cast(p[2], 'int') % 12 + IF(p[6] = 'p', 12, 0))"
    offset = "IF(p[7] = '', 0, _cast(p[7], 'int') * 60 + _cast(substr(p[7], 1, 1) || '0' || p[8], 'int'))"
    milliseconds = "_cast(p[4] || rpad(p[5], 3, '0'), 'int')"
    return call.expand(
        f"date_add('millisecond', ({hours} * 60 + _cast(p[3], 'int') - {offset}) * 60000 + {milliseconds},"
        " CAST(day AS timestamp))",
        p=pieces,
        day=day,
    )


def _with_shortcuts(text: Term, general: Term, order: str) -> Term:
    """DuckDB's own parsers take the commonest spellings. What they refuse goes the general way."""
    days = {"mdy": ["%m/%d"], "dmy": ["%d/%m"], "any": ["%m/%d", "%d/%m"]}[order]
    slashed = "replace(replace({0}, '-', '/'), '.', '/')"

    def parser(tidied: str, dates: list[str]) -> str:
        return f"try_strptime({tidied}, {[date + clock for clock in _CLOCK_FORMATS for date in dates]})"

    quick = {
        f"{_PLAIN_DAY}(?:{_PLAIN_TIME}Z?)?": "TRY_CAST({0} AS TIMESTAMP)",
        _DAY_AND_MONTH + _FULL_YEAR + _ANY_CLOCK: parser(slashed, [f"{day}/%Y" for day in days]),
        rf"{_DAY_AND_MONTH}\d\d{_ANY_CLOCK}": parser(slashed, [f"{day}/%y" for day in days]),
        rf"[A-Za-z]{{3}} \d\d?, {_FULL_YEAR}{_ANY_CLOCK}": parser("{0}", ["%b %d, %Y"]),
        rf"\d\d?[- ][A-Za-z]{{3}}[- ]{_FULL_YEAR}{_ANY_CLOCK}": parser(
            "replace({0}, '-', ' ')", ["%d %b %Y"]
        ),
        _PLAIN_DAY + _PLAIN_TIME + _OFFSET: "make_timestamp(epoch_us(TRY_CAST({0} AS TIMESTAMPTZ)))",
        r"[1-9]\d{7}": "try_strptime({0}, '%Y%m%d')",
    }
    branches = [
        spell(VARCHAR, "", f"WHEN regexp_full_match({{0}}, {{1}}) THEN {parsed}", text, constant(pattern))
        for pattern, parsed in quick.items()
    ]
    template = "date_trunc('millisecond', coalesce(CASE {0} END, {1}))"
    return spell(TIMESTAMP, "", template, joined(branches, " "), general)
