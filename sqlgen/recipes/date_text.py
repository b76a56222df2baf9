"""A column of dates that stays text for a step on text, and is still ordered by time."""

from ..io.casts import portable_value
from ..io.text_types import TextType
from ..sql.expression import Apply, Expr, Raw, sql
from ..sql.relation import Relation
from ..sql.types import VARCHAR


class DateText(Apply):
    __slots__ = ("spelling",)

    def __init__(self, text: Expr, spelling: TextType) -> None:
        cell = sql("nullif(x, '')", x=text)
        assert isinstance(cell, Apply)
        super().__init__(cell.shape, cell.type, cell.args)
        self.spelling = spelling


def by_time(value: Expr) -> Expr:
    """What to order a value by."""
    return portable_value(value, value.spelling) if isinstance(value, DateText) else value


def carried_over(before: Relation, after: Relation) -> Relation:
    """A join or a grouping passes such a column on as plain text."""
    passed = {
        name: DateText(new, old.spelling)
        for name, old in before.columns.items()
        if isinstance(old, DateText)
        and isinstance(new := after.columns.get(name), Raw)
        and new.type == VARCHAR
    }
    return after.with_columns(passed) if passed else after
