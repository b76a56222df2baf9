"""Column types, under Athena's names."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from ..errors import SpecError
from .quoting import Dialect, quote_name

INTEGER_DIGITS = {"tinyint": 3, "smallint": 5, "integer": 10, "bigint": 19}
_ALIASES = {
    "int": "integer",
    "float": "real",
    "text": "varchar",
    "string": "varchar",
    "char": "varchar",
    "binary": "varbinary",
    "blob": "varbinary",
    "datetime": "timestamp",
    "timestampntz": "timestamp",
    "timestamp_s": "timestamp",
    "timestamp_ms": "timestamp",
    "struct": "row",
    "null": "unknown",
}
# Trino prints a row's field names without quotes, whatever they hold.
_BARE_FIELD = re.compile(r'(?:(?<=row\()|(?<=, ))[^(),"]+?(?= (?:\w+|interval \w+ to \w+)[(,)])')


class Type(NamedTuple):
    """A type that only one engine has (time, uuid) keeps that engine's name, and can only be passed along."""

    name: str
    precision: int = 0
    scale: int = 0
    children: tuple[Type, ...] = ()  # an array's item, a map's key and value, a row's fields
    field_names: tuple[str, ...] = ()

    @property
    def is_integer(self) -> bool:
        return self.name in INTEGER_DIGITS

    @property
    def is_float(self) -> bool:
        return self.name in ("real", "double")

    @property
    def is_number(self) -> bool:
        return self.is_integer or self.is_float or self.name == "decimal"

    @property
    def is_temporal(self) -> bool:
        return self.name in ("date", "timestamp")

    @property
    def fields(self) -> dict[str, Type]:
        return dict(zip(self.field_names, self.children, strict=False))

    def sql(self, dialect: Dialect) -> str:
        inner = [child.sql(dialect) for child in self.children]
        match self.name:
            case "decimal":
                return f"DECIMAL({self.precision}, {self.scale})"
            case "array":
                return f"{inner[0]}[]" if dialect == "duckdb" else f"ARRAY({inner[0]})"
            case "map":
                return f"MAP({', '.join(inner)})"
            case "row":
                fields = ", ".join(
                    f"{quote_name(n)} {t}" for n, t in zip(self.field_names, inner, strict=True)
                )
                return f"{'STRUCT' if dialect == 'duckdb' else 'ROW'}({fields})"
            case "unknown":  # a bare NULL is stored as text
                return "VARCHAR"
        return self.name.upper()

    def __str__(self) -> str:
        if self.name == "row":
            return f"row({', '.join(f'{quote_name(name)} {type_}' for name, type_ in self.fields.items())})"
        if self.children:
            return f"{self.name}({', '.join(map(str, self.children))})"
        return f"decimal({self.precision},{self.scale})" if self.name == "decimal" else self.name


Schema = Mapping[str, Type]

BOOLEAN = Type("boolean")
TINYINT = Type("tinyint")
SMALLINT = Type("smallint")
INTEGER = Type("integer")
BIGINT = Type("bigint")
REAL = Type("real")
DOUBLE = Type("double")
VARCHAR = Type("varchar")
VARBINARY = Type("varbinary")
DATE = Type("date")
TIMESTAMP = Type("timestamp")
UNKNOWN = Type("unknown")  # of a bare NULL


def decimal(precision: int, scale: int) -> Type:
    if not (1 <= precision <= 38 and 0 <= scale <= precision):
        raise SpecError(
            f"decimal({precision},{scale}) is not possible",
            hint="The precision is 1 to 38, and the scale at most the precision.",
        )
    return Type("decimal", precision, scale)


def array_of(item: Type) -> Type:
    return Type("array", children=(item,))


def map_of(key: Type, value: Type) -> Type:
    return Type("map", children=(key, value))


def row_of(fields: Schema) -> Type:
    return Type("row", children=tuple(fields.values()), field_names=tuple(fields))


@cache
def parse_type(text: str, dialect: str = "trino") -> Type:
    """Read a type as `duckdb`, `trino` or `hive` (Glue) spells it."""
    if re.fullmatch(r"(?i)boolean|(tiny|small|big)int|integer|double|varchar|date|timestamp", text):
        return Type(text.lower())  # spares loading a sqlglot dialect
    if sizes := re.fullmatch(r"(?i)decimal\((\d+), ?(\d+)\)", text):
        return decimal(*map(int, sizes.groups()))
    try:
        quoted = _BARE_FIELD.sub(r'"\g<0>"', text) if dialect == "trino" and '"' not in text else text
        return from_sqlglot(exp.DataType.build(quoted, dialect=dialect))
    except SqlglotError:
        return Type(text.lower())


def from_sqlglot(node: exp.DataType) -> Type:
    if not isinstance(node.this, exp.DataType.Type):
        return Type(node.sql().lower())
    name = node.this.value.lower()
    name = _ALIASES.get(name, name)
    parts = node.expressions
    if name == "decimal":
        sizes = [int(part.name) for part in parts]
        return decimal(*[*sizes, 0][:2]) if sizes else decimal(38, 0)
    if name == "row":
        children = tuple(from_sqlglot(part.args.get("kind") or part) for part in parts)
        return Type(name, children=children, field_names=tuple(part.name for part in parts))  # "" if unnamed
    if name in ("array", "map"):
        return Type(name, children=tuple(map(from_sqlglot, parts)))
    return Type(name)


def as_decimal(type_: Type) -> Type:
    return decimal(INTEGER_DIGITS[type_.name], 0) if type_.is_integer else type_


def common_type(types: Iterable[Type]) -> Type:
    """The type that Athena gives to a mix of these, as in COALESCE or the branches of a CASE."""
    result = UNKNOWN
    for type_ in types:
        result = _widen(result, type_)
    return result


def _widen(left: Type, right: Type) -> Type:
    if left == right or right == UNKNOWN:
        return left
    if left == UNKNOWN:
        return right
    if left.is_integer and right.is_integer:
        return max(left, right, key=lambda type_: INTEGER_DIGITS[type_.name])
    if left.is_number and right.is_number:
        if left.is_float or right.is_float:
            return DOUBLE if DOUBLE in (left, right) else REAL
        left, right = as_decimal(left), as_decimal(right)
        scale = max(left.scale, right.scale)
        return decimal(
            min(38, max(left.precision - left.scale, right.precision - right.scale) + scale), scale
        )
    if left.is_temporal and right.is_temporal:
        return TIMESTAMP
    if left.children and left.name == right.name and left.field_names == right.field_names:
        return left._replace(children=tuple(map(_widen, left.children, right.children, strict=True)))
    raise SpecError(f"Athena does not mix {left} with {right}", hint="Cast one of them.")
