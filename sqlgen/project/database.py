"""A stage's DuckDB file."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from pathlib import Path

from ..engines.duckdb import DuckDB
from ..errors import DataError, SpecError
from ..io.atomic import staged_file
from ..sql.quoting import TableName, quote_name, quote_text
from ..sql.types import Schema, Type, parse_type
from .stage import Stage
from .views import View

_OURS = "built by sqlgen"
_CATALOG = "sqlgen_stage"


@contextmanager
def rebuilt(path: Path, memory_limit: str | None = None) -> Iterator[DuckDB]:
    """A copy of the database, which takes its place if the block ends without an error.

    A transaction would not do: its first error ends it, and hides what is wrong with the other views.
    """
    with staged_file(path) as draft, ExitStack() as stack:
        if path.exists():
            _open(path, read_only=False).close()  # folds in what an earlier client left in the log
            stack.enter_context(_open(path, read_only=True))  # keeps writers out, whose work would be lost
            shutil.copyfile(path, draft)
        engine = attached(stack.enter_context(DuckDB(memory_limit=memory_limit)), draft)
        yield engine
        engine.query("CHECKPOINT")


def attached(engine: DuckDB, path: Path) -> DuckDB:
    engine.query(f"ATTACH {quote_text(str(path))} AS {_CATALOG} (TYPE duckdb); USE {_CATALOG}")
    return engine


def open_built(stage: Stage, *, writable: bool = False) -> DuckDB:
    if not stage.database.exists():
        raise SpecError(
            f"there is no database {stage.database} yet",
            hint=f"Build it with `sqlgen run --stage {stage.name}`.",
        )
    return _open(stage.database, read_only=not writable)


def _open(path: Path, *, read_only: bool) -> DuckDB:
    try:
        return DuckDB(path, read_only=read_only)
    except DataError as error:
        is_locked = "lock" in str(error) or "different configuration" in str(error)
        hint = "Close the program that has it open." if is_locked else "Move it away, and run again."
        raise DataError(f"cannot open the database: {error}", where=str(path), hint=hint) from None


class Catalog:
    """Creates views and tables, and replaces no table but those it made."""

    def __init__(self, engine: DuckDB, path: Path) -> None:
        self.engine = engine
        self.reserved = {
            path.name.partition(".")[0].lower(),
            "memory",
            "system",
            "temp",
            "information_schema",
        }
        self.schemas: set[str] = set()
        listed = engine.query(
            "SELECT schema_name, table_name, 'TABLE', comment FROM duckdb_tables()"
            " WHERE database_name = current_database() UNION ALL"
            " SELECT schema_name, view_name, 'VIEW', '' FROM duckdb_views()"
            " WHERE database_name = current_database()"
        )
        self.existing = {f"{db}.{name}".lower(): (kind, note) for db, name, kind, note in listed.rows}

    def through(self, connection: DuckDB) -> Catalog:
        """The same catalog, for another thread."""
        other = copy(self)
        other.engine = connection
        return other

    def store(self, view: View) -> None:
        """A view that needs Python is stored as a table, so that any client can read it."""
        is_table = view.needs_table
        self.make_room(view.name, "TABLE" if is_table else "VIEW")
        if is_table:
            self.engine.query(
                f"CREATE OR REPLACE TABLE {view.name.sql} AS {view.relation.sql_for(self.engine)}"
            )
            self.claim(view.name)
        else:
            self.engine.query(view.create_sql)
        for column in view.definition.columns:
            if column.description and column.name in view.schema:
                target = f"{view.name.sql}.{quote_name(column.name)}"
                self.engine.query(
                    f"COMMENT ON COLUMN {target} IS {quote_text(column.description.replace(chr(0), ''))}"
                )

    def create_schema(self, database: str) -> None:
        if database.lower() in self.reserved:
            raise SpecError(
                f"DuckDB cannot tell a database named {database!r} from its own file or catalogs",
                hint="Rename the folder, or the stage's `database` file.",
            )
        if database not in self.schemas:
            self.schemas.add(database)
            self.engine.query(f"CREATE SCHEMA IF NOT EXISTS {quote_name(database)}")

    def make_room(self, name: TableName, kind: str) -> None:
        self.create_schema(name.database)
        old_kind, note = self.existing.get(str(name).lower(), (kind, _OURS))
        if old_kind == "TABLE" and note != _OURS:
            raise DataError(
                f"{name} is a table that sqlgen did not build", hint="Rename the view, or drop the table."
            )
        if old_kind != kind:
            self.engine.query(f"DROP {old_kind} {name.sql}")
            del self.existing[str(name).lower()]

    def stored_schemas(self) -> dict[str, Schema]:
        """By lower-cased name, as the catalog has them: DESCRIBE would compile each view once more."""
        schemas: dict[str, dict[str, Type]] = defaultdict(dict)
        for table, column, type_ in self.engine.query(
            "SELECT schema_name || '.' || table_name, column_name, data_type FROM duckdb_columns()"
            " WHERE database_name = current_database()"
        ).rows:
            schemas[table.lower()][column] = parse_type(type_, "duckdb")
        return dict(schemas)

    def claim(self, table: TableName) -> None:
        self.engine.query(f"COMMENT ON TABLE {table.sql} IS {quote_text(_OURS)}")
