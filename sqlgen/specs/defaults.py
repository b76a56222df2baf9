"""A spec's `default`, as a value of its column's type."""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Context, Decimal, Inexact, InvalidOperation

from ..errors import SpecError
from ..sql.functions.parse_values import FALSE_WORDS, TRUE_WORDS
from ..sql.types import BOOLEAN, DATE, INTEGER, VARCHAR, Type


def read_default(text: str, type_: Type, formats: Sequence[str], decimal_mark: str | None) -> object:
    if type_ == VARCHAR:
        return text
    word = text.strip().lower()
    if not word:
        return None
    value: object = None
    with suppress(ValueError, ArithmeticError):
        if type_ == BOOLEAN:
            value = word in TRUE_WORDS if word in (*TRUE_WORDS, *FALSE_WORDS) else None
        elif type_.is_temporal:
            moment = _moment(text.strip(), formats)
            value = moment.date() if type_ == DATE else moment
        elif "_" not in word:
            value = _number(word.replace(decimal_mark or ".", "."), type_)
    if value is None:
        example = "true" if type_ == BOOLEAN else "2024-12-31" if type_.is_temporal else "0"
        raise SpecError(f"the default {text!r} is not of type {type_}", hint=f"Write it like {example}.")
    return value


def _moment(text: str, formats: Sequence[str]) -> datetime:
    for format_ in formats:
        with suppress(ValueError):
            return _in_utc(datetime.strptime(text, format_))
    return _in_utc(datetime.fromisoformat(text.replace("/", "-")))


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _number(text: str, type_: Type) -> int | float | Decimal | None:
    if type_.is_float:
        return float(text) if math.isfinite(float(text)) else None
    exactly = Context(prec=type_.precision or 19, traps=[Inexact, InvalidOperation])
    number = Decimal(text).quantize(Decimal(1).scaleb(-type_.scale), context=exactly)
    if not type_.is_integer:
        return number if number.is_finite() else None
    limit = 2**31 if type_ == INTEGER else 2**63
    return int(number) if -limit <= number < limit else None
