"""JSON text as typed values. One shape is found for all the rows of a column, by the engine."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..engines.base import Engine
from ..errors import DataError
from ..sql.expression import Expr, literal, sql
from ..sql.relation import Relation
from .categories import RECORD_AGAIN, only_in_kept_rows
from .step import Step

MOST_PARTS = 1000
MOST_LEVELS = 16

Path = tuple[str | int, ...]  # keys, and 0 for an array's items

_KIND = """CASE WHEN starts_with(x, '{') THEN 'object' WHEN starts_with(x, '[') THEN 'array'
    WHEN starts_with(x, '"') THEN 'varchar' WHEN x IN ('true', 'false') THEN 'boolean'
    WHEN regexp_like(x, '\\A-?[0-9]+\\z') THEN IF(_cast(x, 'bigint') IS NULL, 'varchar', 'bigint')
    WHEN x IS NOT NULL THEN 'double' END"""
_PARTS = """CASE WHEN members IS NOT NULL
    THEN transform(map_keys(members), k -> ARRAY[path || ',' || _json(k), element_at(members, k)])
    ELSE transform(_json_items(x), item -> ARRAY[path || ',0', item]) END"""


def parsed_json(step: Step, name: str, levels: int) -> Expr:
    """Objects below `levels` stay text. A column without any object or array is returned as it is."""
    cell = step.rows[name]
    text = cell if (test := step.condition()) is None else sql("IF(test, x)", test=test, x=cell)
    checked = sql("_json_checked(x)", x=only_in_kept_rows(step.rows, text))
    document = sql("IF(starts_with(x, '{') OR starts_with(x, '['), x)", x=checked)
    shape = step.discover("JSON shape", lambda engine: _find_shape(engine, step.rows, document, levels))
    if shape == "varchar":
        return cell
    problem = (
        f"step {step.number}: JSON in {name!r} repeats a key, or has a key or a type that {RECORD_AGAIN}"
    )
    return sql("_json_read(x, shape, problem)", x=document, shape=json.dumps(shape), problem=problem)


def _find_shape(engine: Engine, rows: Relation, document: Expr, levels: int) -> Any:
    """One query per level, which lists the kinds of value at each path."""
    kinds: dict[Path, set[str]] = defaultdict(set)
    parts = replace(rows, order=()).select({"path": literal("0"), "part": document})
    for _ in range(MOST_LEVELS):
        seen = parts.group_by({"path": parts["path"], "kind": sql(_KIND, x=parts["part"])}, {})
        found = engine.query(seen.limit(6 * MOST_PARTS).sql_for(engine)).rows
        deeper = False
        for text, kind in found:
            path = tuple(json.loads(f"[{text}]"))
            if kind == "object" and sum(isinstance(key, str) for key in path) >= levels:
                kind = "varchar"
            kinds[path] |= {kind} - {None}
            deeper |= kind in ("object", "array")
        if len(kinds) > MOST_PARTS:
            raise DataError(
                f"the JSON has more than {MOST_PARTS:,} different keys", hint="Lower unnestLevel."
            )
        if not deeper:
            return _shape(kinds, (0,))
        opened = [
            text for text, _ in found if kinds[tuple(json.loads(f"[{text}]"))] in ({"object"}, {"array"})
        ]
        parts = parts.where(sql("path IN (opened)", path=parts["path"], opened=sorted(set(opened))))
        members = sql("_json_members(x)", x=parts["part"])
        parts, pair, _number = parts.unnest(sql(_PARTS, x=parts["part"], path=parts["path"], members=members))
        parts = parts.select({"path": sql("pair[1]", pair=pair), "part": sql("pair[2]", pair=pair)})
    raise DataError(f"the JSON is nested more than {MOST_LEVELS} levels deep", hint="Lower unnestLevel.")


def _shape(kinds: Mapping[Path, set[str]], path: Path) -> Any:
    found = kinds.get(path, set())
    if found == {"array"}:
        return [_shape(kinds, (*path, 0))]
    if found == {"object"}:
        keys = sorted(inner[-1] for inner in kinds if inner[:-1] == path)
        return {key: _shape(kinds, (*path, key)) for key in keys} or "varchar"
    if found == {"bigint", "double"}:
        return "double"
    return next(iter(found)) if len(found) == 1 else "varchar"
