"""A Trino server, which takes the same SQL as Athena."""

from typing import Any

from trino import dbapi, exceptions
from trino.types import NamedRowTuple

from ..errors import DataError
from ..sql.quoting import Dialect, TableName
from ..sql.types import Schema, parse_type
from .base import Engine, Result


class Trino(Engine):
    dialect: Dialect = "athena"

    def __init__(self, url: str, *, catalog: str) -> None:
        self.connection = dbapi.connect(url, user="sqlgen", catalog=catalog, timezone="UTC")

    def query(self, sql: str) -> Result:
        cursor = self.connection.cursor()
        try:
            rows = cursor.execute(sql).fetchall()
        except exceptions.TrinoQueryError as error:
            raise DataError(error.message) from error
        columns = [(column.name, parse_type(column.type_code)) for column in cursor.description or ()]
        return Result(columns, [tuple(map(_plain, row)) for row in rows])

    def describe(self, table: TableName) -> Schema | None:
        return dict(self.query(f"SELECT * FROM {table.sql} LIMIT 0").columns)

    def close(self) -> None:
        self.connection.close()


def _plain(value: Any) -> Any:
    if isinstance(value, NamedRowTuple):
        return dict(zip(value._names, map(_plain, value), strict=True))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
