"""Aggregates over all rows, for any number of columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ..sql.athena_rules import in_fitting_parts
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from .base import Engine


def count_and_totals(
    engine: Engine, rows: Relation, groups: Sequence[Sequence[Expr]]
) -> tuple[int, list[tuple[Any, ...]]]:
    """The number of rows, and the values of each group of aggregates. A group comes from one statement."""

    def statement(part: Sequence[Sequence[Expr]]) -> str:
        return totals_query(rows, part).sql_for(engine, ordered=False)

    is_limited = engine.dialect == "athena"
    count, found = 0, []
    for part, text in in_fitting_parts(groups, statement) if is_limited else [(groups, statement(groups))]:
        count, totals = split_totals(engine.query(text).rows[0], part)
        found += totals
    return count, found


def totals_query(rows: Relation, groups: Sequence[Sequence[Expr]]) -> Relation:
    """One row: the number of rows, and then all the aggregates."""
    named = {f"n{index}": total for index, total in enumerate(chain([sql("count(*)")], *groups))}
    return replace(rows, order=()).group_by({}, named)


def split_totals(row: Sequence[Any], groups: Sequence[Sequence[Expr]]) -> tuple[int, list[tuple[Any, ...]]]:
    """The row of `totals_query`, by group."""
    values = iter(row)
    return next(values), [tuple(islice(values, len(group))) for group in groups]
