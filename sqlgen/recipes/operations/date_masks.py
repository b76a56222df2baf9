"""Covering parts of a date where they stand, whatever its spelling."""

import re

from ...errors import SpecError
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ...sql.types import DATE, VARCHAR
from ..covering import list_of
from ..date_formats import WrittenDate
from ..definition import Category
from ..parameters import COLUMNS, TEXT, Parameter
from ..step import Step
from ..values import as_text

operation = Category("pii", use="text")

_WIDTHS = {"YEAR": 4, "MONTH": 2, "DAY": 2, "HOUR": 2, "MINUTE": 2, "SECOND": 2, "MILLISECOND": 3}
_GAP = "[-/., ]+"
_YEAR = r"(?:\d{4}|\d\d)"
_NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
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
    "month's name. Dates and timestamps that have no spelling, as in Parquet, are first written year first. A "
    "cell that is not a date is covered whole.",
    sourceColumns=COLUMNS,
    maskSymbol=TEXT,
    redact=list_of(*_WIDTHS),
    locale=Parameter("en", _read_locale).optional("en"),
)
def mask_date(step: Step) -> Relation:
    if not step["redact"]:
        raise SpecError("redact is empty, so there is nothing to mask")
    return step.replace_all({name: _masked(step, step.rows[name]) for name in step["sourceColumns"]})


def _masked(step: Step, cell: Expr) -> Expr:
    text = as_text(cell)
    if cell.type.is_temporal:
        return _at_fixed_places(step, text, gap=1)
    return sql(
        "CASE WHEN _usual_date(x, 'any') IS NULL THEN whole"
        r" WHEN regexp_like(x, '\A\d{8}\z') THEN compact ELSE coalesce(by_fields, whole) END",
        x=text,
        whole=sql("_repeated(symbol, length(x))", x=text, symbol=step["maskSymbol"]),
        compact=_at_fixed_places(step, text, gap=0),
        by_fields=_by_fields(step, text, _hidden_fields(step, cell, text)),
    )


def _at_fixed_places(step: Step, text: Expr, gap: int) -> Expr:
    """For a date with the year first and each field at its full width, `gap` characters apart."""
    pieces, shown_from, start = [], 1, 1
    for field, width in _WIDTHS.items():
        if field in step["redact"]:
            pieces.append(f"substr(x, {shown_from}, {start - shown_from})")
            pieces.append(f"_repeated(symbol, length(substr(x, {start}, {width})))")
            shown_from = start + width
        start += width + gap
    return sql(" || ".join([*pieces, f"substr(x, {shown_from})"]), x=text, symbol=step["maskSymbol"])


def _hidden_fields(step: Step, cell: Expr, text: Expr) -> Expr:
    """A 1 or a 0 for each field, in the order in which the text has them. NULL for an unknown spelling."""
    year, month, day, *time = (str(int(field in step["redact"])) for field in _WIDTHS)
    ymd, mdy, dmy = (
        literal("".join((*fields, *time)))
        for fields in ((year, month, day), (month, day, year), (day, month, year))
    )
    in_numbers = mdy
    if month != day and cell.type == VARCHAR:
        in_numbers = sql("IF(test, mdy, dmy)", test=_is_month_first(step, cell), mdy=mdy, dmy=dmy)
    shapes = {_YEAR_FIRST: ymd, _NUMBERS: in_numbers, _NAME_FIRST: mdy, _NAME_SECOND: dmy}
    choices = [
        sql(
            "IF(regexp_like(x, shape), hidden)",
            x=text,
            shape=rf"\A\s*(?:{shape}){_CLOCK}\s*\z",
            hidden=hidden,
        )
        for shape, hidden in shapes.items()
    ]
    return sql("coalesce(choices)", choices=choices)


def _by_fields(step: Step, text: Expr, hidden: Expr) -> Expr:
    # The length of a month's name, or the ending of 22nd, would give it away.
    width = "IF(f[n] < 'A', length(f[n]) - IF(substr(f[n], length(f[n])) < 'A', 0, 2), 3)"
    field = f"IF(substr(hidden, n, 1) = '1', _repeated(symbol, {width}), f[n])"
    fields = f"transform(sequence(1, cardinality(f)), n -> {field})"
    fields = f"transform(ARRAY[regexp_extract_all(x, field)], f -> {fields})"
    return sql(
        f"IF(hidden IS NOT NULL, _interleave(regexp_split(x, field), {fields}[1]))",
        x=text,
        hidden=hidden,
        field=_FIELD,
        symbol=step["maskSymbol"],
    )


def _is_month_first(step: Step, text: Expr) -> Expr:
    """For a date in digits. One that does not fit the column's order can only be the other way round."""
    if isinstance(text, WrittenDate):
        return literal(text.order == "mdy")
    digits = sql("regexp_extract(x, shape)", x=text, shape=rf"\A\s*{_NUMBERS}")
    first = sql(r"_cast(regexp_extract(x, '\d+'), 'bigint')", x=digits)
    return sql("coalesce(month(day) = n, n <= 12)", day=step.convert(digits, DATE), n=first)
