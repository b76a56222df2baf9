"""Functions of several columns within each row."""

from collections.abc import Callable, Sequence

from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ...sql.types import DOUBLE, VARCHAR
from ..arithmetic import add, as_double, widened
from ..definition import Category
from ..parameters import COLUMNS, NAME, Parameter, whole_number
from ..step import Step
from ..summaries import MODE_TYPE, settle_tie
from ..typed_text import TypedText
from ..values import in_common_type, is_missing, present

Compute = Callable[[Step], Expr]

_ONLY_NUMBERS = "Cells that are not numbers are left out."


def _function(
    name: str, does: str, category: str = "aggregate_functions", **parameters: Parameter
) -> Callable[[Compute], Compute]:
    def define(compute: Compute) -> Compute:
        @Category(category)(name, does, sourceColumns=COLUMNS, **parameters, targetColumn=NAME)
        def build(step: Step) -> Relation:
            return step.add(compute(step))

        return compute

    return define


def _cells(step: Step) -> list[Expr]:
    return [step.rows[name] for name in step["sourceColumns"]]


def _present(step: Step) -> list[Expr]:
    return [present(cell) for cell in in_common_type(*_cells(step))]


def _numbers(step: Step) -> list[Expr]:
    """In one type, without NaN."""
    held = {cell: cell.holds.type if isinstance(cell, TypedText) else cell.type for cell in _cells(step)}
    cells = [cell for cell in _cells(step) if held[cell].is_number or held[cell] == VARCHAR]
    numbers = [
        sql("IF(NOT is_nan(x), x)", x=widened(cell)) if cell.type.is_float else widened(cell)
        for cell in cells
    ]
    return in_common_type(*numbers) if numbers else [literal(None, DOUBLE)]


def _sum(values: Sequence[Expr], plus: Callable[[Expr, Expr], Expr] = add) -> Expr:
    """In halves, so that hundreds of columns do not nest deeply."""
    half = len(values) // 2
    return plus(_sum(values[:half], plus), _sum(values[half:], plus)) if half else values[0]


def _total(values: Sequence[Expr]) -> Expr:
    return _sum([sql("coalesce(x, 0)", x=value) for value in values])


def _count(absent: Sequence[Expr]) -> Expr:
    ones = [sql("IF(absent, 0, 1)", absent=test) for test in absent]
    return _sum(ones, lambda left, right: sql("a + b", a=left, b=right))


def _mean(values: Sequence[Expr], counted: Sequence[Expr], fewer: int = 0) -> Expr:
    size = _count([is_missing(value) for value in counted])
    return sql("total / IF(n > fewer, n - fewer)", total=_total(values), n=size, fewer=fewer)


def _variance(step: Step, fewer: int) -> Expr:
    numbers = [as_double(number) for number in _numbers(step)]
    mean = _mean(numbers, numbers)
    return _mean([sql("(x - mean) * (x - mean)", x=x, mean=mean) for x in numbers], numbers, fewer)


def _sorted(values: Sequence[Expr]) -> Expr:
    return sql("array_sort(filter(ARRAY[items], v -> v IS NOT NULL))", items=values)


def _extreme(step: Step, function: str) -> Expr:
    numbers = _numbers(step)
    some = sql("coalesce(numbers)", numbers=numbers)
    return sql(f"{function}(items)", items=[sql("coalesce(x, one)", x=x, one=some) for x in numbers])


@_function("ANY", "The leftmost cell that is neither null nor empty.")
def any_(step: Step) -> Expr:
    return sql("coalesce(cells)", cells=_present(step))


@_function("COALESCE", "The leftmost cell that is not null. Unlike types give text.", "other_functions")
def coalesce(step: Step) -> Expr:
    return sql("coalesce(cells)", cells=in_common_type(*_cells(step)))


@_function("COUNT", "How many cells are neither null nor empty.")
def count(step: Step) -> Expr:
    return widened(_count([is_missing(cell) for cell in _cells(step)]))


@_function("COUNT_DISTINCT", "How many different values there are, not counting null and empty.")
def count_distinct(step: Step) -> Expr:
    return sql("cardinality(array_distinct(filter(ARRAY[cells], v -> v IS NOT NULL)))", cells=_present(step))


@_function("SUM", "The total. A cell that is not a number counts as 0.")
def sum_(step: Step) -> Expr:
    return _total(_numbers(step))


@_function("AVERAGE", f"The mean. {_ONLY_NUMBERS}")
def average(step: Step) -> Expr:
    numbers = [as_double(number) for number in _numbers(step)]
    return _mean(numbers, numbers)


@_function("VARIANCE", f"The population variance, as DataBrew's formula has it. {_ONLY_NUMBERS}")
def variance(step: Step) -> Expr:
    return _variance(step, 0)


@_function("STANDARD_DEVIATION", f"The sample standard deviation; null for one number. {_ONLY_NUMBERS}")
def standard_deviation(step: Step) -> Expr:
    return sql("sqrt(x)", x=_variance(step, 1))


@_function("MAX", f"The greatest number. {_ONLY_NUMBERS}")
def max_(step: Step) -> Expr:
    return _extreme(step, "greatest")


@_function("MIN", f"The least number. {_ONLY_NUMBERS}")
def min_(step: Step) -> Expr:
    return _extreme(step, "least")


@_function("MEDIAN", f"The middle number, or the mean of the middle two. {_ONLY_NUMBERS}")
def median(step: Step) -> Expr:
    middle = "element_at(s, (cardinality(s) + 1) / 2) / 2 + element_at(s, cardinality(s) / 2 + 1) / 2"
    return sql(middle, s=_sorted([as_double(number) for number in _numbers(step)]))


_K = whole_number(1, 2**31 - 1)


@_function("KTH_LARGEST", f"The number in place `value` from the top, or null. {_ONLY_NUMBERS}", value=_K)
def kth_largest(step: Step) -> Expr:
    return sql("element_at(s, k)", s=_sorted(_numbers(step)), k=-step["value"])


@_function("KTH_LARGEST_UNIQUE", "As KTH_LARGEST, with equal numbers counted once.", value=_K)
def kth_largest_unique(step: Step) -> Expr:
    return sql("element_at(array_distinct(s), k)", s=_sorted(_numbers(step)), k=-step["value"])


@_function(
    "MODE",
    f"The commonest number. `modeType` settles a tie, and NONE gives null for one. {_ONLY_NUMBERS}",
    modeType=MODE_TYPE,
)
def mode(step: Step) -> Expr:
    numbers = _sorted([as_double(x) if step["modeType"] == "AVERAGE" else x for x in _numbers(step)])
    most = sql("array_max(transform(s, v -> cardinality(filter(s, w -> w = v))))", s=numbers)
    modes = sql(
        "filter(array_distinct(s), v -> cardinality(filter(s, w -> w = v)) = most)", s=numbers, most=most
    )
    return settle_tie(modes, step["modeType"])
