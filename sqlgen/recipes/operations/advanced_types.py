"""Steps on phone numbers, ZIP codes and DataBrew's other advanced types."""

import logging
import re
from typing import Any

from ...engines.base import Engine
from ...entities.advanced_types import ADVANCED_TYPES, advanced_type, is_valid
from ...errors import SpecError, suggest
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ...sql.types import TIMESTAMP, VARCHAR
from ..definition import Category
from ..parameters import COLUMN, FLAG, NAME, Parameter, one_of, read_list
from ..step import Step
from ..values import as_text, is_missing
from .flags import FLAG_PARAMETERS, add_flag

log = logging.getLogger("sqlgen")
operation = Category("data_quality")

ADVANCED_TYPE = Parameter("advanced type", lambda text, _: advanced_type(text))
_LEAST_VALID_SHARE = 0.8
_NUMERIC_DETAILS = ("AREA_CODE", "COUNTRY_CODE", "DAY", "MONTH", "WEEK", "QUARTER", "YEAR", "LENGTH")
_DETAIL: dict[str, Any] = {
    "sourceColumn": COLUMN,
    "advancedDataType": ADVANCED_TYPE,
    "pattern": Parameter("detail", lambda text, _: text.strip().upper().replace(" ", "_")),
}
_VALUES = Parameter(
    "JSON list", lambda text, _: list(map(str, read_list(text))) if text.lstrip().startswith("[") else [text]
)


def _detail(step: Step) -> Expr:
    from ...entities.details import DETAILS, detail_of

    type_name, detail, cell = step["advancedDataType"], step["pattern"], step.column()
    if type_name not in DETAILS:
        raise SpecError(f"{type_name} has no details", hint=f"These types have: {', '.join(DETAILS)}.")
    if detail not in DETAILS[type_name]:
        raise SpecError(
            f"{type_name} has no detail {detail!r}", hint=suggest(detail, DETAILS[type_name], "details")
        )
    if type_name == "Date Time":
        cell = step.convert(cell if cell.type.is_temporal else as_text(cell), TIMESTAMP)
    return detail_of(type_name, detail, cell)


def _is_listed(step: Step) -> Expr:
    """Never NULL."""
    detail, values = _detail(step), [value.strip() for value in step["filterValues"]]
    if not values:
        raise SpecError("filterValues is empty")
    if step["pattern"] in _NUMERIC_DETAILS:
        if wrong := [value for value in values if not re.fullmatch(r"\+?[0-9]{1,9}", value)]:
            raise SpecError(f"filterValues: {step['pattern']} is a whole number, and {wrong[0]!r} is not")
        values = [str(int(value)) for value in values]
    return sql("coalesce(lower(x) IN (listed), FALSE)", x=as_text(detail), listed=[v.lower() for v in values])


@operation(
    "EXTRACT_ADVANCED_DATATYPE_DETAILS",
    "Adds one detail of each valid value, and null for the others. The details of ZIP codes and the time "
    "zones of phone numbers are looked up in DuckDB only; the rest run on Athena too.",
    **_DETAIL,
    targetColumn=NAME,
)
def extract_details(step: Step) -> Relation:
    return step.add(_detail(step))


@operation(
    "ADVANCED_DATATYPE_FLAG",
    "Adds whether a detail, as EXTRACT_ADVANCED_DATATYPE_DETAILS gives it, is among `filterValues`, in any "
    "letter case. It is not for a missing or invalid value.",
    **_DETAIL,
    filterValues=_VALUES,
    **FLAG_PARAMETERS,
)
def flag(step: Step) -> Relation:
    return add_flag(step, _is_listed(step))


@operation(
    "ADVANCED_DATATYPE_FILTER",
    "Keeps or drops the rows that ADVANCED_DATATYPE_FLAG would flag, or clears their cells (CLEAR_FILTERS) "
    "or those of the other rows (CLEAR_OTHERS). Only a text column is cleared to empty text.",
    **_DETAIL,
    filterValues=_VALUES,
    strategy=one_of("KEEP_ROWS", "DISCARD_ROWS", "CLEAR_FILTERS", "CLEAR_OTHERS"),
    clearWithEmpty=FLAG,
)
def filter_(step: Step) -> Relation:
    unwanted, cell = _is_listed(step), step.column()
    if step["strategy"] in ("KEEP_ROWS", "CLEAR_OTHERS"):
        unwanted = sql("NOT listed", listed=unwanted)
    if step["strategy"].endswith("ROWS"):
        return step.remove_rows(unwanted)
    cleared = "" if step["clearWithEmpty"] and cell.type == VARCHAR else None
    return step.replace(sql("IF(unwanted, cleared, x)", unwanted=unwanted, cleared=cleared, x=cell))


@operation(
    "GET_ADVANCED_DATATYPE",
    "Reports the advanced type of which at least 80% of the column's values are valid, and leaves the rows "
    "as they are. With `targetColumn`, it adds the type's name as a column, or null if there is none.",
    sourceColumn=COLUMN.optional(),
    columnName=COLUMN.optional(),
    targetColumn=NAME.optional(),
)
def get_type(step: Step) -> Relation:
    name = step["sourceColumn"] or step["columnName"]
    if name is None:
        raise SpecError("the parameter sourceColumn is missing")
    if step["targetColumn"] is None and step.context.engine is None:
        return step.rows
    found = step.discover(f"the advanced type of {name}", lambda engine: _find_type(engine, step.rows, name))
    log.info("step %d: the advanced type of %s is %s", step.number, name, found or "none")
    if step["targetColumn"] is None:
        return step.rows
    return step.add_all({step["targetColumn"]: literal(found, VARCHAR)}, after=name)


def _find_type(engine: Engine, rows: Relation, name: str) -> str | None:
    values = rows.where(sql("NOT missing", missing=is_missing(rows[name])))
    values = values.group_by({"value": rows[name]}, {"n": sql("count(*)")})
    cell = values["value"]
    # Any word could be a city, and any number of five or nine digits a code.
    weak = {"City": "city|town"} | (
        {"Zip Code": "zip|postal", "SSN": "ssn|social"} if cell.type.is_number else {}
    )
    types = [type_ for type_ in ADVANCED_TYPES if re.search(weak.get(type_, ""), name.lower())]
    counts = {
        type_: sql("sum(IF(valid, n, 0))", valid=is_valid(type_, cell), n=values["n"]) for type_ in types
    }
    totals = values.group_by({}, {"present": sql("sum(n)", n=values["n"]), **counts})
    [(present, *valid)] = engine.query(totals.sql_for(engine)).rows
    if not present:
        return None
    fitting = {type_: n for type_, n in zip(types, valid, strict=True) if n >= _LEAST_VALID_SHARE * present}
    return max(fitting, key=fitting.__getitem__, default=None)
