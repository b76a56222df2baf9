"""What Athena refuses although Trino takes it, checked before anything is sent."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from ..errors import Problems, SpecError
from ..names import table_spelling
from .expression import sql
from .quoting import TableName
from .relation import Relation
from .types import Type

MAX_STATEMENT_BYTES = 262_144
_MAX_NAME_BYTES = 255
_EXACT_TYPES = {"boolean", "tinyint", "smallint", "integer", "bigint", "real", "double", "date"}
_HIVE_TYPES = _EXACT_TYPES | {
    "decimal",
    "varchar",
    "varbinary",
    "timestamp",
    "array",
    "map",
    "row",
    "unknown",
}


def check_statement(statement: str) -> str:
    if (size := len(statement.encode())) > MAX_STATEMENT_BYTES:
        raise SpecError(
            f"the statement takes {size:,} bytes, and Athena's limit is {MAX_STATEMENT_BYTES:,}",
            hint="Split it into views that read one another.",
        )
    return statement


def in_fitting_parts[Item](
    items: Sequence[Item], statement: Callable[[Sequence[Item]], str]
) -> Iterator[tuple[Sequence[Item], str]]:
    """The items and their statement, halved until each part's statement is short enough."""
    text = statement(items)
    if len(items) > 1 and len(text.encode()) > MAX_STATEMENT_BYTES:
        yield from in_fitting_parts(items[: len(items) // 2], statement)
        yield from in_fitting_parts(items[len(items) // 2 :], statement)
    else:
        yield items, text


def check_table_name(name: TableName) -> None:
    for part in (name.database, name.table):
        if not re.fullmatch(rf"[A-Za-z0-9_]{{1,{_MAX_NAME_BYTES}}}", part):
            raise SpecError(
                f"Athena cannot name a database or view {part!r}", hint="Use letters, digits and _."
            )


def name_problem(column: str) -> str | None:
    """Why Athena cannot store a column of this name."""
    if not 0 < len(column.encode()) <= _MAX_NAME_BYTES:
        return f"a name has 1 to {_MAX_NAME_BYTES} bytes"
    if "," in column or "İ" in column or not column.isprintable():
        return "a name holds no comma, İ, no-break space or control character"
    return "a name has no outer spaces" if column != column.strip() else None


def storable_names(columns: Collection[str]) -> dict[str, str]:
    """What each column of a file is called in a table."""
    stored = {name: table_spelling(name) for name in columns}
    counts = Counter(name.lower() for name in stored.values())
    for name, plain in stored.items():
        if plain != name and counts[plain.lower()] > 1:
            raise SpecError(
                f"in a table, the column {name!r} would have the name of {plain!r}",
                hint="Rename one in the source.",
            )
    return stored


def storable(rows: Relation) -> Relation:
    """The rows with exactly the column types that a view or table records."""
    problems = Problems()
    for name, value in rows.columns.items():
        if reason := name_problem(name):
            problems.add(
                f"Athena cannot store the column {name!r}: {reason}",
                hint="Rename it, with `rename` or a RENAME step.",
            )
        if not _is_hive_type(value.type):
            problems.add(
                f"Athena cannot store the column {name!r}, of type {value.type}", hint="Make it text."
            )
    problems.raise_if_any()
    return rows.select(
        {
            name: value if value.type.name in _EXACT_TYPES else sql("_stored(x)", x=value)
            for name, value in rows.columns.items()
        }
    )


def _is_hive_type(type_: Type) -> bool:
    return type_.name in _HIVE_TYPES and all(map(_is_hive_type, type_.children))
