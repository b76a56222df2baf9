"""A column spec, read from YAML."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..documents import Node, load_yaml
from ..errors import Problems, SpecError, located, suggest
from ..sql import types
from ..sql.functions.date_patterns import format_pattern
from ..sql.functions.parse_dates import COUNTED_FORMATS
from ..sql.macros import MacroLibrary, Verbatim
from ..sql.terms import NumberOrText
from ..sql.types import Type
from .defaults import read_default

TYPES = {
    "string": types.VARCHAR,
    "int": types.INTEGER,
    "bigint": types.BIGINT,
    "double": types.DOUBLE,
    "boolean": types.BOOLEAN,
    "date": types.DATE,
    "timestamp": types.TIMESTAMP,
}
KEYS = (
    "type",
    "default",
    "conversion_required",
    "clean_actions",
    "format",
    "decimal",
    "rename",
    "skip",
    "description",
)
_DECIMAL = re.compile(r"decimal\s*\(\s*([0-9]{1,3})\s*(?:,\s*([0-9]{1,3})\s*)?\)")
_OTHER_SPELLINGS = {
    "integer": "int",
    "long": "bigint",
    "float": "double",
    "bool": "boolean",
    "datetime": "timestamp",
}
_OTHER_SPELLINGS |= dict.fromkeys(("str", "text", "varchar"), "string")
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}|-?(?:0|[1-9][0-9]{0,17})\.[0-9]{1,18}")

_SMALLER_PARTS = [
    ("d", "a day", "mb", "month"),
    ("M", "minutes", "HI", "hour"),
    ("S", "seconds", "M", "minutes"),
]

Action = str | dict[str, Any]  # a name, or a name with its arguments


@dataclass(frozen=True)
class ColumnSpec:
    source: str
    name: str
    type: Type
    default: object = None
    conversion_required: bool = False
    actions: tuple[Action, ...] = ()
    formats: tuple[str, ...] = ()
    decimal: str | None = None
    description: str | None = None
    where: str = ""
    is_withheld: bool = False  # from messages, since a recipe may mask or delete it

    @property
    def type_name(self) -> str:
        """As a spec writes it."""
        return {"varchar": "string", "integer": "int"}.get(self.type.name) or str(self.type)

    @property
    def macro(self) -> str:
        return "convert_to_" + self.type_name.partition("(")[0]


def load_spec(path: Path, library: MacroLibrary, problems: Problems) -> list[ColumnSpec]:
    """The columns that are sound and not skipped. What is wrong with the others goes to `problems`."""
    columns: dict[str, ColumnSpec] = {}
    found_before = len(problems.found)
    with problems.collect(str(path)):
        for source, node in load_yaml(path, problems).mapping("a column spec").items():
            with problems.collect(node.where):
                column = _read_column(source, node, library, problems)
                if column and (first := columns.setdefault(column.name.lower(), column)) is not column:
                    raise node.error(f"two columns are named {column.name!r}; the first is at {first.where}")
    if not columns and len(problems.found) == found_before:
        problems.add(
            "the spec has no columns", where=str(path), hint="Write `name:` and below it `  type: string`."
        )
    return list(columns.values())


def read_actions(node: Node) -> tuple[Action, ...]:
    return tuple(map(_read_action, node.items()))


def _read_column(source: str, node: Node, library: MacroLibrary, problems: Problems) -> ColumnSpec | None:
    if not isinstance(node.value, dict):
        wanted = node.value.removeprefix("type:") if isinstance(node.value, str) else "string"
        hint = "Indent it under its column." if source in KEYS else f"Write `type: {wanted}` below it."
        raise node.error(f"the column {source!r} has no settings", hint)
    if any(re.fullmatch(r"[0-9]+ *\)", key) for key in node.value):
        raise node.error("between braces, a comma ends a value", 'Put the type in quotes: "decimal(10,2)".')
    found_before = len(problems.found)
    given = node.settings(f"the column {source!r}", KEYS, problems)
    if "skip" in given and given["skip"].flag("skip"):
        return None
    if "type" not in given:
        raise node.error(
            f"the column {source!r} has no type", f"The types are: {', '.join(TYPES)}, decimal(p,s)."
        )

    type_ = None
    with problems.collect(given["type"].where):
        type_ = _read_type(given["type"])
    values: dict[str, Any] = {"name": source}
    for key in sorted(
        (key for key in given if key not in ("type", "skip")), key=lambda key: key == "default"
    ):
        entry = given[key]
        with problems.collect(entry.where):
            match key:
                case "rename":
                    values["name"] = entry.text(key)
                case "description":
                    values[key] = entry.text(key)
                case "conversion_required":
                    values[key] = entry.flag(key)
                case "clean_actions":
                    values["actions"] = _known_actions(entry, library, problems)
                case "decimal" if type_:
                    values[key] = _read_decimal_mark(entry, type_)
                case "format" if type_:
                    values["formats"] = _read_formats(entry, type_)
                case "default" if type_:
                    values[key] = read_default(
                        entry.text(key), type_, values.get("formats", ()), values.get("decimal")
                    )
    if type_ is None or len(problems.found) > found_before:
        return None
    return ColumnSpec(source, type=type_, where=node.where, **values)


def _read_type(node: Node) -> Type:
    name = node.text("type").strip().lower()
    if name in TYPES:
        return TYPES[name]
    if sizes := _DECIMAL.fullmatch(name):
        return types.decimal(int(sizes[1]), int(sizes[2] or 0))
    hint = suggest(_OTHER_SPELLINGS.get(name, name), [*TYPES, "decimal(p,s)"], "types")
    raise node.error(f"unknown type {node.value!r}", hint)


def _read_decimal_mark(node: Node, type_: Type) -> str:
    if not type_.is_number:
        raise node.error("`decimal` is for numeric types")
    if node.value not in (".", ","):
        raise node.error(f"{node.plain()!r} is not a decimal mark", 'Write decimal: "." or decimal: ",".')
    return node.text("decimal")


def _read_formats(node: Node, type_: Type) -> tuple[str, ...]:
    if not type_.is_temporal:
        raise node.error("`format` is for dates and timestamps")
    for item in node.items():
        with located(item.where):
            format_ = item.text("a format")
            if format_ not in COUNTED_FORMATS:
                _check_codes(format_, set(format_pattern(format_)[1]))
    return tuple(item.text("a format") for item in node.items())


def _check_codes(format_: str, codes: set[str]) -> None:
    """Catches %M typed for %m, which would put every date in January."""
    if not codes & set("Yy"):
        raise SpecError(
            f"the format {format_!r} has no year", hint='Use strftime\'s codes, as in "%d/%m/%Y".'
        )
    for code, part, needs, needed in _SMALLER_PARTS:
        if code in codes and not codes & set(needs):
            raise SpecError(
                f"the format {format_!r} has {part} but no {needed}",
                hint="%m is the month and %M the minutes.",
            )


def _known_actions(node: Node, library: MacroLibrary, problems: Problems) -> tuple[Action, ...]:
    actions = read_actions(node)
    for action, item in zip(actions, node.items(), strict=True):
        name = action if isinstance(action, str) else next(iter(action))
        if not library.has_action(name):
            problems.add(
                f"unknown action {name!r}", where=item.where, hint=suggest(name, library.actions, "actions")
            )
    return actions


def _read_action(node: Node) -> Action:
    if isinstance(node.value, str):
        return Verbatim(node.value)
    if not isinstance(node.value, dict) or len(node.value) != 1:
        raise node.error(
            "an action is a name, or one `name: arguments`",
            "Give each action a `- ` line of its own, and indent its arguments further than its name.",
        )
    [(name, arguments)] = node.value.items()
    return Verbatim(name) if arguments.value is None else {name: _read_argument(arguments)}


def _read_argument(node: Node) -> Any:
    if isinstance(node.value, list):
        return [_read_argument(item) for item in node.value]
    if isinstance(node.value, dict):
        return {key: _read_argument(item) for key, item in node.value.items()}
    if node.value is None or node.quoted:
        return node.value
    return NumberOrText(node.value) if _PLAIN_NUMBER.fullmatch(node.value) else node.value
