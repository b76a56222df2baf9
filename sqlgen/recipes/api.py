"""`sqlgen.recipe`: the verbs of `sqlgen recipe`. The engine and the compiler are imported on first use."""

from __future__ import annotations  # or inspect.signature fails on the types that are not imported

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from ..errors import Problem, SpecError
from ..io.options import GUESS, ReadOptions, checked_options
from ..sql.quoting import Dialect
from .model import Recipe

if TYPE_CHECKING:
    import pyarrow

    from ..io.atomic import Location
    from ..io.reader import Source
    from .job import Job
    from .preview import Preview, Sampling
    from .versions import Version

__all__ = ["actions", "check", "diff", "load", "preview", "publish", "run", "sql", "versions"]

log = logging.getLogger("sqlgen")

RecipeSource = str | os.PathLike[str] | Recipe | Sequence[Mapping[str, Any]] | Mapping[str, Any]


class Settings(TypedDict, total=False):
    """The keywords of every verb that reads data."""

    inputs: Mapping[str, Source]  # the second inputs of JOIN and UNION, by data set name
    options: ReadOptions
    seed: int | None
    memory_limit: str | None
    stage: str | None  # the inputs are <db>.<table> in this stage of the project, and the work runs there


def load(recipe: RecipeSource, *, name: str | None = None, version: int | str | None = None) -> Recipe:
    """A recipe from a file or from lists and dicts. `name` chooses within a CloudFormation template."""
    from .loader import load_recipe, parse_recipe

    if not isinstance(recipe, str | os.PathLike):
        if version is not None:
            raise SpecError("only a recipe file has versions")
        return recipe if isinstance(recipe, Recipe) else parse_recipe(recipe, name=name)
    if version is None:
        return load_recipe(recipe, name)
    from .versions import Shelf

    return Shelf.beside(Path(recipe), name).read(version).recipe


@overload
def run(
    recipe: RecipeSource, source: Source, *, order_by: Sequence[str] = ..., **settings: Unpack[Settings]
) -> pyarrow.Table: ...


@overload
def run(
    recipe: RecipeSource,
    source: Source,
    out: Location,
    *,
    partition_by: Sequence[str] = ...,
    order_by: Sequence[str] = ...,
    **settings: Unpack[Settings],
) -> int: ...


def run(
    recipe: RecipeSource,
    source: Source,
    out: Location | None = None,
    *,
    partition_by: Sequence[str] = (),
    order_by: Sequence[str] = (),
    **settings: Unpack[Settings],
) -> pyarrow.Table | int:
    """Write a recipe's result to `out` and give the number of rows, or give it as an Arrow table."""
    from ..io.writer import write

    with open_job(recipe, source, out=out, partition_by=partition_by, **settings) as job:
        profile = job.options.aws_profile
        if job.stage:
            from ..stages.landing import fetched, land

            rows = job.compile(order_by)
            if out is not None:
                return land(job.stage.engine, rows, out, partition_by=partition_by, aws_profile=profile)
            with fetched(job.stage.engine, rows) as (duck, select):
                return duck.arrow(select)
        select = job.select_sql(order_by)
        if out is None:
            return job.engine.arrow(select)
        return write(
            job.engine, select, out, partition_by=partition_by, inputs=job.files, aws_profile=profile
        )


def sql(
    recipe: RecipeSource,
    source: Source,
    dialect: Dialect = "athena",
    *,
    table: str | None = None,
    input_tables: Mapping[str, str] | None = None,
    typed: bool = False,
    order_by: Sequence[str] = (),
    **settings: Unpack[Settings],
) -> str:
    """One SELECT over `table`, which has the columns of `source`: text where they are, unless `typed`."""
    from .standalone import Tables, standalone_sql

    with open_job(recipe, source, _known(dialect), **settings) as job:
        return standalone_sql(job, dialect, Tables(table, input_tables or {}, typed, order_by))


def check(
    recipe: RecipeSource,
    source: Source | None = None,
    dialect: Dialect = "duckdb",
    *,
    order_by: Sequence[str] = (),
    **settings: Unpack[Settings],
) -> list[Problem]:
    """Every problem of a recipe. Columns and types are checked only against a `source`."""
    from .standalone import Tables, standalone_sql
    from .validation import check_without_data

    _known(dialect)
    try:
        if source is None:
            check_without_data(load(recipe), dialect)
        else:
            with _job(load(recipe), source, settings) as job:
                if dialect == "duckdb":
                    job.compile(order_by)
                elif job.stage:
                    standalone_sql(job, dialect, Tables(order_by=order_by))
                else:
                    others = dict.fromkeys(job.other_names, "other")
                    standalone_sql(job, dialect, Tables("input", others, order_by=order_by))
    except SpecError as error:
        return error.problems
    return []


def actions(dialect: Dialect = "duckdb") -> list[str]:
    """The names of the operations that a dialect supports."""
    from .operations import all_operations

    everything = _known(dialect) == "duckdb"
    return sorted(name for name, found in all_operations().items() if everything or not found.athena_lacks)


def preview(
    recipe: RecipeSource,
    source: Source,
    *,
    step: int | None = None,
    rows: int = 500,
    sample: Sampling = "first",
    **settings: Unpack[Settings],
) -> Preview:
    """Run a recipe on a sample, up to and including `step`, and tell what each step did."""
    from .preview import Preview, preview_steps

    with open_job(load(recipe).up_to(step), source, **settings) as job:
        effects, select = preview_steps(job, rows, sample)
        return Preview(effects, job.engine.arrow(select))


def publish(recipe: Location, description: str = "", *, name: str | None = None) -> Version:
    """Keep the recipe as its next version, unless the latest has the same steps and description."""
    from .validation import check_without_data
    from .versions import Shelf

    shelf, working = Shelf.beside(Path(recipe), name), load(recipe, name=name)
    check_without_data(working)
    latest = shelf.read("latest") if shelf.numbers() else None
    if (
        latest
        and list(latest.recipe.steps) == list(working.steps)
        and description in ("", latest.description)
    ):
        log.info("Nothing has changed since version %d.", latest.number)
        return latest
    version = shelf.add(working, description)
    log.info("Published version %d as %s", version.number, version.recipe.origin)
    return version


def versions(recipe: Location, *, name: str | None = None) -> list[Version]:
    """The published versions, oldest first."""
    from .versions import Shelf

    shelf = Shelf.beside(Path(recipe), name)
    if not shelf.numbers():
        load(recipe, name=name)  # a misspelt file is an error, not a recipe without versions
    return [shelf.read(number) for number in shelf.numbers()]


def diff(
    recipe: Location, old: int | str = "latest", new: int | str | None = None, *, name: str | None = None
) -> list[str]:
    """How the steps differ between two versions, or between one and the file as it is now."""
    from .differences import differences

    return list(differences(load(recipe, name=name, version=old), load(recipe, name=name, version=new)))


@contextmanager
def open_job(
    recipe: RecipeSource,
    source: Source,
    dialect: Dialect = "duckdb",
    *,
    out: Location | None = None,
    partition_by: Sequence[str] = (),
    **settings: Unpack[Settings],
) -> Iterator[Job]:
    """A recipe and its inputs, once the checks that need no data have passed."""
    from ..io.writer import check_destination
    from .validation import check_without_data

    loaded = load(recipe)
    check_without_data(loaded, dialect)
    with _job(loaded, source, settings, out) as job:
        if job.stage:
            from ..stages.landing import check_landing

            check_landing(job.stage.engine, out, partition_by)
        elif out is not None:
            check_destination(out, partition_by=partition_by)
        yield job


@contextmanager
def _job(recipe: Recipe, source: Source, settings: Settings, out: Location | None = None) -> Iterator[Job]:
    from ..engines.duckdb import DuckDB
    from .job import Job

    for keyword in settings.keys() - Settings.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {keyword!r}")
    sources: dict[str | None, Source] = {None: source}
    sources.update(settings.get("inputs", {}).items())
    # A step may be about to mask or drop any cell.
    options = replace(checked_options(settings.get("options", GUESS)), show_cells=False)
    with ExitStack() as stack:
        engine = stack.enter_context(DuckDB(memory_limit=settings.get("memory_limit")))
        job = Job(engine, recipe, sources, options, settings.get("seed"))
        if stage := settings.get("stage"):
            from ..stages.tables import open_stage

            job.stage = stack.enter_context(open_stage(stage, options, outputs=[out]))
        yield job


def _known(dialect: Dialect) -> Dialect:
    if dialect not in ("athena", "duckdb"):
        raise SpecError(f"there is no dialect {dialect!r}", hint="The dialects are: athena, duckdb.")
    return dialect
