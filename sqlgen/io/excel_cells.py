"""A workbook's numbers and dates as text.

Typed text may stand in the same column. Where that is read as `12,5` or `31.01.2024`, these are written so too.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from ..names import folded_name
from ..sql.types import DATE
from .text_types import SERIAL, Spellings, TextType

Cell = str | float | date | time | timedelta

_HEADER_ROWS = 100  # within which the names stand
_COUNTS = {
    SERIAL: (datetime(1899, 12, 30), timedelta(days=1)),
    "%s": (datetime(1970, 1, 1), timedelta(seconds=1)),
}


@dataclass(frozen=True)
class CellWriter:
    decimal: str  # in the columns without a spelling
    spellings: Spellings
    has_formulas: bool

    def texts(self, rows: Sequence[Sequence[Cell]]) -> Iterator[list[str]]:
        by_name = {folded_name(name): spelling for name, spelling in self.spellings.items()}
        plain = TextType(decimal=self.decimal)
        named = (
            [by_name.get(folded_name(self._text(cell, plain))) for cell in row] for row in rows[:_HEADER_ROWS]
        )
        header = max(named, key=lambda row: len(row) - row.count(None))  # the first with the most names
        spellings = [spelling or plain for spelling in header]
        return (list(map(self._text, row, spellings, strict=True)) for row in rows)

    def _text(self, cell: Cell, spelling: TextType) -> str:
        if isinstance(cell, str):
            return cell
        if isinstance(cell, bool):
            return str(cell).lower()
        if isinstance(cell, float):
            return _number(_without_noise(cell) if self.has_formulas else cell, spelling.decimal)
        if isinstance(cell, date) and spelling.formats and (text := _in_format(cell, spelling)):
            return text
        if isinstance(cell, datetime):
            return cell.isoformat(" ", "milliseconds" if cell.microsecond else "seconds")
        if isinstance(cell, timedelta):
            minutes, seconds = divmod(abs(cell).total_seconds(), 60)
            sign = "-" if cell < timedelta() else ""
            return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return str(cell)


def _number(number: float, decimal: str) -> str:
    is_whole = number.is_integer() and abs(number) < 1e21
    return str(int(number)) if is_whole else repr(number).replace(".", decimal)


def _without_noise(number: float) -> float:
    """Excel counts 15 digits, so 4.35 * 100 is 435 there. A number that uses them all stays exact."""
    shown = float(f"{number:.15g}")
    return shown if abs(number) < 1e12 and shown == float(f"{number:.13g}") else number


@lru_cache(maxsize=4096)
def _in_format(cell: date, spelling: TextType) -> str | None:
    """In the first format that loses nothing of it."""
    moment = cell if isinstance(cell, datetime) and spelling.type != DATE else datetime.combine(cell, time())
    for format_ in spelling.formats:
        if format_ in _COUNTS:
            start, unit = _COUNTS[format_]
            return _number((moment - start) / unit, ".")
        with suppress(ValueError):
            text = moment.replace(tzinfo=UTC).strftime(format_)
            if datetime.strptime(text, format_).replace(tzinfo=None) == moment:
                return text
    return None
