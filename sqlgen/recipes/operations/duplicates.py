"""Rows and values that repeat earlier ones. Nulls equal each other, and differ from empty text."""

from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ..definition import Category
from ..parameters import COLUMN, LEFTOVER
from ..step import Step
from ..values import as_key
from .flags import FLAG_PARAMETERS, add_flag

operation = Category("data_quality")


def _repeats_row(step: Step) -> Expr:
    """Equal rows are interchangeable, so this needs no order."""
    cells = list(map(as_key, dict.fromkeys(step.rows.columns.values())))
    return sql("n > 1", n=step.rows.over(sql("row_number()"), partition_by=cells, order_by=step.rows.order))


def _repeats_value(step: Step) -> Expr:
    keys = [as_key(step.column()), *filter(None, [step.condition()])]
    return sql("n > 1", n=step.rows.row_number(partition_by=keys))


@operation(
    "DELETE_DUPLICATE_ROWS",
    "Of rows that are equal in every column, keeps the first. It needs no order of rows.",
    duplicateRowsCount=LEFTOVER,
)
def delete_duplicate_rows(step: Step) -> Relation:
    if step.condition() is None:
        return step.rows.group_by(step.rows.columns, {})
    return step.remove_rows(_repeats_row(step))


@operation.using("nothing")(
    "REMOVE_DUPLICATES",
    "Keeps the first row of each value, and null counts as one. With conditions, only matching rows compete.",
    sourceColumn=COLUMN,
)
def remove_duplicates(step: Step) -> Relation:
    return step.remove_rows(_repeats_value(step))


@operation(
    "FLAG_DUPLICATE_ROWS",
    "Adds a last column that marks each row that repeats an earlier one in full.",
    **FLAG_PARAMETERS,
)
def flag_duplicate_rows(step: Step) -> Relation:
    return add_flag(step, _repeats_row(step))


@operation(
    "FLAG_DUPLICATES_IN_COLUMN",
    "Adds a column that marks each row whose value is also higher up. Null counts as a value.",
    sourceColumn=COLUMN,
    **FLAG_PARAMETERS,
)
def flag_duplicates_in_column(step: Step) -> Relation:
    return add_flag(step, _repeats_value(step))
