"""Taking one part of a date, and building a date from its parts."""

from functools import lru_cache
from typing import Any

from ...documents import parse_json
from ...errors import SpecError, suggest
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ...sql.types import INTEGER, TIMESTAMP, VARCHAR
from ..date_formats import DATE_FORMAT, DEFAULT_FORMAT, WrittenDate, format_date, split_format
from ..definition import Category
from ..parameters import LEFTOVER, NAME, OPERAND, Parameter, whole_number
from ..step import Step
from ..typed_text import TypedText
from ..values import convert

operation = Category("date_time_functions")

_TIME_ALONE = "A time of day with no date is read too."


def _part(name: str, what: str, template: str, note: str = "") -> None:
    @operation(
        name,
        f"Adds {what}. Null for text that is not a date. {note}".strip(),
        **OPERAND,
        targetColumn=NAME,
        dateTimeFormat=LEFTOVER,
        units=LEFTOVER,
    )
    def take(step: Step) -> Relation:
        cell = _with_a_day(step.operand()) if note == _TIME_ALONE else step.operand()
        return step.add(sql(template, x=step.convert(cell, TIMESTAMP)))


@lru_cache(maxsize=64)  # the same expression each time, so that it is read once
def _with_a_day(cell: Expr) -> Expr:
    if cell.type != VARCHAR or (isinstance(cell, WrittenDate) and cell.moment is not None):
        return cell
    if isinstance(cell, TypedText) and cell.holds.type.is_temporal:
        return cell
    return sql(r"IF(regexp_like(x, '\A\s*\d\d?:[0-9:.]+\D*\z'), '1970-01-01 ' || x, x)", x=cell)


_part("YEAR", "the year", "CAST(year(x) AS integer)")
_part("QUARTER", "the quarter, from 1 to 4", "CAST(quarter(x) AS integer)")
_part("MONTH", "the month, from 1 to 12", "CAST(month(x) AS integer)")
_part("MONTH_NAME", "the month's full English name", "date_format(x, '%M')")
_part("WEEK_NUMBER", "the ISO week, from 1 to 53, as Spark numbers it", "CAST(week(x) AS integer)")
_part("DAY", "the day of the month", "CAST(day(x) AS integer)")
_part(
    "WEEK_DAY",
    "the day of the week as Spark numbers it: 1 for Sunday to 7 for Saturday",
    "CAST(day_of_week(x) % 7 + 1 AS integer)",
)
_part("HOUR", "the hour, from 0 to 23", "CAST(hour(x) AS integer)", _TIME_ALONE)
_part("MINUTE", "the minute", "CAST(minute(x) AS integer)", _TIME_ALONE)
_part("SECOND", "the whole seconds", "CAST(second(x) AS integer)", _TIME_ALONE)
_part("MILLISECOND", "the milliseconds, from 0 to 999", "CAST(millisecond(x) AS integer)", _TIME_ALONE)
_part(
    "UNIX_TIME",
    "the whole seconds since 1970-01-01",
    "CAST(floor(to_unixtime(x)) AS bigint)",
    "A time that shows no offset is in UTC.",
)

# Per part: its least and greatest value, and what it is when left out.
_PARTS = {
    "year": (1, 9999, 1970),
    "month": (1, 12, 1),
    "day": (1, 31, 1),
    "hour": (0, 23, 0),
    "minute": (0, 59, 0),
    "second": (0, 59, 0),
}


def _given_parts(text: str) -> dict[str, dict[str, Any]]:
    given = parse_json(text)
    if not isinstance(given, dict) or not all(isinstance(source, dict) for source in given.values()):
        raise SpecError(
            f"{text!r} is not an object of parts",
            hint='Write it like {"year": {"sourceColumn": "y"}, "month": {"value": "5"}}.',
        )
    if unknown := next((name for name in given if name not in _PARTS), None):
        raise SpecError(f"a date has no part {unknown!r}", hint=suggest(unknown, _PARTS, "parts"))
    return given


def _columns_of_parts(text: str) -> list[tuple[str, bool]]:
    return [(str(name), False) for part in _given_parts(text).values() if (name := part.get("sourceColumn"))]


def _read_parts(text: str, rows: Relation) -> dict[str, Expr]:
    given = _given_parts(text)
    return {name: _read_part(name, given.get(name, {}), rows) for name in _PARTS}


def _read_part(name: str, source: dict[str, Any], rows: Relation) -> Expr:
    least, most, default = _PARTS[name]
    if unknown := set(source) - {"sourceColumn", "value"}:
        raise SpecError(f"the {name} takes sourceColumn or value, not {min(unknown)!r}")
    if source.get("sourceColumn"):
        number = convert(rows[str(source["sourceColumn"])], INTEGER)
        return sql("IF(n BETWEEN least AND most, n)", n=number, least=least, most=most)
    if source.get("value") in (None, ""):
        return literal(default)
    return literal(whole_number(least, most).read(str(source["value"]), rows))


def _builder(name: str, what: str, shown: str) -> None:
    @operation(
        name,
        f"Adds {what} built from parts, as text in `dateTimeFormat` (by default `{shown}`). A part that is "
        "left out is that of 1970-01-01 00:00:00. Null if a part is null or there is no such date.",
        dateTimeParameters=Parameter("JSON object of parts", _read_parts, columns=_columns_of_parts),
        dateTimeFormat=DATE_FORMAT.optional(),
        targetColumn=NAME,
    )
    def build(step: Step) -> Relation:
        moment = sql(
            "date_add('second', (hour * 60 + minute) * 60 + second, CAST(_cast(lpad(CAST(year AS varchar), "
            "4, '0') || '-' || CAST(month AS varchar) || '-' || CAST(day AS varchar), 'date') AS "
            "timestamp))",
            **step["dateTimeParameters"],
        )
        return step.add(format_date(moment, step["dateTimeFormat"] or split_format(shown)))


_builder("DATE", "a date", DEFAULT_FORMAT)
_builder("DATE_TIME", "a date and time", DEFAULT_FORMAT)
_builder("TIME", "a time of day", "HH:MM:SS")
