"""Rewriting pieces of text, for masks and hashes."""

from base64 import b64encode
from hashlib import sha512

from ..python_functions import register
from ..terms import Term, spell
from ..types import VARCHAR
from .registry import Call, define, rule

# The first array's items with the second's between them, as regexp_split and regexp_extract_all give them.
define(
    "_interleave",
    "array, array",
    VARCHAR,
    "list_aggregate(list_transform(list_zip({0}, {1}), lambda pair__: concat(pair__[1], pair__[2])),"
    " 'string_agg', '')",
    "array_join(zip_with({0}, {1}, (a__, b__) -> a__ || coalesce(b__, '')), '')",
)

define("_repeated", "text, int", VARCHAR, "repeat({0}, {1})", "replace(rpad('', {1}, '.'), '.', {0})")

_SHA512 = register(
    "sha512", lambda text: b64encode(sha512(text.encode()).digest()).decode(), (VARCHAR,), VARCHAR
)
define("_sha512_base64", "text", VARCHAR, _SHA512, "to_base64(sha512(to_utf8({0})))")


@rule("_python _python_volatile", "text, text, text")
def python(call: Call) -> Term:
    """_python(x, registered name, why Athena lacks it): from text to text, and usable inside a lambda."""
    call.translation.athena_lacks = call.constant(2, "reason")
    call.translation.is_volatile |= call.name == "_python_volatile"
    return spell(VARCHAR, f"{call.constant(1, 'name')}({{0}})", None, call.args[0])
