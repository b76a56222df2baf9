"""How a remote `<view>_matched`, which is never replaced, differs from its view."""

from collections.abc import Collection
from typing import NamedTuple

from sqlgen.engines.base import Engine
from sqlgen.names import folded_name
from sqlgen.sql.athena_rules import storable
from sqlgen.sql.expression import sql
from sqlgen.sql.quoting import TableName
from sqlgen.sql.relation import Relation

from .results import RESULT_COLUMN


class Lag(NamedTuple):
    outdated: int  # rows of the table that the view no longer gives
    missing: int  # rows of the view that the table lacks


def lag_behind(engine: Engine, view: TableName, matched: TableName, volatile: Collection[str]) -> Lag:
    """Reads all of both. Cells are compared as text, since a batch keeps the earlier columns' types."""
    now, then = (Relation.scan(name.sql, engine.describe(name) or {}) for name in (view, matched))
    names = [
        sorted(name for name in rows.columns if not RESULT_COLUMN.fullmatch(name)) for rows in (now, then)
    ]
    if names[0] != names[1]:
        counts = ", ".join(f"(SELECT count(*) FROM {name.sql})" for name in (matched, view))
        return Lag(*engine.query(f"SELECT {counts}").rows[0])
    skipped = set(map(folded_name, volatile))
    slots = {f"c{number}": name for number, name in enumerate(names[0]) if name not in skipped}
    given, held = (
        rows.select({slot: sql("to_text(x)", x=rows[name]) for slot, name in slots.items()}).sql("athena")
        for rows in (storable(now), then)
    )
    found = engine.query(
        f"""
        SELECT count_if(surplus > 0), count_if(surplus < 0) FROM (
          SELECT sum(side) AS surplus
          FROM (SELECT *, -1 AS side FROM ({given}) UNION ALL SELECT *, 1 FROM ({held}))
          GROUP BY {", ".join(slots)}
        )"""
    )
    return Lag(*found.rows[0])
