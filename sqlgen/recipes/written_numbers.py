"""Reading text as numbers as people write them: `1,200.00`, `1.200,50`, `(6.50)`, `$5`.

As with the order of a date's parts, the column shows which is the decimal mark, or else the user must say.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from ..engines.base import Engine
from ..errors import DataError
from ..io.text_types import TextType
from ..sql.expression import Expr, Raw, sql
from ..sql.relation import Relation
from ..sql.types import VARCHAR, Type
from .amounts import CURRENCY, UNIT, WHOLE_NEGATIVE, refusal_of_doubtful, without_unit
from .typed_text import TypedText

Mark = Literal[".", ",", ""]  # the decimal one, or none where casts take the numbers as they are


class NumberStyle(NamedTuple):
    """How a column writes its numbers."""

    mark: Mark = ""
    unit: str = ""  # its currency, or % where every number has that


_SEARCHED_ROWS = 100_000
_MINUS = "\u2212"
_SPACERS = "\xa0\u202f'\u2019"
_UNLIKE_A_PLAIN_NUMBER = f"[,({_MINUS}{_SPACERS}]|[0-9](?:-| [0-9])"
# They show no cell, since a step may be about to mask it.
_ADVICE = "Say which is the decimal mark with --decimal . or --decimal , (in sqlgen.yaml, `decimal`)."
_TIE = "in numbers written like 1,200, the comma could mark thousands or decimals"
_POINT_TIE = (
    "in numbers written like 1.200, beside others with decimal commas, the point could mark thousands"
)
_AMOUNT_TIE = "in amounts written like €1.200, the point could mark thousands or decimals"
_CURRENCIES = "the amounts are in several currencies, such as {} and {}"
_CURRENCIES_ADVICE = "Keep the rows of one, or remove the signs with REPLACE_TEXT, in a step before."
_MIX = "some of the numbers have a decimal point, and some a decimal comma"
_LIST = "the commas in 1,2 could mark decimals, but other cells are lists, like 1,2,3"
_LATER = "a number has marks, as in 1,200.50 or 1.200,50, that the first rows did not show"


def _with_marks(mark: str) -> str:
    """Digits in groups, or with decimals. `123 456` alone is as likely a code."""
    other, fraction = "," if mark == "." else ".", f"[{mark}][0-9]+"
    in_india = "|[1-9][0-9]?(?:,[0-9]{2})+" * (mark == ".")
    first = f"(?:[1-9][0-9]{{0,2}}{in_india})"
    grouped = f"{first}(?:(?:[{other}{_SPACERS}][0-9]{{3}})+(?:{fraction})?|(?: [0-9]{{3}})+{fraction})"
    return f"(?:{grouped}|[0-9]*{fraction})"


def _pattern(mark: str) -> str:
    marked = _with_marks(mark)
    return rf"\A *(?:[-+{_MINUS}]?(?:{marked}|[0-9]+)|\({marked}\)|{marked}-|{WHOLE_NEGATIVE}) *\z"


def plain_number(text: Expr, target: Type) -> Expr:
    """As Spark casts: it cuts a fraction off for a whole type, and takes no thousands separators."""
    if target.is_float:
        return sql("CASE WHEN strpos(x, ',') = 0 THEN parse_number(x, type) END", x=text, type=str(target))
    if target.is_integer:
        return sql("_whole_part(x, type)", x=text, type=str(target))
    return sql(f"TRY_CAST(trim(x) AS {target})", x=text)


def bare_number(text: Expr, style: NumberStyle) -> Expr:
    """A number as casts take it. Other text stays."""
    mark, unit = style
    if not mark:
        return text
    dropped = f"+-({_MINUS}) {_SPACERS}{',' if mark == '.' else '.'}"
    may_be_plain = mark == "." and not unit  # and translate is slow
    is_written = "regexp_like(n, unusual) AND " * may_be_plain + "regexp_like(n, shape)"
    return sql(
        f"IF({is_written}, IF(regexp_like(n, minus), '-', '') || translate(n, marks, '.'), x)",
        x=text,
        n=without_unit(text, re.escape(unit)) if unit else text,
        unusual=_UNLIKE_A_PLAIN_NUMBER,
        shape=_pattern(mark),
        minus=f"[-({_MINUS}]",
        marks=mark + dropped,
    )


def written_number(text: Expr, target: Type, style: NumberStyle, *, checks_marks: bool, subject: str) -> Expr:
    """A number or NULL. With a `subject` to name, an amount that has no sure value fails the query."""
    if subject and style.unit == "%":  # 12% may stand for 12 or for 0.12
        style = style._replace(unit="")
    bare = bare_number(text, style)
    values = [plain_number(bare, target)]
    if checks_marks:
        values.append(_refusal_of_other_marks(text, style.mark))
    if subject:
        values.append(refusal_of_doubtful(bare, subject))
    return sql("coalesce(choices)", choices=values) if values[1:] else values[0]


def _refusal_of_other_marks(text: Expr, mark: Mark) -> Expr:
    """Rows that come later may not fit the mark that was found."""
    others = "|".join(_with_marks(other) for other in ".," if other != mark)
    return sql(
        "IF(regexp_like(x, unusual) AND regexp_like(x, shape), fail(message))",
        x=text,
        unusual=_UNLIKE_A_PLAIN_NUMBER,
        shape=rf"\A *(?:[-+({_MINUS}]?(?:{others})[-)]?|{_MINUS}[0-9]+) *\z",
        message=f"{_LATER}. {_ADVICE}",
    )


def find_style(
    engine: Engine, rows: Relation, text: Expr, given: str | None, *, strict: bool, among_commas: bool
) -> NumberStyle:
    """`1,200` and `1.200` follow the other cells, or else what the input's column was found to hold.

    Unless `strict`, the caller can take the cells as text, so a doubt stops nothing where some are no numbers.
    `among_commas` says that some column of the input has decimal commas.
    """
    origin = next((part for part in parts_of(text) if isinstance(part, TypedText)), None)
    stored = next((part for part in parts_of(text) if isinstance(part, Raw) and part.type == VARCHAR), None)
    seen = _survey(engine, rows, text, origin or stored or text)
    if seen["currency"] != seen["last_currency"]:
        if not strict:
            return NumberStyle()
        raise DataError(_CURRENCIES.format(seen["currency"], seen["last_currency"]), hint=_CURRENCIES_ADVICE)
    unit = seen["currency"] or ("%" if seen["with_unit"] and not seen["without_unit"] else "")
    known = known_mark(origin.holds) if origin else None
    mark: str | None
    if seen["comma"] and (seen["point"] or seen["lists"] or given):
        mark, doubt = given, _MIX if seen["point"] else _LIST
    elif seen["comma"] or seen["point"]:
        mark = "," if seen["comma"] else "."
    elif seen["tied_comma"]:
        mark, doubt = given or known, _TIE
    elif seen["tied_point"] and seen["currency"]:  # few prices have three decimals
        mark, doubt = given or known, _AMOUNT_TIE
    elif seen["tied_point"] and (seen["had_commas"] or not stored):  # a step has written those points
        mark = "."
    elif seen["tied_point"]:
        mark, doubt = known or given or (None if among_commas else "."), _POINT_TIE
    else:
        mark = given or "."
    if not mark and (strict or not (seen["words"] or seen["lists"])):
        raise DataError(doubt, hint=_ADVICE)
    return NumberStyle("," if mark == "," else "." if seen["written"] or given or unit else "", unit)


def _survey(engine: Engine, rows: Relation, text: Expr, origin: Expr) -> dict[str, Any]:
    """How many of the first cells are of each kind, and their currencies."""
    cells = {"whole": text, "number": without_unit(text, UNIT), "before": origin}
    sample = replace(rows, order=()).select(cells).limit(_SEARCHED_ROWS)
    point, comma = (sql("regexp_like(x, shape)", x=sample["number"], shape=_pattern(mark)) for mark in ".,")
    tests = {
        "point": "point AND NOT comma",
        "comma": "comma AND NOT point AND strpos(x, ',') > 0",
        "tied_comma": "point AND comma AND strpos(x, ',') > 0",
        "tied_point": "comma AND strpos(x, '.') > 0",
        "lists": "NOT point AND regexp_like(x, '^[0-9]+(,[0-9]+){2,}$')",
        "words": r"regexp_like(x, '\p{L}')",
        "written": "point AND regexp_like(x, unusual) AND NOT regexp_like(x, code)",
        "had_commas": "strpos(earlier, ',') > 0",
        "with_unit": "(point OR comma) AND x <> whole",
        "without_unit": "(point OR comma) AND x = whole",
    }
    parts = {"x": sample["number"], "whole": sample["whole"], "earlier": sample["before"]}
    parts |= {"point": point, "comma": comma}
    shapes = {"unusual": _UNLIKE_A_PLAIN_NUMBER, "code": rf"\A *(?:{WHOLE_NEGATIVE}) *\z"}
    found = {name: sql(f"count_if({test})", **shapes, **parts) for name, test in tests.items()}
    currency = sql(f"IF({tests['with_unit']}, regexp_extract(whole, shape))", shape=CURRENCY, **parts)
    found |= {"currency": sql("min(x)", x=currency), "last_currency": sql("max(x)", x=currency)}
    [seen] = engine.query(sample.group_by({}, found).sql_for(engine)).records()
    return seen


def known_mark(holds: TextType) -> Mark:
    """The one that the input's column has shown, if any."""
    if holds.unsettled or not (holds.type.is_float or holds.thousands):
        return ""
    return "," if holds.decimal == "," else "."


def parts_of(value: Expr) -> Iterator[Expr]:
    """The value and all that it is computed from, each once."""
    seen, pending = set(), [value]
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            yield part
            pending += reversed(part.args)
