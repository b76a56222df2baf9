"""The local engine."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from copy import copy
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb
from duckdb.func import FunctionNullHandling, PythonUDFType
from duckdb.sqltypes import DuckDBPyType

from ..errors import DataError, SpecError, SqlgenError
from ..sql.python_functions import called_in
from ..sql.quoting import REFUSED, Dialect, TableName, quote_name, quote_text
from ..sql.types import Schema, parse_type
from .base import Engine, Result
from .waiting import Waiter

if TYPE_CHECKING:
    import pyarrow


class DuckDB(Engine):
    """A DuckDB connection that downloads nothing, works in UTC and spills to a folder of its own."""

    dialect: Dialect = "duckdb"

    def __init__(
        self, database: Path | None = None, *, read_only: bool = False, memory_limit: str | None = None
    ) -> None:
        self.cleanup = ExitStack()
        self.scratch = Path(self.cleanup.enter_context(TemporaryDirectory(prefix="sqlgen-")))
        self._numbers = count(1)
        self._borrowed: set[str] = set()
        self._python_failures: list[SqlgenError] = []
        with self.explained():
            self.connection = duckdb.connect(
                str(database or ":memory:"),
                read_only=read_only,
                config={"autoinstall_known_extensions": False, "autoload_known_extensions": False},
            )
        self.cleanup.callback(self.connection.close)
        self._waiter = Waiter(self.connection)
        self.cleanup.callback(self._waiter.close)
        self.query(f"SET TimeZone = 'UTC'; SET temp_directory = {quote_text(str(self.scratch / 'spill'))}")
        # DuckDB 2.0.1 pushes TRY_CAST into its CSV reader, where a value that does not convert is an error.
        self.query("SET disabled_optimizers = 'type_pushdown'")
        self.query("SET max_expression_depth = 2000")  # each CTE counts, and a recipe's step may take two
        if memory_limit:
            self.limit_memory(memory_limit)

    def another_connection(self) -> DuckDB:
        """For another thread. It shares the database, but not temporary tables or registered frames."""
        other = copy(self)
        other.cleanup, other.connection = ExitStack(), self.connection.cursor()
        other.cleanup.callback(other.connection.close)
        other._waiter = Waiter(other.connection, quiet=True)
        other.cleanup.callback(other._waiter.close)
        [(database,)] = self.query("SELECT current_database()").rows
        other.query(f"SET TimeZone = 'UTC'; USE {quote_name(database)}")
        return other

    def limit_memory(self, size: str) -> None:
        try:
            self.query(f"SET memory_limit = {quote_text(size)}")
        except DataError:
            raise SpecError(f"{size!r} is not a memory limit", hint="Write it like 4GB.") from None

    def query(self, sql: str) -> Result:
        def fetch() -> Result:
            cursor = self._ready_for(sql).execute(sql)
            columns = [
                (name, parse_type(str(type_), "duckdb")) for name, type_, *_ in cursor.description or ()
            ]
            return Result(columns, cursor.fetchall())

        return self.wait_for(fetch)

    def wait_for[T](self, work: Callable[[], T]) -> T:
        """Use the connection with our errors, a progress bar and Ctrl-C. `work` must not call `query`."""
        with self.explained():
            return self._waiter.run(work)

    def progress(self, label: str) -> AbstractContextManager[None]:
        """One progress bar for several statements and the Python between them."""
        return self._waiter.progress(label)

    def describe(self, table: TableName) -> Schema | None:
        found = self.query(
            "SELECT 1 FROM information_schema.tables"
            f" WHERE lower(table_schema) = lower({quote_text(table.database)})"
            f" AND lower(table_name) = lower({quote_text(table.table)})"
        )
        return self.schema_of(f"SELECT * FROM {table.sql}") if found.rows else None

    def schema_of(self, select: str) -> Schema:
        """The columns of a query, without running it."""
        return {
            name: parse_type(type_, "duckdb") for name, type_, *_ in self.query(f"DESCRIBE {select}").rows
        }

    def fresh_name(self, purpose: str) -> str:
        """A name for a temporary table that nothing else on this connection uses."""
        return f"sqlgen_{purpose}_{next(self._numbers)}"

    def scratch_file(self) -> Path:
        """A free path that is removed when the engine closes."""
        return self.scratch / self.fresh_name("file")

    def arrow(self, select: str) -> pyarrow.Table:
        """All the rows of a query, for the Python API."""
        return self.wait_for(lambda: self._ready_for(select).sql(select).to_arrow_table())

    def stream(self, select: str) -> Iterator[tuple[Any, ...]]:
        """The rows of a query, in bounded memory. Run no other statement until they end."""
        cursor = self.wait_for(lambda: self._ready_for(select).execute(select))
        while rows := self.wait_for(lambda: cursor.fetchmany(2048)):
            yield from rows

    def column_types(self, from_sql: str) -> dict[str, DuckDBPyType]:
        """DuckDB's own types for the columns of a FROM item, without scanning it."""
        with self.explained():
            relation = self._ready_for(from_sql).sql(f"FROM {from_sql}")
            return dict(zip(relation.columns, relation.types, strict=True))

    def _ready_for(self, sql: str) -> duckdb.DuckDBPyConnection:
        """The connection, with the Python functions that this statement calls."""
        for function in called_in(sql):
            if function.name not in self._borrowed:
                self._borrowed.add(function.name)
                self.connection.create_function(
                    function.name,
                    function.over_batch(self._python_failures.append),
                    [duckdb.sqltype(type_.sql("duckdb")) for type_ in function.parameters],
                    duckdb.sqltype(function.returns.sql("duckdb")),
                    type=PythonUDFType.ARROW,
                    null_handling=FunctionNullHandling.SPECIAL,
                    side_effects=function.volatile,
                )
        return self.connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn DuckDB's exceptions into ours, without the copy of the SQL that they carry."""
        try:
            yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except RuntimeError as error:
            if str(error) != "Query interrupted":  # how Ctrl-C arrives in a direct call
                raise
            self.connection.interrupt()  # the other threads are still at work
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            if self._python_failures:
                ours = self._python_failures[0]
                self._python_failures.clear()
                raise ours from None
            message = re.sub(r"(?s)\n\nLINE \d+:.*", "", str(error)).removeprefix("Invalid Input Error: ")
            if row := re.match(r"(?s)CSV Error on Line: (\d+)\n.*\n  file = ([^\n]+)", message):
                raise DataError(  # the rest is advice on options that are not ours
                    "this row does not fit the layout that the file was opened with",
                    where=f"{row[2]}:{row[1]}",
                    hint="If the file has changed since its view was built, `sqlgen run` reads it afresh.",
                ) from error
            hint = "A macro's CAST met this text. TRY_CAST gives NULL instead." * (REFUSED in message)
            raise DataError(message.replace(REFUSED, "").strip(), hint=hint) from error

    def close(self) -> None:
        self.cleanup.close()
