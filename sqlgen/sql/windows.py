"""Values of other rows whose plain spelling would take quadratic time on Athena."""

from collections.abc import Sequence

from .expression import Expr, sql
from .plan import PerEngine, SortKey
from .relation import Relation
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


def group_median(rows: Relation, number: Expr, keys: Sequence[Expr]) -> Expr:
    """An aggregate over the groups of `keys`. As a window, `quantile` would sort once per row on Athena."""
    rank = rows.over(sql("row_number()"), partition_by=keys, order_by=[SortKey(number)])
    size = rows.over(sql("count(x)", x=number), partition_by=keys)
    middle = sql("avg(IF(rank * 2 BETWEEN size AND size + 2, x))", x=number, rank=rank, size=size)
    median = PerEngine(DOUBLE, athena=middle, duckdb=sql("quantile(x, 0.5e0)", x=number))
    median.is_aggregate = True
    return median
