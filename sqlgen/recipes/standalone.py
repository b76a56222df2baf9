"""A recipe as one SELECT that runs without sqlgen, over tables whose columns the local inputs describe."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from ..errors import SpecError, located, suggest
from ..io.reader import with_types
from ..names import plain_name
from ..sql.athena_rules import check_statement, storable_names
from ..sql.python_functions import needs_python
from ..sql.quoting import Dialect, TableName, quote_name
from ..sql.relation import Relation
from .compiler import compile_recipe
from .input_types import as_input, typed_for
from .job import Job, as_on

log = logging.getLogger("sqlgen")


@dataclass(frozen=True)
class Tables:
    """Where the SELECT finds its inputs."""

    main: str | None = None
    others: Mapping[str, str] = field(default_factory=dict)
    typed: bool = False  # they have the inferred types already, though the local files are text
    order_by: Sequence[str] = ()


def standalone_sql(job: Job, dialect: Dialect, tables: Tables) -> str:
    for name in sorted(tables.others.keys() - job.other_names):
        raise SpecError(
            f"--with-table names {name!r}, which has no --with to supply its columns",
            hint=suggest(name, job.other_names, "names given"),
        )
    if job.stage and (tables.main or tables.others):
        raise SpecError("with --stage, the inputs are the tables", hint="Leave out --table and --with-table.")
    job.is_typed = tables.typed
    context = job.context(dialect)
    result = job.compile(tables.order_by, context)
    if not job.stage:
        # The local rows have answered what the steps ask of the data, and the tables get the same answers.
        opened = {name: _table(job, name, dialect, tables) for name in job.datasets}
        context = replace(context, engine=None, second_input=lambda *key: opened[job.given_as(*key)])
        result = compile_recipe(job.recipe, opened[None].sort_by_names(tables.order_by), context)
    with located(job.recipe.origin):
        select = check_statement(result.sql(dialect)) if dialect == "athena" else result.sql(dialect)
    if needs_python(select):
        log.warning("This SQL calls functions that sqlgen lends to DuckDB, so no other client can run it.")
    return select


def _table(job: Job, name: str | None, dialect: Dialect, tables: Tables) -> Relation:
    data = job.datasets[name]
    stored = with_types(data, job.inferred[name]) if tables.typed else data
    table = tables.main if name is None else tables.others.get(name)
    if table is None and dialect == "duckdb" and stored.durable:
        rows = stored.relation
    else:
        if table is None:
            table = _default_name(
                name or (data.files[0] if data.files else "input"), tables.main, is_file=not name
            )
            log.info(
                "The SQL reads the table %s. %s names another.", table, "--with-table" if name else "--table"
            )
        table_sql = TableName.parse(table).sql if "." in table else quote_name(table)
        names = storable_names(stored.schema) if dialect == "athena" else {}
        schema = {names.get(column, column): type_ for column, type_ in stored.schema.items()}
        rows = as_on(dialect, Relation.scan(table_sql, schema, ["row_number() OVER ()"]))
    return (
        as_input(rows, job.inferred[name])
        if tables.typed
        else typed_for(job.recipe, rows, job.inferred[name])
    )


def _default_name(name: str, beside: str | None, *, is_file: bool) -> str:
    stem = PurePosixPath(name).name.partition(".")[0] if is_file else name
    database, dot, _ = (beside or "").rpartition(".")
    return database + dot + (plain_name(stem) or "input")
