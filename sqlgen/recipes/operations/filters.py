"""Removing rows by conditions."""

from ...errors import SpecError
from ...sql.expression import literal
from ...sql.relation import Relation
from ..definition import Category
from ..parameters import COLUMN
from ..step import Step

operation = Category("data_quality", use="nothing")


@operation(
    "REMOVE_VALUES",
    "Drops the rows for which the conditions are true. A null cell passes no comparison, so its row stays.",
    sourceColumn=COLUMN.optional(),
)
def remove_values(step: Step) -> Relation:
    if step.condition() is None:
        raise SpecError("it needs ConditionExpressions that say which rows to remove")
    return step.remove_rows(literal(True))
