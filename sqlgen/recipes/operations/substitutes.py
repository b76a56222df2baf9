"""Hiding values behind random ones."""

from datetime import date, datetime, time

from ...errors import SpecError
from ...sql.expression import Expr, sql
from ...sql.relation import Relation, SortKey
from ...sql.types import DATE
from ...sql.windows import dealt
from ..definition import Category
from ..parameters import ANY_COLUMNS, COLUMNS, NUMBER, Parameter
from ..randomness import between, uniform
from ..step import Step
from ..values import as_key

operation = Category("pii")


def _read_moment(text: str, _: Relation) -> date:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise SpecError(
            f"{text!r} is not a date", hint="Write it like 2020-12-31 or 2020-12-31 23:59:59."
        ) from None
    if offset := moment.utcoffset():
        moment -= offset
    return moment.replace(tzinfo=None) if ":" in text else moment.date()


_MOMENT = Parameter("date or timestamp", _read_moment)


@operation(
    "REPLACE_WITH_RANDOM_BETWEEN",
    "Overwrites every cell, missing ones too, with a random number. Whole bounds give whole numbers, both "
    "bounds included.",
    sourceColumns=COLUMNS,
    lowerBound=NUMBER,
    upperBound=NUMBER,
)
def random_numbers(step: Step) -> Relation:
    low, high = step["lowerBound"], step["upperBound"]
    return step.replace_all({name: between(step, low, high, name) for name in step["sourceColumns"]})


@operation(
    "REPLACE_WITH_RANDOM_DATE_BETWEEN",
    "Overwrites every cell, missing ones too, with a random timestamp in whole seconds, both bounds "
    "included. It gives dates in a date column, or where neither bound has a time.",
    sourceColumns=COLUMNS,
    startDate=_MOMENT,
    endDate=_MOMENT,
)
def random_dates(step: Step) -> Relation:
    bounds = step["startDate"], step["endDate"]
    start, end = (b if isinstance(b, datetime) else datetime.combine(b, time()) for b in bounds)
    if start > end:
        raise SpecError(f"startDate {bounds[0]} is after endDate {bounds[1]}")

    def drawn(name: str) -> Expr:
        if step.rows[name].type == DATE or not any(isinstance(bound, datetime) for bound in bounds):
            days = between(step, 0, (end.date() - start.date()).days, name)
            return sql("date_add('day', n, start)", n=days, start=start.date())
        seconds = between(step, 0, int((end - start).total_seconds()), name)
        return sql("date_add('second', n, start)", n=seconds, start=start)

    return step.replace_all({name: drawn(name) for name in step["sourceColumns"]})


@operation(
    "SHUFFLE_ROWS",
    "Deals each column's values out again among the rows, each column by itself, and within the groups of "
    "`groupByColumns`. With conditions, only the matching rows take part.",
    sourceColumns=COLUMNS,
    groupByColumns=ANY_COLUMNS.optional(()),
)
def shuffle_rows(step: Step) -> Relation:
    rows = step.rows
    if both := set(step["sourceColumns"]) & set(step["groupByColumns"]):
        raise SpecError(f"{min(both)!r} is in groupByColumns too, so shuffling would leave it as it is")
    groups = [as_key(rows[name]) for name in step["groupByColumns"]]
    if (test := step.condition()) is not None:
        groups.append(sql("coalesce(test, FALSE)", test=test))

    def random_order(name: str, number: int) -> list[SortKey]:
        # Trino would take two sort keys with the same text for one.
        return [SortKey(sql("share + n", share=uniform(step, name), n=number))]

    # Rows that their order does not tell apart would stay sorted by place, and each get its own value back.
    order = [*rows.order, *random_order("", -1)]

    names = enumerate(step["sourceColumns"])
    return step.replace_all(
        {name: dealt(rows, rows[name], order, random_order(name, n), groups) for n, name in names}
    )
