"""A recipe with its inputs, which are files or the tables of a stage, and the settings of one run."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ..engines.duckdb import DuckDB
from ..errors import located
from ..io.advice import options_for
from ..io.dataset import Dataset
from ..io.options import ReadOptions
from ..io.reader import Source, read_unconverted, with_types
from ..io.text_types import TextType
from ..sql.quoting import Dialect, TableName
from ..sql.relation import Relation
from .compiler import compile_recipe
from .context import Context, missing_input
from .input_columns import refuse_renamed_columns
from .input_types import as_input, typed_for, types_for
from .model import Recipe

if TYPE_CHECKING:
    from ..stages.tables import StageTables

log = logging.getLogger("sqlgen")

# The time that DuckDB takes to plan a chain grows faster than its length.
_LONGEST_SQL = 128_000
_STEPS_AT_ONCE = 50


@dataclass
class Job:
    """An input's name is its data set's, and None for the main one."""

    engine: DuckDB
    recipe: Recipe
    sources: dict[str | None, Source]
    options: ReadOptions
    seed: int | None = None
    stage: StageTables | None = None
    is_typed: bool = False  # every inferred type applies, since the SQL is for tables that have them
    datasets: dict[str | None, Dataset] = field(default_factory=dict)  # with their text unconverted
    inferred: dict[str | None, Mapping[str, TextType]] = field(default_factory=dict)
    _opened: dict[str | None, Relation] = field(default_factory=dict)

    @property
    def other_names(self) -> list[str]:
        return [name for name in self.sources if name is not None]

    @property
    def files(self) -> list[str]:
        """What an output must not replace."""
        recipe_file = [self.recipe.origin] * Path(self.recipe.origin).is_file()
        return [*recipe_file, *(file for data in self.datasets.values() for file in data.files)]

    def rows(self, name: str | None = None) -> Relation:
        if name not in self._opened:
            self._opened[name] = self._open(name)
        return self._opened[name]

    def _open(self, name: str | None) -> Relation:
        source = self.sources[name]
        if self.stage:
            rows = self.stage.open(str(source))
            inferred = self.inferred[name] = self.stage.text_types.get(str(source), {})
            if inferred and not self.is_typed:
                rows = self.stage.open(str(source), infer_types=False)
            return typed_for(self.recipe, rows, inferred)
        with options_for(self.options, is_second=name is not None) as options:
            data, inferred = read_unconverted(self.engine, source, options)
        refuse_renamed_columns(self.engine, self.recipe, data)
        self.datasets[name], self.inferred[name] = data, inferred
        wanted = inferred if self.is_typed else types_for(self.recipe, inferred)
        return as_input(with_types(data, wanted).relation, inferred)

    def given_as(self, name: str, location: str | None) -> str:
        """A second input is given under its data set's name, or else its location or its file's name.

        A stage's table of that name need not be given, as in a project.
        """
        path = PurePosixPath(location or name)
        for candidate in (name, location or name, path.name, path.stem):
            if candidate in self.sources:
                return candidate
        if not self.stage:
            raise missing_input(name, location, self.other_names)
        beside = TableName.parse(str(self.sources[None]))._replace(table=name)
        table = TableName.parse(name) if name.count(".") == 1 else beside
        if not self.stage.engine.describe(table):
            raise missing_input(name, location, self.other_names, "DB.TABLE")
        log.info("The data set %r is the table %s. --with names another.", name, table)
        self.sources[name] = str(table)
        return name

    def context(self, dialect: Dialect = "duckdb") -> Context:
        engine = self.stage.engine if self.stage else self.engine
        self.rows()  # which finds its types
        return Context(
            engine,
            second_input=lambda *key: as_on(dialect, self.rows(self.given_as(*key))),
            seed=self.seed,
            date_order=self.options.date_order,
            decimal=self.options.decimal,
            inferred=self.inferred[None],
            aws_profile=self.options.aws_profile,
            dialect="athena" if "athena" in (dialect, engine.dialect) else "duckdb",
        )

    def compile(self, order_by: Sequence[str] = (), context: Context | None = None) -> Relation:
        context = context or self.context()
        result = compile_recipe(self.recipe, self._first_rows(order_by, context), context)
        for name in self.sources:
            if name not in self._opened:
                log.warning("No step reads the data set %r.", name)
        return result

    def select_sql(self, order_by: Sequence[str] = ()) -> str:
        """A query for the local engine. Of a very long recipe, all but the last steps are run now."""
        context = self.context()
        result = self.compile(order_by, context)
        if len(self.recipe.steps) > _STEPS_AT_ONCE and len(result.sql("duckdb")) > _LONGEST_SQL:

            def store_at_times(number: int, _before: Relation, after: Relation) -> Relation:
                return after if number % _STEPS_AT_ONCE else self.stored(after)

            result = compile_recipe(self.recipe, self._first_rows(order_by, context), context, store_at_times)
        return result.sql_for(self.engine)

    def stored(self, rows: Relation) -> Relation:
        return Dataset(f"({rows.sql_for(self.engine)})", rows.schema).load(self.engine).relation

    def _first_rows(self, order_by: Sequence[str], context: Context) -> Relation:
        rows = as_on(context.dialect, self.rows())
        with located("--order-by"):
            return rows.sort_by_names(order_by)


def as_on(dialect: Dialect, rows: Relation) -> Relation:
    """On Athena, rows have no order."""
    return replace(rows, order=()) if dialect == "athena" else rows
