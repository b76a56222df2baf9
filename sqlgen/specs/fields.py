"""A spec names a field of a struct column by its path, such as `user.address.city`."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from ..names import NoSuchColumn, find_column
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from ..sql.types import Schema


def struct_of(path: str, schema: Schema) -> str | None:
    """The struct column that a name reaches into. A column of that very name comes first."""
    root = path.partition(".")[0]
    if root != path and not _has(path, schema) and _has(root, schema):
        column = find_column(root, schema)
        return column if schema[column].name == "row" else None
    return None


def with_fields(rows: Relation, paths: Iterable[str]) -> Relation:
    """With a column for each path that leads to a field. The others are reported as missing columns."""
    schema, fields = rows.schema, dict[str, Expr]()
    for path in paths:
        if column := struct_of(path, schema):
            value, steps = rows[column], path.split(".")[1:]
            while steps and value.type.name == "row":
                value = sql("_field(x, name)", x=value, name=steps.pop(0))
            if not steps:
                fields[path] = value
    return rows.with_columns(fields) if fields else rows


def _has(name: str, columns: Collection[str]) -> bool:
    with suppress(NoSuchColumn):
        return bool(find_column(name, columns))
    return False
