"""Who reads a step's text as numbers or dates, and noticing that a column loses its cells by that."""

import logging
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from typing import Literal, Protocol

from ..engines.base import Engine
from ..errors import DataError
from ..sql.expression import Apply, Expr, literal, sql
from ..sql.plan import Query, inputs_first
from ..sql.relation import Relation
from ..sql.types import Type
from .written_numbers import NumberStyle

log = logging.getLogger("sqlgen")

# What text is read as a number for, which decides what an unclear cell does.
Purpose = Literal[
    "value",  # it stops the run
    "validity",  # it is invalid, and only a doubt about the column stops the run
    "order",  # it leaves the column to be ordered as text
]


class Reader(Protocol):
    """Reads text by what its column shows, which takes the rows."""

    def read_number(self, text: Expr, target: Type, purpose: Purpose) -> Expr: ...

    def style_of(self, text: Expr, *, strict: bool) -> NumberStyle: ...

    def convert(self, value: Expr, target: Type) -> Expr: ...


# The step that is being built. Any operator or summary may meet text, and none of them knows the rows.
READER: ContextVar[Reader | None] = ContextVar("reader", default=None)


class Reading(Apply):
    """A cell read as another type, or NULL."""

    __slots__ = ("cell",)

    def __init__(self, converted: Apply, cell: Expr) -> None:
        super().__init__(converted.shape, converted.type, converted.args)
        self.cell = cell


@lru_cache(maxsize=256)  # a column that many steps read is then looked at once
def reading(cell: Expr, converted: Expr) -> Expr:
    return Reading(converted, cell) if isinstance(converted, Apply) else converted


def without_reading_filters(rows: Relation) -> Relation:
    """With the rows that filters on such cells remove. TRUE keeps each one's place, which windows count."""
    reads: dict[Expr, bool] = {}
    for part in inputs_first(rows.filters, lambda part: part.args):
        reads[part] = isinstance(part, Reading) or any(reads[arg] for arg in part.args)
    return replace(rows, filters=tuple(literal(True) if reads[test] else test for test in rows.filters))


def warn_of_lost_columns(engine: Engine, rows: Relation, new_parts: list[Query | Expr], where: str) -> None:
    """Of the columns of `rows`, the recipe's input: to ask about later ones would run steps twice.

    DataBrew gives nulls too, so this is no error. No value is shown, as it may be personal.
    """
    readings = {part.cell: part for part in new_parts if isinstance(part, Reading)}
    if not readings or engine.dialect != "duckdb":  # a remote scan is paid for
        return
    for name, cell in rows.columns.items():
        with suppress(DataError):  # the input itself fails, which the run reports better
            if cell in readings and (loss := _loss(engine, rows, name, readings[cell])):
                log.warning("warning: %s: %s. Clean it in a step before.", where, loss)


def _loss(engine: Engine, rows: Relation, name: str, read: Reading) -> str | None:
    def has_row(among: Relation, test: Expr) -> bool:
        return bool(engine.query(among.select({"one": literal(1)}).where(test).limit(1).sql_for(engine)).rows)

    both = Relation(rows.source, {"value": read, "text": sql("to_text(x)", x=read.cell)}, rows.filters)
    if not has_row(both, sql("x IS NOT NULL", x=read)) and has_row(both, sql("x <> ''", x=both["text"])):
        kind = "date" if read.type.is_temporal else "number"
        return f"no cell of {name!r} ({read.cell.type}) is a {kind}, so all count as null"
    return None
