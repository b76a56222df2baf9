"""An engine that notes its statements, for `--sql`."""

from ..engines.base import Engine, Result
from ..sql.quoting import Dialect, TableName
from ..sql.types import Schema


class Recorder(Engine):
    """DuckDB's later statements follow from the answers to earlier ones, so they are passed to an engine.

    Without one, it is an Athena that finds no rows, and so no personal data.
    """

    def __init__(self, engine: Engine | None = None) -> None:
        self.engine = engine
        self.dialect: Dialect = engine.dialect if engine else "athena"
        self.statements: list[str] = []

    def query(self, sql: str) -> Result:
        self.statements.append(sql)
        return self.engine.query(sql) if self.engine else Result([], [])

    def describe(self, table: TableName) -> Schema | None:
        return self.engine.describe(table) if self.engine else None

    def close(self) -> None:
        """The engine is its caller's to close."""
