"""Copying, moving, renaming and retyping columns."""

from collections.abc import Callable

from ...errors import SpecError
from ...sql.expression import Expr, sql
from ...sql.relation import Relation
from ...sql.types import BIGINT, BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Type
from ..date_formats import from_epoch
from ..definition import Category
from ..parameters import COLUMN, DATA_TYPE, LEFTOVER, NAME, SOURCE_OR_SOURCES, one_of, whole_number
from ..step import Step
from ..typed_text import TypedText, as_plain_text
from ..values import convert

operation = Category("basic_column", use="nothing")

_ON_FAILURE = one_of("REPLACE_WITH_NULL").optional()


@operation.using("conversion")(
    "CHANGE_DATA_TYPE",
    "Converts a column in place. What does not convert becomes null, and its row stays. A whole type cuts "
    "the fraction off (`1.5` gives 1), `1,200.50`, `1.200,50` and `$5` are read as the column shows, `12%` "
    "stops the run, and `decimal` is decimal(38,18). A number becomes a timestamp as seconds since 1970, "
    "unless it spells a date, as 20240131 does.",
    sourceColumn=COLUMN,
    columnDataType=DATA_TYPE,
    replaceType=_ON_FAILURE,
)
def change_data_type(step: Step) -> Relation:
    return _retype(step, step["columnDataType"])


def _retype(step: Step, target: Type) -> Relation:
    cell = step.column()
    if isinstance(cell, TypedText) and cell.holds.type.is_number and target == VARCHAR:
        return step.replace(as_plain_text(cell))  # from now on, it is ordered as text
    if cell.type.is_number and target == TIMESTAMP:
        seconds = from_epoch(convert(cell, DOUBLE))
        return step.replace(sql("coalesce(parse_timestamp(x), seconds)", x=cell, seconds=seconds))
    return step.replace(step.convert(cell, target))


def _older_cast(name: str, does: str, takes: str, target: Callable[[Expr], Type]) -> None:
    @operation.using("text" if takes == "string" else "conversion")(
        name,
        f"The older form of CHANGE_DATA_TYPE: {does}",
        sourceColumn=COLUMN,
        columnDataType=one_of(*takes.split()).optional(),
        replaceType=_ON_FAILURE,
    )
    def build(step: Step) -> Relation:
        return _retype(step, target(step.column()))


_older_cast("TO_BOOLEAN_COLUMN", "converts to boolean.", "boolean", lambda _: BOOLEAN)
_older_cast("TO_DOUBLE_COLUMN", "converts to double.", "number double", lambda _: DOUBLE)
_older_cast("TO_STRING_COLUMN", "converts to text.", "string", lambda _: VARCHAR)
_older_cast(
    "TO_NUMBER_COLUMN",
    "a column of numbers stays as it is, booleans become 1 and 0, and anything else becomes a double.",
    "number",
    lambda cell: cell.type if cell.type.is_number else BIGINT if cell.type == BOOLEAN else DOUBLE,
)


@operation("DELETE", "Drops columns.", **SOURCE_OR_SOURCES)
def delete(step: Step) -> Relation:
    return step.rows.drop(step.sources())


@operation.using("copy")(
    "DUPLICATE", "Copies a column, right after itself.", sourceColumn=COLUMN, targetColumn=NAME
)
def duplicate(step: Step) -> Relation:
    return step.add(step.column())


@operation.using("copy")(
    "RENAME",
    "Renames a column, which keeps its place. The name of another column is an error.",
    sourceColumn=COLUMN,
    targetColumn=NAME,
)
def rename(step: Step) -> Relation:
    old, new = step["sourceColumn"], step["targetColumn"]
    if new != old and new in step.rows.columns:
        raise SpecError(f"there is already a column {new!r}", hint="Delete or rename that one first.")
    return step.rows.select({new if name == old else name: cell for name, cell in step.rows.columns.items()})


def _move(step: Step, place: Callable[[list[str]], int]) -> Relation:
    """`place` gets the other columns."""
    moved = step["sourceColumn"]
    if step.parameters.get("targetColumn") == moved:
        return step.rows
    names = [name for name in step.rows.columns if name != moved]
    names.insert(place(names), moved)
    return step.rows.select({name: step.rows.columns[name] for name in names})


_BESIDE = {"sourceColumn": COLUMN, "targetColumn": COLUMN, "targetIndex": LEFTOVER}


@operation("MOVE_AFTER", "Puts a column right after another.", **_BESIDE)
def move_after(step: Step) -> Relation:
    return _move(step, lambda others: others.index(step["targetColumn"]) + 1)


@operation("MOVE_BEFORE", "Puts a column right before another.", **_BESIDE)
def move_before(step: Step) -> Relation:
    return _move(step, lambda others: others.index(step["targetColumn"]))


@operation("MOVE_TO_START", "Makes a column the first.", sourceColumn=COLUMN, targetIndex=LEFTOVER)
def move_to_start(step: Step) -> Relation:
    return _move(step, lambda _: 0)


@operation("MOVE_TO_END", "Makes a column the last.", sourceColumn=COLUMN, targetIndex=LEFTOVER)
def move_to_end(step: Step) -> Relation:
    return _move(step, len)


@operation(
    "MOVE_TO_INDEX",
    "Puts a column at a position, counted from 0. A position past the end makes it the last.",
    sourceColumn=COLUMN,
    targetIndex=whole_number(0),
)
def move_to_index(step: Step) -> Relation:
    return _move(step, lambda _: step["targetIndex"])
