"""Writing dates as text, shifting them, and the distance between them."""

from ...errors import SpecError
from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ...sql.types import DOUBLE, TIMESTAMP
from ..date_formats import DATE_FORMAT, DEFAULT_FORMAT, format_date, from_epoch, split_format
from ..definition import Category
from ..parameters import COLUMN, INTEGER, LEFTOVER, NAME, OPERAND, TWO_OPERANDS, Parameter, one_of
from ..step import Step
from ..texts import two_operands
from ..time_zones import ZONE, from_utc, to_utc
from ..values import convert

operation = Category("date_time_functions")

_IN_A_YEAR = {
    "YEARS": 1,
    "QUARTERS": 4,
    "MONTHS": 12,
    "WEEKS": 52,
    "DAYS": 365,
    "HOURS": 8_760,
    "MINUTES": 525_600,
    "SECONDS": 31_536_000,
    "MILLISECONDS": 31_536_000 * 10**3,
    "MICROSECONDS": 31_536_000 * 10**6,
}
_PLURALS = one_of(*_IN_A_YEAR)
_UNITS = Parameter(_PLURALS.kind, lambda text, rows: _PLURALS.read(text.rstrip("sS") + "S", rows))
_WRITING = {**OPERAND, "dateTimeFormat": DATE_FORMAT.optional(), "targetColumn": NAME, "units": LEFTOVER}
_AS_TEXT = f"as text in `dateTimeFormat` (by default `{DEFAULT_FORMAT}`)"


def _add_text(step: Step, moment: Expr) -> Relation:
    return step.add(format_date(moment, step["dateTimeFormat"] or split_format(DEFAULT_FORMAT)))


@Category("data_cleaning", use="conversion")(
    "FORMAT_DATE",
    "Rewrites dates as text in `targetDateFormat`. Text that is not a date becomes null.",
    sourceColumn=COLUMN,
    targetDateFormat=DATE_FORMAT,
)
def reformat(step: Step) -> Relation:
    return step.replace(format_date(step.convert(step.column(), TIMESTAMP), step["targetDateFormat"]))


@operation(
    "DATE_FORMAT",
    f"Adds the date {_AS_TEXT}. Null for text that is not a date.",
    **_WRITING,
)
def date_format(step: Step) -> Relation:
    return _add_text(step, step.convert(step.operand(), TIMESTAMP))


@operation(
    "UNIX_TIME_FORMAT",
    f"Adds the time in UTC that lies this many seconds after 1970-01-01, {_AS_TEXT}. "
    "Null outside the years 1 to 9999.",
    **_WRITING,
)
def unix_time_format(step: Step) -> Relation:
    return _add_text(step, from_epoch(convert(step.operand(), DOUBLE)))


@operation(
    "DATE_ADD",
    f"Adds the date moved by a number of units, {_AS_TEXT}. A month after 31 January is the last day of "
    "February. Microseconds are cut to whole milliseconds. Null outside the years 1 to 9999.",
    **_WRITING | {"units": _UNITS},
    dateAddValue=INTEGER,
)
def date_add(step: Step) -> Relation:
    units, amount = step["units"], step["dateAddValue"]
    if abs(amount) > 10_000 * _IN_A_YEAR[units]:
        raise SpecError(f"dateAddValue: {amount:,} {units.lower()} is more than 10,000 years")
    if units == "MICROSECONDS":
        units, amount = "MILLISECONDS", amount // 1000
    moved = sql("date_add(unit, n, x)", unit=units[:-1], n=amount, x=step.convert(step.operand(), TIMESTAMP))
    return _add_text(step, sql("IF(year(x) BETWEEN 1 AND 9999, x)", x=moved))


@operation(
    "DATE_DIFF",
    "Adds the whole units from the first date to the second, as Spark's timestampdiff counts them: "
    "negative if the second is earlier, and with part units dropped.",
    **TWO_OPERANDS,
    units=_UNITS,
    targetColumn=NAME,
    dateTimeFormat=LEFTOVER,
)
def date_diff(step: Step) -> Relation:
    first, second = (step.convert(end, TIMESTAMP) for end in two_operands(step))
    if step["units"] == "MICROSECONDS":
        return step.add(sql("date_diff('millisecond', a, b) * 1000", a=first, b=second))
    return step.add(sql("date_diff(unit, a, b)", unit=step["units"][:-1], a=first, b=second))


@operation(
    "CONVERT_TIMEZONE",
    f"Adds what the clocks of `toTimeZone` show at this time in `fromTimeZone`, {_AS_TEXT}. Both zones are "
    "UTC by default. A time that is skipped or shown twice takes the offset from before the clocks change. "
    "Text that shows its own offset is read as UTC first, so leave `fromTimeZone` out for it.",
    **_WRITING,
    fromTimeZone=ZONE,
    toTimeZone=ZONE,
)
def convert_timezone(step: Step) -> Relation:
    moment = to_utc(step.convert(step.operand(), TIMESTAMP), step["fromTimeZone"])
    return _add_text(step, from_utc(moment, step["toTimeZone"]))


def _clock(name: str, what: str, template: str) -> None:
    @operation(
        name,
        f"Adds {what} in `timeZone` (by default UTC). In a view, that is when the view is read.",
        timeZone=ZONE,
        targetColumn=NAME,
        dateTimeFormat=LEFTOVER,
        units=LEFTOVER,
    )
    def read_clock(step: Step) -> Relation:
        return step.add(sql(template, x=from_utc(sql("now()"), step["timeZone"])))


_clock("NOW", "the current timestamp, in whole seconds,", "date_trunc('second', x)")
_clock("TODAY", "the current date", "CAST(x AS date)")
