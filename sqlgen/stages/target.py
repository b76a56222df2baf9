"""A project's chosen views, and the remote engine that they are meant for."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..engines.remote import Entry, RemoteEngine
from ..errors import Problem, SpecError
from ..project.column_changes import column_changes
from ..project.definitions import MAIN_INPUT, Definitions, Patterns
from ..project.stage import Stage, load_stage
from ..project.views import View, compile_views
from ..sql.quoting import TableName
from .connection import connect_remote
from .limits import JOBS, MOST_JOBS
from .tables import missing_table, report_usage


@dataclass
class Target:
    stage: Stage
    definitions: Definitions
    views: dict[TableName, View]
    engine: RemoteEngine
    jobs: int
    _sources: dict[TableName, Entry | None] = field(default_factory=dict)

    @property
    def databases(self) -> list[str]:
        return list(dict.fromkeys(name.database.lower() for name in self.views))

    @property
    def graph(self) -> dict[TableName, list[TableName]]:
        return {name: view.depends_on for name, view in self.views.items()}

    def source_problems(self, view: View, skipping: Collection[TableName] = ()) -> list[Problem]:
        """How the tables that a view reads differ from what its SQL assumes."""
        problems = []
        for name, given in view.inputs.items():
            if given.table is None or given.table in skipping:
                continue
            if given.table not in self._sources:
                self._sources[given.table] = self.engine.entry(given.table)
            found, where = self._sources[given.table], view.definition.settings.where
            producer = self.definitions.producer(str(given.table))
            if producer:
                flag = "" if folded(producer) == folded(given.table) else " --match"
                hint = f"Deploy it first: sqlgen deploy --stage {self.stage.name} --view {producer}{flag}"
            else:
                hint = f"Mend it or the spec, or accept it: sqlgen record --stage {self.stage.name}"
            if found is None:
                (missing,) = missing_table(given.table).problems
                problems.append(Problem(missing.message, where, hint if producer else missing.hint))
                continue
            # A spec names the columns that it wants. A recipe passes on all of them.
            is_picked = name == MAIN_INPUT and view.cleaning is not None
            changes = column_changes(given.rows.schema, found.schema)
            if changes := [c for c in changes if not (is_picked and c.old is None)]:
                if not producer and any(change.new is None for change in changes):
                    otherwise = (
                        "mend the spec" if is_picked else f"run sqlgen record --stage {self.stage.name}"
                    )
                    hint = f"If the files have gained it, drop the table and declare it again. If not, {otherwise}."
                listed = "; ".join(sorted(change.as_surprise() for change in changes))
                problems.append(
                    Problem(f"{given.table} is not as {view.name} assumes: {listed}", where, hint)
                )
        return problems


@contextmanager
def open_target(
    stage: str,
    *,
    folder: str | os.PathLike[str] = ".",
    db: Patterns = None,
    view: Patterns = None,
    aws_profile: str | None = None,
    jobs: int = JOBS,
) -> Iterator[Target]:
    """Compiles first, so that a wrong spec is reported without credentials."""
    if not 1 <= jobs <= MOST_JOBS:
        raise SpecError(f"the number of jobs is 1 to {MOST_JOBS}, not {jobs}")
    loaded = load_stage(stage, folder)
    if loaded.engine == "duckdb":
        others = f" The other stages are: {', '.join(loaded.others)}." if loaded.others else ""
        raise SpecError(
            f"the stage {stage} is local",
            hint=f"`sqlgen run` builds it. With --stage, name one whose engine is athena or trino.{others}",
        )
    views = {compiled.name: compiled for compiled in compile_views(loaded, db=db, view=view)}
    with connect_remote(loaded, aws_profile) as engine, report_usage(engine):
        yield Target(loaded, Definitions(loaded), views, engine, jobs)


def folded(name: TableName) -> TableName:
    """As the catalog spells it."""
    return TableName(name.database.lower(), name.table.lower())
