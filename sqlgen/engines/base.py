"""What every engine offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from ..sql.quoting import Dialect, TableName
from ..sql.types import Schema, Type


@dataclass(frozen=True)
class Result:
    """A small result, as Python values: a row is a dict, a map is a dict, a timestamp has no zone."""

    columns: list[tuple[str, Type]]
    rows: list[tuple[Any, ...]]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.columns]

    def records(self) -> list[dict[str, Any]]:
        names = self.names
        return [dict(zip(names, row, strict=True)) for row in self.rows]


class Engine(ABC):
    """Runs SQL of its dialect. A statement that fails raises DataError."""

    dialect: Dialect

    @abstractmethod
    def query(self, sql: str) -> Result:
        """Run one statement and fetch all that it returns."""

    @abstractmethod
    def describe(self, table: TableName) -> Schema | None:
        """The columns of a table or view, or None where there is none."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
