"""Aggregates and window functions. The OVER clause comes from the relation, never from the template."""

from dataclasses import replace

from ...errors import SpecError
from .. import operators
from ..terms import OVER, Term, coerce, joined, spell, unify
from ..types import BIGINT, BOOLEAN, DOUBLE, Type, array_of, decimal
from .registry import Call, refuse, rule

refuse("approx_distinct", "Use count(DISTINCT x): the engines' estimates differ.")
refuse("approx_percentile", "Use quantile(x, p), which is exact: the engines' estimates differ.")
refuse("arbitrary any_value", "Use min, max or min_by, which pick the same value everywhere.")


def aggregate(call: Call, type_: Type, args: list[Term], athena: str = "", duckdb: str = "") -> Term:
    """One aggregate call, with the DISTINCT, ORDER BY, FILTER and IGNORE NULLS of `call`."""
    keep = call.filter
    if keep and call.name not in ("array_agg", "max_by", "min_by"):
        # Trino has no FILTER on a window, and these aggregates skip NULLs.
        args, keep = [operators.case([(keep, arg)], None) for arg in args], None
    inside = "DISTINCT " * call.distinct + "{0}" + " ORDER BY {1}" * bool(call.order_by)
    after = " FILTER (WHERE {2})" * bool(keep) + OVER
    ignore = " IGNORE NULLS" * call.ignore_nulls
    listed = joined(args)
    return spell(
        type_,
        f"{athena or call.name}({inside}){ignore}{after}",
        f"{duckdb or athena or call.name}({inside}{ignore}){after}",
        listed,
        call.order_by or listed,
        keep or listed,
    )


def _in_duckdb(term: Term, template: str, *more: Term) -> Term:
    """Adjust DuckDB's result alone."""
    return spell(term.type, "{0}", template, term, *more)


@rule("count", "any?", aggregate=True)
def count(call: Call) -> Term:
    if not call.args and not call.filter:
        return spell(BIGINT, "count(*)" + OVER, None)
    return aggregate(call, BIGINT, call.args or [call.expand("1")])


@rule("count_if", "boolean", aggregate=True)
def count_if(call: Call) -> Term:
    return aggregate(call, BIGINT, [call.expand("CASE WHEN test THEN 1 END", test=call.args[0])], "count")


@rule("sum", "number", aggregate=True)
def sum_(call: Call) -> Term:
    source = call.args[0].type
    type_ = BIGINT if source.is_integer else source if source.is_float else decimal(38, source.scale)
    total = aggregate(call, type_, call.args)
    return total if type_ == DOUBLE else _in_duckdb(total, f"CAST({{0}} AS {type_.sql('duckdb')})")


@rule("avg", "number", aggregate=True)
def avg(call: Call) -> Term:
    number = call.args[0]
    if number.type.name == "decimal":
        raise SpecError(
            "Athena rounds the average of decimals and DuckDB does not", hint="Cast them to double."
        )
    return aggregate(call, DOUBLE, [number if number.type.is_integer else _double(number)])


def _double(number: Term) -> Term:
    return number if number.type == DOUBLE else spell(DOUBLE, "CAST({0} AS DOUBLE)", None, number)


@rule("min max", "any", aggregate=True)
def extreme(call: Call) -> Term:
    value = call.args[0]
    plain = aggregate(call, value.type, [value])
    if call.name == "max" and value.type.is_float:  # skips NaN, which DuckDB sorts last
        lowest = aggregate(call, value.type, [operators.negative(value)], "min")
        return replace(plain, duckdb=f"(-{lowest.duckdb})")
    return plain


@rule("stddev stddev_samp stddev_pop variance var_samp var_pop", "number", aggregate=True)
@rule("covar_samp covar_pop", "number, number", aggregate=True)
def spread(call: Call) -> Term:
    return aggregate(call, DOUBLE, [_double(arg) for arg in call.args])


@rule("corr", "number, number", aggregate=True)
def corr(call: Call) -> Term:
    """NULL for a constant column."""
    return _in_duckdb(spread(call), "nullif({0}, CAST('NaN' AS DOUBLE))")


@rule("skewness kurtosis", "number", aggregate=True)
def moment(call: Call) -> Term:
    """Athena's: population skewness and sample excess kurtosis. NULL for a constant column."""
    numbers = [_double(call.args[0])]
    result = spread(call)
    if call.name == "skewness":
        size = aggregate(call, BIGINT, numbers, "count")
        result = _in_duckdb(result, "({0} * ({1} - 2) / sqrt(CAST({1} AS DOUBLE) * ({1} - 1)))", size)
    low, high = (aggregate(call, DOUBLE, numbers, name) for name in ("min", "max"))
    return spell(DOUBLE, "CASE WHEN {1} < {2} THEN {0} END", None, result, low, high)


@rule("_product", "double", aggregate=True)
def product(call: Call) -> Term:
    athena = "reduce_agg({0}, 1e0, (a__, b__) -> a__ * b__, (a__, b__) -> a__ * b__)"
    return spell(DOUBLE, athena + OVER, "product({0})" + OVER, *call.args)


@rule("bool_and bool_or", "boolean", aggregate=True)
def truth(call: Call) -> Term:
    return aggregate(call, BOOLEAN, call.args)


@rule("array_agg", "any", aggregate=True)
def array_agg(call: Call) -> Term:
    return aggregate(call, array_of(call.args[0].type), call.args, duckdb="list")


@rule("max_by min_by", "any, any", aggregate=True)
def pick(call: Call) -> Term:
    return aggregate(call, call.args[0].type, call.args, duckdb=f"arg_{call.name[:3]}_null")


@rule("quantile", "number, double", aggregate=True)
def quantile(call: Call) -> Term:
    """Exact and interpolated. On Athena it sorts a group's values in memory: see Relation.quantile."""
    share = call.constant(1, "share")
    number = _double(call.args[0])
    values = aggregate(call, array_of(DOUBLE), [number], "array_agg")
    rank = f"(cardinality(sorted__) - 1) * {call.args[1].athena}"
    low, high = (f"element_at(sorted__, CAST({way}({rank}) AS INTEGER) + 1)" for way in ("floor", "ceil"))
    athena = (
        "transform(ARRAY[array_sort(filter({0}, item__ -> item__ IS NOT NULL))], sorted__ ->"
        f" CASE WHEN cardinality(sorted__) > 0 THEN {low} + ({high} - {low}) * ({rank} - floor({rank})) END)[1]"
    )
    if call.filter:
        number = operators.case([(call.filter, number)], None)
    return spell(DOUBLE, athena, f"quantile_cont({{1}}, {float(share)!r}){OVER}", values, number)


@rule("row_number rank dense_rank", "", aggregate=True)
@rule("ntile", "int", aggregate=True)
def ranking(call: Call) -> Term:
    return aggregate(call, BIGINT, call.args)


@rule("percent_rank cume_dist", "", aggregate=True)
def relative_rank(call: Call) -> Term:
    return aggregate(call, DOUBLE, [])


@rule("first_value last_value", "any", aggregate=True)
@rule("nth_value", "any, int", aggregate=True)
@rule("lag lead", "any, int?, any?", aggregate=True)
def other_row(call: Call) -> Term:
    args = call.args
    if len(args) == 3:
        type_ = unify([args[0], args[2]])[0].type
        args = [coerce(args[0], type_), args[1], coerce(args[2], type_)]
    return aggregate(call, args[0].type, args)
