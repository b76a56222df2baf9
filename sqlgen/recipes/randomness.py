"""Random values. With a seed they follow from a row's number, so threads and engines cannot change them."""

from ..errors import SpecError
from ..sql.expression import Expr, sql
from .step import Step


def uniform(step: Step, draw: str = "") -> Expr:
    """A double from 0 up to 1 for each row. A step that needs several gives each `draw` its own name."""
    if step.context.seed is None:
        return sql("random()")
    return scattered(step.rows.row_number(), f"{step.context.seed}/{step.number}/{draw}")


def scattered(number: Expr, stream: str) -> Expr:
    """A double from 0 up to 1 that looks random, and follows from the number and the stream's name."""
    return sql("_scatter(stream || CAST(n AS varchar))", stream=f"{stream}/", n=number)


def between(step: Step, low: float, high: float, draw: str = "") -> Expr:
    """Between two ints, a bigint that may be either of them; otherwise a double."""
    if low > high:
        raise SpecError(f"the lower bound {low} is above the upper bound {high}")
    share = uniform(step, draw)
    if isinstance(low, int) and isinstance(high, int):
        offset = sql("CAST(floor(share * size) AS bigint)", share=share, size=float(high - low + 1))
        return sql("low + offset_", low=low, offset_=offset)
    return sql("low * (1 - share) + high * share", low=float(low), high=float(high), share=share)
