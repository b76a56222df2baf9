"""One table on its way through matching. Each stage is computed when it is first needed."""

from collections.abc import Sequence
from functools import cached_property

from .candidates import find_candidates, index_keys, look_up
from .comparisons import Settings
from .expressions import ends_of
from .groups import Groups, form_groups
from .labels import LabelSet, listed_labels
from .model import Model
from .own_settings import blocked_pairs, blocking_rules, own_records
from .records import Layout, prepare, with_vectors
from .scoring import score
from .table import Table, numbered
from .workspace import Steps, Workspace

_BACKGROUND = 25_000  # records that tell how common tokens are, when only a few records are compared
LARGE_TABLE = 20_000  # records; in fewer, finding all the candidates is as quick as finding some


class Stages:
    """Up to the scores. Without a workspace to count in, every record is taken to be fresh."""

    def __init__(
        self, steps: Steps, table: Table, layout: Layout, effort: float, own_settings: Settings | None = None
    ) -> None:
        self.steps, self.table, self.layout, self.effort = steps, table, layout, effort
        self.own_settings = own_settings

    def _apart(self) -> str:
        return "false"

    def _counts(self) -> tuple[int | None, int | None]:
        return None, None

    @cached_property
    def records(self) -> str:
        names = [column.name for column in self.layout.columns]
        apart = "true" if self.own_settings else self._apart()
        rows = numbered(self.steps, self.table, names, self.layout.source_column, apart)
        return prepare(self.steps, self.layout, rows)

    @cached_property
    def originals(self) -> str:
        return self.steps.view("originals", f"SELECT * FROM {self.records} WHERE id = original")

    @cached_property
    def pairs(self) -> str:
        if self.own_settings and (rules := blocking_rules(self.own_settings)):
            return blocked_pairs(self.steps, self.compared, rules)
        return find_candidates(self.steps, self.layout, self.originals, self.effort, *self._counts())

    @cached_property
    def compared(self) -> str:
        """What Splink's comparisons read."""
        if self.own_settings:
            return own_records(self.steps, self.table, self.records, self.own_settings)
        fresh, total = self._counts()
        if fresh == total or total is None or total < 4 * _BACKGROUND:
            return with_vectors(self.steps, self.layout, self.originals)
        involved = f"id IN {ends_of(self.pairs)}"
        stride = total // _BACKGROUND
        wanted = self.steps.table("involved", f"SELECT * FROM {self.originals} WHERE {involved}")
        background = self.steps.table(
            "background",
            f"""
            SELECT *, {stride} AS stands_for FROM {self.originals}
            WHERE id % {stride} = 0 AND NOT {involved}""",
        )
        return with_vectors(self.steps, self.layout, wanted, background)

    @property
    def population(self) -> str:
        return self.compared if self.own_settings else self.originals

    def scores(self, model: Model, pairs: str | None = None) -> str:
        pairs = pairs or self.pairs
        return score(self.steps, model, self.compared, self.population, pairs)


class Job(Stages):
    """`labels` teach, and `enforced` sets are obeyed."""

    def __init__(
        self,
        space: Workspace,
        table: Table,
        layout: Layout,
        effort: float,
        own_settings: Settings | None = None,
        labels: Sequence[LabelSet] = (),
        enforced: Sequence[LabelSet] = (),
    ) -> None:
        super().__init__(space, table, layout, effort, own_settings)
        self.space, self.labels, self.enforced = space, labels, enforced

    def _apart(self) -> str:
        named = [*self.labels, *self.enforced]
        return (
            f"record_key IN (SELECT record_key FROM {listed_labels(self.space, named)})" if named else "false"
        )

    def _counts(self) -> tuple[int, int]:
        fresh, total = self.space.rows(
            f"SELECT count(*) FILTER (WHERE fresh), count(*) FROM {self.originals}"
        )[0]
        return fresh, total

    @property
    def can_look_up_some(self) -> bool:
        """Whether a question about some records is best answered without all the `pairs`."""
        is_open = "pairs" not in vars(self) and not self.own_settings and bool(self.layout.descriptive)
        return is_open and self._counts()[1] > LARGE_TABLE

    @cached_property
    def _index(self) -> str:
        return index_keys(self.space, self.layout, self.originals, self.effort, *self._counts())

    def found_by(self, chosen: str) -> str:
        """The candidates that the records find whose `id` meets this condition. Others may find them too."""
        return look_up(self.space, self.layout, self._index, self.effort, chosen)

    def pairs_of(self, ids: str) -> str:
        """Those of `pairs` that hold one of the `ids`, which is a list or a query in brackets."""
        if self.can_look_up_some:
            keys = f"SELECT token FROM {self._index} WHERE id IN {ids}"
            pairs = self.found_by(f"id IN (SELECT id FROM {self._index} WHERE token IN ({keys}))")
        else:
            pairs = self.pairs
        return self.space.table("pairs", f"SELECT l, r FROM {pairs} WHERE l IN {ids} OR r IN {ids}")

    def scores_among_rivals(self, model: Model, pairs: str) -> str:
        """The scores that a whole run gives these pairs, or would if they were candidates."""
        if not model.margins:
            return self.scores(model, pairs)
        rivals = self.pairs_of(ends_of(pairs))
        both = self.space.table("pairs", f"SELECT l, r FROM {pairs} UNION SELECT l, r FROM {rivals}")
        return f"(SELECT * FROM {self.scores(model, both)} SEMI JOIN {pairs} USING (l, r))"

    def _by_id(self, sets: Sequence[LabelSet]) -> str:
        listed = listed_labels(self.space, sets)
        return f"(SELECT scope, label, id, source FROM {listed} JOIN {self.records} USING (record_key))"

    def labelled_pairs(self, sets: Sequence[LabelSet]) -> str:
        """(l, r, truth, scope). A pair that several sets hold belongs to the first.

        Two records of one source are never compared, so their labels have nothing to teach.
        """
        rows = self._by_id(sets)
        return self.space.table(
            "labelled",
            f"""
            SELECT a.id AS l, b.id AS r, bool_and(a.label = b.label) AS truth, min(a.scope) AS scope
            FROM {rows} a JOIN {rows} b ON a.scope = b.scope AND a.id < b.id
            WHERE coalesce(a.source <> b.source, true) GROUP BY 1, 2""",
        )

    def groups(self, scores: str, precision_recall: float, earlier: str | None = None) -> Groups:
        tags, forced = [], None
        if self.layout.source_column:
            tags.append(
                f"""SELECT id, 'source ' || source AS scope, CAST(id AS varchar) AS label
                FROM {self.records} WHERE source IS NOT NULL"""
            )
        if self.enforced:
            rows = self._by_id(self.enforced)
            tags.append(f"SELECT id, 'set ' || CAST(scope AS varchar) AS scope, label FROM {rows}")
            forced = f"""(SELECT * FROM (
                SELECT min(id) OVER (PARTITION BY scope, label) AS l, id AS r FROM {rows}) WHERE l <> r)"""
        return form_groups(
            self.space,
            self.records,
            scores,
            earlier=earlier,
            is_batch=self.table.fresh is not None,
            forced=forced,
            tags=f"({' UNION ALL '.join(tags)})" if tags else None,
            precision_recall=precision_recall,
        )
