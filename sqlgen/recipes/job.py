"""A recipe's inputs, opened in DuckDB, and the settings of one run."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from ..engines.duckdb import DuckDB
from ..errors import located
from ..io.dataset import Dataset
from ..io.options import ReadOptions
from ..io.reader import Source, read
from ..sql.quoting import Dialect
from ..sql.relation import Relation, SortKey
from .compiler import compile_recipe
from .context import Context, missing_input
from .model import Recipe

log = logging.getLogger("sqlgen")


@dataclass
class Job:
    engine: DuckDB
    recipe: Recipe
    source: Source
    others: Mapping[str, Source]
    options: ReadOptions
    seed: int | None = None
    opened: dict[str | None, Dataset] = field(default_factory=dict)  # None is the main input

    @property
    def files(self) -> list[str]:
        """What an output must not replace."""
        recipe_file = [self.recipe.origin] * os.path.isfile(self.recipe.origin)
        return [*recipe_file, *(file for data in self.opened.values() for file in data.files)]

    def data(self, name: str | None = None) -> Dataset:
        if name not in self.opened:
            self.opened[name] = self.read(name, infer_types=True)
        return self.opened[name]

    def read(self, name: str | None, *, infer_types: bool) -> Dataset:
        if name is None:
            return read(self.engine, self.source, self.options, infer_types=infer_types)
        # A header, a delimiter or a sheet is a fact about one file.
        options = ReadOptions(date_order=self.options.date_order, aws_profile=self.options.aws_profile)
        return read(self.engine, self.others[name], options, infer_types=infer_types)

    def context(self, dialect: Dialect = "duckdb") -> Context:
        return Context(
            self.engine,
            second_input=lambda *key: as_on(dialect, self.data(self.given_as(*key)).relation),
            seed=self.seed,
            date_order=self.options.date_order,
            aws_profile=self.options.aws_profile,
            dialect=dialect,
        )

    def given_as(self, name: str, location: str | None) -> str:
        """A second input is given under its data set's name, or else its location or its file's name."""
        path = PurePosixPath(location or name)
        for candidate in (name, location, path.name, path.stem):
            if candidate in self.others:
                return candidate
        raise missing_input(name, location, self.others)

    def compile(self, order_by: Sequence[str] = (), dialect: Dialect = "duckdb") -> tuple[Relation, Context]:
        """The result over the local inputs, and the context, with what the steps learnt from the data."""
        context = self.context(dialect)
        result = compile_recipe(
            self.recipe, sorted_by(as_on(dialect, self.data().relation), order_by), context
        )
        for name in self.others:
            if name not in self.opened:
                log.warning("No step reads the data set %r.", name)
        return result, context

    def select_sql(self, order_by: Sequence[str] = ()) -> str:
        return self.compile(order_by)[0].sql_for(self.engine)


def as_on(dialect: Dialect, rows: Relation) -> Relation:
    """On Athena, rows have no order."""
    return replace(rows, order=()) if dialect == "athena" else rows


def sorted_by(rows: Relation, order_by: Sequence[str]) -> Relation:
    """Each key is a column's name, and may end in ` DESC`."""
    keys = []
    for key in order_by:
        name, _, way = key.rpartition(" ")
        is_plain = key in rows.columns or way.upper() not in ("ASC", "DESC")
        with located("--order-by"):
            keys.append(SortKey(rows[key]) if is_plain else SortKey(rows[name], way.upper() == "DESC"))
    return rows.sort(keys) if keys else rows
