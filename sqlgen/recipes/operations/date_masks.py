"""Covering parts of a date where they stand, whatever its spelling."""

import re

from ...errors import SpecError
from ...sql.expression import Expr, literal, sql
from ...sql.regex import escape_replacement
from ...sql.relation import Relation
from ...sql.types import DATE, VARCHAR
from ..covering import list_of
from ..date_formats import WrittenDate
from ..definition import Category
from ..parameters import COLUMNS, TEXT, Parameter
from ..step import Step
from ..values import as_text

operation = Category("pii")

_TIME_FIELDS = ("HOUR", "MINUTE", "SECOND", "MILLISECOND")
_GAP, _YEAR, _NAME = (
    "[-/., ]+",
    r"(?:\d{4}|\d\d)",
    "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*",
)
_DAY = r"\d\d?(?i:st|nd|rd|th)?"
_ZONE = r"(?: ?(?i:z|utc|gmt))?(?: ?[+-]\d\d:?(?:\d\d)?)?"
_CLOCK = rf"(?:[Tt ,]+\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?i:[ap]m))?{_ZONE})?"
_YEAR_FIRST = rf"\d{{4}}{_GAP}(?:\d\d?|{_NAME}){_GAP}\d\d?"
_NAME_FIRST = f"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}"
_NAME_SECOND = f"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}"
_NUMBERS = rf"\d\d?{_GAP}\d\d?{_GAP}{_YEAR}"
_FIELD = rf"\d+(?i:st|nd|rd|th)?|{_NAME}"


def _read_locale(text: str, _: Relation) -> str:
    if not re.fullmatch(r"(?i)en([-_]\w+)?", text.strip()):
        raise SpecError(
            f"dates are read in English only, not {text!r}", hint="Dates in digits work with `en`."
        )
    return text


@operation(
    "MASK_DATE",
    "Covers the parts in `redact` and keeps the date's spelling: one symbol a digit, and three for a "
    "month's name. Dates and timestamps are first written year first. A cell that is not a date is covered "
    "whole.",
    sourceColumns=COLUMNS,
    maskSymbol=TEXT,
    redact=list_of("YEAR", "MONTH", "DAY", *_TIME_FIELDS),
    locale=Parameter("en", _read_locale).optional("en"),
)
def mask_date(step: Step) -> Relation:
    if not step["redact"]:
        raise SpecError("redact is empty, so there is nothing to mask")
    return step.replace_all({name: _masked(step, step.rows[name]) for name in step["sourceColumns"]})


def _masked(step: Step, cell: Expr) -> Expr:
    text, symbol = as_text(cell), escape_replacement(step["maskSymbol"])
    year, month, day = (field in step["redact"] for field in ("YEAR", "MONTH", "DAY"))
    time = [field in step["redact"] for field in _TIME_FIELDS]

    def hiding(*fields: bool) -> Expr:
        return literal("".join("1" if is_hidden else "0" for is_hidden in (*fields, *time)))

    def spelled(shape: str) -> Expr:
        return sql("regexp_like(x, shape)", x=text, shape=rf"\A\s*(?:{shape}){_CLOCK}\s*\z")

    in_numbers = hiding(month, day, year)
    if month != day and cell.type == VARCHAR:
        in_numbers = sql(
            "IF(test, a, b)", test=_is_month_first(step, cell), a=in_numbers, b=hiding(day, month, year)
        )
    plan = sql(
        "CASE WHEN a THEN ymd WHEN b THEN mdy WHEN c THEN dmy WHEN d THEN in_numbers END",
        a=spelled(_YEAR_FIRST),
        b=spelled(_NAME_FIRST),
        c=spelled(_NAME_SECOND),
        d=spelled(_NUMBERS),
        ymd=hiding(year, month, day),
        mdy=hiding(month, day, year),
        dmy=hiding(day, month, year),
        in_numbers=in_numbers,
    )
    # The length of a month's name, or the ending of 22nd, would give it away.
    cover = (
        r"regexp_replace(regexp_replace(regexp_replace(element_at(f, i), '\A\D+', '000'), '\D'), '.', symbol)"
    )
    fields = f"transform(sequence(1, 9), i -> IF(substr(plan, i, 1) = '1', {cover}, element_at(f, i)))"
    fields = f"element_at(transform(ARRAY[regexp_extract_all(x, field)], f -> {fields}), 1)"
    compact = [(year, 4), (month, 2), (day, 2)]
    return sql(
        "CASE WHEN NOT is_date THEN whole"
        r" WHEN regexp_like(x, '\A\d{8}\z') THEN concat(compact)"
        f" WHEN plan IS NOT NULL THEN _interleave(regexp_split(x, field), {fields})"
        " ELSE whole END",
        is_date=literal(True) if cell.type.is_temporal else sql("_usual_date(x, 'any') IS NOT NULL", x=text),
        whole=sql("regexp_replace(x, '(?s).', symbol)", x=text, symbol=symbol),
        compact=[
            step["maskSymbol"] * width if is_hidden else sql("substr(x, a, n)", x=text, a=start, n=width)
            for start, (is_hidden, width) in zip((1, 5, 7), compact, strict=True)
        ],
        x=text,
        plan=plan,
        field=_FIELD,
        symbol=symbol,
    )


def _is_month_first(step: Step, text: Expr) -> Expr:
    """For a date in digits. One that does not fit the column's order can only be the other way round."""
    if isinstance(text, WrittenDate):
        return literal(text.order == "mdy")
    digits = sql("regexp_extract(x, shape)", x=text, shape=rf"\A\s*{_NUMBERS}")
    first = sql(r"_cast(regexp_extract(x, '\d+'), 'bigint')", x=digits)
    return sql("coalesce(month(day) = n, n <= 12)", day=step.convert(digits, DATE), n=first)
