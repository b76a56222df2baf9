"""Taking JSON text apart. Parts are JSON text too, and JSON's null is NULL.

A shape says what text holds: a type's name, `[shape]` for an array or `{key: shape}` for an object.
"""

import json
import re
from typing import Any

from ...names import claim_name
from ..terms import Term, constant, spell
from ..types import BOOLEAN, VARCHAR, array_of, map_of, row_of
from .parse_values import with_shortcut
from .registry import Call, define, rule

# Trino's json_parse sorts keys, and its json_extract does not look at what follows the value.
define(
    "_json_checked",
    "text",
    VARCHAR,
    "CASE WHEN json_valid({0}) THEN nullif(CAST(json({0}) AS VARCHAR), 'null') END",
    "CASE WHEN try(json_parse({0})) IS NOT NULL THEN nullif(json_format(json_extract({0}, '$')), 'null') END",
)
define(
    "_json_items",
    "text",
    array_of(VARCHAR),
    """CAST(from_json({0}, '["JSON"]') AS VARCHAR[])""",
    "transform(TRY_CAST(json_extract({0}, '$') AS ARRAY(JSON)),"
    " part__ -> nullif(json_format(part__), 'null'))",
)
define(
    "_json_members",
    "text",
    map_of(VARCHAR, VARCHAR),
    """CAST(from_json({0}, '"MAP(VARCHAR, JSON)"') AS MAP(VARCHAR, VARCHAR))""",
    "transform_values(TRY_CAST(json_extract({0}, '$') AS MAP(VARCHAR, JSON)),"
    " (key__, part__) -> nullif(json_format(part__), 'null'))",
)
define(
    "_json_unquoted",
    "text",
    VARCHAR,
    """CASE WHEN starts_with({0}, '"') THEN json_extract_string({0}, '$') ELSE {0} END""",
    """CASE WHEN starts_with({0}, '"') THEN json_extract_scalar({0}, '$') ELSE {0} END""",
)
# Texts with the same outline have the same shape. DuckDB's does not tell which numbers fit a bigint.
define(
    "_json_outline",
    "text",
    VARCHAR,
    "CASE WHEN regexp_matches({0}, '[0-9]{{19}}') THEN {0}"
    " WHEN json_valid({0}) THEN CAST(json_structure({0}) AS VARCHAR) END",
    "{0:p}",
)


@rule("_json_at", "text, text...")
def json_at(call: Call) -> Term:
    """The part at these keys or positions: a string without its quotes, or else JSON text."""
    keys = [call.constant(index, "path") for index in range(1, len(call.args))]
    path = "$" + "".join('["' + re.sub(r'["\\]', r"\\\g<0>", key) + '"]' for key in keys)
    pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
    checked = call.expand("_json_checked(x)", x=call.args[0])
    part = spell(
        VARCHAR, "nullif(json_format(json_extract({0}, {1})), 'null')", None, checked, constant(path)
    )
    local = "CASE WHEN json_valid({1}) THEN json_extract_string({1}, {2}) END"
    return spell(
        VARCHAR, "{0}", local, call.expand("_json_unquoted(x)", x=part), call.args[0], constant(pointer)
    )


_SCALARS = {
    "varchar": "_json_unquoted(x)",
    "bigint": "IF(strpos(x, '.') = 0 AND strpos(lower(x), 'e') = 0, _cast(x, 'bigint'))",
    "double": "_cast(x, 'double')",
    "boolean": "CASE x WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END",
}


@rule("_json_read", "text, text, text")
def json_read(call: Call) -> Term:
    """_json_read(json, shape, message): typed values. What does not fit the shape fails with the message."""
    text, _, message = call.args
    shape = json.loads(call.constant(1, "shape"))
    if isinstance(shape, str):
        value = call.expand(_SCALARS[shape], x=text)
    elif isinstance(shape, list):
        value = call.expand(
            "transform(_json_items(x), item -> _json_read(item, shape, message))",
            x=text,
            shape=json.dumps(shape[0]),
            message=message,
        )
    else:  # the lambda names the members, so that the text is parsed once
        value = call.expand(
            "transform(ARRAY[_json_members(x)], members -> _json_row(members, shape, message))[1]",
            x=text,
            shape=call.args[1],
            message=message,
        )
    if shape == "varchar":
        return value
    return call.expand(
        "IF(x IS NOT NULL, coalesce(value, fail(message)))", x=text, value=value, message=message
    )


@rule("_json_document", "text, text, text")
def json_document(call: Call) -> Term:
    """As _json_read. DuckDB's own reader drops or converts what does not fit, so it serves if nothing is lost."""
    general = json_read(call)
    quick = spell(
        general.type,
        "",
        "from_json({0}, {1})",
        call.args[0],
        constant(json.dumps(general.type.sql("duckdb"))),
    )
    return with_shortcut(call.args[0], general, "json_contains(to_json({1}), {0})", "{1}", quick)


@rule("_json_row", "map, text, text")
def json_row(call: Call) -> Term:
    members, _, message = call.args
    shape: dict[str, Any] = json.loads(call.constant(1, "shape"))
    taken: set[str] = set()
    fields = {
        claim_name(key or "_", taken): call.expand(
            "_json_read(element_at(members, name), shape, message)",
            members=members,
            name=key,
            shape=json.dumps(inner),
            message=message,
        )
        for key, inner in shape.items()
    }
    type_ = row_of({name: field.type for name, field in fields.items()})
    row = call.expand(f"CAST(ROW(fields) AS {type_.sql('athena')})", fields=list(fields.values()))
    known = call.expand("ARRAY[names]", names=list(shape))
    fits = spell(
        BOOLEAN,
        "cardinality(array_except(map_keys({0}), {1})) = 0",
        "list_has_all({1}, map_keys({0}))",
        members,
        known,
    )
    return spell(type_, "CASE WHEN {0} THEN {1} END", None, fits, row)
