"""Reading the parts of a URL."""

from ..terms import Term, spell
from ..types import VARCHAR
from .registry import Call, rule

_HEX = "[0-9a-f]"
_NEXT = f"(?:%[89ab]{_HEX})"
_ESCAPED_UTF8 = (
    rf"(?i)\A(?:[^%]|%[0-7]{_HEX}|(?:%c[2-9a-f]|%d{_HEX}|%e0%[ab]{_HEX}|%ed%[89]{_HEX}){_NEXT}"
    rf"|(?:%e[1-9a-cef]|%f0%[9ab]{_HEX}|%f4%8{_HEX}){_NEXT}{{2}}|%f[1-3]{_NEXT}{{3}})*\z"
)


@rule("_url_decode", "text")
def url_decode(call: Call) -> Term:
    """Text whose escapes are not UTF-8 keeps them: each engine would fail on it in its own way."""
    text = call.expand("replace(x, '+', ' ')", x=call.args[0])
    return call.expand(
        "IF(strpos(x, '%') > 0 AND regexp_like(x, valid), decoded, x)",
        x=text,
        valid=_ESCAPED_UTF8,
        decoded=spell(VARCHAR, "url_decode({0})", None, text),
    )
