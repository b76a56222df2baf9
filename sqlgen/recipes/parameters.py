"""The kinds of parameter that operations take. Each reads a recipe's text into a Python value."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..documents import parse_json
from ..errors import SpecError, suggest
from ..sql.regex import translate_pattern
from ..sql.relation import Relation
from .values import TYPES, type_named


@dataclass(frozen=True)
class Parameter:
    kind: str  # as the reference shows it
    read: Callable[[str, Relation], Any]
    required: bool = True
    default: Any = None
    takes_empty: bool = False  # else "" and "NaN", which the console leaves behind, mean "not set"
    # The columns that the text names, as it spells them, each with whether an expression reads it as text.
    columns: Callable[[str], Iterable[tuple[str, bool]]] = lambda _: ()

    def optional(self, default: Any = None) -> Parameter:
        return replace(self, required=False, default=default)


def one_of(*choices: str) -> Parameter:
    """Any letter case is taken; the operation gets the spelling given here."""

    def read(text: str, _: Relation) -> str:
        for choice in choices:
            if choice.casefold() == text.strip().casefold():
                return choice
        raise SpecError(f"{text!r} is not allowed", hint=suggest(text, choices, "allowed values"))

    return Parameter(", ".join(choices), read)


def whole_number(least: int = -(2**63) + 1, most: int = 2**63 - 1) -> Parameter:
    def read(text: str, _: Relation) -> int:
        number = read_number(text)
        if number != int(number) or not least <= number <= most:
            raise SpecError(f"{text!r} is not a whole number from {least:,} to {most:,}")
        return int(number)

    return Parameter("whole number", read)


def read_number(text: str) -> int | float:
    try:
        number = float(text)
        if text.strip().lstrip("+-").isdecimal() and abs(int(text)) < 2**63:
            number = int(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in text:
        raise SpecError(f"{text!r} is not a number")
    return number


def read_list(text: str) -> list[Any]:
    items = parse_json(text)
    if not isinstance(items, list):
        raise SpecError(f"{text!r} is not a JSON list", hint='Write it like ["a", "b"].')
    return items


def records(column_key: str) -> Parameter:
    """A list of objects, each of which names a column under this key."""

    def columns(text: str) -> list[tuple[str, bool]]:
        return [(str(item.get(column_key)), False) for item in read_list(text) if isinstance(item, dict)]

    return replace(LIST, columns=columns)


def _listed(text: str) -> list[tuple[str, bool]]:
    return [(str(name), False) for name in read_list(text)]


def _read_columns(text: str, rows: Relation) -> list[str]:
    return [rows.name_of(str(name)) for name in read_list(text)]


def _read_some_columns(text: str, rows: Relation) -> list[str]:
    if not (names := _read_columns(text, rows)):
        raise SpecError("the list of columns is empty")
    return names


def _read_pattern(text: str, _: Relation) -> str:
    translate_pattern(text)
    return text


TEXT = Parameter("text", lambda text, _: text, takes_empty=True)
NAME = Parameter("new column name", lambda text, _: text)
COLUMN = Parameter("column", lambda text, rows: rows.name_of(text), columns=lambda text: [(text, False)])
COLUMNS = Parameter("list of columns", _read_some_columns, columns=_listed)
ANY_COLUMNS = Parameter("list of columns, or []", _read_columns, columns=_listed)
DATA_TYPE = Parameter(", ".join(TYPES), lambda text, _: type_named(text))
NUMBER = Parameter("number", lambda text, _: read_number(text))
INTEGER = whole_number()
PATTERN = Parameter("Java regular expression", _read_pattern)
JSON = Parameter("JSON", lambda text, _: parse_json(text))
LIST = Parameter("JSON list", lambda text, _: read_list(text))
FLAG = Parameter(
    "true, false", lambda text, rows: one_of("true", "false").read(text, rows) == "true", False, False
)
# The console writes it, and it has no effect.
LEFTOVER = Parameter("ignored", lambda _text, _: None, required=False)

# Parameters that go together, for `Step.sources`, `Step.operand` and `texts.two_operands`.
SOURCE_OR_SOURCES = {"sourceColumn": COLUMN.optional(), "sourceColumns": COLUMNS.optional()}
OPERAND = {"sourceColumn": COLUMN.optional(), "value": TEXT.optional()}
TWO_OPERANDS = {f"{name}{side}": kind for side in (1, 2) for name, kind in OPERAND.items()}
