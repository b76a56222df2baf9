"""The project's views, compiled over samples of their sources."""

from collections.abc import Callable
from dataclasses import replace

from ..project.definitions import Definition, Definitions
from ..project.views import Input, Recorded, View, plan_all
from ..sql.athena_rules import MAX_STATEMENT_BYTES, storable
from ..sql.quoting import TableName
from ..sql.relation import Relation
from ..sql.types import Schema
from .target import Target


class Sampled(Recorded):
    """A view that reads another gets a sample of what that one makes of its own sample.

    A LIMIT on the deployed view would not bound what it reads, if it holds a window or an aggregate.
    """

    def __init__(self, definitions: Definitions, sample: Callable[[Relation], Relation]) -> None:
        super().__init__(definitions)
        self.sample = sample
        self.views: dict[TableName, View] = {}

    def open(self, definition: Definition, name: str, source: str, *, infer: bool) -> Input:
        given = super().open(definition, name, source, infer=infer)
        return replace(given, rows=self.sample(given.rows))

    def table_rows(self, table: TableName, schema: Schema) -> Relation:
        if table not in self.views:
            return self.sample(Relation.table(table, schema))
        return self.sample(storable(replace(self.views[table].relation, order=())))

    def plan(self, definition: Definition) -> View:
        view = super().plan(definition)
        if definition.depends_on and len(view.select_sql.encode()) > 0.8 * MAX_STATEMENT_BYTES:
            others, self.views = self.views, {}  # too long together, so it reads the deployed views
            view, self.views = super().plan(definition), others
        self.views[definition.name] = view
        return view


def sampled_views(target: Target, sample: Callable[[Relation], Relation]) -> dict[TableName, View]:
    """The chosen views and all that they read."""
    return {view.name: view for view in plan_all(Sampled(target.definitions, sample), list(target.views))}
