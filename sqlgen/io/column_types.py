"""DuckDB's types, brought to those that Athena has wherever nothing is lost."""

from collections.abc import Iterable

from duckdb.sqltypes import DuckDBPyType

from ..errors import DataError
from ..names import claim_name
from ..sql import types
from ..sql.types import Type
from .limits import MAX_NESTING, check_width

_TYPES = {
    "float": types.REAL,
    "blob": types.VARBINARY,
    "utinyint": types.SMALLINT,
    "usmallint": types.INTEGER,
    "uinteger": types.BIGINT,
    "ubigint": types.decimal(20, 0),
    "hugeint": types.decimal(38, 0),
    "uhugeint": types.decimal(38, 0),
    **dict.fromkeys(
        ("timestamp with time zone", "timestamp_s", "timestamp_ms", "timestamp_ns"), types.TIMESTAMP
    ),
    **dict.fromkeys(("enum", "uuid", "null", '"null"', "bit", "bignum", "time", "time_ns"), types.VARCHAR),
}


def portable_type(type_: DuckDBPyType, depth: int = 0) -> Type:
    if depth > MAX_NESTING:
        raise DataError(f"the nesting is over the limit of {MAX_NESTING} levels")
    if type_.id == "decimal":
        return types.decimal(*(size for _, size in type_.children if isinstance(size, int)))
    if type_.id not in ("list", "array", "map", "struct"):
        return _TYPES.get(type_.id) or Type(type_.id)
    children = {
        name: portable_type(child, depth + 1)
        for name, child in type_.children
        if isinstance(child, DuckDBPyType)
    }
    if type_.id == "struct":
        return types.row_of(children)
    return types.map_of(*children.values()) if type_.id == "map" else types.array_of(*children.values())


def converted(column: str, source: DuckDBPyType, target: Type) -> str:
    """SQL for the column as `target`, which is the column itself where it has that type already."""
    spelled = target.sql("duckdb")
    if str(source).replace("FLOAT", "REAL").replace("BLOB", "VARBINARY").translate(_NO_STYLE) == (
        spelled.translate(_NO_STYLE)
    ):
        return column
    if source.id == "timestamp with time zone":  # a cast would follow the client's time zone
        return f"make_timestamp(epoch_us({column}))"
    return f"CAST({column} AS {spelled})"


_NO_STYLE = str.maketrans("", "", ' "')


def column_names(headers: Iterable[str]) -> list[str]:
    """Distinct names. A blank header is named for its place; a repeat is numbered, around the real names."""
    wanted = [header.replace("\0", "").strip() for header in headers]
    check_width(len(wanted))
    taken = {name.lower() for name in wanted}
    unused = taken - {""}
    names = []
    for number, name in enumerate(wanted, 1):
        names.append(name if name.lower() in unused else claim_name(name or f"Column_{number}", taken))
        unused.discard(name.lower())
    return names
