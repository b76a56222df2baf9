"""`sqlgen plan`, `deploy` and `verify`."""

import logging
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import DataError
from ..stages import api
from ..stages.limits import CHECK_ROWS, JOBS
from ..wording import counted, printable
from .options import AwsProfile, Verbose
from .project import show_report
from .project_options import Db, NoNullColumns, ShowNullColumns, StageName, ViewName

if TYPE_CHECKING:
    from ..stages.deployment import Outcome
    from ..stages.differences import Difference
    from ..stages.verification import Comparison

log = logging.getLogger("sqlgen")

_SHOWN_DIFFERENCES = 10

Jobs = Annotated[int, typer.Option("-j", "--jobs", metavar="N", help="How many views to work on at once.")]


def plan(
    stage: StageName = "dev",
    db: Db = None,
    view: ViewName = None,
    sql: Annotated[bool, typer.Option("--sql/--no-sql", help="Show the SQL, or how it changes.")] = True,
    jobs: Jobs = JOBS,
    profile: AwsProfile = None,
    verbose: Verbose = False,
    show_null_columns: NoNullColumns = False,
) -> None:
    """Show what `deploy` would create, replace or leave alone. It changes nothing and reads no rows.

    Example: sqlgen plan --stage prod
    """
    found = api.plan(stage, db=db, view=view, aws_profile=profile, jobs=jobs)
    _print(f"create   database {name}" for name in found.new_databases)
    for change in found.changes:
        _print([f"{change.action:<8} {change.name}" + (f": {change.reason}" if change.reason else "")])
        _print(f"  {column}" for column in change.columns)
        if sql:
            _print(f"    {line}" for line in change.sql)
    _print(
        f"leftover {name}: no longer in the project; `deploy --prune` drops it" for name in found.leftovers
    )
    _print(f"other    {name}: not in the project, and not deployed by sqlgen" for name in found.strangers)
    counts = Counter(change.action for change in found.changes)
    log.info("%s.", ", ".join(f"{count} to {action}" for action, count in counts.items()))
    if problems := [problem for change in found.changes for problem in change.problems]:
        raise DataError(dict.fromkeys(problems))


def deploy(
    stage: StageName = "dev",
    db: Db = None,
    view: ViewName = None,
    full: Annotated[bool, typer.Option("--full", help="Check every row, and the rulesets.")] = False,
    show_null_columns: ShowNullColumns = False,
    match: Annotated[
        bool, typer.Option("--match", help="Also build the <view>_matched tables that are missing.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop the views that sqlgen deployed and the project has lost.")
    ] = False,
    jobs: Jobs = JOBS,
    profile: AwsProfile = None,
    verbose: Verbose = False,
) -> None:
    """Deploy the views that changed to Athena or Trino. With -v, show five rows of each.

    A view that fails its checks replaces nothing. An interrupted deploy is finished by running it again.

    Example: sqlgen deploy --stage prod --profile lake --db shop
    """
    counts: Counter[str] = Counter()

    def show(outcome: Outcome) -> None:
        counts[outcome.status] += 1
        title = f"{outcome.status:<9} {outcome.name}" + (f" ({outcome.reason})" if outcome.reason else "")
        if outcome.checks:
            show_report(outcome.checks, title, checked=True)
        else:
            _print([title])

    try:
        done = api.deploy(
            stage,
            db=db,
            view=view,
            aws_profile=profile,
            full=full,
            sample_rows=5 if verbose else 0,
            find_null_columns=show_null_columns,
            match=match,
            prune=prune,
            jobs=jobs,
            on_view=show,
        )
        _print(f"dropped   {name}" for name in done.dropped)
    finally:
        if counts:
            read = "every row" if full else f"up to {CHECK_ROWS:,} rows of each source (--full reads all)"
            if show_null_columns and not full:
                read += "; null columns were looked for in every row"
            summary = ", ".join(f"{count} {status}" for status, count in counts.items())
            log.info("%s. The checks read %s.", summary, read)


def verify(
    stage: StageName = "dev",
    db: Db = None,
    view: ViewName = None,
    rows: Annotated[int, typer.Option(metavar="N", help="The rows to take of each source.")] = CHECK_ROWS,
    jobs: Jobs = JOBS,
    profile: AwsProfile = None,
    verbose: Verbose = False,
    show_null_columns: NoNullColumns = False,
) -> None:
    """Check that a remote stage and DuckDB give the same rows.

    The views run on the same sample of source rows in both, and what differs is shown.

    Example: sqlgen verify --stage prod --rows 5000
    """

    def show(found: Comparison) -> None:
        verdict = "same" if found.is_same else "failed" if found.problems else "differs"
        _print([f"{verdict:<8} {found.name}" + ("" if found.problems else f": {counted(found.rows, 'row')}")])
        if found.volatile:
            _print([f"  not compared, since every run differs: {', '.join(found.volatile)}"])
        _print(
            f"  {change.name}: DuckDB has {change.old}, {stage} has {change.new}" for change in found.types
        )
        shown = found.differences if verbose else found.differences[:_SHOWN_DIFFERENCES]
        _print(line for difference in shown for line in _describe(difference, stage))
        if more := len(found.differences) - len(shown):
            _print([f"  and {more:,} more rows (-v shows all)"])

    results = api.verify(stage, db=db, view=view, aws_profile=profile, rows=rows, jobs=jobs, on_view=show)
    if problems := [problem for result in results for problem in result.problems]:
        raise DataError(dict.fromkeys(problems))
    if different := [str(result.name) for result in results if not result.is_same]:
        raise DataError(
            f"DuckDB and {stage} differ in {', '.join(different)}",
            hint="If a view depends on the order of rows, check that its `order_by` leaves no ties.",
        )
    log.info("No difference, on up to %s rows of each source.", f"{rows:,}")


def _describe(difference: Difference, stage: str) -> list[str]:
    local, remote, columns = difference
    cells = [
        f"{name}={_shown(value):.40}"
        for name, value in (local or remote or {}).items()
        if name not in columns
    ]
    row = ", ".join(cells[:3])
    if local is None or remote is None:
        return [f"  only in {'DuckDB' if remote is None else stage}: the row with {row}"]
    place = f" (the row with {row})" if row else ""
    return [
        f"  {name}: DuckDB has {_shown(local[name])}, {stage} has {_shown(remote[name])}{place}"
        for name in columns
    ]


def _shown(value: object) -> str:
    return "NULL" if value is None else repr(value) if isinstance(value, str) else str(value)


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)
