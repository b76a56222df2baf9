"""A column that is text, and is known to hold numbers, dates or booleans.

Either a step needs the file's spelling, or cells such as N/A have kept it from its type.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..io.text_types import TextType
from ..sql.expression import Apply, Expr, Raw, sql
from ..sql.relation import Relation
from ..sql.types import UNKNOWN, VARCHAR


class TypedText(Apply):
    __slots__ = ("holds", "is_exact")

    def __init__(self, text: Expr, holds: TextType, *, is_exact: bool) -> None:
        cell = as_plain_text(text)
        assert isinstance(cell, Apply)
        super().__init__(cell.shape, cell.type, cell.args)
        self.holds = holds
        self.is_exact = is_exact  # every cell is spelled so


def stacked(parts: Sequence[Expr], whole: Expr) -> Expr:
    """The column that holds the cells of several, such as one month's numbers and another's with an N/A."""
    marked = [part for part in parts if isinstance(part, TypedText)]
    if not marked or whole.type != VARCHAR:
        return whole
    types = [part.holds.type if isinstance(part, TypedText) else part.type for part in parts]
    kinds = {"number" if t.is_number else "date" if t.is_temporal else t for t in types if t != UNKNOWN}
    if len(kinds) > 1:
        return as_plain_text(whole)
    holds = marked[0].holds
    if any(part.holds.decimal != holds.decimal for part in marked):
        holds = replace(holds, unsettled="decimal")
    return TypedText(whole, holds, is_exact=False)


def as_plain_text(text: Expr) -> Expr:
    """The same cells, in an expression of their own."""
    return sql("x || ''", x=text)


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
