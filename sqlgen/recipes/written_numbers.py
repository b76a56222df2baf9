"""Reading text as numbers as people write them: `1,200.00`, `1.200,50`, `(6.50)`.

As with the order of a date's parts, the column shows which is the decimal mark, or else the user must say.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from ..engines.base import Engine
from ..errors import DataError
from ..io.text_types import TextType
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from ..sql.types import Type
from .typed_text import TypedText

Mark = Literal[".", ",", ""]  # the decimal one, or none where casts take the numbers as they are

_SEARCHED_ROWS = 100_000
_MINUS = "\u2212"
_SPACERS = "\xa0\u202f'\u2019"
_UNLIKE_A_PLAIN_NUMBER = f"[,({_MINUS}{_SPACERS}]|[0-9](?:-| [0-9])"
# They show no cell, since a step may be about to mask it.
_ADVICE = "Say which is the decimal mark with --decimal . or --decimal , (in sqlgen.yaml, `decimal`)."
_TIE = "in numbers written like 1,200, the comma could mark thousands or decimals"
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
    """`(020)` and `12-`, which have no marks, are as likely codes too."""
    marked = _with_marks(mark)
    return rf"\A *(?:[-+{_MINUS}]?(?:{marked}|[0-9]+)|\({marked}\)|{marked}-) *\z"


def plain_number(text: Expr, target: Type) -> Expr:
    """As Spark casts: it cuts a fraction off for a whole type, and takes no thousands separators."""
    if target.is_float:
        return sql("CASE WHEN strpos(x, ',') = 0 THEN parse_number(x, type) END", x=text, type=str(target))
    if target.is_integer:
        return sql("_whole_part(x, type)", x=text, type=str(target))
    return sql(f"TRY_CAST(trim(x) AS {target})", x=text)


def bare_number(text: Expr, mark: Mark) -> Expr:
    """A number as casts take it. Other text stays."""
    if not mark:
        return text
    dropped = f"+-({_MINUS}) {_SPACERS}{',' if mark == '.' else '.'}"
    is_marked = "regexp_like(x, unusual) AND " * (mark == ".") + "regexp_like(x, shape)"  # translate is slow
    return sql(
        f"IF({is_marked}, IF(regexp_like(x, minus), '-', '') || translate(x, marks, '.'), x)",
        x=text,
        unusual=_UNLIKE_A_PLAIN_NUMBER,
        shape=_pattern(mark),
        minus=f"[-({_MINUS}]",
        marks=mark + dropped,
    )


@lru_cache(maxsize=256)  # steps that read one column then share the work
def written_number(text: Expr, target: Type, mark: Mark, *, or_fail: bool) -> Expr:
    number = plain_number(bare_number(text, mark), target)
    return _or_fail(number, text, mark) if or_fail else number


def _or_fail(number: Expr, text: Expr, mark: Mark) -> Expr:
    """Rows that come later may not fit the mark that was found."""
    others = "|".join(_with_marks(other) for other in ".," if other != mark)
    return sql(
        "coalesce(n, IF(regexp_like(x, unusual) AND regexp_like(x, shape), fail(message)))",
        n=number,
        x=text,
        unusual=_UNLIKE_A_PLAIN_NUMBER,
        shape=rf"\A *(?:[-+({_MINUS}]?(?:{others})[-)]?|{_MINUS}[0-9]+) *\z",
        message=f"{_LATER}. {_ADVICE}",
    )


def find_mark(engine: Engine, rows: Relation, text: Expr, given: str | None, *, strict: bool) -> Mark:
    """`1,200` and `1.200` follow the other cells, or else what the input's column was found to hold.

    Unless `strict`, the caller can take the cells as text, so a doubt stops nothing where some are no numbers.
    """
    origin = next((part for part in parts_of(text) if isinstance(part, TypedText)), None)
    sample = replace(rows, order=()).select({"now": text, "before": origin or text}).limit(_SEARCHED_ROWS)
    cell = sample["now"]
    point, comma = (sql("regexp_like(x, shape)", x=cell, shape=_pattern(mark)) for mark in ".,")
    tests = {
        "point": "point AND NOT comma",
        "comma": "comma AND NOT point AND strpos(x, ',') > 0",
        "tied_comma": "point AND comma AND strpos(x, ',') > 0",
        "tied_point": "comma AND strpos(x, '.') > 0",
        "lists": "NOT point AND regexp_like(x, '^[0-9]+(,[0-9]+){2,}$')",
        "words": r"regexp_like(x, '\p{L}')",
        "written": "point AND regexp_like(x, unusual)",
        "had_commas": "strpos(earlier, ',') > 0",
    }
    parts = {"x": cell, "earlier": sample["before"], "point": point, "comma": comma}
    counts = {
        name: sql(f"count_if({test})", unusual=_UNLIKE_A_PLAIN_NUMBER, **parts)
        for name, test in tests.items()
    }
    [seen] = engine.query(sample.group_by({}, counts).sql_for(engine)).records()
    known = known_mark(origin.holds) if origin else None
    mark: str | None
    if seen["comma"] and (seen["point"] or seen["lists"] or given):
        mark = given
    elif seen["comma"] or seen["point"]:
        mark = "," if seen["comma"] else "."
    elif seen["tied_comma"]:
        mark = given or known
    elif seen["tied_point"]:  # where there were commas, a step has made points of them
        mark = "," if known == "," and not seen["had_commas"] else "."
    else:
        mark = given or "."
    if not mark and (strict or not (seen["words"] or seen["lists"])):
        raise DataError(_TIE if not seen["comma"] else _MIX if seen["point"] else _LIST, hint=_ADVICE)
    return "," if mark == "," else "." if seen["written"] or given else ""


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
