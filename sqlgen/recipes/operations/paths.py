"""One member of a nested value, by a path such as `user`.`tags`[0]."""

import re
from collections.abc import Collection

from ...errors import SpecError, suggest
from ...names import find_column, folded_name
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from ...sql.types import VARCHAR
from ..definition import Category
from ..parameters import COLUMN, LEFTOVER, NAME, Parameter
from ..step import Step
from ..values import convert

_PART = re.compile(
    r"""\.(?:`((?:[^`]|``)*)`|([^.`\[\]]+))|\[(?:([0-9]{1,9})|'([^']*)'|"([^"]*)"|`([^`]*)`)\]"""
)


def _read_path(text: str, _: Relation) -> list[str | int]:
    dotted, position, parts = text if text.startswith("[") else f".{text}", 0, list[str | int]()
    while position < len(dotted):
        if not (part := _PART.match(dotted, position)):
            raise SpecError(f"{text!r} is not a path", hint="Write it like `user`.`tags`[0].")
        parts.append(int(part[3]) if part[3] else part[part.lastindex or 0].replace("``", "`"))
        position = part.end()
    return parts


def _member(value: Expr, path: list[str | int]) -> Expr:
    if not path:
        return value
    key, type_ = path[0], value.type
    if type_ == VARCHAR:
        return sql("_json_at(x, path)", x=value, path=list(map(str, path)))
    if type_.name == "map":
        value = sql("element_at(x, k)", x=value, k=convert(literal(str(key)), type_.children[0]))
    elif type_.name == "array" and isinstance(key, int):
        value = sql("element_at(x, n)", x=value, n=key + 1)
    elif type_.name == "array" and type_.children[0].name == "row":
        value = sql(
            "transform(x, item -> _field(item, name))", x=value, name=_field(key, type_.children[0].fields)
        )
    elif type_.name == "row":
        value = sql("_field(x, name)", x=value, name=_field(key, type_.fields))
    else:
        raise SpecError(f"path: a value of type {type_} has no member {key!r}")
    return _member(value, path[1:])


def _field(key: str | int, fields: Collection[str]) -> str:
    try:
        return find_column(str(key), fields)
    except SpecError:
        raise SpecError(
            f"path: there is no field {key!r}", hint=suggest(str(key), fields, "fields")
        ) from None


def extract(step: Step) -> Relation:
    first, *rest = path = step["path"]
    names_column = folded_name(str(first)) == folded_name(step["sourceColumn"])
    return step.add(_member(step.column(), rest if names_column else path))


_PARAMETERS = {"sourceColumn": COLUMN, "path": Parameter("path", _read_path), "targetColumn": NAME}

Category("data_cleaning")(
    "EXTRACT_VALUE",
    "Adds one member of a struct, map or array. The path starts with the column's name, and `[n]` counts"
    " from 0. An absent item or key gives null. A field of an array of structs gives an array. Text is read"
    " as JSON.",
    **_PARAMETERS,
)(extract)
Category("not_in_the_reference")(
    "UNNEST_SPECIFIC_KEY",
    "Adds one member, as EXTRACT_VALUE does.",
    **_PARAMETERS,
    delimiter=LEFTOVER,
)(extract)
