"""Missing cells (FILL_WITH_*) and invalid ones (REPLACE_WITH_*): the same remedies for both."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from ...entities.checks import as_written
from ...errors import SpecError
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ...sql.types import BOOLEAN, DOUBLE, INTEGER_DIGITS, VARCHAR, Type
from ...sql.windows import last_known
from ..conditions import is_invalid_as
from ..covering import ENTITY_FILTER, rewrite_all
from ..definition import Category
from ..parameters import (
    COLUMN,
    DATA_TYPE,
    SOURCE_OR_SOURCES,
    TEXT,
    Parameter,
    one_of,
    read_number,
    whole_number,
)
from ..step import Step
from ..summaries import MODE_TYPE, column_statistic, sliding_summary
from ..typed_text import TypedText, carried_over
from ..values import convert, finite, in_common_type, is_missing, number_style, numbers, present
from .advanced_types import ADVANCED_TYPE

operation = Category("data_quality")

_TRUTH = one_of("true", "false", "yes", "no", "t", "f", "y", "n", "1", "0")


def custom_value(step: Step, cell: Expr, text: str, stated: Type | None = None) -> Expr:
    """In the column's own type if that holds it; else as a wider number, or as text where text is allowed."""
    if cell.type.children:
        raise SpecError(f"a column of type {cell.type} cannot take the value {text!r}")
    if stated not in (None, VARCHAR):
        typed = _typed(step, text, stated)
        if cell.type != VARCHAR and not (cell.type.is_number and typed.type.is_number):
            return typed
    if isinstance(cell, TypedText) and re.fullmatch(
        r"-?[0-9]+\.[0-9]+", text
    ):  # a number, in a recipe's spelling
        return literal(text.replace(".", cell.holds.decimal))
    if cell.type == VARCHAR or (cell.type.is_temporal and not any(map(str.isdigit, text))):
        return literal(text)
    try:
        return _typed(step, text, cell.type)
    except SpecError:
        return literal(text)


def _typed(step: Step, text: str, type_: Type) -> Expr:
    if type_ == BOOLEAN:
        return convert(literal(_TRUTH.read(text, step.rows)), BOOLEAN)
    if type_.is_temporal:
        problem = f"step {step.number}: the value {text!r} is not a {type_}"
        return sql("coalesce(x, fail(problem))", x=step.convert(literal(text), type_), problem=problem)
    number = read_number(text)
    if type_.name == "decimal":
        return literal(Decimal(text.strip()))
    if type_.is_integer and number == int(number):
        fits = len(str(abs(int(number)))) < INTEGER_DIGITS[type_.name]
        return literal(int(number), type_ if fits else None)
    return literal(float(number), type_ if type_.is_float else DOUBLE)


def blank(cell: Expr) -> Expr:
    """Empty text, which only a text column can hold."""
    return literal("" if cell.type == VARCHAR else None, cell.type)


def overwritten(cell: Expr, test: Expr, value: Expr) -> Expr:
    """Among text, a number gets the column's decimal mark, and a whole one no fraction."""
    written = as_written(value) if cell.type == VARCHAR else value
    if cell.type == VARCHAR and value.type.is_number and number_style(cell).mark == ",":
        written = sql("replace(x, '.', ',')", x=written)
    new, old = in_common_type(written, cell)
    return sql("IF(test, new, old)", test=test, new=new, old=old)


def _is_invalid(step: Step, cell: Expr) -> Expr:
    if advanced := step.parameters.get("advancedDataType"):
        return is_invalid_as(advanced, cell)
    if step["columnDataType"] is None:
        raise SpecError("it needs columnDataType or advancedDataType")
    return step.is_invalid(cell, step["columnDataType"])


def _valid_cells(step: Step, cell: Expr) -> Expr:
    """NULL for the missing cells and, where the step names a type, for the invalid ones."""
    if not any(map(step.parameters.get, ("columnDataType", "advancedDataType"))):
        return present(cell)
    return sql("IF(NOT invalid, x)", invalid=_is_invalid(step, cell), x=present(cell))


class Remedy(NamedTuple):
    gives: str
    value: Callable[[Step, Expr], Expr]
    parameters: Mapping[str, Parameter] = {}


def _statistic(name: str, gives: str, **parameters: Parameter) -> Remedy:
    def value(step: Step, cell: Expr) -> Expr:
        ties = step.parameters.get("modeType", "MIN")
        return column_statistic(step.rows, name, _valid_cells(step, cell), ties)

    whole = "It is taken from the whole column, whatever the conditions, without NaN and the infinities."
    return Remedy(f"{gives} {whole}", value, parameters)


def _rolling(function: str, gives: str) -> Remedy:
    def value(step: Step, cell: Expr) -> Expr:
        frame = f"ROWS BETWEEN {step['period']} PRECEDING AND 1 PRECEDING"
        window = partial(step.rows.over, order_by=step.rows.required_order(), frame=frame)
        return sliding_summary(function, finite(numbers(_valid_cells(step, cell))), window)

    return Remedy(
        f"the {gives} of the valid cells in the `period` rows above, or null. Valid cells stay as they are.",
        value,
        {"period": whole_number(1, 10**9)},
    )


_CUSTOM = Remedy(
    "`value`. The column keeps its type if that holds the value, and else becomes a wider number or text.",
    lambda step, cell: custom_value(step, cell, step["value"], step["columnDataType"]),
    {"value": TEXT},
)
_WIDENS = "A column of numbers becomes double, and text stays text."
_REMEDIES = {
    "AVERAGE": _statistic("AVERAGE", f"the mean of the others. {_WIDENS}"),
    "MEDIAN": _statistic("MEDIAN", f"the exact median of the others. {_WIDENS}"),
    "SUM": _statistic("SUM", "the total of the others."),
    "MOST_FREQUENT": _statistic("MOST_FREQUENT", "the commonest other value; of several, the smallest."),
    "MODE": _statistic(
        "MODE",
        "the commonest other value. `modeType` settles a tie, and NONE gives null.",
        modeType=MODE_TYPE,
    ),
    "EMPTY": Remedy("empty text, or null in a column that is not text.", lambda _, cell: blank(cell)),
    "NULL": Remedy("null.", lambda _, cell: literal(None, cell.type)),
    "LAST_VALID": Remedy(
        "the nearest valid value above them, or null.",
        lambda step, cell: last_known(step.rows, _valid_cells(step, cell), step.rows.required_order()),
    ),
}
_FOR_INVALID_CELLS = {"ROLLING_AVERAGE": _rolling("MEAN", "mean"), "ROLLING_SUM": _rolling("SUM", "total")}


def _repair(remedy: Remedy, is_faulty: Callable[[Step, Expr], Expr], step: Step) -> Relation:
    cells = {name: step.rows[name] for name in step.sources()}
    values = {name: overwritten(x, is_faulty(step, x), remedy.value(step, x)) for name, x in cells.items()}
    return carried_over(step.rows, step.replace_all(values), repaired=cells)


_INVALID_CELLS = "Cells that are not missing and not of the stated type (`advancedDataType`, if given)"
_VALIDITY = {"columnDataType": DATA_TYPE.optional(), "advancedDataType": ADVANCED_TYPE.optional()}

for _name, _remedy in (_REMEDIES | {"CUSTOM": _CUSTOM}).items():
    operation(
        f"FILL_WITH_{_name}",
        f"Cells that are null or empty get {_remedy.gives}",
        sourceColumn=COLUMN,
        columnDataType=DATA_TYPE.optional(),
        **_remedy.parameters,
    )(partial(_repair, _remedy, lambda _, cell: is_missing(cell)))

for _name, _remedy in (_REMEDIES | _FOR_INVALID_CELLS).items():
    operation(
        f"REPLACE_WITH_{_name}",
        f"{_INVALID_CELLS} get {_remedy.gives}",
        sourceColumn=COLUMN,
        **_VALIDITY,
        **_remedy.parameters,
    )(partial(_repair, _remedy, _is_invalid))


@operation(
    "REPLACE_WITH_CUSTOM",
    f"{_INVALID_CELLS} get {_CUSTOM.gives} With `entityTypeFilter`, the entities within the cells get it instead.",
    **SOURCE_OR_SOURCES,
    **_VALIDITY,
    **_CUSTOM.parameters,
    entityTypeFilter=ENTITY_FILTER,
)
def replace_with_custom(step: Step) -> Relation:
    if step["entityTypeFilter"]:
        return rewrite_all(step, "new", new=step["value"])
    # The steps on personal data are written with sourceColumns, and must not quietly do nothing.
    if step["sourceColumns"] and step["columnDataType"] == VARCHAR and not step["advancedDataType"]:
        raise SpecError(
            "every cell is a valid string, so nothing would be replaced",
            hint="Name what to replace in entityTypeFilter, or cover whole cells with MASK_RANGE.",
        )
    return _repair(_CUSTOM, _is_invalid, step)


@operation.using("nothing")(
    "REMOVE_MISSING", "Drops the rows whose cell is null or empty.", sourceColumn=COLUMN
)
def remove_missing(step: Step) -> Relation:
    return step.remove_rows(is_missing(step.column()))


@operation(
    "REMOVE_INVALID",
    "Drops the rows whose cell is not of the stated type. 1.5 is not an int. Rows with a missing cell stay.",
    sourceColumn=COLUMN,
    **_VALIDITY,
)
def remove_invalid(step: Step) -> Relation:
    return step.remove_rows(_is_invalid(step, step.column()))
