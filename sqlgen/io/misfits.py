"""Aggregates that find a value which a type does not hold."""

from ..sql.quoting import Dialect, quote_name, quote_text
from ..sql.types import DATE, DOUBLE, VARCHAR
from .conversions import convert
from .text_types import TextType

EXACT_DIGITS = 15  # that any double holds
_LONGEST_VALUE = 400  # of any type but text


def clipped(name: str) -> str:
    return f"substr({quote_name(name)}, 1, {_LONGEST_VALUE})"


def misfit(name: str, text_type: TextType | None, dialect: Dialect, *, thorough: bool) -> str:
    """One value of the column that does not fit, or NULL. Without a type, any value.

    Unless `thorough`, a double too long to be obviously exact counts too, which keeps wide queries small.
    """
    column, typed = quote_name(name), ""
    if text_type:
        like = "regexp_matches" if dialect == "duckdb" else "regexp_like"
        is_quick = text_type.type == DOUBLE and not thorough
        fits = _is_short(column) if is_quick else _is_lossless(name, text_type, dialect)
        typed = (
            f"WHEN {like}({column}, {quote_text(text_type.cell_pattern)})"
            f" THEN CASE WHEN {fits} THEN NULL ELSE {clipped(name)} END "
        )
        if dialect == "duckdb" and not is_quick and (is_usual := _prints_the_same(column, text_type)):
            typed = f"WHEN {is_usual} THEN NULL {typed}"
    return f"max(CASE {typed}WHEN trim({column}, ' ') <> '' THEN {clipped(name)} END)"


def _prints_the_same(text: str, text_type: TextType) -> str | None:
    """Text that DuckDB writes again as it was read is sure to fit, and costs less to prove than its pattern."""
    type_ = text_type.type
    value = f"TRY_CAST({text} AS {type_.sql('duckdb')})"
    is_same = f"CAST({value} AS VARCHAR) = {text}"
    if text_type == TextType(DOUBLE):
        return f"strlen({text}) > {EXACT_DIGITS} AND {is_same} AND abs({value}) < 1e{EXACT_DIGITS}"
    if text_type == TextType(DATE, formats=("%Y-%m-%d",)):
        return f"strlen({text}) = 10 AND {text} >= '1' AND {is_same}"
    return is_same if type_.is_integer and text_type == TextType(type_) else None


def _is_short(text: str) -> str:
    return f"length({text}) <= {EXACT_DIGITS} AND strpos({text}, 'e') + strpos({text}, 'E') = 0"


def _is_lossless(name: str, text_type: TextType, dialect: Dialect) -> str:
    """Whether text of the right pattern converts, and a double prints the same digits again."""
    text = quote_name(name)
    value = convert(text, text_type) if dialect == "duckdb" else _remote_value(name, text_type)
    if text_type.type != DOUBLE:
        return f"{value} IS NOT NULL"
    everywhere, printf = (", 'g'", "printf") if dialect == "duckdb" else ("", "format")

    def digits(number: str) -> str:
        bare = f"regexp_replace({number}, '[eE].*|[^0-9]', ''{everywhere})"
        return f"ltrim(rtrim({bare}, '0'), '0')"

    shortest = f"CAST({value} AS VARCHAR)"
    # Some programs print more digits than the shortest that identify a double, such as 0.10000000000000001.
    padded = f"{printf}('%.' || CAST(greatest(length({digits(text)}), 1) - 1 AS VARCHAR) || 'e', {value})"
    return (
        f"CASE WHEN {_is_short(text)} THEN TRUE"
        f" WHEN {shortest} = {text} THEN TRUE WHEN {digits(shortest)} = {digits(text)} THEN TRUE"
        f" ELSE {digits(padded)} = {digits(text)} END"
    )


def _remote_value(name: str, text_type: TextType) -> str:
    from ..sql.expression import column, render
    from .casts import portable_value

    return render(portable_value(column(name, VARCHAR), text_type), "athena")
