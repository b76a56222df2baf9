"""Columns that come from values: finding the values, and refusing one that arrives later."""

from collections.abc import Sequence
from dataclasses import replace

from ..engines.base import Engine
from ..errors import DataError
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from .step import Step
from .values import ascending

MOST_CATEGORIES = 500
COMPILE_AGAIN = "Compile the recipe again, on data that has it."


def find_categories(step: Step, rows: Relation, label: Expr, by: Sequence[Expr]) -> list[str]:
    """The distinct labels that are not NULL, in the order of the values `by`."""

    def find(engine: Engine) -> list[str]:
        labelled = replace(rows, order=()).where(sql("x IS NOT NULL", x=label))
        ranks = {f"rank_{n}": sql("min(x)", x=x) for n, x in enumerate(by) if not x.type.children}
        found = labelled.group_by({"label": label}, ranks)
        found = found.sort([key for name in (*ranks, "label") for key in ascending(found[name])])
        labels = [row[0] for row in engine.query(found.limit(MOST_CATEGORIES + 1).sql_for(engine)).rows]
        if len(labels) > MOST_CATEGORIES:
            raise DataError(
                f"it would make a column for each of more than {MOST_CATEGORIES} values",
                hint="Group the values first, with CATEGORICAL_MAPPING or BUCKETIZATION.",
            )
        return labels

    labels: list[str] = step.discover("values", find)
    return labels


def category_number(step: Step, label: Expr, labels: Sequence[str]) -> Expr:
    """The label's place among `labels`, from 1. A label that has no column fails the query."""
    return sql(
        "IF(x IS NOT NULL, coalesce(nullif(array_position(CAST(ARRAY[labels] AS array(varchar)), x), 0),"
        " fail(before || x || after)))",
        x=label,
        labels=labels,
        before=f"step {step.number} has no column for the value '",
        after=f"', which is new. {COMPILE_AGAIN}",
    )
