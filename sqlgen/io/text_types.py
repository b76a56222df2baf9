"""What a text column turned out to hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from ..sql.types import VARCHAR, Type


@dataclass(frozen=True)
class TextType:
    type: Type = VARCHAR
    decimal: str | None = None
    format: str | None = None
    unsettled: Literal["date_order", "decimal"] | None = None
