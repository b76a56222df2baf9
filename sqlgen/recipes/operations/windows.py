"""Values from neighbouring rows. The rows themselves keep their order."""

from collections.abc import Callable
from functools import partial

from ...errors import SpecError
from ...sql.expression import Expr, sql
from ...sql.relation import Relation, SortKey
from ...sql.types import TIMESTAMP, VARCHAR
from ...sql.windows import SO_FAR, last_known
from ..definition import Category
from ..parameters import ANY_COLUMNS, COLUMN, NAME, Parameter, one_of, whole_number
from ..step import Step
from ..summaries import MODE_TYPE, settle_tie, sliding_summary
from ..values import as_key, as_meant, ascending, doubles, finite, numbers, present, single

operation = Category("window_functions")

_ROWS = whole_number(0, 2**31 - 1)
_WIDEST_LISTED = 1000
_ARRANGEMENT = {
    "orderByColumn": COLUMN.optional(),
    "orderByColumns": ANY_COLUMNS.optional(()),
    "groupByColumns": ANY_COLUMNS.optional(()),
}
_UNITS = ("YEARS", "QUARTERS", "MONTHS", "WEEKS", "DAYS", "HOURS", "MINUTES", "SECONDS", "MILLISECONDS")


def _order(step: Step, default: Expr | None = None) -> list[SortKey]:
    """Nulls come first, as in Spark. Ties follow the order of rows, or the source where there is none."""
    rows, names = step.rows, [*filter(None, [step["orderByColumn"]]), *step["orderByColumns"]]
    values = [rows[name] for name in names] or ([default] if default else [])
    if not values:
        return list(rows.required_order())
    if not rows.order and "sourceColumn" in step.parameters:
        values.append(step.column())
    return list(rows.sort([key for value in values for key in ascending(value)]).order)


def _groups(step: Step) -> list[Expr]:
    """With conditions, only the matching rows are neighbours."""
    return [*(as_key(step.rows[name]) for name in step["groupByColumns"]), *filter(None, [step.condition()])]


def _over(step: Step, call: Expr, frame: str = "", order: list[SortKey] | None = None) -> Expr:
    return step.rows.over(call, partition_by=_groups(step), order_by=order or _order(step), frame=frame)


def _sliding(step: Step, call: Expr) -> Expr:
    before, after, order = step["numRowsBefore"], step["numRowsAfter"], _order(step)
    if after > max(before, _WIDEST_LISTED):  # Trino starts afresh whenever the first row of a frame moves
        order = [SortKey(key.value, not key.descending, not key.nulls_first) for key in order]
        before, after = after, before
    return _over(step, call, f"ROWS BETWEEN {before} PRECEDING AND {after} FOLLOWING", order)


def _sorted_window(step: Step, value: Expr) -> Expr:
    if step["numRowsBefore"] + step["numRowsAfter"] > _WIDEST_LISTED:
        raise SpecError(f"numRowsBefore and numRowsAfter may add up to {_WIDEST_LISTED:,} at most")
    items = _sliding(step, sql("array_agg(x)", x=finite(value)))
    return sql("array_sort(filter(items, item -> item IS NOT NULL))", items=items)


def _summary(function: str, step: Step) -> Expr:
    return sliding_summary(function, step.column(), partial(_sliding, step))


def _kth_largest(template: str, step: Step) -> Expr:
    cell = as_meant(step.column())
    items = _sorted_window(step, cell if cell.type.is_temporal else numbers(cell))
    return sql(f"element_at({template}, k)", items=items, k=-step["value"])


def _mode(step: Step) -> Expr:
    ties, cell = step["modeType"], step.column()
    items = _sorted_window(step, doubles(cell) if ties == "AVERAGE" else single(cell))
    # In a sorted list, each value's run ends where the next begins.
    ends = sql(
        "filter(sequence(1, cardinality(items) + 1), n -> items[n] IS DISTINCT FROM items[n + 1])",
        items=items,
    )
    runs = sql(
        "transform(sequence(1, greatest(cardinality(ends), 1)), n -> ends[n] - IF(n = 1, 0, ends[n - 1]))",
        ends=ends,
    )
    modes = sql(
        "transform(filter(sequence(1, cardinality(runs)), n -> runs[n] = top), n -> items[ends[n]])",
        runs=runs,
        top=sql("array_max(runs)", runs=runs),
        items=items,
        ends=ends,
    )
    return settle_tie(modes, ties)


def _fill(step: Step) -> Expr:
    cell, place = present(step.column()), _over(step, sql("row_number()"))
    filled_place = sql("IF(x IS NOT NULL, place)", x=cell, place=place)

    def nearest(reach: int, order: list[SortKey]) -> Expr:
        value, found = (last_known(step.rows, x, order, _groups(step)) for x in (cell, filled_place))
        return sql("IF(abs(place - found) <= reach, x)", place=place, found=found, reach=reach, x=value)

    above = nearest(step["numRowsBefore"], _order(step))
    if not step["numRowsAfter"]:
        return above
    below = nearest(step["numRowsAfter"], [SortKey(place, descending=True)])
    return sql("coalesce(above, below)", above=above, below=below)


def _define(name: str, does: str, value: Callable[[Step], Expr], /, **parameters: Parameter) -> None:
    parameters = {"sourceColumn": COLUMN, **parameters, **_ARRANGEMENT, "targetColumn": NAME}
    operation(name, does, **parameters)(lambda step: step.add(value(step)))


def _rolling(name: str, gives: str, value: Callable[[Step], Expr], /, **parameters: Parameter) -> None:
    window = "The window runs from `numRowsBefore` rows above to `numRowsAfter` rows below."
    _define(name, f"Adds {gives} {window}", value, numRowsBefore=_ROWS, numRowsAfter=_ROWS, **parameters)


_AS_NUMBERS = "Text that holds only numbers is compared as numbers."
_LISTED = f"NaN and the infinities are skipped, and the window may have {_WIDEST_LISTED:,} other rows."
for _name, _function, _gives in (
    ("ROLLING_SUM", "SUM", "the total of the window."),
    ("ROLLING_AVERAGE", "MEAN", "the mean of the window."),
    ("ROLLING_COUNT_A", "COUNT", "the number of cells in the window that are not null."),
    ("ROLLING_MAX", "MAX", f"the greatest value of the window. {_AS_NUMBERS}"),
    ("ROLLING_MIN", "MIN", f"the least value of the window. {_AS_NUMBERS}"),
    (
        "ROLLING_STANDARD_DEVIATION",
        "STANDARD_DEVIATION",
        "the window's sample standard deviation.",
    ),
    ("ROLLING_VARIANCE", "VARIANCE", "the window's sample variance."),
):
    _rolling(_name, _gives, partial(_summary, _function))
for _name, _items, _gives in (
    ("ROLLING_KTH_LARGEST", "items", "value"),
    ("ROLLING_KTH_LARGEST_UNIQUE", "array_distinct(items)", "distinct value"),
):
    _rolling(
        _name,
        f"the window's {_gives} at place `value` from the top, or null. {_LISTED}",
        partial(_kth_largest, _items),
        value=whole_number(1, 10**9),
    )
_rolling(
    "ROLLING_MODE",
    f"the window's commonest value. `modeType` settles a tie, and NONE gives null. {_LISTED}",
    _mode,
    modeType=MODE_TYPE,
)
_rolling(
    "FILL",
    "a copy in which a missing cell takes the nearest value above it in the window, or else the nearest"
    " below.",
    _fill,
)


def _other_row(function: str, step: Step) -> Expr:
    return _over(step, sql(f"{function}(x, n)", x=step.column(), n=step["numRows"]))


_define("NEXT", "Adds the value `numRows` rows below, or null.", partial(_other_row, "lead"), numRows=_ROWS)
_define("PREV", "Adds the value `numRows` rows above, or null.", partial(_other_row, "lag"), numRows=_ROWS)


@operation(
    "ROW_NUMBER",
    "Numbers the rows of each group from 1. Here and in every window function, `orderByColumn` and"
    " `orderByColumns` sort upwards with nulls first, and ties keep their order; `groupByColumns` and"
    " conditions limit which rows are neighbours; and the rows of the result stay where they were.",
    **_ARRANGEMENT,
    targetColumn=NAME,
)
def row_number(step: Step) -> Relation:
    return step.add(_over(step, sql("row_number()")))


def _session(step: Step) -> Expr:
    if step.column().type != VARCHAR and not step.column().type.is_temporal:
        raise SpecError(f"it needs dates or timestamps, and the column is {step.column().type}")
    moment, unit, length = step.convert(step.column(), TIMESTAMP), step["units"][:-1].lower(), step["value"]
    if unit == "microsecond":  # timestamps have milliseconds
        unit, length = "millisecond", length // 1000
    order = _order(step, moment)
    latest = _over(step, sql("max(x)", x=moment), "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING", order)
    is_new = sql("x > date_add(unit, n, latest)", x=moment, unit=unit, n=length, latest=latest)
    earlier = _over(step, sql("count_if(is_new)", is_new=is_new), SO_FAR, order)
    return sql("IF(x IS NOT NULL, earlier + 1)", x=moment, earlier=earlier)


_define(
    "SESSION",
    "Numbers the sessions of each group from 1. A new one starts when more than `value` units have passed"
    " since the latest time before. Rows are taken by time unless an order is named. A row without a time"
    " gets null.",
    _session,
    units=one_of(*_UNITS, "MICROSECONDS"),
    value=whole_number(0, 10**9),
)
