"""`sqlgen.run`: build a stage's views in DuckDB, and check them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..engines.duckdb import DuckDB
from ..errors import DataError, Problem, SpecError, located
from ..specs.checks import Misfits, find_misfits, has_few_rows, rejected_rows
from ..specs.compiler import Cleaning
from ..wording import counted
from .check_ahead import CheckAhead
from .checks import ViewReport, evaluate_all, null_columns, type_differences
from .companions import Companions, load_companions
from .database import Catalog, rebuilt
from .definitions import Definitions
from .exports import Exports, place
from .live import Local
from .lock import Lock
from .protection import refuse_feeding_sources
from .stage import load_stage
from .views import View, plan_all


def run(
    stage: str = "dev",
    *,
    folder: str | os.PathLike[str] = ".",
    db: str | None = None,
    view: str | None = None,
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
    companions = {
        found.name: load_companions(found, definitions.problems) for found in definitions.in_order(wanted)
    }
    read_by_others = {name for found in companions for name in definitions[found].depends_on}

    with rebuilt(loaded.database, memory_limit) as engine, CheckAhead(engine) as ahead:
        planner = Local(definitions, engine, aws_profile)
        catalog, exports = Catalog(engine, loaded.database), Exports(engine, out, out_format, aws_profile)
        build = _Build(engine, planner, catalog, exports, ahead, rejects, sample_rows, find_null_columns)
        for planned in ahead.of(plan_all(planner, wanted, build.failures), read_by_others):
            if report := build.add(planned, companions[planned.name]):
                on_view(report)
                lock.record(planned.name, planned.record)
        definitions.problems.raise_if_any()  # the last view is built after planning has ended
        build.check_types()
        if build.failures:
            raise DataError(build.failures)
        for planned in build.views:
            outputs = [loaded.locate(output) for output in planned.definition.settings.outputs]
            if planned.name in wanted:
                exports.deliver(planned, outputs)
    lock.save()
    return build.reports


@dataclass
class _Build:
    engine: DuckDB
    planner: Local
    catalog: Catalog
    exports: Exports
    ahead: CheckAhead
    rejects: str | os.PathLike[str] | None
    sample_rows: int
    find_null_columns: bool
    views: list[View] = field(default_factory=list)
    reports: list[ViewReport] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)

    def add(self, view: View, companions: Companions) -> ViewReport | None:
        """Build and check a view. One that fails is forgotten, so that the views that read it are skipped."""
        self.views.append(view)
        self.exports.sources += [file for given in view.inputs.values() for file in given.files]
        problems = self.planner.definitions.problems
        try:
            with problems.collect(view.definition.where), located(view.definition.where):
                if problems.found:  # the run is lost; only look for more that is wrong in the specs
                    self.catalog.store(view)
                    return None
                self.reports.append(self._checked(view, companions))
                return self.reports[-1]
        except DataError as error:
            self.failures += error.problems
        del self.planner.schemas[view.name]
        return None

    def _checked(self, view: View, companions: Companions) -> ViewReport:
        engine, report = self.engine, ViewReport(view.name, view.schema)
        if view.cleaning:
            report.rows, report.misfits = self._misfits(view, view.cleaning)
            self._write_rejects(view, report)
            if fatal := [found.problem for found in report.misfits if found.problem]:
                raise DataError(fatal)
        self.catalog.store(view)
        stored = self.planner.table_rows(view.name, view.schema)
        # Counting misfits has computed every cell of a plain spec.
        if not view.cleaning or view.definition.recipe or view.cleaning.library.has_own_types:
            report.rows = evaluate_all(engine, stored)
        if self.find_null_columns:
            report.null_columns = null_columns(engine, stored)
        if self.sample_rows:
            head = f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM {view.name.sql} LIMIT {self.sample_rows:d}"
            report.sample = engine.query(head)
        report.notes += companions.apply(self.catalog, stored, self.planner.stage.reports)
        return report

    def _misfits(self, view: View, cleaning: Cleaning) -> tuple[int, list[Misfits]]:
        if started := self.ahead.started.pop(view.name, None):
            return started.result()
        if has_few_rows(self.engine, cleaning.source):
            return find_misfits(self.engine, cleaning, is_small=True)
        return find_misfits(self.engine, cleaning, values=self.exports.write_ahead(view))

    def check_types(self) -> None:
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
                report.notes.append(f"{counted(count, 'rejected row')} in {path}")
