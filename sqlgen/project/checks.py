"""Checks of a built view, and what they found."""

from dataclasses import dataclass, field

from ..engines.base import Engine, Result
from ..engines.totals import count_and_totals
from ..errors import Problem
from ..specs.checks import Misfits
from ..sql.expression import Expr, sql
from ..sql.macros import builtin_library
from ..sql.quoting import TableName
from ..sql.relation import Relation
from ..sql.types import UNKNOWN, VARCHAR, Schema
from .column_changes import column_changes


@dataclass
class ViewReport:
    name: TableName
    schema: Schema
    rows: int = 0
    misfits: list[Misfits] = field(default_factory=list)  # per column, the cells that fell to the default
    null_columns: list[str] | None = None
    sample: Result | None = None  # as text
    notes: list[str] = field(default_factory=list)


def type_differences(name: TableName, wanted: Schema, found: Schema) -> list[Problem]:
    changes = column_changes(wanted, found)
    return [Problem(f"in {name}, {change.as_surprise()}") for change in changes if change.old != UNKNOWN]


def null_columns(engine: Engine, rows: Relation) -> list[str]:
    """The columns that hold nothing but NULL, blanks, NA or nan."""

    def has_value(cell: Expr) -> Expr:
        cell = builtin_library().call("remove_na", cell) if cell.type == VARCHAR else cell
        return sql("bool_or(NOT is_blank(x))", x=cell)

    _, found = count_and_totals(engine, rows, [[has_value(cell)] for cell in rows.columns.values()])
    return [name for name, (filled,) in zip(rows.columns, found, strict=True) if not filled]


def evaluate_all(engine: Engine, rows: Relation) -> int:
    """The number of rows, after computing every cell: `count(*)` alone would compute none."""
    return count_and_totals(engine, rows, [[sql("count(x)", x=cell)] for cell in rows.columns.values()])[0]
