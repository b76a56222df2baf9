"""Numbers from text, for recipes: its whole part, and one that looks random."""

from ..terms import Term
from ..types import DOUBLE
from .parse_values import BLANK, with_round_trip
from .registry import Call, define, rule

# The first 52 bits of the text's MD5, as a share from 0 up to 1.
define(
    "_scatter",
    "text",
    DOUBLE,
    "(CAST('0x' || substr(md5({0}), 1, 13) AS BIGINT) / 4503599627370496e0)",
    "(from_base(substr(to_hex(md5(to_utf8({0}))), 1, 13), 16) / 4503599627370496e0)",
)


@rule("_whole_part", "text, text")
def whole_part(call: Call) -> Term:
    """_whole_part(x, 'bigint'): as Spark casts, cutting a fraction off."""
    text, type_name = call.args
    shape = rf"\A{BLANK}([+-]?[0-9]+)(?:\.[0-9]*)?{BLANK}\z"
    general = call.expand("_cast(regexp_extract(x, shape, 1), t)", x=text, shape=shape, t=type_name)
    return with_round_trip(text, general)
