"""What a text column holds, and how its values are spelled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ..errors import SpecError
from ..sql.types import BIGINT, BOOLEAN, DATE, DOUBLE, INTEGER, TIMESTAMP, VARCHAR, Type

_TYPES = {type_.name: type_ for type_ in (VARCHAR, BOOLEAN, INTEGER, BIGINT, DOUBLE, DATE, TIMESTAMP)}
_MONTHS = "January February March April May June July August September October November December"

SPACERS = (" ", "\xa0", "\u202f", "'", "\u2019")  # thousands marks that are nobody's decimal mark
NEGATIVES = ("-1", "\u22121", "(1)", "1-")  # ways to write minus one
SERIAL = "spreadsheet"  # in place of a format: the days since 1899-12-30

# These patterns mean the same to Python, DuckDB and Trino. They take only what converts without loss, where
# a spec's `format` (sql/functions/parse_dates.py) takes all that it can.
_DIRECTIVES = {
    "%Y": "[1-9][0-9]{3}",
    "%m": "(?:0?[1-9]|1[0-2])",
    "%d": "(?:0?[1-9]|[12][0-9]|3[01])",
    "%b": f"(?i:{'|'.join(month[:3] for month in _MONTHS.split())})",
    "%B": f"(?i:{'|'.join(_MONTHS.split())})",
    "%H": "(?:[01]?[0-9]|2[0-3])",
    "%I": "(?:0?[1-9]|1[0-2])",
    "%M": "[0-5][0-9]",
    "%S": "[0-5][0-9]",
    "%f": "[0-9]{1,3}0{0,3}",  # Athena keeps milliseconds
    "%p": "[AaPp][Mm]",
    "%z": "[-+](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?",
    ".": "[.]",
}


def lossless_pattern(format_: str, narrower: Mapping[str, str] | None = None) -> str:
    """`narrower` replaces the patterns of some directives."""
    directives = {**_DIRECTIVES, **(narrower or {})}
    return re.sub(r"%.|\.", lambda match: directives[match[0]], format_)


@dataclass(frozen=True)
class TextType:
    type: Type = VARCHAR
    decimal: str = "."
    thousands: str | None = None
    negative: str = "-1"  # one of NEGATIVES
    formats: tuple[str, ...] = ()  # strftime; a value has one of them
    unsettled: Literal["date_order", "decimal"] | None = None  # the option that would give text a type
    # Of text: what a sample is, but for cells such as N/A. Nothing is converted by it.
    mostly: TextType | None = field(default=None, compare=False)

    @cached_property
    def pattern(self) -> str:
        """What a value looks like, without outer spaces. Nothing matches that conversion would change."""
        if self.type == BOOLEAN:
            return "(?i:true|false)"
        if self.formats == (SERIAL,):  # from 1927 to 2064
            return "[1-5][0-9]{4}" + ("(?:[.]0+)?" if self.type == DATE else "(?:[.][0-9]+)?")
        if self.type.is_temporal:
            return f"(?:{'|'.join(map(lossless_pattern, self.formats))})"
        groups = 4 if self.type == DOUBLE else 6  # a double holds any 15 digits
        whole = f"[1-9][0-9]{{0,{14 if self.type == DOUBLE else 18}}}"
        if self.thousands:
            whole += f"|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{3}}){{1,{groups}}}"
        if self.type.is_integer:
            return f"(?:0|{self._signed(whole)})"
        fraction = f"[{self.decimal}][0-9]+"
        exponent = f"|[0-9](?:{fraction})?[eE][-+]?[0-9]{{1,3}}" if self.negative == "-1" else ""
        # A bank's +15.00 is an amount, and +49.301234567 a telephone number.
        credit = f"[+](?:0|{whole})[{self.decimal}][0-9]{{1,4}}"
        return f"(?:{self._signed(f'(?:0|{whole})(?:{fraction})?|{fraction}{exponent}')}|{credit})"

    @property
    def cell_pattern(self) -> str:
        return rf"\A *{self.pattern} *\z"

    def _signed(self, magnitude: str) -> str:
        before, after = ("".join(f"[{mark}]" for mark in side) for side in self.negative.split("1"))
        return f"(?:{magnitude}|{before}(?:{magnitude}){after})" if after else f"{before}?(?:{magnitude})"

    def to_plain(self) -> str | dict[str, Any]:
        """For YAML or JSON: the type's name, or a mapping where there is more to say."""
        details = {
            "decimal": self.decimal if self.decimal != "." else None,
            "thousands": self.thousands,
            "negative": self.negative if self.negative != "-1" else None,
            "formats": list(self.formats),
            "unsettled": self.unsettled,
            "mostly": self.mostly and self.mostly.to_plain(),
        }
        said = {key: value for key, value in details.items() if value}
        return {"type": self.type.name, **said} if said else self.type.name

    @classmethod
    def from_plain(cls, plain: object) -> TextType:
        match {"type": plain} if isinstance(plain, str) else plain:
            case {"type": str(name), **rest} if name in _TYPES and _are_details(rest, _TYPES[name]):
                details: dict[Any, Any] = {**rest, "formats": tuple(rest.get("formats", ()))}  # type: ignore[arg-type]
                if "mostly" in details:
                    details["mostly"] = cls.from_plain(details["mostly"])
                return cls(_TYPES[name], **details)
        raise SpecError(f"{plain!r} is not a recorded type", hint="Record the source's types again.")

    def __str__(self) -> str:
        if self.unsettled:
            return f"varchar, which --{self.unsettled.replace('_', '-')} would settle"
        details = [f"decimal mark {self.decimal!r}"] if self.decimal != "." else []
        details += [f"thousands mark {self.thousands!r}"] if self.thousands else []
        return ", ".join((self.type.name, *details, *self.formats))


def _are_details(details: Mapping[Any, Any], type_: Type) -> bool:
    formats = details.get("formats", [])
    return (
        set(details) <= {"decimal", "thousands", "negative", "formats", "unsettled", "mostly"}
        and details.get("decimal", ".") in (".", ",")
        and details.get("thousands") in (None, ".", ",", *SPACERS)
        and details.get("negative", "-1") in NEGATIVES
        and details.get("unsettled") in (None, "date_order", "decimal")
        and isinstance(formats, list)
        and bool(formats) == type_.is_temporal
        and (formats == [SERIAL] or all(map(_is_format, formats)))
    )


def _is_format(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"(%[YmdbBHIMSfpz]|[-/.,: TZUC])+", value))


Spellings = Mapping[str, TextType]  # how the text of some columns will be read, by their names
