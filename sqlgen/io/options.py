"""What a user can say about a source, in place of a guess."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from ..errors import Problems, SpecError
from ..wording import form_of

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..documents import Node

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is None is worked out from the data."""

    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None  # without one, the columns are Column_1, Column_2...
    skip_rows: int | None = None  # lines above the header
    skip_footer: int | None = None  # lines below the table, not counting blank ones
    sheet: str | int | None = None  # a name, or a position counted from 0
    decimal: str | None = None  # "." or ","
    date_order: str | None = None  # "dmy" or "mdy"
    date_serials: bool | None = None  # False keeps 45321 a number, though its header names a date
    aws_profile: str | None = None
    show_cells: bool = True  # in messages; False gives only their form, such as 999-99-9999

    def __post_init__(self) -> None:
        for field in fields(self):  # header="false" would count as true
            if not isinstance(value := getattr(self, field.name), field.type):  # type: ignore[arg-type]
                wanted = getattr(field.type, "__name__", field.type)
                raise SpecError(f"{field.name} cannot be {value!r}", hint=f"Its type is {wanted}.")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except LookupError, ValueError:
                raise SpecError(
                    f"{self.encoding!r} is not an encoding", hint="Examples: utf-8, cp1252, shift_jis."
                ) from None
        if self.delimiter is not None:
            delimiter = _DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter)
            if len(delimiter) != 1 or delimiter in '"\r\n\0':
                raise SpecError(
                    f"{self.delimiter!r} cannot be the delimiter", hint="Give one character, or `tab`."
                )
            object.__setattr__(self, "delimiter", delimiter)
        for lines in (self.skip_rows, self.skip_footer):
            if lines is not None and lines < 0:
                raise SpecError(f"cannot skip {lines} rows", hint="Give 0 or more.")
        if self.decimal not in (None, ".", ","):
            raise SpecError(f"{self.decimal!r} is not a decimal mark", hint="It is '.' or ','.")
        if self.date_order is not None:
            if self.date_order.lower() not in ("dmy", "mdy"):
                raise SpecError(
                    f"{self.date_order!r} is not a date order",
                    hint="It is dmy (day first) or mdy (month first).",
                )
            object.__setattr__(self, "date_order", self.date_order.lower())

    def shown(self, cells: str) -> str:
        """A cell or a row, for a message."""
        return repr(cells) if self.show_cells else f"text of the form {form_of(cells)!r}"

    @classmethod
    def from_settings(cls, settings: Mapping[str, Node], problems: Problems) -> ReadOptions:
        """From the entries of a larger mapping; those outside READ_OPTION_KEYS are the caller's."""
        values: dict[str, Any] = {}
        for key, node in settings.items():
            if key in READ_OPTION_KEYS:
                with problems.collect(node.where):
                    value: dict[str, Any] = {key: _value(key, node)}
                    cls(**value)
                    values |= value
        return cls(**values)


def checked_options(options: object) -> ReadOptions:
    if not isinstance(options, ReadOptions):
        raise SpecError(
            f"`options` cannot be a {type(options).__name__}", hint="Give sqlgen.ReadOptions(delimiter=...)."
        )
    return options


def _value(key: str, node: Node) -> str | int | bool:
    if key in ("header", "date_serials"):
        return node.flag(key)
    text = node.text(key)
    if key not in ("skip_rows", "skip_footer"):
        return text
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise node.error(f"{key} must be a whole number, not {text!r}")
    return int(text)


# Those of sqlgen.yaml. The others are the choice of whoever runs it.
READ_OPTION_KEYS = tuple(
    field.name for field in fields(ReadOptions) if field.name not in ("aws_profile", "show_cells")
)
GUESS = ReadOptions()
