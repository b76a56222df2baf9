"""Data that DuckDB can scan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..engines.duckdb import DuckDB
from ..sql.types import VARCHAR, Schema
from .text_types import TextType

if TYPE_CHECKING:
    from ..sql.relation import Relation
    from .scan import Scan


@dataclass(frozen=True)
class Dataset:
    from_sql: str  # a FROM item in DuckDB's SQL, with the schema's columns, in the source's order
    schema: Schema
    position: tuple[str, ...] = ("row_number() OVER ()",)  # that order, in a SELECT on from_sql
    files: tuple[str, ...] = ()  # paths and URLs, as the user knows them
    scans: Sequence["Scan"] = ()  # of those files
    choices: Mapping[str, str] = field(default_factory=dict)  # what was guessed
    partitions: tuple[str, ...] = ()  # the columns that come from the names of folders
    durable: bool = False  # whether from_sql works later, in any DuckDB client
    text_types: Mapping[str, TextType] = field(default_factory=dict)  # inferred, and already applied

    @property
    def select_sql(self) -> str:
        return f"SELECT * FROM {self.from_sql}"

    @cached_property
    def relation(self) -> "Relation":
        from ..sql.relation import Relation

        return Relation.scan(self.from_sql, self.schema, position=self.position)

    def by_file(self) -> Iterator[tuple[str, "Relation"]]:
        """The name and rows of each, if it is the text of several files."""
        from ..sql.expression import literal
        from ..sql.relation import Relation
        from .scan import unite

        if len(self.files) < 2 or self.choices["format"] not in ("CSV", "Excel"):
            return
        for scan in self.scans:
            for file in scan.files:
                from_sql, names = unite([replace(scan, files=(file,))])
                held = Relation.scan(from_sql, dict.fromkeys(map(str.lower, names), VARCHAR))
                cells = {name: held.columns.get(name.lower(), literal(None, VARCHAR)) for name in self.schema}
                yield file.name, held.select(cells)

    def load(self, engine: DuckDB, *, temporary: bool = True) -> "Dataset":
        """The same rows in a table, for callers that scan them often. Other connections see no temporary one."""
        table = engine.fresh_name("input")
        engine.query(f"CREATE {'TEMPORARY ' * temporary}TABLE {table} AS {self.select_sql}")
        hidden = any(name.lower() == "rowid" for name in self.schema)
        return replace(
            self, from_sql=table, position=Dataset.position if hidden else ("rowid",), durable=False
        )
