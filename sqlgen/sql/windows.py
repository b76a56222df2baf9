"""Values of other rows whose plain spelling is very slow on one of the engines."""

from collections.abc import Sequence

from .expression import Expr, sql
from .plan import Lookup, PerEngine, SortKey
from .relation import ALL_ROWS, Relation
from .types import DOUBLE

SO_FAR = "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"


def last_known(rows: Relation, value: Expr, order: Sequence[SortKey], keys: Sequence[Expr] = ()) -> Expr:
    """The value, or else the nearest one above it that is not NULL.

    For IGNORE NULLS, Trino walks back over a run of NULLs once per row.
    """
    place = rows.over(sql("row_number()"), partition_by=keys, order_by=order)
    latest = sql("max_by(x, IF(x IS NOT NULL, place))", x=value, place=place)
    return PerEngine(
        value.type,
        athena=rows.over(latest, partition_by=keys, order_by=order, frame=SO_FAR),
        duckdb=rows.over(
            sql("last_value(x) IGNORE NULLS", x=value), partition_by=keys, order_by=order, frame=SO_FAR
        ),
    )


def dealt(
    rows: Relation, value: Expr, order: Sequence[SortKey], new_order: Sequence[SortKey], keys: Sequence[Expr]
) -> Expr:
    """Within each group, the nth row in `new_order` gets the value of the nth in `order`.

    For nth_value, DuckDB loads a whole chunk of the column for each row.
    """
    number = sql("row_number()")
    nth = sql("nth_value(x, n)", x=value, n=rows.over(number, partition_by=keys, order_by=new_order))
    own, wanted = (rows.over(number, order_by=[*map(SortKey, keys), *way]) for way in (order, new_order))
    return PerEngine(
        value.type,
        athena=rows.over(nth, partition_by=keys, order_by=order, frame=ALL_ROWS),
        duckdb=Lookup(value, own, wanted, len(rows.filters)),
    )


def group_median(rows: Relation, number: Expr, keys: Sequence[Expr]) -> Expr:
    """An aggregate over the groups of `keys`. As a window, `quantile` would sort once per row on Athena."""
    rank = rows.over(sql("row_number()"), partition_by=keys, order_by=[SortKey(number)])
    size = rows.over(sql("count(x)", x=number), partition_by=keys)
    middle = sql("avg(IF(rank * 2 BETWEEN size AND size + 2, x))", x=number, rank=rank, size=size)
    median = PerEngine(DOUBLE, athena=middle, duckdb=sql("quantile(x, 0.5e0)", x=number))
    median.is_aggregate = True
    return median
