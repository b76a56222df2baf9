"""`sqlgen recipe`."""

import json
import logging
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..errors import SpecError
from ..recipes import api
from ..wording import counted, printable
from .option_groups import option_group
from .options import Output, PartitionBy, Reading, TextOutput, with_reading_options
from .output import emit, emit_text, print_table
from .stage_output import InputStage, emit_from_stage

if TYPE_CHECKING:
    from ..recipes.model import Recipe
    from ..recipes.preview import StepEffect

log = logging.getLogger("sqlgen")

app = typer.Typer(help="Run AWS Glue DataBrew recipes, or turn them into SQL.", no_args_is_help=True)

RecipeFile = Annotated[
    str, typer.Argument(metavar="RECIPE", help="A recipe in JSON or YAML, or a CloudFormation template.")
]
Input = Annotated[str, typer.Argument(metavar="INPUT", help="A file, folder, pattern or s3:// URL.")]
Name = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="Which recipe of a CloudFormation template.")
]
Version = Annotated[
    str | None,
    typer.Option("--version", metavar="N", help="A published version, or `latest`, instead of the file."),
]
With = Annotated[
    list[str] | None, typer.Option("--with", metavar="NAME=PATH", help="A data set that JOIN or UNION reads.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Make random steps repeatable.")]
OrderBy = Annotated[
    list[str] | None,
    typer.Option(
        "--order-by", metavar="COLUMN", help="The order of the input's rows. Add ' DESC' to reverse it."
    ),
]
DialectOption = Annotated[Literal["athena", "duckdb"], typer.Option("--dialect", help="The engine.")]


@dataclass(frozen=True)
class JobOptions:
    """Of the commands that apply a recipe to data."""

    others: With = None
    seed: Seed = None
    stage: InputStage = None
    name: Name = None
    version: Version = None

    def load(self, recipe: str) -> Recipe:
        return api.load(recipe, name=self.name, version=self.version)

    def settings(self, reading: Reading) -> api.Settings:
        return api.Settings(
            inputs=_pairs("--with", self.others),
            options=reading.options,
            seed=self.seed,
            memory_limit=reading.memory_limit,
            stage=self.stage,
        )


with_job_options = option_group("given", JobOptions, last=True)


@app.command()
@with_reading_options
@with_job_options
def run(
    recipe: RecipeFile,
    source: Input,
    reading: Reading,
    given: JobOptions,
    out: Output = None,
    order_by: OrderBy = None,
    partition_by: PartitionBy = None,
) -> None:
    """Run a recipe.

    Example: sqlgen recipe run clean.json games.csv -o clean.parquet
    """
    loaded, settings = given.load(recipe), given.settings(reading)
    destination, keys = None if out == "-" else out, partition_by or ()
    with api.open_job(loaded, source, out=destination, partition_by=keys, **settings) as job:
        order, profile = order_by or (), reading.options.aws_profile
        if job.stage:
            emit_from_stage(job.stage.engine, job.compile(order), out, partition_by=keys, aws_profile=profile)
        else:
            select, inputs = job.select_sql(order), [recipe, *job.files]
            emit(job.engine, select, out, partition_by=keys, inputs=inputs, aws_profile=profile)


@app.command()
@with_reading_options
@with_job_options
def sql(
    recipe: RecipeFile,
    source: Input,
    reading: Reading,
    given: JobOptions,
    dialect: DialectOption = "athena",
    table: Annotated[str | None, typer.Option(metavar="DB.TABLE", help="The table to select from.")] = None,
    order_by: OrderBy = None,
    other_tables: Annotated[
        list[str] | None,
        typer.Option(
            "--with-table", metavar="NAME=DB.TABLE", help="The table of a data set given by --with."
        ),
    ] = None,
    typed: Annotated[
        bool, typer.Option("--typed", help="The tables have numbers and dates where the files have text.")
    ] = False,
    out: TextOutput = None,
) -> None:
    """Print a recipe as one SELECT over a table. INPUT supplies the table's columns.

    Example: sqlgen recipe sql clean.json games.csv --dialect athena --table raw.games
    """
    settings = given.settings(reading)
    select = api.sql(
        given.load(recipe),
        source,
        dialect,
        table=table,
        input_tables=_pairs("--with-table", other_tables),
        typed=typed,
        order_by=order_by or (),
        **settings,
    )
    inputs = [recipe, source, *_pairs("--with", given.others).values()]
    emit_text(select, out, inputs=inputs, aws_profile=reading.options.aws_profile)


@app.command()
@with_reading_options
@with_job_options
def check(
    recipe: RecipeFile,
    reading: Reading,
    given: JobOptions,
    source: Annotated[
        str | None, typer.Argument(metavar="[INPUT]", help="Data to check the columns against.")
    ] = None,
    dialect: DialectOption = "duckdb",
    order_by: OrderBy = None,
) -> None:
    """List every problem of a recipe. With --dialect athena, also the steps that cannot be deployed.

    Example: sqlgen recipe check clean.json games.csv --dialect athena
    """
    loaded = given.load(recipe)
    if problems := api.check(loaded, source, dialect, order_by=order_by or (), **given.settings(reading)):
        raise SpecError(problems)
    rest = "" if source else " Give an INPUT to check its columns and types too."
    emit_text(f"{loaded.origin}: no problems in {counted(len(loaded.steps), 'step')}.{rest}", None)


@app.command()
def actions(dialect: DialectOption = "duckdb") -> None:
    """List the supported operations. A pipe gets one name a line.

    Example: sqlgen recipe actions --dialect athena
    """
    from ..recipes.operations import all_operations

    names = api.actions(dialect)
    if not sys.stdout.isatty():
        emit_text("\n".join(names), None)
        return
    listed = sorted((all_operations()[name] for name in names), key=lambda found: found.category)
    print_table(
        ["operation", "category", "engines"],
        [(found.name, found.category, "DuckDB" + ", Athena" * (not found.athena_lacks)) for found in listed],
    )


@app.command()
@with_reading_options
@with_job_options
def preview(
    recipe: RecipeFile,
    source: Input,
    reading: Reading,
    given: JobOptions,
    step: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after this step; 0 shows the sample.")
    ] = None,
    rows: Annotated[int, typer.Option(metavar="N", help="The size of the sample.")] = 500,
    sample: Annotated[Literal["first", "last", "random"], typer.Option(help="Which rows.")] = "first",
    out: Output = None,
) -> None:
    """Try a recipe on a sample, and see what each step does. A pipe gets JSON; -o gets the rows.

    Example: sqlgen recipe preview clean.json games.csv --step 3
    """
    from ..recipes.preview import preview_steps

    loaded = given.load(recipe).up_to(step)
    with api.open_job(loaded, source, out=None if out == "-" else out, **given.settings(reading)) as job:
        effects, select = preview_steps(job, rows, sample)
        if sys.stdout.isatty():
            emit_text("".join(f"{_describe(effect)}\n" for effect in effects) + "\n", None)
        elif out != "-":
            steps = [asdict(effect) | {"rows_removed": effect.rows_removed} for effect in effects]
            report = {"steps": steps} | ({} if out else {"rows": job.engine.query(select).records()})
            plain = json.loads(json.dumps(report, default=str), parse_constant=str)  # JSON has no NaN
            emit_text(json.dumps(plain, indent=2, ensure_ascii=False), None)
        if out or sys.stdout.isatty():
            emit(
                job.engine, select, out, inputs=[recipe, *job.files], aws_profile=reading.options.aws_profile
            )


@app.command()
def publish(
    recipe: RecipeFile,
    description: Annotated[
        str, typer.Option("-m", "--description", metavar="TEXT", help="What is new.")
    ] = "",
    name: Name = None,
) -> None:
    """Keep the recipe as a numbered version. It goes in a folder beside it, and never changes.

    Example: sqlgen recipe publish clean.json -m "Drop drawn games"
    """
    emit_text(str(api.publish(recipe, description, name=name).number), None)


@app.command()
def versions(recipe: RecipeFile, name: Name = None) -> None:
    """List a recipe's published versions.

    Example: sqlgen recipe versions clean.json
    """
    if not (found := api.versions(recipe, name=name)):
        log.info("No version is published yet.")
        return
    lines = (
        f"{version.number}\t{version.published}\t{counted(len(version.recipe.steps), 'step')}\t"
        + printable(version.description)
        for version in found
    )
    emit_text("\n".join(lines), None)


@app.command()
def diff(
    recipe: RecipeFile,
    old: Annotated[str, typer.Argument(metavar="[OLD]", help="A version.")] = "latest",
    new: Annotated[
        str | None, typer.Argument(metavar="[NEW]", help="A version; by default the file as it is.")
    ] = None,
    name: Name = None,
) -> None:
    """Show the steps that differ between two versions.

    Example: sqlgen recipe diff clean.json 1 2
    """
    if lines := api.diff(recipe, old, new, name=name):
        emit_text("\n".join(lines), None)
    else:
        log.info("The steps are the same.")


def _pairs(option: str, given: Sequence[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given or ():
        name, _, value = text.partition("=")
        if not name or not value:
            raise SpecError(
                f"{option} {text} does not say which data set", hint=f"Write {option} NAME={text}."
            )
        if pairs.setdefault(name, value) != value:
            raise SpecError(f"{option} gives {name!r} twice")
    return pairs


def _describe(effect: StepEffect) -> str:
    growth = effect.rows_after - effect.rows_before
    changes = [
        f"{counted(abs(growth), 'row')} {'added' if growth > 0 else 'removed'}" * bool(growth),
        "rows rebuilt" * (effect.cells_changed is None and not growth),
        f"added {', '.join(effect.columns_added)}" * bool(effect.columns_added),
        f"dropped {', '.join(effect.columns_removed)}" * bool(effect.columns_removed),
        *(f"{old} is now {new}" for old, new in (effect.columns_renamed | effect.types_changed).items()),
        *(
            f"{counted(count, 'cell')} changed in {name}"
            for name, count in (effect.cells_changed or {}).items()
        ),
    ]
    summary = "; ".join(filter(None, changes)) or "no cell changed"
    return printable(
        f"{effect.number:>3} {effect.operation:<28}{counted(effect.rows_after, 'row'):>12}  {summary}"
    )
