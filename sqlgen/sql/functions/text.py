"""Text and binary functions."""

from ...errors import SpecError
from .. import operators
from ..terms import Term, constant, joined, spell
from ..types import BIGINT, BOOLEAN, INTEGER, VARBINARY, VARCHAR, array_of
from .registry import Call, define, refuse, rule

# What Java's Character.isWhitespace accepts, and so what Athena trims: no no-break spaces.
_WHITESPACE = r"[\t-\r\x1c- \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000}]+"

define("length", "text", BIGINT)
define("length", "binary", BIGINT, "octet_length")
define("lower", "text", VARCHAR)
define(
    "upper",
    "text",
    VARCHAR,  # DuckDB turns ß into ẞ
    "CASE WHEN contains({0}, 'ß') THEN array_to_string(list_transform(string_split({0}, 'ß'),"
    " lambda part__: upper(part__)), 'ß') ELSE upper({0}) END",
)
define("strpos", "text, text", BIGINT)
define("starts_with", "text, text", BOOLEAN)
define("ends_with", "text, text", BOOLEAN, athena="starts_with(reverse({0}), reverse({1}))")
define("translate", "text, text, text", VARCHAR)
define("lpad", "text, int, text", VARCHAR, "lpad({0}, CAST({1} AS INTEGER), {2})")
define("rpad", "text, int, text", VARCHAR, "rpad({0}, CAST({1} AS INTEGER), {2})")
define("reverse", "text", VARCHAR, "array_to_string(list_reverse(string_split({0}, '')), '')")
define("chr", "int", VARCHAR, "chr(CAST({0} AS INTEGER))")
define(
    "codepoint", "text", INTEGER, "nullif(unicode({0}), -1)", "codepoint(CAST(nullif({0}, '') AS VARCHAR(1)))"
)
define("levenshtein_distance", "text, text", BIGINT, "levenshtein")
define("normalize", "text", VARCHAR, "nfc_normalize")
define("strip_accents", "text", VARCHAR, athena=r"normalize(regexp_replace(normalize({0}, NFD), '\p{{M}}'))")
define("trim", "text, text", VARCHAR, athena="trim(BOTH {1} FROM {0})")
define("ltrim", "text, text", VARCHAR)
define("rtrim", "text, text", VARCHAR)

define("to_utf8", "text", VARBINARY, "encode")
define(
    "from_utf8",
    "binary",
    VARCHAR,
    duckdb="TRY(decode({0}))",
    athena="IF(to_utf8(from_utf8({0})) = {0}, from_utf8({0}))",
)
define("to_hex", "binary", VARCHAR, "hex")
define("from_hex", "text", VARBINARY, "unhex")
define("to_base64", "binary", VARCHAR)
define("from_base64", "text", VARBINARY)
for digest in ("md5", "sha1", "sha256"):
    define(digest, "binary", VARBINARY, f"unhex({digest}({{0}}))")

refuse("format", "Use to_text(x), after a cast to a decimal for a fixed number of places.")
refuse("xxhash64 crc32 sha512", "Use md5, sha1 or sha256, which both engines have.")


@rule("trim ltrim rtrim", "text")
def trim(call: Call) -> Term:
    ends = {"ltrim": [rf"\A{_WHITESPACE}"], "rtrim": [rf"{_WHITESPACE}\z"]}
    pattern = constant("|".join(ends.get(call.name) or ends["ltrim"] + ends["rtrim"]))
    # Most text has visible ASCII at both ends, and skips the pattern.
    local = (
        "CASE WHEN ascii({0}) BETWEEN 33 AND 126 AND ascii(right({0}, 1)) BETWEEN 33 AND 126"
        " THEN {0} ELSE regexp_replace({0}, {1}, '', 'g') END"
    )
    return spell(VARCHAR, f"{call.name}({{0}})", local, call.args[0], pattern)


@rule("substr substring", "text, int, int?")
def substr(call: Call) -> Term:
    """Empty for a start of 0, a start before the text, or a negative length."""
    _, start, *length = call.args
    plain = "substr({0}, {1}, {2})" if length else "substr({0}, {1})"
    empty = []
    if not (start.is_constant and (start.value or 0) > 0):
        empty.append("{1:p} = 0 OR {1:p} < -length({0})")
    if length and not (length[0].is_constant and (length[0].value or 0) >= 0):
        empty.append("{2:p} < 0")
    guarded = f"CASE WHEN {' OR '.join(empty)} THEN substr({plain}, 1, 0) ELSE {plain} END"
    return spell(VARCHAR, plain, guarded if empty else plain, *call.args)


def _not_empty(call: Call, index: int, what: str) -> None:
    if call.args[index].value == "":
        raise SpecError(f"the {what} of {call.name} is empty, which the engines treat differently")


@rule("replace", "text, text, text?")
def replace(call: Call) -> Term:
    _not_empty(call, 1, "text to find")
    text, old, new = [*call.args, constant("")][:3]
    plain = "replace({0}, {1}, {2})"  # Athena would find empty text between all characters
    guarded = "CASE WHEN {1:p} = '' AND {2:p} IS NOT NULL THEN {0} ELSE replace({0}, {1}, {2}) END"
    return spell(VARCHAR, plain if old.is_constant else guarded, plain, text, old, new)


@rule("split", "text, text")
def split(call: Call) -> Term:
    _not_empty(call, 1, "delimiter")
    local = "string_split({0}, {1})"
    if not call.args[1].is_constant:
        local = f"CASE WHEN {{1:p}} IS NOT NULL THEN {local} END"
    return spell(array_of(VARCHAR), "split({0}, {1})", local, *call.args)


@rule("split_part", "text, text, int")
def split_part(call: Call) -> Term:
    """NULL past the last part."""
    text, delimiter, index = call.args
    if not index.is_constant or index.value is None:
        return call.expand("element_at(split(t, d), IF(i > 0, i))", t=text, d=delimiter, i=index)
    if index.value < 1:
        raise SpecError("the index of split_part counts from 1")
    local = call.expand("element_at(split(t, d), i)", t=text, d=delimiter, i=index)
    return spell(VARCHAR, "split_part({0}, {1}, {2})", "{3}", *call.args, local)


@rule("concat", "any...")
def concat(call: Call) -> Term:
    return operators.concatenate(call.args)


@rule("concat_ws", "text, text...")
def concat_ws(call: Call) -> Term:
    """Skips NULLs."""
    separator, *parts = call.args
    if len(parts) > 120:
        return call.expand("array_join(ARRAY[parts], separator)", parts=parts, separator=separator)
    return spell(VARCHAR, "concat_ws({0}, {1})", None, separator, joined(parts))


@rule("json_extract_scalar", "text, text")
def json_extract_scalar(call: Call) -> Term:
    """NULL for an object, an array or text that is not JSON. A fraction prints as to_text prints a double."""
    call.constant(1, "path")
    scalar = spell(
        VARCHAR,
        "json_extract_scalar(try(json_parse({0})), {1})",
        "CASE WHEN json_valid({0}) THEN CASE WHEN json_type({0}, {1}) NOT IN ('OBJECT', 'ARRAY')"
        " THEN json_extract_string({0}, {1}) END END",
        *call.args,
    )
    is_fraction = spell(
        BOOLEAN,
        "regexp_like(json_format(json_extract(try(json_parse({0})), {1})), '\\A-?[0-9]+[.eE]')",
        "try(json_type({0}, {1})) = 'DOUBLE' AND NOT regexp_matches({2}, '\\A-?[0-9]+\\z')",
        *call.args,
        scalar,
    )
    return call.expand(
        "CASE WHEN fraction THEN to_text(_cast(scalar, 'double')) ELSE scalar END",
        fraction=is_fraction,
        scalar=scalar,
    )
