"""Run each view on the same sample of its sources, remotely and in DuckDB, and compare every cell."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..engines.base import Result
from ..engines.duckdb import DuckDB
from ..engines.remote import QueryFailed
from ..errors import DataError, Problem, SpecError, located
from ..project.column_changes import ColumnChange, column_changes
from ..project.views import View
from ..sql.athena_rules import storable
from ..sql.expression import Apply, Expr
from ..sql.plan import inputs_first
from ..sql.quoting import TableName, quote_name
from ..sql.relation import Relation
from .differences import Difference, Row, differences
from .landing import as_spelled_in, fetch, load_result
from .sampling import sampled_views
from .schedule import in_order
from .target import Target
from .volatility import VOLATILE, volatile_columns


@dataclass
class Comparison:
    name: TableName
    rows: int = 0
    differences: list[Difference] = field(default_factory=list)
    types: list[ColumnChange] = field(default_factory=list)  # from DuckDB's to the remote engine's
    volatile: list[str] = field(default_factory=list)  # columns that are left out, since each run differs
    problems: list[Problem] = field(default_factory=list)

    @property
    def is_same(self) -> bool:
        return not (self.differences or self.types or self.problems)


class Verifier:
    """A sample is stored as a scratch table, because a LIMIT may choose other rows each time."""

    def __init__(self, target: Target, rows: int) -> None:
        self.target, self.engine, self.jobs = target, target.engine, target.jobs
        self.samples: dict[Relation, tuple[TableName, Relation]] = {}
        self.stored: list[TableName] = []
        self.results: dict[TableName, Comparison] = {}

        def sample(source: Relation) -> Relation:
            name = self.engine.scratch_name("sample")
            stand_in = Relation.table(name, source.schema)
            self.samples[stand_in] = name, source.limit(rows)
            return stand_in

        self.views = sampled_views(target, sample)

    def run(self, on_view: Callable[[Comparison], None]) -> list[Comparison]:
        def record(name: TableName, comparison: Comparison) -> None:
            self.results[name] = comparison
            if name in self.target.views:
                on_view(comparison)

        graph = {name: view.depends_on for name, view in self.views.items()}
        try:
            in_order(self.engine, graph, self._attempt, record, self.jobs)
        finally:
            scratch = dict.fromkeys(self.stored, ())
            in_order(self.engine, scratch, self.engine.drop_table, lambda *_: None, self.jobs)
        return [self.results[name] for name in self.target.views]

    def _attempt(self, name: TableName) -> Comparison:
        view = self.views[name]
        problems = [problem for other in view.depends_on for problem in self.results[other].problems]
        if problems := problems or self.target.source_problems(view, self.views):
            return Comparison(name, problems=problems)
        try:
            with located(view.definition.where), DuckDB() as duck:
                for given in view.inputs.values():
                    self._store(duck, *self.samples[given.rows])
                return self._compare(duck, view) if name in self.target.views else Comparison(name)
        except (QueryFailed, SpecError) as error:
            return Comparison(name, problems=error.problems)

    def _store(self, duck: DuckDB, name: TableName, rows: Relation) -> None:
        self.stored.append(name)
        self.engine.create_table(name, storable(rows).sql("athena", ordered=False))
        loaded = load_result(duck, fetch(self.engine, Relation.table(name, rows.schema)))
        duck.query(f"CREATE SCHEMA IF NOT EXISTS {quote_name(name.database)}")
        duck.query(f"CREATE TABLE {name.sql} AS FROM {loaded}")

    def _compare(self, duck: DuckDB, view: View) -> Comparison:
        remote, local = self.engine.query(view.select_sql), _run_locally(duck, view)
        names = list(view.schema)
        volatile = []
        if VOLATILE.search(view.select_sql):
            # Two runs do not always show it: a shuffle keeps the values, and a coin may fall as often each way.
            again, known = _run_locally(duck, view), volatile_columns({view.name: view})[view.name]
            volatile = [
                name
                for index, name in enumerate(names)
                if name in known or differences([name], _pick(local, [index]), _pick(again, [index]))
            ]
        kept = [index for index, name in enumerate(names) if name not in volatile]
        types = column_changes(dict(local.columns), dict(remote.columns))
        remote = remote if types else as_spelled_in(view.schema, remote)
        found = differences([names[index] for index in kept], _pick(local, kept), _pick(remote, kept))
        return Comparison(view.name, len(remote.rows), found if kept else [], types, volatile)


def _is_drawn(column: Expr) -> bool:
    """Two runs do not always show it: a shuffle keeps the values, and a coin may fall as often each way."""
    parts = inputs_first([column], lambda part: part.args)
    return any(isinstance(part, Apply) and part.shape.is_volatile for part in parts)


def _run_locally(duck: DuckDB, view: View) -> Result:
    try:
        return duck.query(view.relation.sql_for(duck, ordered=False))
    except DataError as error:
        raise QueryFailed(f"it runs remotely, and fails in DuckDB: {error}") from error


def _pick(result: Result, columns: list[int]) -> list[Row]:
    return [tuple(row[index] for index in columns) for row in result.rows]
