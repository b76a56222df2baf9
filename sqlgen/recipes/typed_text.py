"""A column that is text, and is known to hold numbers, dates or booleans.

Either a step needs the file's spelling, or cells such as N/A have kept it from its type.
"""

from collections.abc import Collection

from ..io.text_types import TextType
from ..sql.expression import Apply, Expr, Raw, sql
from ..sql.relation import Relation
from ..sql.types import VARCHAR


class TypedText(Apply):
    __slots__ = ("holds", "is_exact")

    def __init__(self, text: Expr, holds: TextType, *, is_exact: bool) -> None:
        cell = sql("x || ''", x=text)
        assert isinstance(cell, Apply)
        super().__init__(cell.shape, cell.type, cell.args)
        self.holds = holds
        self.is_exact = is_exact  # every cell is spelled so


def carried_over(before: Relation, after: Relation, *, repaired: Collection[str] = ()) -> Relation:
    """A join or a grouping passes such a column on as plain text, and so does a step that fills its gaps."""
    passed = {
        name: TypedText(new, old.holds, is_exact=old.is_exact and name not in repaired)
        for name, old in before.columns.items()
        if isinstance(old, TypedText)
        and (isinstance(new := after.columns.get(name), Raw) or name in repaired)
        and new is not None
        and new.type == VARCHAR
    }
    return after.with_columns(passed) if passed else after
