"""Turning text into its inferred type in DuckDB, once every value is known to fit."""

from ..sql.quoting import quote_text
from .text_types import SERIAL, TextType


def convert(column: str, text_type: TextType) -> str:
    """The value of text that matches the type's pattern, or NULL where it is out of range or no such day."""
    if text_type == TextType(text_type.type) or is_iso(text_type):
        value = column  # the cast skips spaces itself
    elif text_type.formats == (SERIAL,):
        value = f"TIMESTAMP '1899-12-30' + to_seconds(round(TRY_CAST({column} AS DOUBLE) * 86400))"
    elif any("%z" in format_ for format_ in text_type.formats):
        # Through the epoch, since a cast of a zoned timestamp follows the client's time zone.
        moments = (
            f"epoch_us(try_strptime({column}, {quote_text(format_)}))" for format_ in text_type.formats
        )
        value = f"make_timestamp(coalesce({', '.join(moments)}))"
    elif text_type.formats:
        value = f"try_strptime({column}, [{', '.join(map(quote_text, text_type.formats))}])"
    else:
        value = plain_number(f"trim({column}, ' ')", text_type)
    return f"TRY_CAST({value} AS {text_type.type.sql('duckdb')})"


def is_iso(text_type: TextType) -> bool:
    return bool(text_type.formats) and all(
        format_.startswith("%Y-%m-%d") and format_.endswith(("%d", "%S", "%f"))
        for format_ in text_type.formats
    )


def plain_number(text: str, text_type: TextType) -> str:
    """SQL, the same in both dialects, that respells a number as casts take it."""
    if text_type.negative == "1-":
        text = f"CASE WHEN strpos({text}, '-') > 0 THEN '-' || replace({text}, '-', '') ELSE {text} END"
    elif text_type.negative != "-1":
        text = f"replace(replace({text}, {quote_text(text_type.negative[0])}, '-'), ')', '')"
    if text_type.thousands:
        text = f"replace({text}, {quote_text(text_type.thousands)}, '')"
    return f"replace({text}, ',', '.')" if text_type.decimal == "," else text
