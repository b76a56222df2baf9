"""Check each view's SELECT, and only then create or replace the view."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from ..engines.remote import QueryFailed, Usage
from ..errors import DataError, Problem, SpecError, located
from ..project.checks import ViewReport, evaluate_all, null_columns, type_differences
from ..project.companions import load_companions
from ..project.views import View
from ..specs.checks import find_misfits
from ..sql.athena_rules import in_fitting_parts
from ..sql.expression import sql
from ..sql.quoting import TableName
from ..sql.relation import Relation
from ..sql.types import VARCHAR
from ..wording import counted
from .fingerprint import create_statement
from .limits import CHECK_ROWS
from .planning import Change, Deployed
from .sampling import sampled_views
from .schedule import in_order
from .target import Target
from .volatility import volatile_columns

log = logging.getLogger("sqlgen")

Status = Literal["created", "replaced", "unchanged", "failed", "skipped"]
_DONE: dict[str, Status] = {"create": "created", "replace": "replaced", "keep": "unchanged"}


@dataclass(frozen=True)
class DeployOptions:
    check_rows: int | None  # of each source; None reads all
    sample_rows: int
    find_null_columns: bool
    match: bool
    prune: bool


@dataclass
class Outcome:
    name: TableName
    status: Status
    reason: str = ""
    checks: ViewReport | None = None
    problems: list[Problem] = field(default_factory=list)


@dataclass
class Deployment:
    outcomes: list[Outcome]
    dropped: list[TableName]
    usage: Usage


class DeployFailed(DataError):
    """Some views failed. The others are deployed, as `deployment` tells."""

    deployment: Deployment


class Deployer:
    def __init__(self, target: Target, options: DeployOptions) -> None:
        self.target, self.engine, self.options = target, target.engine, options
        self.statements = {}
        for name, view in target.views.items():
            with located(view.definition.where):
                self.statements[name] = create_statement(view)
        self.companions = {
            name: load_companions(view.definition, target.definitions.problems)
            for name, view in target.views.items()
        }
        target.definitions.problems.raise_if_any()
        rows = options.check_rows
        self.checked = target.views if rows is None else sampled_views(target, lambda all_: all_.limit(rows))
        self.deployed = Deployed(target)
        self.outcomes: dict[TableName, Outcome] = {}
        self.stale: dict[TableName, Problem] = {}  # matched tables: they fail the deploy, but stop no view

    def run(self, on_view: Callable[[Outcome], None]) -> Deployment:
        for database in self.deployed.new_databases:
            self.engine.ensure_database(database)
            log.info("Created the database %s.", database)

        def record(name: TableName, outcome: Outcome) -> None:
            self.outcomes[name] = outcome
            on_view(outcome)

        in_order(self.engine, self.target.graph, self._attempt, record, self.target.jobs)
        deployment = Deployment([self.outcomes[name] for name in self.target.views], [], self.engine.usage)
        problems = [problem for outcome in deployment.outcomes for problem in outcome.problems]
        if problems := problems + [self.stale[name] for name in sorted(self.stale)]:
            failure = DeployFailed(_merged(problems))
            failure.deployment = deployment
            raise failure
        if self.options.prune:
            deployment.dropped, _ = self.deployed.outside_project()
            for name in deployment.dropped:
                self.engine.execute(f"DROP VIEW IF EXISTS {name.sql}")
        return deployment

    def _attempt(self, name: TableName) -> Outcome:
        """An error that is not about this view, such as an expired token, ends the whole deploy."""
        view = self.target.views[name]
        inputs = [self.outcomes[other] for other in view.depends_on if other in self.outcomes]
        if broken := [str(other.name) for other in inputs if other.problems or other.status == "skipped"]:
            return Outcome(name, "skipped", f"it reads {', '.join(broken)}")
        outcome = Outcome(name, "failed")
        try:
            with located(view.definition.where):
                change = self.deployed.change_for(view)
                _fail_on(change.problems)
                outcome.checks = self._check(view, change)
                if change.action != "keep":
                    self.engine.execute(self.statements[name])
                    _fail_on(type_differences(name, view.schema, self.engine.describe(name) or {}))
                outcome.status, outcome.reason = _DONE[change.action], change.reason
                outcome.checks.notes += self._readers_left_behind(change)
                outcome.checks.notes += self._match(view)
        except (QueryFailed, SpecError) as error:
            outcome.problems = [self._advised(view, problem) for problem in error.problems]
        return outcome

    def _advised(self, view: View, problem: Problem) -> Problem:
        """A recipe's SQL rests on what the data held when it was recorded."""
        if problem.hint or not (view.facts or any(given.inferred for given in view.inputs.values())):
            return problem
        return replace(
            problem, hint=f"If the data has changed, run sqlgen record --stage {self.target.stage.name}"
        )

    def _check(self, view: View, change: Change) -> ViewReport:
        checked, report = self.checked[view.name], ViewReport(view.name, view.schema)
        if change.action != "keep":
            _fail_on(type_differences(view.name, view.schema, self.engine.schema_of(view.select_sql)))
        rows, count = _rows_of(checked), None
        if checked.cleaning and any(column.type != VARCHAR for column in checked.cleaning.columns):
            count, report.misfits = find_misfits(self.engine, checked.cleaning)
            _fail_on([found.problem for found in report.misfits if found.problem])
        if view.is_plain and count is not None:  # a second scan would double the bill, and find nothing
            evaluate_all(self.engine, rows.limit(CHECK_ROWS))
            report.rows = count
        else:
            report.rows = evaluate_all(self.engine, rows)
        report.notes += self._check_rules(view)
        if self.options.find_null_columns:
            report.null_columns = null_columns(self.engine, _rows_of(view))
        if self.options.sample_rows:
            report.sample = self.engine.query(_first_rows_as_text(rows, self.options.sample_rows))
        return report

    def _check_rules(self, view: View) -> list[str]:
        """On all rows or not at all: a count or a mean of the first rows says nothing."""
        if not (rules := self.companions[view.name].rules):
            return []
        path = view.definition.files["rules"]
        if self.options.check_rows is not None:
            return [f"the rules of {path} are checked with --full"]
        from ..profiling.validation import validate

        profile = self.companions[view.name].profile
        may_be_personal = bool(profile and profile.entity_types)
        with located(str(path)):
            report = validate(self.engine, _rows_of(view), rules, may_be_personal=may_be_personal)
            _fail_on(list(map(Problem, report.failures)))
        return [f"passed the rules of {path}"]

    def _match(self, view: View) -> list[str]:
        config, matched = self.companions[view.name].match, view.definition.matched
        if not config:
            return []
        if self.engine.entry(matched):
            return [self._compare_matched(view, holds_all=config.keep == "all")]
        if not self.options.match:
            return [f"{matched} is built with --match"]
        from sqlgen.matching.project import build_matched

        try:
            build_matched(self.engine, config, view.name, matched)
        except DataError as error:  # such as a repeated key, which is no reason to stop the other views
            raise QueryFailed(error.problems) from error
        return [f"built {matched}"]

    @cached_property
    def _volatile(self) -> dict[TableName, list[str]]:
        return volatile_columns({**self.checked, **self.target.views})

    def _compare_matched(self, view: View, holds_all: bool) -> str:
        from sqlgen.matching.staleness import lag_behind

        matched = view.definition.matched
        outdated, missing = lag_behind(self.engine, view.name, matched, self._volatile[view.name])
        faults = [f"holds {counted(outdated, 'row')} that the view no longer gives"] * bool(outdated)
        faults += [f"lacks {counted(missing, 'row')} of the view"] * bool(missing and holds_all)
        if not faults and holds_all:
            return f"{matched} has the view's present rows"
        if not faults:
            return f"{matched} holds some of the view's rows, and may lack newer ones"
        verdict = f"{matched} is stale: it {' and '.join(faults)}"
        if not (outdated or self.options.match):  # a source that grows is no reason to fail every deploy
            return verdict
        self.stale[matched] = Problem(
            verdict,
            str(view.definition.files["match"]),
            "A table is never replaced. Drop it and deploy with --match, which gives new ids. To keep them,"
            " match the view against it with `sqlgen match incremental`, as docs/matching.md shows.",
        )
        return f"{matched} is stale"

    def _readers_left_behind(self, change: Change) -> list[str]:
        if not any(column.old for column in change.columns):
            return []
        known = self.target.definitions
        others = (name for name in known.files if name not in self.target.views)
        return [
            f"{name} reads it, and may be stale until it is deployed too"
            for name in others
            if change.name in known[name].depends_on
        ]


def _rows_of(view: View) -> Relation:
    """Through the very SELECT that the view holds."""
    return Relation.scan(f"(\n{view.select_sql}\n) AS checked", view.schema)


def _first_rows_as_text(rows: Relation, count: int) -> str:
    """Of as many of the first columns as one statement holds."""

    def statement(names: Sequence[str]) -> str:
        return (
            rows.select({name: sql("to_text(x)", x=rows[name]) for name in names}).limit(count).sql("athena")
        )

    return next(in_fitting_parts(list(rows.columns), statement))[1]


def _fail_on(problems: list[Problem]) -> None:
    if problems:
        raise QueryFailed(problems)


def _merged(problems: Iterable[Problem]) -> list[Problem]:
    """One cause that fails many views is said once."""
    places: dict[Problem, dict[str, None]] = {}
    for problem in problems:
        places.setdefault(replace(problem, where=""), {})[problem.where] = None
    return [
        replace(problem, where=f"{first} and {len(others)} more" if others else first)
        for problem, (first, *others) in places.items()
    ]
