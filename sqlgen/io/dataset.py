"""Data that DuckDB can scan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..engines.duckdb import DuckDB
from ..sql.quoting import quote_name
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
    scans: Sequence[Scan] = ()  # of those files
    choices: Mapping[str, str] = field(default_factory=dict)  # what was guessed
    partitions: tuple[str, ...] = ()  # the columns that come from the names of folders
    durable: bool = False  # whether from_sql works later, in any DuckDB client
    text_types: Mapping[str, TextType] = field(default_factory=dict)  # inferred, and already applied

    @property
    def select_sql(self) -> str:
        return f"SELECT * FROM {self.from_sql}"

    @cached_property
    def relation(self) -> Relation:
        from ..sql.relation import Relation

        return Relation.scan(self.from_sql, self.schema, position=self.position)

    def by_file(self) -> Iterator[tuple[str, Relation]]:
        """The name and the text columns of each, if there are several."""
        from ..sql.relation import Relation
        from .scan import unite

        texts = {name: type_ for name, type_ in self.schema.items() if type_ == VARCHAR}
        blank = ", ".join(f"NULL::VARCHAR AS {quote_name(name)}" for name in texts)
        for scan in self.scans if len(self.files) > 1 else ():
            for file in scan.files:
                held = f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM {unite([replace(scan, files=(file,))])[0]}"
                yield file.name, Relation.scan(f"((SELECT {blank} LIMIT 0) UNION ALL BY NAME {held})", texts)

    def load(self, engine: DuckDB, *, temporary: bool = True) -> Dataset:
        """The same rows in a table, for callers that scan them often. Other connections see no temporary one."""
        table = engine.fresh_name("input")
        engine.query(f"CREATE {'TEMPORARY ' * temporary}TABLE {table} AS {self.select_sql}")
        hidden = any(name.lower() == "rowid" for name in self.schema)
        return replace(
            self, from_sql=table, position=Dataset.position if hidden else ("rowid",), durable=False
        )
