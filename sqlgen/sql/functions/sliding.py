"""Aggregates for a window whose first row moves."""

from ..terms import OVER, Term, spell
from ..types import DOUBLE
from .registry import Call, rule


@rule("_sliding_sum", "double", aggregate=True)
def sliding_sum(call: Call) -> Term:
    """Trino's own sum and avg subtract each row that leaves, so a NaN or a huge value spoils later rows."""
    add = "(sum__, item__) -> sum__ + item__"
    return spell(DOUBLE, f"reduce_agg({{0}}, 0e0, {add}, {add}){OVER}", f"sum({{0}}){OVER}", *call.args)
