"""Where matching keeps its steps. Every step is one SELECT, stored as a scratch table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import dedent, indent
from typing import Any, Self

from sqlgen.engines.base import Engine
from sqlgen.engines.duckdb import DuckDB
from sqlgen.sql.quoting import Dialect, TableName, quote_name, quote_text
from sqlgen.sql.types import VARCHAR, Schema


class Steps(ABC):
    """Turns a SELECT into a name that later SELECTs can read."""

    dialect: Dialect

    @abstractmethod
    def table(self, purpose: str, select: str) -> str: ...

    def view(self, purpose: str, select: str) -> str:
        """For a step that is cheaper to repeat than to store."""
        return f"({select})"

    def drop(self, *tables: str) -> None:  # noqa: B027
        """Free steps that nothing will read again."""


class Script(Steps):
    """Collects the steps as the CTEs of one statement."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.steps: dict[str, str] = {}

    def table(self, purpose: str, select: str) -> str:
        name = f"step_{len(self.steps) + 1}_{purpose}"
        self.steps[name] = dedent(select).strip()
        return name

    def view(self, purpose: str, select: str) -> str:
        return self.table(purpose, select)

    def ending_in(self, select: str) -> str:
        steps = ",\n".join(f"{name} AS (\n{indent(text, '  ')}\n)" for name, text in self.steps.items())
        return f"WITH {steps}\n{dedent(select).strip()}"


class Workspace(Steps):
    """Scratch tables in an engine, dropped on leaving, after a failure too."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.dialect = engine.dialect
        self.tables: list[str] = []

    @abstractmethod
    def _fresh_name(self, purpose: str) -> str: ...

    @abstractmethod
    def _create(self, name: str, select: str) -> None: ...

    @abstractmethod
    def _insert(self, name: str, select: str) -> None: ...

    @abstractmethod
    def _remove(self, name: str) -> None: ...

    @abstractmethod
    def store(self, target: TableName, select: str) -> None:
        """Keep a result for good. A local table is replaced, and a remote one never is."""

    def table(self, purpose: str, select: str) -> str:
        name = self._fresh_name(purpose)
        self.tables.append(name)
        self._create(name, select)
        return name

    def constants(self, purpose: str, columns: Schema, rows: Iterable[Sequence[str | int]]) -> str:
        """A table of texts and whole numbers from Python."""
        names = ", ".join(columns)
        blank = ["" if type_ == VARCHAR else 0 for type_ in columns.values()]
        lines = [
            "(" + ", ".join(quote_text(cell) if isinstance(cell, str) else str(cell) for cell in row) + ")"
            for row in [blank, *rows]
        ]
        casts = ", ".join(f"CAST({n} AS {type_.sql(self.dialect)}) AS {n}" for n, type_ in columns.items())

        def select(part: Sequence[str]) -> str:
            return f"SELECT {casts} FROM (VALUES {', '.join(part)}) AS t({names})"

        name = self.table(purpose, f"{select(lines[:1])} WHERE false")
        step = max(1, 200_000 // (4 * max(map(len, lines))))  # a statement on Athena holds 262,144 bytes
        for start in range(1, len(lines), step):
            self._insert(name, select(lines[start : start + step]))
        return name

    def rows(self, select: str) -> list[tuple[Any, ...]]:
        return self.engine.query(select).rows

    def count(self, table: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM {table}")[0][0])

    def drop(self, *tables: str) -> None:
        for name in tables:
            if name in self.tables:
                self._remove(name)
                self.tables.remove(name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.drop(*self.tables)


class Local(Workspace):
    """Temporary tables in DuckDB, where Splink and training run."""

    engine: DuckDB

    def __init__(self, engine: DuckDB) -> None:
        super().__init__(engine)
        self.frequencies: dict[tuple[object, ...], dict[str, str]] = {}  # Splink's tables, for reuse

    def _fresh_name(self, purpose: str) -> str:
        return self.engine.fresh_name(purpose)

    def _create(self, name: str, select: str) -> None:
        self.engine.query(f"CREATE TEMP TABLE {name} AS {select}")

    def _insert(self, name: str, select: str) -> None:
        self.engine.query(f"INSERT INTO {name} {select}")

    def _remove(self, name: str) -> None:
        self.engine.query(f"DROP TABLE IF EXISTS temp.{name}")

    def store(self, target: TableName, select: str) -> None:
        self.engine.query(f"CREATE OR REPLACE TABLE {target.sql} AS {select}")

    @contextmanager
    def side_database(self) -> Iterator[None]:
        """Tables created inside go to memory and vanish, whatever file the engine has open."""
        database, schema = self.rows("SELECT current_database(), current_schema()")[0]
        name = self.engine.fresh_name("side")
        self.engine.query(f"ATTACH ':memory:' AS {name} (READ_WRITE); USE {name}")
        try:
            yield
        finally:
            self.engine.query(f"USE {quote_name(database)}.{quote_name(schema)}; DETACH {name}")

    def arrays(self, select: str) -> dict[str, Any]:
        """A bounded result, as one NumPy array a column."""
        with self.engine.explained():
            return self.engine.connection.execute(select).fetchnumpy()

    def from_arrays(self, purpose: str, columns: Mapping[str, Any]) -> str:
        import pyarrow

        self.engine.connection.register("sqlgen_arrays", pyarrow.table(dict(columns)))
        try:
            return self.table(purpose, "SELECT * FROM sqlgen_arrays")
        finally:
            self.engine.connection.unregister("sqlgen_arrays")
