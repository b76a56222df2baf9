"""`sqlgen.run`: build a stage's views in DuckDB, and check them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..engines.duckdb import DuckDB
from ..errors import DataError, Problem, SpecError, located
from ..specs.checks import blame_action, find_misfits, rejected_rows
from ..specs.conventions import reversed_conventions
from ..sql.quoting import TableName
from ..wording import counted
from .batches import HeadStart, Started, in_batches
from .checks import ViewReport, evaluate_all, null_columns, type_differences
from .companions import Companions, load_companions
from .database import Catalog, attached, rebuilt
from .definitions import MAIN_INPUT, Definitions, Patterns
from .exports import Exports, place
from .live import Local
from .lock import Lock
from .protection import refuse_feeding_sources
from .stage import load_stage
from .views import View, plan_each


def run(
    stage: str = "dev",
    *,
    folder: str | os.PathLike[str] = ".",
    db: Patterns = None,
    view: Patterns = None,
    out: str | os.PathLike[str] | None = None,
    out_format: str = "parquet",
    rejects: str | os.PathLike[str] | None = None,
    sample_rows: int = 0,
    find_null_columns: bool = False,
    aws_profile: str | None = None,
    memory_limit: str | None = None,
    on_view: Callable[[ViewReport], None] = lambda _: None,
) -> list[ViewReport]:
    """Build the chosen views and those they read. If anything fails, the database stays as it was."""
    loaded = load_stage(stage, folder)
    if loaded.engine != "duckdb":
        raise SpecError(
            f"the stage {stage} runs on {loaded.engine}", hint=f"Use `sqlgen deploy --stage {stage}`."
        )
    definitions, lock = Definitions(loaded), Lock(loaded)
    refuse_feeding_sources(loaded, [out, rejects])
    wanted = definitions.select(db, view)
    companions = _companions(definitions, wanted)

    with rebuilt(loaded.database, memory_limit) as engine:
        planner, catalog = Local(definitions, engine, aws_profile), Catalog(engine, loaded.database)
        exports = Exports(engine, out, out_format, aws_profile, set(wanted))
        build = _Build(
            engine, planner, catalog, exports, loaded.reports, rejects, sample_rows, find_null_columns
        )
        for built, report in build.all(companions):
            on_view(report)
            lock.record(report.name, built.record)
        for planned in build.views:
            outputs = [loaded.locate(output) for output in planned.definition.settings.outputs]
            if planned.name in exports.wanted:
                exports.deliver(planned, outputs)
    lock.save()
    return build.reports


def checked_views(
    engine: DuckDB, definitions: Definitions, wanted: Iterable[TableName], aws_profile: str | None
) -> list[View]:
    """Build and check them as `run` does, in a database and with reports that are not kept."""
    companions = _companions(definitions, wanted)
    read = {source.lower() for beside in companions for source in beside.definition.sources.values()}
    for beside in companions:
        if str(beside.definition.matched).lower() not in read:
            beside.match = None
    catalog = Catalog(attached(engine, engine.scratch_file()), definitions.stage.database)
    exports = Exports(engine, None, "parquet", aws_profile, ())
    build = _Build(engine, Local(definitions, engine, aws_profile), catalog, exports, engine.scratch_file())
    return [view for view, _ in build.all(companions)]


def _companions(definitions: Definitions, wanted: Iterable[TableName]) -> list[Companions]:
    return [load_companions(found, definitions.problems) for found in definitions.in_order(wanted)]


@dataclass
class _Build:
    engine: DuckDB
    planner: Local
    catalog: Catalog
    exports: Exports
    reports_folder: Path
    rejects: str | os.PathLike[str] | None = None
    sample_rows: int = 0
    find_null_columns: bool = False
    views: list[View] = field(default_factory=list)
    reports: list[ViewReport] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)

    def all(self, companions: Sequence[Companions]) -> Iterator[tuple[View, ViewReport]]:
        """Each view that passes. All that fails is raised at the end."""
        beside = {found.definition.name: found for found in companions}
        with HeadStart(self.catalog) as ahead:
            for batch in in_batches(found.definition for found in companions):
                for started in ahead.start(plan_each(self.planner, batch, self.failures)):
                    if report := self._add(started, beside[started.view.name]):
                        yield started.view, report
        self.planner.definitions.problems.raise_if_any(along_with=self.failures)
        self._check_types()
        if self.failures:
            raise DataError(self.failures)

    def _add(self, started: Started, companions: Companions) -> ViewReport | None:
        """Build and check a view. One that fails is forgotten, so that the views that read it are skipped."""
        view = started.view
        self.views.append(view)
        self.exports.sources += [file for given in view.inputs.values() for file in given.files]
        problems = self.planner.definitions.problems
        try:
            with problems.collect(view.definition.where), located(view.definition.where):
                if problems.found:  # the run is lost; only look for more that is wrong in the specs
                    self._store(started)
                    return None
                self.reports.append(self._checked(started, companions))
                return self.reports[-1]
        except DataError as error:
            self.failures += error.problems
        del self.planner.schemas[view.name]
        return None

    def _checked(self, started: Started, companions: Companions) -> ViewReport:
        engine, view = self.engine, started.view
        report = ViewReport(view.name, view.schema)
        if started.rows is not None and started.misfits is not None:
            report.rows, report.misfits = started.rows, started.misfits
        elif found := self.exports.write_while_checking(view):
            report.rows, report.misfits = found
        elif view.cleaning:
            try:
                report.rows, report.misfits = find_misfits(engine, view.cleaning)
            except DataError:
                blame_action(engine, view.cleaning)
                raise
        self._write_rejects(view, report)
        fatal = [found.problem for found in report.misfits if found.problem]
        if view.cleaning and not fatal:
            files = view.inputs[MAIN_INPUT].by_file()
            fatal = reversed_conventions(engine, view.cleaning, report.misfits, files)
        if fatal:
            raise DataError(fatal)
        self._store(started)
        stored = self.planner.table_rows(view.name, view.schema)
        if not view.is_plain:
            report.rows = evaluate_all(engine, stored)
        if self.find_null_columns:
            report.null_columns = null_columns(engine, stored)
        if self.sample_rows:
            head = f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM {view.name.sql} LIMIT {self.sample_rows:d}"
            report.sample = engine.query(head)
        report.notes += companions.apply(self.catalog, stored, self.reports_folder)
        return report

    def _store(self, started: Started) -> None:
        if started.stored:
            started.stored.result()
        else:
            self.catalog.store(started.view)

    def _check_types(self) -> None:
        stored = self.catalog.stored_schemas()
        for report in self.reports:
            self.failures += type_differences(report.name, report.schema, stored[str(report.name).lower()])

    def _write_rejects(self, view: View, report: ViewReport) -> None:
        if self.rejects is not None and view.cleaning:
            path = place(self.rejects, view.name, "csv")
            if report.misfits or Path(path).exists():  # an earlier run's must not pass for this one's
                count = self.exports.write(
                    rejected_rows(view.cleaning, report.misfits).sql_for(self.engine), path
                )
                caution = ", without the recipe's masks" * bool(view.definition.recipe)
                report.notes.append(f"{counted(count, 'rejected row')} in {path}{caution}")
