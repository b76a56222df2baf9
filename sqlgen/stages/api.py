"""`sqlgen.plan`, `sqlgen.deploy` and `sqlgen.verify`. Light to import."""

from __future__ import annotations  # or inspect.signature fails on the types that are not imported

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypedDict, Unpack

from ..errors import SpecError
from ..project.definitions import Patterns
from .limits import CHECK_ROWS, MOST_FETCHED_ROWS

if TYPE_CHECKING:
    from .deployment import Deployment, Outcome
    from .planning import Plan
    from .verification import Comparison


class Scope(TypedDict, total=False):
    """What all three take: which views, and how they are reached."""

    folder: str | os.PathLike[str]  # the project's; by default the current one
    db: Patterns
    view: Patterns
    aws_profile: str | None
    jobs: int  # views at once


def plan(stage: str, **scope: Unpack[Scope]) -> Plan:
    """What `deploy` would create, replace, keep or refuse. It changes nothing and reads no rows."""
    from .planning import make_plan
    from .target import open_target

    with open_target(stage, **scope) as target:
        return make_plan(target)


def deploy(
    stage: str,
    *,
    full: bool = False,
    sample_rows: int = 0,
    find_null_columns: bool = False,
    match: bool = False,
    prune: bool = False,
    on_view: Callable[[Outcome], None] = lambda _: None,
    **scope: Unpack[Scope],
) -> Deployment:
    """Create or replace the views that changed, once their checks pass.

    If some fail, the others are still deployed, and the DataError at the end has the whole `.deployment`.
    """
    from .deployment import Deployer, DeployOptions
    from .target import open_target

    if prune and scope.get("view"):
        raise SpecError("--prune works on whole databases", hint="Leave out --view.")
    options = DeployOptions(None if full else CHECK_ROWS, sample_rows, find_null_columns, match, prune)
    with open_target(stage, **scope) as target:
        return Deployer(target, options).run(on_view)


def verify(
    stage: str,
    *,
    rows: int = CHECK_ROWS,
    on_view: Callable[[Comparison], None] = lambda _: None,
    **scope: Unpack[Scope],
) -> list[Comparison]:
    """Run the views on the same `rows` rows of each source, remotely and in DuckDB. See each `.is_same`."""
    from .target import open_target
    from .verification import Verifier

    if not 1 <= rows <= MOST_FETCHED_ROWS:
        raise SpecError(f"the sample has 1 to {MOST_FETCHED_ROWS:,} rows, not {rows:,}")
    with open_target(stage, **scope) as target:
        return Verifier(target, rows).run(on_view)
