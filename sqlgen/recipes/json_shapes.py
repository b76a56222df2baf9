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
from .categories import COMPILE_AGAIN
from .step import Step

MOST_PARTS = 1000
MOST_LEVELS = 16
_MOST_FETCHED = 200
_LONGEST_FETCHED = 50_000  # they are written into the next statements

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
    text = step.where_matching(cell)
    shape = step.discover("JSON shape", lambda engine: _find_shape(engine, step.rows, text, levels))
    if shape == "varchar":
        return cell
    problem = (
        f"step {step.number}: JSON in {name!r} has a repeated key, or a new key or type. {COMPILE_AGAIN}"
    )
    return sql(
        "_json_document(x, shape, problem)", x=_document(text), shape=json.dumps(shape), problem=problem
    )


def _document(text: Expr) -> Expr:
    return sql("IF(starts_with(x, '{') OR starts_with(x, '['), x)", x=sql("_json_checked(x)", x=text))


def _examples(engine: Engine, rows: Relation, cell: Expr) -> Relation:
    """A document of each outline. A few are fetched, so that each level need not read the rows again."""
    outline, example = sql("_json_outline(x)", x=cell), sql("min(x)", x=cell)
    found = replace(rows, order=()).group_by({"outline": outline}, {"example": example})
    document = _document(found["example"])
    found = found.where(sql("x IS NOT NULL", x=document)).select({"example": document})
    few = engine.query(found.limit(_MOST_FETCHED + 1).sql_for(engine)).rows
    is_small = len(few) <= _MOST_FETCHED and sum(len(text) for (text,) in few) <= _LONGEST_FETCHED
    return replace(Relation.values(found.schema, few), order=()) if is_small else found


def _find_shape(engine: Engine, rows: Relation, cell: Expr, levels: int) -> Any:
    """One query per level, which lists the kinds of value at each path."""
    kinds: dict[Path, set[str]] = defaultdict(set)
    examples = _examples(engine, rows, cell)
    parts = examples.select({"path": literal("0"), "part": examples["example"]})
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
