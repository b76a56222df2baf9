"""Matching in Athena or Trino. Only a sample comes to this machine, to train on."""

import logging
from collections.abc import Sequence

from sqlgen.engines.remote import RemoteEngine
from sqlgen.errors import SpecError
from sqlgen.io.dataset import Dataset
from sqlgen.sql.athena_rules import storable
from sqlgen.sql.quoting import TableName
from sqlgen.sql.relation import Relation
from sqlgen.stages.landing import load_result

from . import expressions as x
from .matcher import Matcher
from .table import Input, listed, local_input
from .workspace import Local, Workspace

log = logging.getLogger("sqlgen")

SAMPLE_ROWS = 100_000
_NEIGHBOURS = 6
# Remote steps are slow, so the first of each stage is announced.
_STAGES = {
    "records": "Preparing the records.",
    "keys": "Finding candidates.",
    "odds": "Scoring the pairs.",
    "nodes": "Forming groups.",
}


class Remote(Workspace):
    """Tables in the stage's scratch database."""

    engine: RemoteEngine

    def __init__(self, engine: RemoteEngine) -> None:
        super().__init__(engine)
        self._names: dict[str, TableName] = {}
        self._counts: dict[str, int] = {}

    def _fresh_name(self, purpose: str) -> str:
        if stage := _STAGES.get(purpose):
            log.info(stage)
        name = self.engine.scratch_name(purpose)
        self._names[name.sql] = name
        return name.sql

    def _create(self, name: str, select: str) -> None:
        self._counts[name] = self.engine.create_table(self._names[name], select)

    def _insert(self, name: str, select: str) -> None:
        self._counts.pop(name, None)
        self.engine.execute(f"INSERT INTO {name} {select}")

    def _remove(self, name: str) -> None:
        self.engine.drop_table(self._names[name])

    def count(self, table: str) -> int:
        return self._counts[table] if table in self._counts else super().count(table)

    def store(self, target: TableName, select: str) -> None:
        if self.engine.entry(target):
            raise SpecError(
                f"{target} exists, and a remote table is never replaced", hint="Drop it to match anew."
            )
        rows = storable(Relation.scan(f"({select}) AS t", self.engine.schema_of(select)))
        self.engine.ensure_database(target.database)
        self.engine.create_table(target, rows.sql("athena", ordered=False))


def training_sample(matcher: Matcher, local: Local) -> Input:
    """All of a small table. Of a large one, drawn records with their nearest candidates, and the labelled."""
    space, table = matcher.space, matcher.table
    names: Sequence[str] = list(dict.fromkeys(filter(None, (table.key, matcher.source, *matcher.names))))
    if matcher.settings:
        names = list(table.schema)
    select = f"SELECT {listed(names)} FROM {table.relation}"
    if (total := space.count(table.relation)) > SAMPLE_ROWS:
        job = matcher.new_job(matcher.layout)
        share = SAMPLE_ROWS / total / (2 * _NEIGHBOURS)
        near = f"{job.pairs} WHERE place <= {_NEIGHBOURS}"
        chosen = f"""
            SELECT record_key FROM {job.records}
            WHERE apart OR {x.is_drawn("original", share)} OR id IN (
              SELECT r FROM {near} AND {x.is_drawn("l", share)}
              UNION SELECT l FROM {near} AND {x.is_drawn("r", share)}
            )
            ORDER BY apart DESC, id LIMIT {2 * SAMPLE_ROWS}"""
        select += f" WHERE {table.key_text(space.dialect)} IN ({chosen})"
    result = space.engine.query(select)
    fetched = Dataset(load_result(local.engine, result), dict(result.columns), files=(table.name,))
    return local_input(local, fetched)
