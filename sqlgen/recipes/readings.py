"""Noticing that a step reads a column as numbers or dates, and not one of its cells is such."""

import logging

from ..engines.base import Engine
from ..errors import DataError
from ..sql.expression import Apply, Expr, literal, sql
from ..sql.plan import Query
from ..sql.relation import Relation

log = logging.getLogger("sqlgen")


class Reading(Apply):
    """A cell read as another type, or NULL."""

    __slots__ = ("cell",)

    def __init__(self, converted: Apply, cell: Expr) -> None:
        super().__init__(converted.shape, converted.type, converted.args)
        self.cell = cell


def reading(cell: Expr, converted: Expr) -> Expr:
    return Reading(converted, cell) if isinstance(converted, Apply) else converted


def warn_of_lost_columns(engine: Engine, rows: Relation, new_parts: list[Query | Expr], where: str) -> None:
    """Of the columns of `rows`, the recipe's input: to ask about later ones would run steps twice.

    DataBrew gives nulls too, so this is no error. No value is shown, as it may be personal.
    """
    readings = {part.cell: part for part in new_parts if isinstance(part, Reading)}
    if not readings or engine.dialect != "duckdb":  # a remote scan is paid for
        return
    for name, cell in rows.columns.items():
        if cell in readings and _is_lost(engine, rows, readings[cell]):
            log.warning(
                "warning: %s: no cell of %r (%s) is a %s, so all count as null. Clean it in a step before.",
                where,
                name,
                cell.type,
                "date" if readings[cell].type.is_temporal else "number",
            )


def _is_lost(engine: Engine, rows: Relation, read: Reading) -> bool:
    def has_value(value: Expr) -> bool:
        found = Relation(rows.source, {"one": literal(1)}, (*rows.filters, sql("x IS NOT NULL", x=value)))
        return bool(engine.query(found.limit(1).sql_for(engine)).rows)

    try:
        return not has_value(read) and has_value(sql("nullif(to_text(x), '')", x=read.cell))
    except DataError:  # the input itself fails, which the run reports better
        return False
