"""Sets of tokens, for record matching.

These run for every token of every pair. Tokens have no order and no NULLs, so DuckDB is spared the guards
that the general array functions need.
"""

from ..types import DOUBLE, VARCHAR, array_of
from .registry import define

WEIGHT_SPAN = 4096  # a weighted token is stored as its number * WEIGHT_SPAN + its weight

define("_token_set", "array", None, "list_distinct", "filter(array_distinct({0}), t__ -> t__ IS NOT NULL)")
define(
    "_grams",
    "any, int",
    array_of(VARCHAR),
    "list_transform(range(1, greatest(length({0}) - {1} + 2, 2)), lambda i__: substr({0}, i__, {1}))",
    "transform(sequence(1, greatest(length({0}) - {1} + 1, 1)), i__ -> substr({0}, i__, {1}))",
)
define(
    "_shared_weight",
    "array, array",
    DOUBLE,
    "CAST(coalesce(list_sum(list_transform(list_filter({0}, lambda t__: list_contains({1}, t__)),"
    f" lambda t__: t__ % {WEIGHT_SPAN})), 0) AS DOUBLE)",
    "CAST(coalesce(reduce(array_intersect({0}, {1}), CAST(0 AS BIGINT),"
    f" (sum__, t__) -> sum__ + t__ % {WEIGHT_SPAN}, sum__ -> sum__), 0) AS DOUBLE)",
)
