"""SQL that turns text into its inferred type: in Athena's dialect, and a faster equal in DuckDB's."""

import re

from ..sql.quoting import Dialect, quote_text
from ..sql.types import DOUBLE
from .text_types import OFFSET, TextType, format_pattern

_MYSQL_DIRECTIVES = {"%M": "%i", "%S": "%s", "%B": "%M", "%I": "%h"}


def is_blank(column: str) -> str:
    return f"coalesce(trim({column}, ' '), '') = ''"


def matches(column: str, pattern: str, dialect: Dialect) -> str:
    function = "regexp_matches" if dialect == "duckdb" else "regexp_like"
    whole = quote_text(rf"\A *{pattern} *\z")
    return f"{function}({column}, {whole})"


def convert(column: str, text_type: TextType, dialect: Dialect) -> str:
    """The value of text that matches the type's pattern, or NULL where it is out of range or no such day."""
    type_ = text_type.type.sql(dialect)
    value = f"trim({column}, ' ')"
    if text_type.type.is_temporal:
        parsed = (
            _duckdb_moment(column, text_type) if dialect == "duckdb" else _athena_moment(value, text_type)
        )
        return f"TRY_CAST({parsed} AS {type_})"
    if (
        dialect == "duckdb"
        and text_type.type.is_number
        and text_type.thousands is None
        and text_type.decimal == "."
    ):
        value = column  # DuckDB's cast skips spaces
    return f"TRY_CAST({_plain_number(value, text_type)} AS {type_})"


def is_lossless(column: str, text_type: TextType, dialect: Dialect) -> str:
    """Whether text that matches the pattern converts, to a value that prints the same digits again."""
    value = convert(column, text_type, dialect)
    if text_type.type != DOUBLE:
        return f"{value} IS NOT NULL"
    every, printf = (", 'g'", "printf") if dialect == "duckdb" else ("", "format")

    def digits(text: str) -> str:
        return f"trim(regexp_replace({text}, '[eE].*|[^0-9]', ''{every}), '0')"

    shortest = f"CAST({value} AS VARCHAR)"
    places = f"CAST(greatest(length({digits(column)}), 1) - 1 AS VARCHAR)"
    rounded = f"{printf}('%.' || {places} || 'e', {value})"
    return (
        f"CASE WHEN length({column}) <= 15 AND strpos({column}, 'e') + strpos({column}, 'E') = 0 THEN TRUE"
        f" WHEN {shortest} = {column} OR {digits(shortest)} = {digits(column)} THEN TRUE"
        f" ELSE {digits(rounded)} = {digits(column)} END"
    )


def _plain_number(value: str, text_type: TextType) -> str:
    if text_type.thousands:
        value = f"replace({value}, {quote_text(text_type.thousands)}, '')"
    return f"replace({value}, ',', '.')" if text_type.decimal == "," else value


def _duckdb_moment(column: str, text_type: TextType) -> str:
    formats = text_type.formats
    if all(f.startswith("%Y-%m-%d") and f.endswith(("%d", "%S", "%f")) for f in formats):
        return column
    parsed = f"try_strptime({column}, [{', '.join(map(quote_text, formats))}])"
    if any("%z" in format_ for format_ in formats):
        # One list gives one type, and zoned ones follow the client's time zone.
        parsed = ", ".join(f"epoch_us(try_strptime({column}, {quote_text(f)}))" for f in formats)
        return f"make_timestamp(coalesce({parsed}))"
    return parsed


def _athena_moment(value: str, text_type: TextType) -> str:
    parses = {format_: _athena_parse(value, format_) for format_ in text_type.formats}
    if len(parses) == 1:
        return next(iter(parses.values()))
    branches = (
        f"WHEN {matches(value, format_pattern(f), 'athena')} THEN {parse}" for f, parse in parses.items()
    )
    return f"CASE {' '.join(branches)} END"


def _athena_parse(value: str, format_: str) -> str:
    if format_.endswith("%z"):  # which date_parse lacks
        at_end = quote_text(OFFSET + r"\z")
        local = _athena_parse(f"regexp_replace({value}, {at_end}, '')", format_.removesuffix("%z"))
        offset = f"CAST(rpad(replace(regexp_extract({value}, {at_end}), ':', ''), 5, '0') AS INTEGER)"
        return f"date_add('minute', -({offset} / 100 * 60 + {offset} % 100), {local})"
    mysql = re.sub("%.", lambda match: _MYSQL_DIRECTIVES.get(match[0], match[0]), format_)
    return f"TRY(date_parse({value}, {quote_text(mysql)}))"
