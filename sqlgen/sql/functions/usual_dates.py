"""Reading dates in any usual spelling, with no format given."""

from dataclasses import replace

from ..casts import to_milliseconds
from ..terms import Term, constant, spell, without_repeats
from ..types import DATE, TIMESTAMP, VARCHAR, Type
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

_PLAIN_CLOCK = f"(?:{_HOUR}):{_SIXTY}"
_PLAIN_ISO = rf"[1-9]\d{{3}}-\d\d-\d\d(?:[T ]{_PLAIN_CLOCK}:{_SIXTY}(?:\.\d{{1,9}})?Z?)?"
_PLAIN_NUMBERS = rf"\d\d?[-/]\d\d?[-/][1-9]\d{{3}}(?: {_PLAIN_CLOCK}(?::{_SIXTY})?)?"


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


@rule("_usual_date _usual_timestamp", "text, text")
def usual_moment(call: Call) -> Term:
    """The order of a day and a month in digits is mdy, dmy, or `any`: month first where that is possible."""
    order, target = call.constant(1, "order"), DATE if call.name == "_usual_date" else TIMESTAMP

    def read(text: Term) -> Term:
        general = _in_any_spelling(call, text, order, target)
        return replace(general, duckdb=_with_shortcuts(text, general, order).duckdb)

    return without_repeats(call.args[:1], [2], lambda terms: read(terms[0]))


def _in_any_spelling(call: Call, text: Term, order: str, target: Type) -> Term:
    tidy = call.expand("lower(x)", x=text)
    for pattern, replacement in _REWRITES.items():
        tidy = call.expand("regexp_replace(x, a, b)", x=tidy, a=pattern, b=replacement)
    # The text before the clock, its seven fields, and the text after. Midnight stands in for no clock.
    pieces = call.expand(
        "split(regexp_replace(replace(x, '|', '!'), clock, '|$1|$2|$3|$4|$5|$6|$7| ') || '|0|0|||||| ', '|')",
        x=tidy,
        clock=_CLOCK,
    )

    def assemble(piece: Term) -> Term:
        fields = call.expand(
            "split(regexp_replace(p[1] || p[9], shape, '$1$6$9|$2$4$8|$3$5$7'), '|')",
            p=piece,
            shape=_date_pattern(order),
        )
        day = call.expand(
            "_cast(CASE WHEN length(f[1]) = 2 THEN IF(f[1] < '69', '20', '19') WHEN f[1] > '0000' THEN '' END"
            " || f[1] || '-' || IF(f[2] < 'a', f[2], CAST((strpos(months, '|' || f[2]) + 9) / 10 AS varchar))"
            " || '-' || f[3], 'date')",
            f=fields,
            months=_MONTH_LIST,
        )
        moment = call.expand(
            "date_add('millisecond', ((CASE p[6] WHEN '' THEN hours WHEN 'a' THEN hours % 12 ELSE hours % "
            "12 + 12 END * 60 + _cast(p[3], 'bigint') - IF(p[7] = '', 0, _cast(p[7], 'bigint') * 60 + "
            "_cast(substr(p[7], 1, 1) || '0' || p[8], 'bigint'))) * 60 + _cast('0' || p[4], 'bigint')) * "
            "1000"
            + " + (_cast(rpad(p[5], 4, '0'), 'bigint') + 5) / 10" * (target == TIMESTAMP)
            + ", CAST(day AS timestamp))",
            p=piece,
            hours=call.expand("_cast(p[2], 'bigint')", p=piece),
            day=day,
        )
        return call.expand(f"CAST(x AS {target})", x=moment)

    return without_repeats([pieces], [2], lambda terms: assemble(terms[0]))


def _with_shortcuts(text: Term, general: Term, order: str) -> Term:
    """DuckDB's own parsers take the commonest spellings."""
    target = general.type
    iso = spell(target, "", f"TRY_CAST({{0}} AS {target.sql('duckdb')})", text)
    quick = {_PLAIN_ISO: to_milliseconds(iso) if target == TIMESTAMP else iso}
    formats = {r"[1-9]\d{7}": ("{0}", ["%Y%m%d"])}
    if order != "any":
        day = "%m/%d/%Y" if order == "mdy" else "%d/%m/%Y"
        formats[_PLAIN_NUMBERS] = ("replace({0}, '-', '/')", [day, f"{day} %H:%M:%S", f"{day} %H:%M"])
    for pattern, (cell, choices) in formats.items():
        quick[pattern] = spell(
            target, "", f"CAST(try_strptime({cell}, {choices}) AS {target.sql('duckdb')})", text
        )
    branches = (
        spell(VARCHAR, "", "WHEN regexp_full_match({0}, {1}) THEN {2}", text, constant(pattern), value).duckdb
        for pattern, value in quick.items()
    )
    return replace(general, duckdb=f"CASE {' '.join(branches)} ELSE {general.duckdb} END")
