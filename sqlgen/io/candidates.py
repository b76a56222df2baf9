"""Which types some sample values could have. The engine then tries them on every row."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import product

from ..sql.types import BIGINT, BOOLEAN, DATE, DOUBLE, INTEGER, TIMESTAMP
from .options import ReadOptions
from .text_types import NEGATIVES, SPACERS, TextType, format_pattern

_DATE_FORMATS = {
    **{f"%Y{mark}%m{mark}%d": None for mark in "-/."},
    **{f"%d{mark}%m{mark}%Y": "dmy" for mark in "/.-"},
    **{f"%m{mark}%d{mark}%Y": "mdy" for mark in "/.-"},
    **dict.fromkeys(("%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")),
}
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f")
_LOCAL_TIMES = ("", *(mark + clock for mark in " T" for clock in _CLOCKS), " %I:%M:%S %p", " %I:%M %p")
_ZONED_TIMES = tuple(
    mark + clock + zone for mark in " T" for clock in _CLOCKS for zone in ("Z", "%z", " UTC")
)
_NUMERIC = re.compile(f"[-\u2212(]?[.,]?[0-9][0-9.,{''.join(SPACERS)}]*([eE][-+]?[0-9]+)?[-)]?")
_LIMITS = {INTEGER: 2**31, BIGINT: 2**63}


def candidates(values: Collection[str], options: ReadOptions) -> Iterator[list[TextType]]:
    """Each way to read the values, as its types from narrow to wide. Two ways would give different values."""
    if _all_match(TextType(BOOLEAN), values):
        yield [TextType(BOOLEAN)]
    elif all(_compiled("[-\u2212]?[0-9]+").fullmatch(value) for value in values):
        yield list(_numbers(values, options.decimal or "."))
    else:
        if all(map(looks_numeric, values)):
            yield from (list(_numbers(values, mark)) for mark in options.decimal or ".,")
        for date_format, order in _DATE_FORMATS.items():
            if order is None or options.date_order in (None, order):
                dates = list(_dates(values, date_format))
                yield dates
                if dates and order is None:
                    return  # May is both a short and a long name


def looks_numeric(value: str) -> bool:
    return bool(_NUMERIC.fullmatch(value))


def _numbers(values: Collection[str], mark: str) -> Iterator[TextType]:
    other = "," if mark == "." else "."
    text = "".join(values)
    negative = "\u22121" if "\u2212" in text else "-1"
    for type_, limit in _LIMITS.items():
        for whole in (TextType(type_, negative=negative), TextType(type_, mark, other, negative)):
            if _all_match(whole, values) and all(
                -limit <= int(value.replace(other, "").replace("\u2212", "-")) < limit for value in values
            ):
                yield whole
                break
    # Without decimals, `(020)`, `12-` and digits in spaced groups are as likely codes as amounts.
    spacers, negatives = (SPACERS, NEGATIVES) if mark in text else ((), ())
    for sign, thousands in product((negative, *negatives), (None, other, *spacers)):
        if (thousands or "") in text and _all_match(
            fractional := TextType(DOUBLE, mark, thousands, sign), values
        ):
            yield fractional
            break


def _dates(values: Collection[str], date_format: str) -> Iterator[TextType]:
    if not all(_format(date_format).match(value) for value in values):
        return
    for times in (_LOCAL_TIMES, _ZONED_TIMES):
        formats, rest = [], list(values)
        for time in times:
            if not rest:
                break
            unmatched = [value for value in rest if not _format(date_format + time).fullmatch(value)]
            if len(unmatched) < len(rest):
                formats.append(date_format + time)
            rest = unmatched
        if not rest:
            yield TextType(DATE if formats == [date_format] else TIMESTAMP, formats=tuple(formats))
            return


def _all_match(text_type: TextType, values: Collection[str]) -> bool:
    return all(map(_compiled(text_type.pattern).fullmatch, values))


_compiled = cache(re.compile)


@cache
def _format(format_: str) -> re.Pattern[str]:
    return re.compile(format_pattern(format_))
