"""The ways to get the measures from an engine: the only part of a profile that differs between them.

Locally, reading is cheap and temporary tables are free. Athena bills by the bytes that are read.
"""

from ...engines.base import Engine
from ...sql.relation import Relation
from .base import Plan
from .local import LocalPlan
from .remote import RemotePlan


def plan_for(engine: Engine, rows: Relation, *, is_columnar: bool) -> Plan:
    """`is_columnar`: one column of the rows can be read without the cost of the others."""
    return LocalPlan(engine, rows, is_columnar) if engine.dialect == "duckdb" else RemotePlan(engine, rows)
