"""Figures as people read them."""

from typing import Any

from ...wording import counted
from ..result import Profile


def percent(share: float) -> str:
    """It shows 0% and 100% only for none and all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}".replace(".0%", "%")


def figure(value: Any, digits: int = 4) -> str:
    """Rounded, but never so far as to lose a whole digit or the cents."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value) if 1500 <= value <= 2200 else f"{value:,}"  # it may be a year
    if not isinstance(value, float):
        return str(value)
    if 10 <= abs(value) < 1e15:
        return figure(int(value)) if value.is_integer() else f"{value:,.2f}"
    return f"{value:.{digits}g}"


def cell(value: Any) -> str:
    """A value from the data, with all its digits, and with blanks that can be seen."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if not isinstance(value, str):
        return str(value).lower()
    text = value if len(value) <= 200 else value[:200] + "…"
    return f"“{text}”" if text != text.strip() or not text else text


def scope(profile: Profile) -> str:
    config = profile.config
    sampled = [
        *([f"{config.sample_percent:g}%"] if config.sample_percent else []),
        *([f"at most {counted(config.sample_rows, 'row')}"] if config.sample_rows else []),
    ]
    rows = f"a sample of {', '.join(sampled)}" if sampled else "every row"
    return f"Exact figures on {rows}" + (f" where {config.row_filter}" if config.row_filter else "")
