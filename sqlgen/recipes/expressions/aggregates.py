"""The whole-column values that `withExpressions` may define."""

from collections.abc import Callable

from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ..arithmetic import as_double, widened

Aggregate = Callable[[Relation, Expr], Expr]


def _total(template: str, read: Callable[[Expr], Expr] = as_double) -> Aggregate:
    return lambda rows, value: rows.total(sql(template, x=read(value)))


def _mean_deviation(rows: Relation, value: Expr, power: int) -> Expr:
    """The mean of a power of the distances from the mean."""
    number = as_double(value)
    mean = rows.total(sql("avg(x)", x=number))
    return rows.total(sql("avg(power(abs(x - mean), n))", x=number, mean=mean, n=power))


def _kurtosis(rows: Relation, value: Expr) -> Expr:
    """Spark's: the population's excess."""
    second, fourth = (_mean_deviation(rows, value, power) for power in (2, 4))
    return sql("fourth / nullif(power(second, 2), 0) - 3", second=second, fourth=fourth)


def _standard_error(rows: Relation, value: Expr) -> Expr:
    return sql("a / sqrt(n)", a=_total("stddev(x)")(rows, value), n=_total("count(x)")(rows, value))


def count_distinct(rows: Relation, value: Expr) -> Expr:
    """Trino has no DISTINCT in a window."""
    place = rows.over(sql("row_number()"), partition_by=[value])
    return rows.total(sql("count_if(place = 1 AND x IS NOT NULL)", place=place, x=value))


AGGREGATES: dict[str, Aggregate] = {
    **{name: _total(f"{name}(x)", lambda value: value) for name in ("count", "min", "max")},
    **{name: _total(f"{name}(x)") for name in ("avg", "stddev", "variance", "skewness")},
    "mean": _total("avg(x)"),
    "sum": _total("sum(x)", widened),
    "product": _total("_product(x)"),
    "median": lambda rows, value: rows.quantile(as_double(value), 0.5),
    "mean_absolute_deviation": lambda rows, value: _mean_deviation(rows, value, 1),
    "standard_error_of_mean": _standard_error,
    "kurtosis": _kurtosis,
}
