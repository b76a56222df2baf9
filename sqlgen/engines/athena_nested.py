"""Arrays, maps and rows from Athena.

Athena prints them without quotes or types, so that `[a, b]` may hold one text or two. They are asked for
as JSON instead, with the types that `typeof` reports.
"""

import re
from collections.abc import Sequence

from ..errors import DataError
from ..sql.types import Type, parse_type, row_of

NESTED = ("array", "map", "row")
_BUILDS_NESTED = re.compile(r"(?i)\b(array_agg|\w*map_agg|histogram|approx_most_frequent)\s*\(")
_TOKENS = re.compile(r"""(?s)'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|[()]|\w+""")


def likely_nested(sql: str) -> bool:
    """Whether to ask for the types first. A wrong no costs a second scan, and a wrong yes an empty query."""
    return _outer_words(sql)[:1] in (["SELECT"], ["WITH"]) and bool(_BUILDS_NESTED.search(sql))


def types_query(select: str, count: int) -> str:
    names = [f"c{index}" for index in range(count)]
    return (
        f"SELECT {', '.join(f'typeof({name})' for name in names)} FROM (SELECT 1) AS one"
        f" LEFT JOIN (SELECT * FROM (\n{select}\n) LIMIT 0) AS found({', '.join(names)}) ON true"
    )


def parse_typeof(text: str) -> Type:
    type_ = parse_type(text)
    if type_.name.startswith(NESTED) and not type_.children:
        raise DataError(f"cannot read a value of type {text}", hint="Select its fields one by one.")
    return type_


def json_query(select: str, types: Sequence[Type]) -> str:
    """The same rows in the same order, with nested columns as JSON text."""
    words = set(_outer_words(select))
    # A subquery's ORDER BY is dropped, unless something depends on it.
    keep_order = " OFFSET 0" if "ORDER" in words and not words & {"LIMIT", "OFFSET", "FETCH"} else ""
    names = [f"c{index}" for index in range(len(types))]
    items = [
        f"json_format({_as_json(name, type_)}) AS {name}" if type_.name in NESTED else name
        for name, type_ in zip(names, types, strict=True)
    ]
    return f"SELECT {', '.join(items)} FROM (\n{select}\n{keep_order}) AS found({', '.join(names)})"


def _as_json(value: str, type_: Type, depth: int = 0) -> str:
    if type_.name == "map":
        entry = row_of(dict(zip(("key", "value"), type_.children, strict=True)))
        return _as_json(f"map_entries({value})", Type("array", children=(entry,)), depth)
    if type_.name == "array":
        item = f"item{depth}"
        return f"CAST(transform({value}, {item} -> {_as_json(item, type_.children[0], depth + 1)}) AS JSON)"
    if type_.name == "row":
        fields = (_as_json(f"{value}[{n}]", child, depth) for n, child in enumerate(type_.children, 1))
        return f"IF({value} IS NOT NULL, CAST(ARRAY[{', '.join(fields)}] AS JSON))"
    if type_.is_float:  # as text, a real loses digits
        return f"CAST(CAST({value} AS DOUBLE) AS JSON)"
    spelling = {"varbinary": "to_hex({})", "json": "json_format({})"}.get(type_.name, "CAST({} AS VARCHAR)")
    return f"CAST({spelling.format(value)} AS JSON)"


def _outer_words(sql: str) -> list[str]:
    depth, words = 0, []
    for token in _TOKENS.findall(sql):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token.isalpha():
            words.append(token.upper())
    return words
