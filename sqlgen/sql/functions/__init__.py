"""Every function that expressions may call. One that is not listed here is refused at compile time."""

from . import (
    aggregates,
    arrays,
    control,
    dates,
    identity,
    numbers,
    parse_dates,
    parse_values,
    patterns,
    scatter,
    text,
    tokens,
    urls,
    usual_dates,
    zones,
)
from .registry import FUNCTIONS, Call, Translation, lookup

__all__ = [
    "FUNCTIONS",
    "Call",
    "Translation",
    "aggregates",
    "arrays",
    "control",
    "dates",
    "identity",
    "lookup",
    "numbers",
    "parse_dates",
    "parse_values",
    "patterns",
    "scatter",
    "text",
    "tokens",
    "urls",
    "usual_dates",
    "zones",
]
