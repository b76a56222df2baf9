"""What Athena and Trino have in common."""

import threading
import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

from ..errors import DataError
from ..sql.quoting import Dialect, TableName, quote_text
from ..sql.types import VARCHAR, Schema
from .base import Engine

SCRATCH_DATABASE = "sqlgen_scratch"
TIMEOUT_SECONDS = 30 * 60


class QueryFailed(DataError):
    """The engine ran a statement and refused it, as opposed to being out of reach."""


@dataclass(frozen=True)
class Usage:
    """What statements have read so far. The price is unknown on a server of your own."""

    bytes_scanned: int = 0
    dollars: float | None = None

    def __str__(self) -> str:
        power = min(4, (len(str(self.bytes_scanned)) - 1) // 3)
        unit = ("bytes", "kB", "MB", "GB", "TB")[power]
        size = f"{self.bytes_scanned / 1000**power:.{1 if power else 0}f} {unit}"
        return f"Scanned {size}" + ("" if self.dollars is None else f", about ${self.dollars:.4f}")


@dataclass(frozen=True)
class Entry:
    """A table or view in the catalog."""

    is_view: bool
    schema: Schema
    partition_keys: tuple[str, ...] = ()  # where the catalog tells

    @property
    def is_text_table(self) -> bool:
        """As a table over CSV files is, whose real types are still to be inferred."""
        stored = (type_ for name, type_ in self.schema.items() if name not in self.partition_keys)
        return not self.is_view and all(type_ == VARCHAR for type_ in stored)


class RemoteEngine(Engine):
    """Safe to use from several threads."""

    dialect: Dialect = "athena"

    def __init__(self, catalog: str, scratch_database: str, timeout: float) -> None:
        self.catalog = catalog
        self.scratch_database = scratch_database
        self.timeout = timeout
        self.usage = Usage()
        self._lock = threading.Lock()
        self._interrupted = threading.Event()
        self._unwinding: set[int] = set()
        self._databases: set[str] = set()

    @abstractmethod
    def execute(self, sql: str) -> None:
        """Run one statement that returns nothing."""

    @abstractmethod
    def entry(self, table: TableName) -> Entry | None: ...

    @abstractmethod
    def has_database(self, name: str) -> bool: ...

    @abstractmethod
    def create_table(self, table: TableName, select: str, *, partition_by: Sequence[str] = ()) -> int:
        """Store a query's rows in a new table, and give their number. Partition columns come last."""

    @abstractmethod
    def drop_table(self, table: TableName) -> None:
        """Remove a table that `create_table` made, with its files."""

    @abstractmethod
    def unload(self, select: str, folder: str, *, partition_by: Sequence[str] = ()) -> int:
        """Write a query's rows as Parquet into an empty folder, and give their number."""

    @abstractmethod
    def _create_database(self, name: str) -> None: ...

    def describe(self, table: TableName) -> Schema | None:
        found = self.entry(table)
        return found.schema if found else None

    def schema_of(self, select: str) -> Schema:
        """The columns of a query, without reading rows."""
        return dict(self.query(f"SELECT * FROM (\n{select}\n) LIMIT 0").columns)

    def view_definitions(self, databases: Sequence[str]) -> dict[TableName, str]:
        """Each view's SELECT, as the engine has reformatted it."""
        found = self.query(
            "SELECT table_schema, table_name, view_definition FROM information_schema.views"
            f" WHERE table_schema IN ({', '.join(quote_text(name.lower()) for name in databases)})"
        )
        return {TableName(database, view): text or "" for database, view, text in found.rows}

    def ensure_database(self, name: str) -> None:
        """Looks first, so that a role which may not create databases can use those that exist."""
        if name not in self._databases and not self.has_database(name):
            self._create_database(name)
        self._databases.add(name)

    def scratch_name(self, purpose: str) -> TableName:
        """A free name in the scratch database. Pair it with `drop_table`."""
        self.ensure_database(self.scratch_database)
        return TableName(self.scratch_database, f"sqlgen_{purpose}_{uuid4().hex[:12]}")

    @contextmanager
    def interrupted(self) -> Iterator[None]:
        """Within this block, other threads cancel their statements and raise KeyboardInterrupt.

        Each does so once, as with Ctrl-C, so that it can still drop its scratch tables.
        """
        self._unwinding.clear()
        self._interrupted.set()
        try:
            yield
        finally:
            self._interrupted.clear()

    def _pause(self, seconds: float) -> None:
        if self._interrupted.wait(seconds):
            if threading.get_ident() not in self._unwinding:
                self._unwinding.add(threading.get_ident())
                raise KeyboardInterrupt
            time.sleep(seconds)

    def _count(self, scanned: int, dollars: float = 0) -> None:
        with self._lock:
            price = None if self.usage.dollars is None else self.usage.dollars + dollars
            self.usage = Usage(self.usage.bytes_scanned + scanned, price)

    def _timed_out(self) -> QueryFailed:
        return QueryFailed(
            f"a query was cancelled after {self.timeout:g} seconds",
            hint="Raise the stage's `timeout` in sqlgen.yaml.",
        )


def with_clause(properties: Mapping[str, str | Sequence[str] | None]) -> str:
    """Table properties. Those without a value are left out."""
    listed = [
        f"{key} = {quote_text(value) if isinstance(value, str) else _text_array(value)}"
        for key, value in properties.items()
        if value
    ]
    return f"WITH ({', '.join(listed)})" if listed else ""


def _text_array(texts: Sequence[str]) -> str:
    return f"ARRAY[{', '.join(map(quote_text, texts))}]"
