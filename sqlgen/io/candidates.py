"""Which types some sample values could have. The engine then tries them on every row."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

from ..sql.types import BIGINT, BOOLEAN, DATE, DOUBLE, INTEGER, TIMESTAMP, Type
from .options import ReadOptions
from .text_types import NEGATIVES, SERIAL, SPACERS, TextType, lossless_pattern

_DATE_FORMATS = {
    **{f"%Y{mark}%m{mark}%d": None for mark in "-/."},
    **{f"%d{mark}%m{mark}%Y": "dmy" for mark in "/.-"},
    **{f"%m{mark}%d{mark}%Y": "mdy" for mark in "/.-"},
    **dict.fromkeys(("%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y")),
}
_ANY_DATE = "|".join(map(lossless_pattern, _DATE_FORMATS))
_ANY_CLOCK = r"[ T]\d\d?(?::\d\d){1,2}(?:\.\d{1,3})? ?(?i:[ap]m|z|utc|[-+][\d:]+)?"
_WHOLE_DATE = rf"(?:{_ANY_DATE}|\d\d?/\d\d?/\d\d)(?:{_ANY_CLOCK})?"
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f")
_LOCAL_TIMES = ("", *(mark + clock for mark in " T" for clock in _CLOCKS), " %I:%M:%S %p", " %I:%M %p")
_ZONED_TIMES = tuple(
    mark + clock + zone for mark in " T" for clock in _CLOCKS for zone in ("Z", "%z", " UTC")
)
_NUMERIC = re.compile(f"[-+\u2212(]?[.,]?[0-9][0-9.,{''.join(SPACERS)}]*([eE][-+]?[0-9]+)?[-)]?")
_LIMITS = {INTEGER: 2**31, BIGINT: 2**63}
# On a header's words in lower case. `sales to date` and `date key` are numbers.
_DATE_HEADER = re.compile(
    r"(?!.*\b(to date|id|key|sk|count)\b)"
    r"((date|datum|fecha)\b.*|born|.*(\b(date|datetime|dob|birthday)|datum|\b(created|updated|modified) (at|on)))"
)
_FIRST_SURE_SERIAL = "26000"  # March 1971. Below it, a number may as well count the days since 1960 or 1970.


@dataclass(frozen=True)
class Evidence:
    """What a pass over all the rows of a column has shown."""

    values: frozenset[str]  # a sample, which is empty only if the column is
    proven: TextType | None  # a type that holds for every row


def distinct_values(cells: Iterable[str | None]) -> set[str]:
    return {cell.strip(" ") for cell in cells if cell} - {""}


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


def serial_dates(header: str, values: Collection[str]) -> list[TextType]:
    """The types, narrow to wide, of dates that a spreadsheet saved as its own day numbers, such as 45321."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", header)).lower()
    if not _DATE_HEADER.fullmatch(words) or max(values) < _FIRST_SURE_SERIAL:
        return []
    types = (TextType(type_, formats=(SERIAL,)) for type_ in (DATE, TIMESTAMP))
    return [found for found in types if _all_match(found, values)]


def looks_numeric(value: str) -> bool:
    return bool(_NUMERIC.fullmatch(value))


def looks_like_date(value: str) -> bool:
    return bool(_compiled(_ANY_DATE).match(value))


def is_whole_date(value: str) -> bool:
    """With a time or without, and nothing else. It may have two digits for its year, as in `3/26/68`."""
    return bool(_compiled(_WHOLE_DATE).fullmatch(value))


def _numbers(values: Collection[str], mark: str) -> Iterator[TextType]:
    text = "".join(values)
    has_decimals = mark in text
    # Without decimals, `(020)`, `12-` and digits in groups with plain spaces are as likely codes as amounts.
    signs = NEGATIVES if has_decimals else NEGATIVES[:2]
    separators = [s for s in (".", ",", *SPACERS) if s != mark and s in text and (s != " " or has_decimals)]
    spellings = list(product((None, *separators), signs))
    for type_ in (DOUBLE,) if has_decimals else (INTEGER, BIGINT, DOUBLE):
        for thousands, sign in spellings:
            found = TextType(type_, mark if type_ == DOUBLE or thousands == "." else ".", thousands, sign)
            if _all_match(found, values):
                if type_ == DOUBLE or all(_is_in_range(value, type_) for value in values):
                    yield found
                break


def _is_in_range(value: str, type_: Type) -> bool:
    magnitude = int(re.sub("[^0-9]", "", value))
    return magnitude < _LIMITS[type_] + (not value[0].isdigit())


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
    return re.compile(lossless_pattern(format_))
