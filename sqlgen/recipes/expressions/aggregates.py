"""The whole-column values that `withExpressions` may define."""

from collections.abc import Callable

from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ..arithmetic import as_double, widened
from ..summaries import Groups
from ..values import as_meant

Aggregate = Callable[[Relation, Expr], Expr]


def _total(template: str, read: Callable[[Expr], Expr] = as_double) -> Aggregate:
    return lambda rows, value: rows.total(sql(template, x=read(value)))


def _summary(function: str) -> Aggregate:
    return lambda rows, value: Groups(rows, [], keeps_rows=True).summary(function, value)


def _mean_deviation(rows: Relation, value: Expr) -> Expr:
    number = as_double(value)
    return rows.total(sql("avg(abs(x - mean))", x=number, mean=rows.total(sql("avg(x)", x=number))))


def _standard_error(rows: Relation, value: Expr) -> Expr:
    return sql("a / sqrt(n)", a=_total("stddev(x)")(rows, value), n=_total("count(x)")(rows, value))


count_distinct = _summary("COUNT_DISTINCT")

AGGREGATES: dict[str, Aggregate] = {
    "count": _total("count(x)", lambda value: value),
    **{name: _total(f"{name}(x)", as_meant) for name in ("min", "max")},
    **{name: _total(f"{name}(x)") for name in ("avg", "stddev", "variance")},
    "mean": _total("avg(x)"),
    "sum": _total("sum(x)", widened),
    "product": _total("_product(x)"),
    "median": lambda rows, value: rows.quantile(as_double(value), 0.5),
    "mean_absolute_deviation": _mean_deviation,
    "standard_error_of_mean": _standard_error,
    "skewness": _summary("SKEWNESS"),
    "kurtosis": _summary("KURTOSIS"),
}
