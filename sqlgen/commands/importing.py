"""`sqlgen import`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from ..wording import printable
from .options import OUT, AwsProfile, Verbose

log = logging.getLogger("sqlgen")

app = typer.Typer(help="Copy work from another service into a project.", no_args_is_help=True)


@app.command()
def databrew(
    out: Annotated[Path, typer.Option(*OUT, metavar="DIR", help="The new project's folder.")] = Path(),
    db: Annotated[str, typer.Option(metavar="NAME", help="The database of the jobs' views.")] = "databrew",
    region: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the profile's.")] = None,
    profile: AwsProfile = None,
    verbose: Verbose = False,
) -> None:
    """Copy a DataBrew account's recipes, rulesets and jobs.

    It says what will not run. It changes nothing in AWS, and overwrites no file.

    Example: sqlgen import databrew --profile lake --region eu-west-1 -o lake
    """
    from ..importing.databrew import import_databrew

    items = import_databrew(out, db=db, region=region, aws_profile=profile)
    for item in items:
        lines = [f"{item.kind} {item.name}: {out / item.path}", *(f"  {note}" for note in item.notes)]
        lines += [f"  does not run: {obstacle}" for obstacle in item.obstacles]
        print("\n".join(map(printable, lines)))
    jobs = [item for item in items if item.kind.endswith("job")]
    ready = sum(not job.obstacles for job in jobs)
    log.info("%d of %d jobs are ready as views.%s", ready, len(jobs), " Next: sqlgen run" if ready else "")
