"""Columns that flag a null or a pattern."""

from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ..definition import Category
from ..parameters import COLUMN, LEFTOVER, NAME, PATTERN, TEXT
from ..step import Step
from ..values import as_text

operation = Category("column_structure")

FLAG_PARAMETERS = {
    "trueString": TEXT.optional("True"),
    "falseString": TEXT.optional("False"),
    "targetColumn": NAME,
}


def add_flag(step: Step, test: Expr) -> Relation:
    return step.add(sql("IF(test, yes, no)", test=test, yes=step["trueString"], no=step["falseString"]))


@operation(
    "FLAG_COLUMN_FROM_NULL",
    "Adds `trueString` where the cell is null and `falseString` elsewhere, as text. Empty text is not null.",
    sourceColumn=COLUMN,
    **FLAG_PARAMETERS,
    flagType=LEFTOVER,
)
def flag_null(step: Step) -> Relation:
    return add_flag(step, sql("x IS NULL", x=step.column()))


@operation.using("text")(
    "FLAG_COLUMN_FROM_PATTERN",
    "Adds `trueString` where the pattern matches anywhere in the cell, as Spark's rlike does, and "
    "`falseString` elsewhere and for null, as text.",
    sourceColumn=COLUMN,
    pattern=PATTERN,
    **FLAG_PARAMETERS,
    flagType=LEFTOVER,
)
def flag_pattern(step: Step) -> Relation:
    return add_flag(step, sql("regexp_like(x, shape)", x=as_text(step.column()), shape=step["pattern"]))
