"""Cells as remote engines send them, turned into the Python values that DuckDB gives."""

import struct
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from ..sql.types import Type

Decoder = Callable[[Any], Any]


def decoder(type_: Type, binary: Decoder) -> Decoder:
    """A cell is text, a JSON number or boolean, or a list. A map is a dict or a list of pairs."""
    convert = _converter(type_, binary)
    return lambda cell: None if cell is None else convert(cell)


def respelled(value: Any, type_: Type) -> Any:
    """A decoded value with the field names of this type. A remote table has them in lower case."""
    if value is None or not type_.children:
        return value
    if type_.name == "array":
        return [respelled(item, type_.children[0]) for item in value]
    if type_.name == "map":
        return {key: respelled(item, type_.children[1]) for key, item in value.items()}
    cells = value.values() if isinstance(value, dict) else value
    return {
        name: respelled(cell, field) for (name, field), cell in zip(type_.fields.items(), cells, strict=True)
    }


def _converter(type_: Type, binary: Decoder) -> Decoder:
    parts = [decoder(child, binary) for child in type_.children]
    if type_.name == "array" and parts:
        return lambda items: [parts[0](item) for item in items]
    if type_.name == "map" and parts:
        return lambda pairs: {parts[0](key): parts[1](value) for key, value in dict(pairs).items()}
    if type_.name == "row" and parts:

        def fields(cells: list[Any]) -> Any:
            values = tuple(part(cell) for part, cell in zip(parts, cells, strict=True))
            return dict(zip(type_.field_names, values, strict=True)) if all(type_.field_names) else values

        return fields
    if type_.name == "varbinary":
        return binary
    return int if type_.is_integer else _SCALARS.get(type_.name, lambda cell: cell)


def _or_text(parse: Decoder) -> Decoder:
    """Python has no year 0 or 10000. DuckDB gives those as text too."""

    def convert(text: str) -> Any:
        try:
            return parse(text)
        except ValueError:
            return text

    return convert


def _in_utc(text: str) -> datetime:
    local, _, zone = text.rpartition(" ")
    if zone[0] in "+-":
        moment = datetime.fromisoformat(local + zone)
    else:
        moment = datetime.fromisoformat(local).replace(tzinfo=UTC if zone == "UTC" else ZoneInfo(zone))
    return moment.astimezone(UTC).replace(tzinfo=None)


_SCALARS: dict[str, Decoder] = {
    "boolean": lambda cell: cell in (True, "true"),
    "double": float,
    "real": lambda cell: struct.unpack("f", struct.pack("f", float(cell)))[0],
    "decimal": Decimal,
    "date": _or_text(date.fromisoformat),
    "timestamp": _or_text(datetime.fromisoformat),
    "timestamptz": _or_text(_in_utc),
    "time": time.fromisoformat,
    "uuid": UUID,
}
