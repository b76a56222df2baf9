"""DataBrew's date formats, in which mm is the month, MM the minute and * a space.

Hand-written recipes use Java's letters too, so the neighbours of mm or MM decide what it means.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ..errors import SpecError
from ..sql.expression import Apply, Expr, literal, sql
from .parameters import Parameter


class Piece(NamedTuple):
    field: str | None  # one of _UNITS, "weekday" or "half"; None for fixed text
    code: str  # of Athena's date_format


_UNITS = ("year", "month", "day", "hour", "minute", "second", "millisecond")
_TOKENS = {
    token: Piece(field, code)
    for tokens, field, code in (
        ("yyyy YYYY", "year", "%Y"),
        ("yy YY", "year", "%y"),
        ("month Month MONTH mmmm MMMM", "month", "%M"),
        ("mon Mon MON mmm MMM", "month", "%b"),
        ("mm MM", "month", "%m"),
        ("m M", "month", "%c"),
        ("dd DD", "day", "%d"),
        ("d D", "day", "%e"),
        ("dddd EEEE", "weekday", "%W"),
        ("ddd EEE E", "weekday", "%a"),
        ("HH", "hour", "%H"),
        ("H", "hour", "%k"),
        ("hh", "hour", "%h"),
        ("h", "hour", "%l"),
        ("SS ss", "second", "%s"),
        ("sss SSS", "millisecond", "%f"),
        ("a A", "half", "%p"),
        ("T", None, "T"),
        ("Z", None, "Z"),
        ("*", None, " "),
    )
    for token in tokens.split()
}
_TWELVE_HOURS = {"%H": "%h", "%k": "%l"}


def _tokens(format_: str) -> list[str]:
    return [token[0] for token in re.finditer(r"(?s)(?i:month|mon)|'[^']*'|([A-Za-z])\1*|.", format_)]


def split_java_format(format_: str) -> list[Piece]:
    """A format as Spark's functions take it."""
    if not format_:
        raise SpecError("the date format is empty")
    if unknown := next((token for token in _tokens(format_) if token[0] in "DYZm" and token != "mm"), None):
        raise SpecError(f"{unknown!r} in the date format {format_!r} is not supported")
    return [Piece("minute", "%i") if token == "mm" else _piece(token, format_) for token in _tokens(format_)]


def split_format(format_: str) -> list[Piece]:
    pieces = [_piece(token, format_) for token in _tokens(format_)]
    places = [index for index, piece in enumerate(pieces) if piece.field]
    if not places:
        raise SpecError(
            f"the date format {format_!r} shows no part of a date", hint="Write it like yyyy-mm-dd."
        )
    fields = [None, *(pieces[place].field for place in places), None]
    for place, before, after in zip(places, fields, fields[2:], strict=False):
        field, code = pieces[place]
        if code == "%m" and (before == "hour" or after == "second"):
            pieces[place] = Piece("minute", "%i")
        elif field == "hour" and "half" in fields:
            pieces[place] = Piece(field, _TWELVE_HOURS.get(code, code))
    return pieces


def _piece(token: str, format_: str) -> Piece:
    if token in _TOKENS:
        return _TOKENS[token]
    if token[0].isascii() and token[0].isalpha():
        raise SpecError(
            f"the date format {format_!r} has the unknown part {token!r}",
            hint="The parts are yyyy, yy, month, mon, mm, dd, HH, MM, SS, sss and a; * is a space. "
            "Put other letters in single quotes.",
        )
    return Piece(None, (token[1:-1] or token[0]).replace("%", "%%"))


DATE_FORMAT = Parameter("date format", lambda text, _: split_format(text))
DEFAULT_FORMAT = "yyyy-mm-dd HH:MM:SS"


class WrittenDate(Apply):
    """Text that a step wrote, so that a later step need not guess how to read it."""

    __slots__ = ("moment", "order")

    def __init__(self, text: Apply, moment: Expr, pieces: Sequence[Piece]) -> None:
        super().__init__(text.shape, text.type, text.args)
        units = [piece.field for piece in pieces if piece.field in _UNITS]
        codes = {piece.code for piece in pieces}
        self.order = "dmy" if units[:2] == ["day", "month"] else "mdy"
        is_whole = len(units) >= 3 and set(units) == set(_UNITS[: len(units)]) and "%Y" in codes
        is_exact = is_whole and ("%p" in codes or not codes & set(_TWELVE_HOURS.values()))
        self.moment = (
            sql("date_trunc(unit, CAST(x AS timestamp))", unit=_UNITS[len(units) - 1], x=moment)
            if is_exact
            else None
        )


def format_date(moment: Expr, pieces: Sequence[Piece]) -> Expr:
    """A date or timestamp as text."""
    parts = []
    for is_fraction, run in groupby(pieces, lambda piece: piece.code == "%f"):
        codes = "".join(piece.code for piece in run)
        part = sql("date_format(x, codes)", x=moment, codes=codes) if "%" in codes else literal(codes)
        parts.append(sql("substr(x, 1, 3)", x=part) if is_fraction else part)
    text = sql("concat(parts)", parts=parts) if len(parts) > 1 else parts[0]
    return WrittenDate(text, moment, pieces) if isinstance(text, Apply) else text


def from_epoch(seconds: Expr) -> Expr:
    """The timestamp of a number, or NULL outside the years 1 to 9999."""
    return sql("from_unixtime(IF(x BETWEEN -62135596800 AND 253402300799, x))", x=seconds)
