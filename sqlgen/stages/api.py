"""`sqlgen.plan`, `sqlgen.deploy` and `sqlgen.verify`. Light to import."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..errors import SpecError

if TYPE_CHECKING:
    from .deployment import Deployment, Outcome
    from .planning import Plan
    from .verification import Comparison

CHECK_ROWS = 1000
JOBS = 8


def plan(
    stage: str,
    *,
    folder: str | os.PathLike[str] = ".",
    db: str | None = None,
    view: str | None = None,
    aws_profile: str | None = None,
    jobs: int = JOBS,
) -> "Plan":
    """What `deploy` would create, replace, keep or refuse. It changes nothing and reads no rows."""
    from .planning import make_plan
    from .target import open_target

    with open_target(stage, folder, db, view, aws_profile, jobs) as target:
        return make_plan(target)


def deploy(
    stage: str,
    *,
    folder: str | os.PathLike[str] = ".",
    db: str | None = None,
    view: str | None = None,
    aws_profile: str | None = None,
    full: bool = False,
    sample_rows: int = 0,
    find_null_columns: bool = False,
    match: bool = False,
    prune: bool = False,
    jobs: int = JOBS,
    on_view: "Callable[[Outcome], None]" = lambda _: None,
) -> "Deployment":
    """Create or replace the views that changed, once their checks pass.

    If some fail, the others are still deployed, and the DataError at the end has the whole `.deployment`.
    """
    from .deployment import Deployer, DeployOptions
    from .target import open_target

    if prune and view:
        raise SpecError("--prune works on whole databases", hint="Leave out --view.")
    options = DeployOptions(None if full else CHECK_ROWS, sample_rows, find_null_columns, match, prune)
    with open_target(stage, folder, db, view, aws_profile, jobs) as target:
        return Deployer(target, options).run(on_view)


def verify(
    stage: str,
    *,
    folder: str | os.PathLike[str] = ".",
    db: str | None = None,
    view: str | None = None,
    aws_profile: str | None = None,
    rows: int = CHECK_ROWS,
    jobs: int = JOBS,
    on_view: "Callable[[Comparison], None]" = lambda _: None,
) -> "list[Comparison]":
    """Run the views on the same `rows` rows of each source, remotely and in DuckDB. See each `.is_same`."""
    from .landing import MOST_FETCHED_ROWS
    from .target import open_target
    from .verification import Verifier

    if not 1 <= rows <= MOST_FETCHED_ROWS:
        raise SpecError(f"the sample has 1 to {MOST_FETCHED_ROWS:,} rows, not {rows:,}")
    with open_target(stage, folder, db, view, aws_profile, jobs) as target:
        return Verifier(target, rows).run(on_view)
