"""Reading text as dates. No DataBrew step takes an input format, so the usual spellings are all taken."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from ..engines.base import Engine
from ..errors import DataError
from ..sql.expression import Expr, Literal, literal, sql
from ..sql.relation import Relation
from ..sql.types import DATE, Type
from .date_formats import WrittenDate
from .readings import reading
from .typed_text import TypedText

_MONTH, _ONLY_A_DAY = "(?:0?[1-9]|1[0-2])", "(?:1[3-9]|2[0-9]|3[01])"
# A weekday or a time of day may come first.
_OPENING = r"\A(?:(?i:mon|tue|wed|thu|fri|sat|sun)[A-Za-z]*)?[.,\s\x{a0}]*(?:[0-9]+:[0-9:]+[ ,APMapm]+)?"
# It shows no cell, since a step may be about to mask it.
_DOUBT = "in dates written like 3/4/2020, the day and the month could be either way round"
_ADVICE = "Say which with --date-order mdy (as DataBrew reads them) or --date-order dmy."


def read_dates(text: Expr, target: Type, given_order: str | None, found_order: Callable[[], str]) -> Expr:
    """A date or timestamp, or NULL. A time with an offset becomes UTC. `found_order` is as `find_order` gives it."""
    if isinstance(text, WrittenDate):
        if text.moment is not None:
            return sql(f"CAST(x AS {target})", x=text.moment)
        return _read(text, text.order, target)
    if isinstance(text, Literal):
        return _plain_constant(text.value, target) or _read(text, given_order or "mdy", target)
    if given_order:
        return _read(text, given_order, target)
    return _read_or_fail(text, found_order(), target)


@lru_cache(maxsize=256)  # steps that read one column then share the work
def _read_or_fail(text: Expr, order: str, target: Type) -> Expr:
    """Rows that come later may not fit the order that was found."""
    moment, message = _read(text, order, target), f"{_DOUBT}. {_ADVICE}"
    if order == "any":
        return sql("IF(doubt, fail(message), x)", doubt=_either_way(text), message=message, x=moment)
    doubt = _proves(text, "mdy" if order == "dmy" else "dmy")  # such a date has not converted
    return sql("coalesce(x, IF(doubt, fail(message)))", doubt=doubt, message=message, x=moment)


@lru_cache(maxsize=256)
def _read(text: Expr, order: str, target: Type) -> Expr:
    return reading(text, sql(f"_usual_{target.name}(x, way)", x=text, way=order))


def _plain_constant(text: str | None, target: Type) -> Expr | None:
    if text and re.fullmatch(r"\d{4}-\d\d-\d\d([T ][01]\d:\d\d:\d\d)?", text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return literal(moment.date() if target == DATE else moment)
    return None


def _opens_with(text: Expr, first: str, second: str) -> Expr:
    """Whether a date in digits starts with these numbers."""
    shape = rf"{_OPENING}{first}[-/., ]+{second}[-/., ]+(?:[0-9]{{2}}){{1,2}}(?:[Tt:,\s\x{{a0}}]|\z)"
    return sql("regexp_like(x, shape)", x=text, shape=shape)


def _proves(text: Expr, order: str) -> Expr:
    return (
        _opens_with(text, _ONLY_A_DAY, _MONTH) if order == "dmy" else _opens_with(text, _MONTH, _ONLY_A_DAY)
    )


def _either_way(text: Expr) -> Expr:
    twins = "|".join(f"{number}[-/., ]+0?{number}" for number in range(1, 13))
    return sql(
        "IF(could, NOT regexp_like(x, twins), FALSE)",
        could=_opens_with(text, _MONTH, _MONTH),
        x=text,
        twins=rf"\A[^0-9]*0?(?:{twins})[-/., ]",
    )


def known_order(text: Expr) -> str | None:
    """What the input's column has shown, in rows that steps may have removed since."""
    if not isinstance(text, TypedText) or text.holds.unsettled or not text.holds.formats:
        return None
    return {"%d%m": "dmy", "%m%d": "mdy"}.get(re.sub("[-/.]", "", text.holds.formats[0])[:4])


def find_order(engine: Engine, rows: Relation, text: Expr) -> str:
    """mdy or dmy where the column shows it, or `any` where no cell depends on it."""
    in_digits = rows.where(_opens_with(text, "[0-9]{1,2}", "[0-9]{1,2}"))

    def count(*tests: Expr) -> tuple[int, ...]:
        counts = {f"n{index}": sql("count_if(test)", test=test) for index, test in enumerate(tests)}
        return engine.query(in_digits.group_by({}, counts).sql_for(engine)).rows[0]

    day_first, month_first = count(_proves(text, "dmy"), _proves(text, "mdy"))
    if bool(day_first) != bool(month_first):
        return "dmy" if day_first else "mdy"
    if any(count(_either_way(text))):
        raise DataError(_DOUBT, hint=_ADVICE)
    return "any"
