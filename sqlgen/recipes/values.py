"""DataBrew's types, and how a cell of one is read as another. Where nothing is documented, as in Spark."""

from collections.abc import Iterable

from ..errors import SpecError, suggest
from ..io.casts import portable_value
from ..sql import types
from ..sql.expression import Expr, literal, sql
from ..sql.relation import SortKey
from ..sql.types import BOOLEAN, DOUBLE, VARCHAR, Type, common_type
from .readings import READER, Purpose, reading
from .typed_text import TypedText
from .written_numbers import NumberStyle, plain_number

TYPES = {
    "byte": types.TINYINT,
    "short": types.SMALLINT,
    "int": types.INTEGER,
    "integer": types.INTEGER,
    "long": types.BIGINT,
    "bigint": types.BIGINT,
    "float": types.REAL,
    "double": DOUBLE,
    "number": DOUBLE,
    "decimal": types.decimal(38, 18),
    "string": VARCHAR,
    "unsupported": VARCHAR,
    "boolean": BOOLEAN,
    "date": types.DATE,
    "timestamp": types.TIMESTAMP,
}


def type_named(name: str) -> Type:
    if name.strip().lower() not in TYPES:
        raise SpecError(f"there is no type {name!r}", hint=suggest(name, TYPES, "types"))
    return TYPES[name.strip().lower()]


def is_missing(value: Expr) -> Expr:
    """Null or empty text. Never NULL itself."""
    return sql("coalesce(x, '') = ''" if value.type == VARCHAR else "x IS NULL", x=value)


def as_text(value: Expr) -> Expr:
    return sql("to_text(x)", x=value)


def as_number(value: Expr) -> Expr:
    """A number stays as it is; anything else is read as a double, or NULL."""
    return value if value.type.is_number else convert(value, DOUBLE)


def convert(value: Expr, target: Type) -> Expr:
    """NULL where it does not convert. Text that should become a date goes through `Step.convert`."""
    source, name = value.type, str(target)
    if source == target:
        return value
    if source == types.UNKNOWN:
        return literal(None, target)
    if target == VARCHAR:
        return as_text(value)
    if source.children or target.children:
        raise SpecError(
            f"a column of type {source} cannot become {target}", hint="Unnest or extract from it first."
        )
    if _always_fits(source, target):
        return sql(f"CAST(x AS {name})", x=value)
    if target.is_temporal:
        return reading(value, sql(f"parse_{target.name}(x)", x=value))
    if source.is_temporal:
        return (
            convert(sql("to_unixtime(x)", x=value), target)
            if source == types.TIMESTAMP
            else literal(None, target)
        )
    if target == BOOLEAN and isinstance(value, TypedText) and value.holds.type.is_number:
        return sql("coalesce(n <> 0, parse_boolean(x))", n=as_meant(value), x=value)
    if target == BOOLEAN:
        return sql("x <> 0" if source.is_number else "parse_boolean(x)", x=value)
    if source == VARCHAR:
        return number_from_text(value, target)
    if source == types.REAL:  # the engines cast it differently
        return convert(convert(value, DOUBLE), target)
    if source == DOUBLE and target == types.REAL:
        return sql("IF(NOT is_finite(x) OR abs(x) <= 3.4028234e38, TRY_CAST(x AS real))", x=value)
    if target.is_integer and source.is_number:
        return sql(f"TRY_CAST(truncate(x) AS {name})", x=value)
    return sql(f"TRY_CAST(x AS {name})", x=value)


def _always_fits(source: Type, target: Type) -> bool:
    if source.is_integer and target.is_integer:
        return common_type([source, target]) == target
    return (source.is_number and target == DOUBLE) or (source.is_temporal and target.is_temporal)


def number_from_text(text: Expr, target: Type, purpose: Purpose = "value") -> Expr:
    if isinstance(text, TypedText) and text.holds.type == BOOLEAN:
        return convert(convert(text, BOOLEAN), target)
    reader = READER.get()
    number = reader.read_number(text, target, purpose) if reader else plain_number(text, target)
    return number if purpose == "order" else reading(text, number)


def number_style(text: Expr) -> NumberStyle:
    """How a column of the current step's rows writes its numbers."""
    reader = READER.get()
    return reader.style_of(text, strict=False) if reader else NumberStyle()


def as_meant(value: Expr) -> Expr:
    """To order or compare by: text that is known to hold numbers, dates or booleans, as those."""
    if not isinstance(value, TypedText):
        return value
    type_ = value.holds.type
    if value.is_exact:
        return portable_value(value, value.holds)
    if type_.is_number:  # later cells may have fractions, and a double would round long ids
        type_ = TYPES["decimal"] if type_ == types.BIGINT else DOUBLE
    reader = READER.get()
    return (reader.convert if reader else convert)(value, types.TIMESTAMP if type_.is_temporal else type_)


def in_order(value: Expr) -> list[Expr]:
    """What to sort by. Cells that mean no number or date still have an order, so that equal ones stay together."""
    meant = as_meant(value)
    if isinstance(value, TypedText) and not value.is_exact:
        return [meant, sql("IF(meant IS NULL, x)", meant=meant, x=value)]
    return [meant]


def in_common_type(*values: Expr) -> list[Expr]:
    """The values in one type: the wider number or time, or else text."""
    try:
        type_ = common_type(value.type for value in values)
    except SpecError:
        return [_spelled_like(values, value) for value in values]
    return [convert(value, type_) for value in values]


def _spelled_like(others: Iterable[Expr], value: Expr) -> Expr:
    """The text of a value. Among numbers with decimal commas, a point would later be read as thousands."""
    text = convert(value, VARCHAR)
    has_commas = any(isinstance(other, TypedText) and other.holds.decimal == "," for other in others)
    return sql("replace(x, '.', ',')", x=text) if has_commas and value.type.is_number else text


def present(value: Expr) -> Expr:
    """NULL for a missing cell."""
    return sql("nullif(x, '')", x=value) if value.type == VARCHAR else value


def as_key(value: Expr) -> Expr:
    """To partition or sort by. Trino cannot compare nested values that hold a NULL."""
    return as_text(value) if value.type.children else value


def ascending(value: Expr) -> list[SortKey]:
    """NULL first and NaN last, as in Spark. Trino would move NaN along with NULL."""
    keys = list(map(as_key, in_order(value)))
    if value.type.is_float:
        keys = [sql("is_nan(x)", x=value), sql("IF(NOT is_nan(x), x)", x=value)]
    return [SortKey(key, nulls_first=True) for key in keys]


def single(value: Expr) -> Expr:
    if value.type.children:
        raise SpecError(f"it needs single values, and the column is {value.type}", hint="Unnest it first.")
    return present(value)


def numbers(value: Expr) -> Expr:
    if value.type.is_temporal or value.type.children:
        raise SpecError(
            f"it needs numbers, and the column is {value.type}", hint="Convert it in a step before."
        )
    return as_number(value)


def doubles(value: Expr) -> Expr:
    return convert(numbers(value), DOUBLE)


def finite(value: Expr) -> Expr:
    """NULL for NaN and the infinities, which would spoil a statistic for every row."""
    return sql("IF(is_finite(x), x)", x=value) if value.type.is_float else value
