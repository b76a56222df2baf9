"""Summaries of many cells: of a whole column, of a group, or of a window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..io.inference import PLACEHOLDER
from ..sql.expression import Expr, sql
from ..sql.relation import ALL_ROWS, Relation, SortKey
from ..sql.types import DOUBLE, VARCHAR
from ..sql.windows import group_median
from .amounts import refusal_of_doubtful
from .parameters import Parameter, one_of
from .typed_text import TypedText
from .values import (
    as_key,
    as_meant,
    doubles,
    finite,
    in_common_type,
    number_from_text,
    number_style,
    numbers,
    single,
)
from .written_numbers import plain_number

Apply = Callable[[Expr], Expr]  # turns an aggregate into a value: over a window, or as it is for GROUP BY

_TIES = one_of("MINIMUM", "MAXIMUM", "AVERAGE", "NONE", "MIN", "MAX")
MODE_TYPE = Parameter(_TIES.kind, lambda text, rows: _TIES.read(text, rows).removesuffix("IMUM")).optional(
    "MIN"
)


def column_statistic(rows: Relation, name: str, value: Expr, ties: str = "MIN") -> Expr:
    """AVERAGE, MEDIAN, SUM, MAX, MODE or MOST_FREQUENT of the cells that are not missing."""
    if name in ("MODE", "MOST_FREQUENT"):
        return _column_mode(rows, finite(single(value)), ties)
    if name == "MEDIAN":
        return rows.quantile(finite(doubles(value)), 0.5)
    number = finite({"AVERAGE": doubles, "SUM": _addends, "MAX": numbers}[name](value))
    return rows.total(sql({"AVERAGE": "avg(x)", "SUM": "sum(x)", "MAX": "max(x)"}[name], x=number))


def settle_tie(modes: Expr, ties: str) -> Expr:
    """One of a sorted array of equally common values, as MODE_TYPE says."""
    settled = {
        "MIN": "modes[1]",
        "MAX": "modes[-1]",
        "NONE": "IF(cardinality(modes) = 1, modes[1])",
        "AVERAGE": "array_sum(modes) / nullif(cardinality(modes), 0)",
    }
    return sql(settled[ties], modes=modes)


def _column_mode(rows: Relation, value: Expr, ties: str) -> Expr:
    if ties == "MIN":
        return rows.most_frequent(value, plain_number(value, DOUBLE) if value.type == VARCHAR else None)
    count = rows.over(sql("count(x)", x=value), partition_by=[value])
    modes = sql("IF(n = top, x)", n=count, top=rows.total(sql("max(n)", n=count)), x=value)
    if ties == "MAX":
        return extreme("max", modes, rows.total)
    low, high = (rows.total(sql(f"{way}(x)", x=modes)) for way in ("min", "max"))
    only = sql("IF(low = high, low)", low=low, high=high)
    if ties == "NONE":
        return only
    mean = rows.total(sql("avg(x)", x=doubles(modes)))
    return sql("coalesce(choices)", choices=in_common_type(only, mean, low))


def extreme(way: str, value: Expr, apply: Apply) -> Expr:
    """`min` or `max`. Text that holds only numbers is compared as numbers, and so are amounts among N/As."""
    if isinstance(value, TypedText) and value.holds.type != VARCHAR:
        if value.holds.type.is_number and not value.is_exact:
            return apply(sql(f"{way}(x)", x=as_meant(value)))
        return apply(sql(f"{way}_by(x, meant)", x=value, meant=as_meant(value)))
    value = single(value)
    plain = apply(sql(f"{way}(x)", x=value))
    if value.type != VARCHAR:
        return plain
    number, text = number_from_text(value, DOUBLE, "order"), value
    if number_style(value).unit:
        refusal = refusal_of_doubtful(value, f"{way.upper()} compares amounts, and a column")
        number = sql("coalesce(n, refusal)", n=number, refusal=refusal)
        text = sql("IF(NOT regexp_like(x, shape), x)", x=value, shape=rf"\A(?:{PLACEHOLDER.pattern})\z")
    return sql(
        "coalesce(IF(texts = numbers, by_number), plain)",
        texts=apply(sql("count(x)", x=text)),
        numbers=apply(sql("count(x)", x=number)),
        by_number=apply(sql(f"{way}_by(x, n)", x=value, n=number)),
        plain=plain,
    )


def _addends(value: Expr) -> Expr:
    return doubles(value) if value.type.is_float else numbers(value)


Summary = Callable[[Expr, Apply], Expr]


def _plain(template: str, prepare: Callable[[Expr], Expr]) -> Summary:
    return lambda value, apply: apply(sql(template, x=prepare(value)))


_PLAIN: dict[str, Summary] = {
    "COUNT": _plain("count(x)", lambda value: value),
    "SUM": _plain("sum(x)", _addends),
    "MEAN": _plain("avg(x)", doubles),
    "MIN": lambda value, apply: extreme("min", value, apply),
    "MAX": lambda value, apply: extreme("max", value, apply),
    "STANDARD_DEVIATION": _plain("stddev_samp(x)", doubles),
    "VARIANCE": _plain("var_samp(x)", doubles),
}


def sliding_summary(function: str, value: Expr, window: Apply) -> Expr:
    if function == "MEAN":
        number = doubles(value)
        total, count = (window(sql(call, x=number)) for call in ("_sliding_sum(x)", "count(x)"))
        return sql("total / nullif(n, 0)", total=total, n=count)
    if function == "SUM" and (number := _addends(value)).type == DOUBLE:
        return window(sql("_sliding_sum(x)", x=number))
    return _PLAIN[function](value, window)


@dataclass(frozen=True)
class Groups:
    """Rows that share `keys`. A summary is for `group_by`, or with `keeps_rows` a value per row."""

    rows: Relation
    keys: Sequence[Expr]
    keeps_rows: bool = False

    def summary(self, function: str, value: Expr) -> Expr:
        function = _OTHER_NAMES.get(function, function)
        if function in _PLAIN:
            return _PLAIN[function](value, self.apply)
        return _OF_GROUPS[function](self, value)

    def apply(self, aggregate: Expr) -> Expr:
        return self._window(aggregate) if self.keeps_rows else aggregate

    def _window(self, call: Expr, *more_keys: Expr) -> Expr:
        return self.rows.over(call, partition_by=[as_key(key) for key in (*self.keys, *more_keys)])

    def count_distinct(self, value: Expr) -> Expr:
        if not self.keeps_rows:
            return sql("count(DISTINCT x)", x=as_key(value))
        copy = self._window(sql("row_number()"), value)  # Trino has no DISTINCT in a window
        return self.apply(sql("count_if(n = 1 AND x IS NOT NULL)", n=copy, x=value))

    def median(self, value: Expr) -> Expr:
        return self.apply(group_median(self.rows, finite(doubles(value)), list(map(as_key, self.keys))))

    def mode(self, value: Expr) -> Expr:
        value = single(value)
        count = self._window(sql("count(x)", x=value), value)
        modes = sql("IF(n = top, x)", n=count, top=self._window(sql("max(n)", n=count)), x=value)
        return extreme("min", modes, self.apply)

    def end(self, way: str, value: Expr) -> Expr:
        return self.apply(sql(f"{way}_by(x, place)", x=value, place=self.rows.row_number()))

    def listed(self, value: Expr) -> Expr:
        """Without NULLs; in the order of rows, or sorted where they have none."""
        place = self.rows.row_number() if self.rows.order else as_key(value)
        if self.keeps_rows:
            items = self.rows.over(
                sql("array_agg(x)", x=value),
                partition_by=list(map(as_key, self.keys)),
                order_by=[SortKey(place)],
                frame=ALL_ROWS,
            )
            return sql("filter(items, item -> item IS NOT NULL)", items=items)
        items = sql("array_agg(x ORDER BY place) FILTER (WHERE x IS NOT NULL)", x=value, place=place)
        return sql(f"coalesce(items, CAST(ARRAY[] AS {items.type.sql('athena')}))", items=items)

    def shape(self, name: str, value: Expr) -> Expr:
        """Spark's skewness and excess kurtosis, which are those of a population."""
        number = doubles(value)
        number = sql("IF(abs(x) < 1e70, x)", x=number)  # so that its fourth power is finite
        gap = sql("x - mean", x=number, mean=self._window(sql("avg(x)", x=number)))
        second, higher = (
            self.apply(sql("avg(power(gap, n))", gap=gap, n=n)) for n in (2, 3 if name == "SKEWNESS" else 4)
        )
        low, high = (self.apply(sql(f"{way}(x)", x=number)) for way in ("min", "max"))
        formula = "higher / power(second, 1.5e0)" if name == "SKEWNESS" else "higher / power(second, 2) - 3"
        return sql(f"IF(low < high, {formula})", low=low, high=high, second=second, higher=higher)


_OF_GROUPS: dict[str, Callable[[Groups, Expr], Expr]] = {
    "COUNT_DISTINCT": Groups.count_distinct,
    "MEDIAN": Groups.median,
    "MODE": Groups.mode,
    "SKEWNESS": lambda groups, value: groups.shape("SKEWNESS", value),
    "KURTOSIS": lambda groups, value: groups.shape("KURTOSIS", value),
    "FIRST": lambda groups, value: groups.end("min", value),
    "LAST": lambda groups, value: groups.end("max", value),
    "COLLECT_LIST": Groups.listed,
}
_OTHER_NAMES = {
    "AVERAGE": "MEAN",
    "AVG": "MEAN",
    "MINIMUM": "MIN",
    "MAXIMUM": "MAX",
    "STDDEV": "STANDARD_DEVIATION",
    "STDEV": "STANDARD_DEVIATION",
    "VAR": "VARIANCE",
    "DISTINCT_COUNT": "COUNT_DISTINCT",
    "UNAGGREGATED": "COLLECT_LIST",
}
FUNCTION = one_of(*_PLAIN, *_OF_GROUPS, *_OTHER_NAMES)
