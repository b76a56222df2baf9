"""SORT."""

from typing import Any

from ...errors import SpecError, suggest
from ...sql.expression import Expr, sql
from ...sql.relation import Relation, SortKey
from ...sql.types import VARCHAR
from ..conditions import comparable
from ..definition import Category
from ..parameters import FLAG, one_of, records
from ..step import Step
from ..values import as_key, in_order

operation = Category("basic_column")

_KEYS = ("sourceColumn", "ordering", "nullsOrdering", "customOrder", "isCustomOrderCaseSensitive")


@operation(
    "SORT",
    "Orders rows by one or more keys, each with `sourceColumn`, `ordering` (ASCENDING, DESCENDING), "
    "`nullsOrdering` (NULLS_TOP, NULLS_BOTTOM), `customOrder` and `isCustomOrderCaseSensitive`. Ties keep "
    "their order, and text sorts by code point. Unless told otherwise, nulls come first when ascending and "
    "last when descending. Values that `customOrder` does not list follow those it does, in their own order.",
    expressions=records("sourceColumn"),
)
def sort(step: Step) -> Relation:
    if not step["expressions"]:
        raise SpecError("expressions lists no column to sort by")
    return step.rows.sort([key for written in step["expressions"] for key in _sort_keys(step, written)])


def _sort_keys(step: Step, written: Any) -> list[SortKey]:
    if not isinstance(written, dict) or "sourceColumn" not in written:
        raise SpecError("each of expressions needs a sourceColumn", hint='Write [{"sourceColumn": "age"}].')
    if unknown := [key for key in written if key not in _KEYS]:
        raise SpecError(f"unknown key {unknown[0]!r} in expressions", hint=suggest(unknown[0], _KEYS, "keys"))

    def chose(key: str, wanted: str, other: str, default: bool) -> bool:
        return (
            one_of(wanted, other).read(str(written[key]), step.rows) == wanted
            if written.get(key)
            else default
        )

    cell = as_key(step.rows[str(written["sourceColumn"])])
    descending = chose("ordering", "DESCENDING", "ASCENDING", False)
    nulls_first = chose("nullsOrdering", "NULLS_TOP", "NULLS_BOTTOM", not descending)
    if not (listed := written.get("customOrder")):
        if nulls_first and cell.type.is_float:  # Trino would move NaN along with NULL
            return [SortKey(sql("x IS NOT NULL", x=cell)), SortKey(cell, descending)]
        return [SortKey(key, descending, nulls_first) for key in in_order(cell)]
    if not isinstance(listed, list):
        raise SpecError(f"customOrder must be a list of values, not {listed!r}")
    exact = FLAG.read(str(written.get("isCustomOrderCaseSensitive") or False), step.rows)
    values = [str(value) for value in listed]
    place = _place(step, cell, values[::-1] if descending else values, exact)
    unlisted = (sql("IF(place > count_, x)", place=place, count_=len(values), x=x) for x in in_order(cell))
    return [SortKey(place, False, nulls_first), *(SortKey(key, descending) for key in unlisted)]


def _place(step: Step, cell: Expr, values: list[str], exact: bool) -> Expr:
    """The cell's position in the list, from 1; one more than the last where it is not listed."""
    choices = [comparable(step, cell, value) for value in values]
    if cell.type == VARCHAR and not exact:
        cell, *choices = (sql("lower(x)", x=text) for text in (cell, *choices))
    places = [sql("IF(x = v, n)", x=cell, v=choice, n=n) for n, choice in enumerate(choices, 1)]
    return sql("IF(x IS NOT NULL, coalesce(places, rest))", x=cell, places=places, rest=len(values) + 1)
