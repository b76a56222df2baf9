"""Numbers that look random and are the same on both engines."""

from ..types import DOUBLE
from .registry import define

# The first 52 bits of the text's MD5, as a share from 0 up to 1.
define(
    "_scatter",
    "text",
    DOUBLE,
    "(CAST('0x' || substr(md5({0}), 1, 13) AS BIGINT) / 4503599627370496e0)",
    "(from_base(substr(to_hex(md5(to_utf8({0}))), 1, 13), 16) / 4503599627370496e0)",
)
