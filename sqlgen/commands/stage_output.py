"""`--stage` on commands that take an INPUT, and where their rows go."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ..wording import counted
from .output import emit
from .project_options import complete_stage

if TYPE_CHECKING:
    from ..engines.base import Engine
    from ..sql.relation import Relation

log = logging.getLogger("sqlgen")

InputStage = Annotated[
    str | None,
    typer.Option(
        "--stage",
        metavar="STAGE",
        autocompletion=complete_stage,
        help="INPUT is <db>.<table> in this stage, and the work runs there. OUT may be a new <db>.<table>.",
    ),
]


def emit_from_stage(
    engine: Engine,
    rows: Relation,
    out: str | None,
    *,
    partition_by: Sequence[str] | None = (),
    aws_profile: str | None = None,
) -> int:
    """Like `emit`, for rows in a stage's engine."""
    from ..stages.landing import fetched, land, stays_in_stage

    if out and stays_in_stage(engine, out):
        count = land(engine, rows, out, partition_by=partition_by or ())
        log.info("Wrote %s to %s", counted(count, "row"), out)
        return count
    with fetched(engine, rows) as (duck, select):
        return emit(duck, select, out, partition_by=partition_by, aws_profile=aws_profile)
